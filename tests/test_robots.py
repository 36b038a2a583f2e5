"""URDF and MJCF."""

import sys
from math import pi

import mujoco
import numpy as np
import pytest
import trimesh

import rigidlint
from helpers import audit, diff, ledger, loud, problems

INERTIAL = '<inertial><origin xyz="0 0 0.01" rpy="0.3 0.2 0.1"/><mass value="2"/><inertia ixx="0.004" iyy="0.005" izz="0.006" ixy="0.0005" ixz="0" iyz="0"/></inertial>'
BOX = '<collision><origin xyz="0 0 0.01" rpy="0 0.5 0"/><geometry><box size="0.1 0.1 0.2"/></geometry></collision>'
LIMIT = '<axis xyz="0 1 0"/><limit lower="-1" upper="2" effort="30" velocity="0"/><dynamics damping="0.5"/>'


def joint(name, kind, parent, child, more=LIMIT):
    return f'<joint name="{name}" type="{kind}"><parent link="{parent}"/><child link="{child}"/><origin xyz="0.4 0 0.3" rpy="0.1 0.2 0.3"/>{more}</joint>'


def robot(*parts):
    return '<robot name="r">\n' + "\n".join(parts) + "\n</robot>"


def link(name, content=INERTIAL + BOX):
    return f'<link name="{name}">{content}</link>'


ARM = robot(
    *map(link, ("base", "arm", "slide", "tool")),
    link("frame", ""),
    joint("shoulder", "revolute", "base", "arm"),
    joint("rail", "prismatic", "arm", "slide"),
    joint("mount", "fixed", "slide", "tool"),
    joint("tip", "fixed", "tool", "frame"),
)


def test_a_urdf_is_equivalent_to_what_mujoco_makes_of_it(write):
    converted = write("arm.xml", mujoco.MjSpec.from_string(ARM).to_xml())
    source = write("arm.urdf", ARM)
    assert problems(source) == problems(converted) == []
    assert loud(diff(source, converted)) == []
    heavier = write("heavy.urdf", ARM.replace('value="2"', 'value="3"', 2))
    assert "mass-changed" in loud(diff(heavier, converted))


def test_no_mass_is_derived_and_only_a_moving_link_needs_one(write):
    path = write(
        "a.urdf", robot(link("base"), link("arm", BOX), joint("j", "continuous", "base", "arm"))
    )
    assert [line.mass for line in ledger(path).bodies] == [2, 0]
    assert problems(path) == ["mass-unresolvable"]


@pytest.mark.parametrize(
    ("kind", "freedoms"), [("continuous", 1), ("planar", 3), ("floating", 6), ("fixed", 0)]
)
def test_joint_types(write, kind, freedoms):
    path = write(
        "a.urdf",
        robot(
            link("a"),
            link("b"),
            joint("j", kind, "a", "b", LIMIT + '<mimic joint="j" multiplier="2"/>'),
        ),
    )
    (found,) = rigidlint.load(path).joints
    assert (len(found.axes), found.mimics[0].ratio) == (freedoms, 2)
    assert problems(path) == ["mimic-invalid"]  # it names itself


@pytest.mark.parametrize(
    ("old", "new", "rule"),
    [
        ('value="2"', 'value="2,5"', "field-invalid"),
        ('izz="0.006"', 'izz="0.06"', "inertia-invalid"),
        ('lower="-1" upper="2"', 'lower="-90" upper="90"', "joint-limits-units"),
        ('child link="arm"', 'child link="amr"', "joint-body-missing"),
        ('xyz="0 1 0"', 'xyz="0 0 0"', "joint-axis-invalid"),
        ("collision>", "colision>", "field-unknown"),
    ],
)
def test_urdf_faults(write, old, new, rule):
    assert problems(write("a.urdf", ARM.replace(old, new, 1 + (rule == "field-unknown")))) == [rule]


MESHED = robot(
    link(
        "a",
        '<collision><geometry><mesh filename="package://kit/meshes/part.stl" scale="2 1 1"/></geometry></collision>',
    )
)


def test_packages_resolve_against_enclosing_folders_or_an_option(write):
    write("kit/meshes/part.stl", trimesh.creation.box((1, 2, 3)).export(file_type="stl"))
    assert ledger(write("kit/urdf/a.urdf", MESHED)).bodies[0].colliders[0].volume == pytest.approx(
        12
    )
    path = write("other/a.urdf", MESHED.replace("//kit", "//lost"))
    assert audit(path).files[0].status == "incomplete"
    assert audit(path, packages={"lost": "kit"}).ok


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.urdf.xacro", ARM), ("a.urdf", ARM.replace('value="2"', 'value="${mass}"'))],
)
def test_xacro_must_be_expanded(write, name, content):
    assert "expand it first" in audit(write(name, content)).files[0].reason


MODEL = """<mujoco>
<default><joint damping="2" range="-30 60"/><geom density="500"/></default>
<worldbody><body name="arm"><joint name="j" axis="0 1 0"/><include file="parts/shape.xml"/></body></worldbody>
<actuator><position joint="j" kp="10" kv="3" gear="2" forcerange="-5 5"/></actuator>
</mujoco>"""
FRAGMENT = '<mujocoinclude><geom type="ellipsoid" size="0.1 0.2 0.3"/></mujocoinclude>'


def test_mjcf_values_are_the_compiled_ones(write):
    write("parts/shape.xml", FRAGMENT)
    found = ledger(write("model.xml", MODEL))
    volume = 4 / 3 * pi * 0.006
    assert (found.total_mass, found.bodies[0].colliders[0].volume) == pytest.approx(
        (500 * volume, volume)
    )
    (axis,) = found.joints[0].axes
    assert np.degrees([axis.lower, axis.upper]) == pytest.approx([-30, 60])
    assert axis.settings == {"damping": 2, "stiffness": 40, "drive-damping": 12, "max-force": 10}
    assert [file.status for file in audit(".").files] == ["passed", "part"]


def test_mujocos_reason_is_passed_on(write):
    path = write(
        "a.xml", '<mujoco><worldbody><body name="ghost"><freejoint/></body></worldbody></mujoco>'
    )
    assert "MuJoCo refuses it" in (reason := audit(path).files[0].reason) and "ghost" in reason


@pytest.mark.parametrize(
    ("geom", "contact", "overlap"),
    [("", "", True), ('contype="0"', "", False), ("", '<exclude body1="a" body2="b"/>', False)],
)
def test_mjcf_contact_exclusions(write, geom, contact, overlap):
    bodies = "".join(
        f'<body name="{name}"><freejoint/><geom size="0.1" {geom}/></body>' for name in "ab"
    )
    path = write(
        "a.mjcf", f"<mujoco><worldbody>{bodies}</worldbody><contact>{contact}</contact></mujoco>"
    )
    assert problems(path) == ["bodies-overlap"] * overlap


def test_without_the_extra_only_the_files_that_need_it_fail(write, monkeypatch):
    for name in ("mujoco", "trimesh"):
        monkeypatch.setitem(sys.modules, name, None)
    for name, content in {"a.urdf": ARM, "b.urdf": MESHED, "c.xml": "<mujoco/>"}.items():
        write(name, content)
    assert ["[robots]" in (file.reason or "") for file in audit(".").files] == [False, True, True]


def model(joints, rest=""):
    shape = '<geom type="box" size="0.1 0.05 0.02"/>'
    follower = f'<body name="b" pos="1 0 0"><joint name="k"/>{shape}</body>'
    return f'<mujoco><worldbody><body name="a">{joints}{shape}</body>{follower}</worldbody>{rest}</mujoco>'


J, X = '<joint name="j"/>', '<joint name="x" axis="1 0 0"/>'
COUPLED = '<equality><joint joint1="{}" joint2="{}" polycoef="0 {} 0 0 0"/></equality>'
FLIPPED = '<joint name="j" axis="0 0 -1"/>'


@pytest.mark.parametrize(
    ("source", "converted", "errors"),
    [
        (model(J + X), model(X + J), ["joint-changed"]),
        (model(J, COUPLED.format("k", "j", 2)), model(J, COUPLED.format("j", "k", 0.5)), []),
        (model(J, COUPLED.format("k", "j", 2)), model(FLIPPED, COUPLED.format("k", "j", -2)), []),
        (
            model(J, COUPLED.format("k", "j", 2)),
            model(FLIPPED, COUPLED.format("k", "j", 2)),
            ["drive-changed"],
        ),
        (model(J), model(J, '<equality><joint joint1="k"/></equality>'), ["drive-changed"]),
        (model(J, '<actuator><motor joint="j"/></actuator>'), model(J), ["drive-changed"]),
        (
            model('<joint stiffness="9"/>'),
            model('<joint stiffness="9" springref="90"/>'),
            ["drive-changed"],
        ),
        (
            model('<joint range="-9 9"/>'),
            model('<joint range="-9 9"/>', '<option><flag limit="disable"/></option>'),
            ["joint-changed"],
        ),
    ],
)
def test_differences_between_models(write, source, converted, errors):
    findings = diff(write("a.xml", source), write("b.xml", converted)).findings
    assert [finding.rule for finding in findings if finding.severity == "error"] == errors


def test_old_gazebo_tags_with_undeclared_prefixes(write):
    assert (
        problems(write("a.urdf", robot(link("a"), '<gazebo><sensor:camera name="c"/></gazebo>')))
        == []
    )
