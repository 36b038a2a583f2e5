"""What `fix` makes of faults. Expected values are closed forms."""

import re

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pxr import Usd

import rigidlint
from helpers import (
    ROOT,
    at,
    audit,
    cli,
    cube,
    diff,
    fix,
    joint,
    loud,
    prim,
    run,
    stage,
    strict_json,
)
from rigidlint.config.plugins import check_rules
from rigidlint.physics import Physics
from rigidlint.rules.examples import MJCF, URDF, USD, X3D

TABLE = re.findall(r"^\| (`.*?) \|", (ROOT / "docs/fix.md").read_text("utf-8"), re.MULTILINE)
REPAIRING = set(re.findall("`(.*?)`", " ".join(TABLE)))


@pytest.mark.parametrize("name", check_rules())
def test_a_rules_own_examples_are_repaired_if_the_manual_says_so(write, name):
    repaired = []
    for example in check_rules()[name].examples:
        for other, content in example.beside.items():
            write(other, content)
        path = write("a" + example.suffix, example.failing)
        options = {"unsafe": True, "write": True, "profile": example.profile}
        before = audit(path, profile=example.profile)
        if done := fix(path, select=name, **options).repaired:
            after = audit(path, profile=example.profile)
            assert {*loud(after)} <= {*loud(before)} - {name}
            assert {f.rule for f in done} == {name}
            assert fix(path, select=name, **options).changes == []
        else:
            assert path.read_text() == example.failing
        repaired += done
    assert bool(repaired) == (name in REPAIRING)


def test_a_preview_writes_nothing_and_exits_as_check_does(write):
    path = write("a.usda", text := USD.replace("mass = 2", "mass = -2"))
    assert "has repairs for 1 finding: 1 with --unsafe" in cli("check", path).stdout
    assert (
        "Nothing was repaired. --unsafe has repairs for 1 more."
        in cli("fix", path, "--write").stdout
    )
    shown = cli("fix", path, "--unsafe")
    assert (shown.exit_code, path.read_text()) == (1, text)
    assert "assumes: only its sign is wrong" in shown.stdout
    assert "-        float physics:mass = -2\n+        float physics:mass = 2\n" in shown.stdout
    assert (cli("fix", path, "--unsafe", "--write").exit_code, path.read_text()) == (0, USD)


def test_json_has_each_edit(write):
    write("a.usda", USD.replace("mass = 2", "mass = -2"))
    edit = {
        "file": "a.usda",
        "object": "/Arm/Link",
        "field": "physics:mass",
        "old": "-2",
        "new": "2",
    }
    for command in (["check"], ["fix", "--unsafe"]):
        (file,) = strict_json(cli(*command, "a.usda", "--format", "json").stdout)["files"]
        assert (file["findings"][0]["fix"]["safe"], file["findings"][0]["fix"]["edits"]) == (
            False,
            [edit],
        )


def test_waived_and_ignored_findings_are_left(write):
    path = write("a.usda", USD.replace("mass = 2", "mass = -2").replace("mass = 8", "mass = -8"))
    assert fix(path, unsafe=True, ignore="mass-invalid").changes == []
    write(
        "rigidlint.toml", '[[waivers]]\nrule = "mass-invalid"\nobject = "/Arm/Base"\nreason = "x"'
    )
    fix(path, unsafe=True, write=True)
    assert path.read_text() == USD.replace("mass = 8", "mass = -8")


@given(st.tuples(*[st.floats(0.05, 0.5)] * 3), st.tuples(*[st.floats(-3, 3)] * 3))
def test_an_inertia_is_that_of_the_shape_as_mujoco_integrates_it(tmp_path_factory, sides, turn):
    size, angles = (" ".join(map(str, figures)) for figures in (sides, turn))
    path = tmp_path_factory.mktemp("fix") / "a.urdf"
    mass = 500 * np.prod(sides)
    link = f"""<robot name="r"><link name="w"/><link name="a"><inertial><origin rpy="0.3 0.2 0.1"/>
    <mass value="{mass}"/><inertia ixx="9" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin rpy="{angles}"/><geometry><box size="{size}"/></geometry></collision></link>
    <joint name="j" type="continuous"><parent link="w"/><child link="a"/></joint></robot>"""
    path.write_text(link)
    fix(path, unsafe=True, write=True)
    model, squares = mujoco.MjModel.from_xml_path(str(path)), np.square(sides)

    def tensor(quaternion, moments):
        mujoco.mju_quat2Mat(matrix := np.zeros(9), quaternion)
        return matrix.reshape(3, 3) * moments @ matrix.reshape(3, 3).T

    expected = tensor(model.geom_quat[0], mass / 12 * (squares.sum() - squares))
    found = tensor(model.body_iquat[-1], model.body_inertia[-1])
    assert found == pytest.approx(expected, abs=1e-4 * expected.max())


def test_a_tensor_with_no_shape_to_go_by(write):
    bare = re.sub(r"(?s)<collision>.*?</collision>|<visual>.*?</visual>", "", URDF)
    path = write("a.urdf", bare.replace('ixx="0.02"', 'ixx="0.03"'))
    fix(path, unsafe=True, write=True)
    assert path.read_text() == bare.replace('ixx="0.02"', 'ixx="0.02297"')
    path = write("a.urdf", re.sub(r'"0\.0(2|03)"', '"0"', bare))
    assert (fix(path, unsafe=True).changes, loud(audit(path))) == ([], ["inertia-invalid"])


def test_the_density_is_configured(write):
    path = write("a.urdf", URDF.replace('<mass value="2"/>', '<mass value="0"/>'))
    write("rigidlint.toml", "[options.mass-unresolvable]\ndensity = 2700")
    fix(path, unsafe=True, write=True)
    assert rigidlint.load(path).bodies[1].inertial.mass.si == pytest.approx(
        2700 * np.pi * 0.05**2 * 0.3
    )


def test_values_are_written_in_the_files_units(write):
    body = cube("a", 0, "float3 physics:diagonalInertia = (9, 1, 1)", "quatf physics:principalAxes = (1, 0, 0, 0)", mass=600, size=10)  # fmt: skip
    path = write("a.usda", stage(body, metadata="metersPerUnit = 0.01\nkilogramsPerUnit = 0.001"))
    fix(path, unsafe=True, write=True)
    assert "diagonalInertia = (10000, 10000, 10000)" in path.read_text()
    head = '<head><unit category="mass" name="gram" conversionFactor="0.001"/></head><Scene>'
    text = X3D.replace("<Scene>", head).replace('mass="8"', 'mass="8000"')
    path = write("a.x3d", text.replace('mass="2"', 'mass="-2000"'))
    fix(path, unsafe=True, write=True, select="mass-invalid")
    assert path.read_text() == text.replace('mass="2"', 'mass="2000"')


@pytest.mark.parametrize("typed", ["-1.57.", "-1,57"])
def test_a_mistyped_number_is_replaced_whole(write, typed):
    sound = re.sub('lower="[^"]*"', 'lower="-1.57"', URDF)
    path = write("a.urdf", sound.replace("-1.57", typed))
    assert fix(path, write=True).repaired
    assert path.read_text() == sound


def test_a_default_class_stays_as_it_is(write):
    text = MJCF.replace(
        "<worldbody>",
        '<compiler angle="radian"/><default><joint range="-90 90"/></default><worldbody>',
    )
    path = write("a.xml", text.replace(' range="-90 90"/>\n', "/>\n"))
    fix(path, unsafe=True, write=True, select="joint-limits-units")
    assert path.read_text() == text.replace('0" range="-90 90"', '0" range="-1.570796 1.570796"')


@given(st.tuples(*[st.floats(-170, 170)] * 3), st.sampled_from("XYZ"))
def test_frames_are_brought_together_and_no_body_moves(tmp_path_factory, turn, axis):
    path = tmp_path_factory.mktemp("fix") / "a.usda"
    second = prim("Cube", "b", "RigidBody Collision Mass", "float physics:mass = 1\ndouble size = 0.1", at(1, 0.5, turn=turn))  # fmt: skip
    hinge = joint("Revolute", "j", "/a", "/b", f'token physics:axis = "{axis}"', "point3f physics:localPos0 = (0.5, 0, 0)")  # fmt: skip
    path.write_text(stage(cube("a"), second, hinge))
    fix(path, unsafe=True, write=True, select="joint-frames-apart")
    frames = Physics(rigidlint.load(path)).frames
    assert frames.anchors[0] == pytest.approx(np.array([[0.5, 0, 0]] * 2), abs=1e-6)
    column = "XYZ".index(axis)
    assert frames.rotations[0, 1, :, column] == pytest.approx(np.eye(3)[column], abs=0.02)


def test_swapping_a_joints_bodies_keeps_its_range(write):
    sides = "body0 = </Arm/Base>\n        rel physics:body1 = </Arm/Link>\n        point3f physics:localPos0"
    swapped = "body0 = </Arm/Link>\nrel physics:body1 = </Arm/Base>\nfloat physics:lowerLimit = -10\nfloat physics:upperLimit = 80\npoint3f physics:localPos1"  # fmt: skip
    mount = joint("Fixed", "Mount", None, "/Arm/Base")
    text = USD.replace(sides, swapped).replace('def Scope "Parts" {}', mount)
    before, after = write("a.usda", text), write("b.usda", text)
    assert [f.rule for f in fix(after, unsafe=True, write=True).repaired] == ["joint-reversed"]
    assert loud(diff(before, after)) == []
    opened = Usd.Stage.Open(str(after))
    assert opened.GetPropertyAtPath("/Arm/Hinge.physics:body0").GetTargets() == ["/Arm/Base"]


def test_a_repair_that_brings_a_new_warning_is_not_kept(write):
    text = stage(cube("a", mass=4e5, size=0.5), cube("b", 1, mass=5e5, size=3.9).replace("(1, 0", "(9, 0"), joint("Fixed", "f", None, "/b"), joint("Spherical", "j", "/a", "/b", "point3f physics:localPos0 = (9, 0, 0)"))  # fmt: skip
    path = write("a.usda", text.replace(joint("Fixed", "f", None, "/b"), ""))
    report = fix(path, unsafe=True, select="density-implausible")
    assert report.changes == []
    assert [f.fix.refusal.partition(" on ")[0] for f in report.findings] == [
        "it would bring mass-ratio"
    ]


RULE = """
from rigidlint import Fault, rule
from rigidlint.scene import Repair

@rule("warning")
def too_heavy(scene, physics):
    "A body is over 5 kg."
    for body in scene.bodies:
        if physics.mass_of(body) > 5:
            repair = Repair(scene.editor.mass(body, 5.0), "a lighter one will do")
            yield Fault(body, "It is too heavy.", "make it lighter.", repair=repair)
"""


def test_an_extensions_rule_repairs_every_format(write, install):
    install("heavy", RULE, "rigidlint.rules")
    scenes = {
        "a.usda": (USD, "mass = %"),
        "a.x3d": (X3D, 'mass="%"'),
        "a.urdf": (URDF, 'value="%"'),
    }
    paths = [write(name, text) for name, (text, _) in scenes.items()]
    assert run("fix", ".", "--unsafe", "--write", "--select", "too-heavy").returncode == 0
    for path, (text, written) in zip(paths, scenes.values()):
        assert path.read_text() == text.replace(*(written.replace("%", n) for n in "85"))
