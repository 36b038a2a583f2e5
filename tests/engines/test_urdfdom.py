"""urdfdom, the parser of ROS, objects to a URDF exactly where --profile ros fails it."""

import os
import shutil
import subprocess

import pytest
from engine_runs import require, verdict

from helpers import diff
from rigidlint.rules.examples import CYLINDER, URDF

LIMIT = '<limit lower="-1" upper="1" effort="30" velocity="2"/>'
SECOND = '<link name="tip"/><joint name="{}" type="fixed"><parent link="link"/><child link="tip"/></joint></robot>'.format
MOUNT = (
    '<joint name="mount" type="fixed"><parent link="world"/><child link="base"/></joint></robot>'
)
CAPSULE = URDF.replace(CYLINDER, CYLINDER.replace("cylinder", "capsule"))
MATERIALS = '<material name="a"><color rgba="1 1 1 1"/></material><material name="{}"><color rgba="1 1 1 1"/></material></robot>'.format
NEWER = 'name="arm" version="1.1"'
# What is replaced, and its faulty and sound replacement.
EDITS = {
    "no limit": (LIMIT, "", LIMIT),
    "no effort": (' effort="30"', "", ' effort="3"'),
    "no velocity": (' velocity="2"', "", ' velocity="3"'),
    "one name twice": ("</robot>", SECOND("hinge"), SECOND("other")),
    "no joint name": ('name="hinge"', "", 'name="j"'),
    "two roots": ("</robot>", '<link name="spare"/></robot>', SECOND("other")),
    "no world link": ("</robot>", MOUNT, '<link name="world"/>' + MOUNT),
    "spherical": ("revolute", "spherical", "continuous"),
    "no robot name": ('name="arm"', "", 'name="r"'),
    "later version": ('name="arm"', NEWER.replace("1.1", "1.2"), NEWER),
    "empty dynamics": (LIMIT, LIMIT + "<dynamics/>", LIMIT + '<dynamics friction="0"/>'),
    "no leader": (LIMIT, LIMIT + '<mimic multiplier="2"/>', LIMIT),
    "no k_velocity": (LIMIT, LIMIT + "<safety_controller/>", LIMIT + '<safety_controller k_velocity="1"/>'),
    "underscore": ('effort="30"', 'effort="3_0"', 'effort="3e1"'),
    "trailing space": ('effort="30"', 'effort="30 "', 'effort=" 30"'),
    "line end in a vector": ('"0 0 0.3"', '"0\n0 0.3"', '"0 \n0 0.3"'),
    "infinite": ('effort="30"', 'effort="inf"', 'effort="+1e30"'),
    "underscore in a mass": ('value="8"', 'value="0_8"', 'value="8."'),
    "short version": ('name="arm"', NEWER.replace("1.1", "1"), NEWER.replace("1.1", "1.0")),
    "one material twice": ("</robot>", MATERIALS("a"), MATERIALS("b")),
    "no product of inertia": (' ixy="0"', "", ' ixy="0.0"'),
    "capsule": (URDF, CAPSULE, CAPSULE.replace('name="arm"', NEWER)),
}  # fmt: skip


def objects_to(path):
    """It exits with 0 for some errors, so its output is read too."""
    done = subprocess.run([os.environ.get("CHECK_URDF", "check_urdf"), path], capture_output=True)
    return bool(done.returncode or done.stderr)


@pytest.fixture
def urdfdom(write):
    program = shutil.which(os.environ.get("CHECK_URDF", "check_urdf"))
    is_recent = program and not objects_to(write("new.urdf", URDF.replace('name="arm"', NEWER)))
    require(is_recent, "check_urdf of urdfdom 5.1 or later is neither on PATH nor in CHECK_URDF")


def both(write, name):
    old, *replacements = EDITS[name]
    return [write(f"{n}.urdf", URDF.replace(old, new)) for n, new in enumerate(replacements)]


@pytest.mark.parametrize("name", EDITS)
def test_the_finding(write, name):
    faulty, sound = both(write, name)
    assert verdict(faulty, "ros") == {"file-refused": "error"}
    assert verdict(faulty) == {"file-refused": "warning"}
    assert verdict(faulty, "mujoco") == verdict(sound, "ros") == {}


@pytest.mark.parametrize("name", EDITS)
def test_the_engine(urdfdom, write, name):
    assert list(map(objects_to, both(write, name))) == [True, False]


def test_a_quaternion_of_version_1_1(write):
    def turned(name, attribute):
        newer = URDF.replace('name="arm"', NEWER)
        return write(name, newer.replace('xyz="0 0 0.3"', f'xyz="0 0 0.3" {attribute}'))

    quarter = turned("a.urdf", 'quat_xyzw="0.70710678 0 0 0.70710678"')
    assert diff(quarter, turned("b.urdf", 'rpy="1.57079633 0 0"')).status == "equivalent"
    assert diff(quarter, turned("b.urdf", "")).status == "different"
