"""A verdict for each engine, who may touch whom, and tolerances that follow the part."""

import json

import mujoco
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rigidlint
from helpers import at, body, cli, collection, cube, diff, joint, loud, prim, stage, x3d
from rigidlint.physics import Physics
from rigidlint.physics.reach import Reach

ARM = """<mujoco><worldbody><body name="arm"><joint name="{}" axis="0 1 0" {}/>
<geom type="box" size=".05 .05 .05" mass="1"/></body></worldbody>{}</mujoco>"""
GRIP = prim(
    "Material",
    "m",
    "Material",
    "float physics:dynamicFriction = 1",
    "float physics:staticFriction = 1",
)
BOUND = "rel material:binding:physics = </m>"


def arm(*lines, apis="MjcJointAPI"):
    hinge = joint(
        "Revolute", "lift", "/R/base", "/R/arm", 'token physics:axis = "Y"', *lines, apis=apis
    )
    base = prim("Xform", "base", "RigidBody Mass", "float physics:mass = 1")
    parts = base, joint("Fixed", "mount", None, "/R/base"), cube("arm", 0, BOUND), hinge
    return stage(prim("Xform", "R", "ArticulationRoot", *parts), GRIP)


def verdicts(pair):
    return {engine for engine, status in pair.engines.items() if status == "equivalent"}


@pytest.mark.parametrize(
    ("line", "holding"),
    [
        ("float newton:damping = 0.0349066", {"physx", "newton", "mujoco"}),
        ("double mjc:damping = 2", {"newton", "mujoco"}),
        ("float drive:angular:physics:damping = 0.0349066", {"physx", "newton"}),
        ("float physxJointAxis:angular:viscousFrictionCoefficient = 0.0349066", {"physx"}),
        ("", set()),
    ],
)
def test_a_value_holds_where_its_attribute_is_read(write, line, holding):
    source = write("a.xml", ARM.format("lift", 'damping="2"', ""))
    converted = write(
        "b.usda", arm(line, apis="MjcJointAPI PhysicsDriveAPI:angular PhysxJointAxisAPI:angular")
    )
    pair = diff(source, converted)
    assert (verdicts(pair), pair.status) == (holding, "equivalent" if holding else "different")
    expected = {3: [], 0: ["error"]}.get(len(holding), ["warning"])
    assert [finding.severity for finding in pair.findings] == expected
    for engine in pair.engines:
        assert (diff(source, converted, profile=engine).status == "equivalent") == (
            engine in holding
        )


def test_the_line_of_a_pair_says_where_it_holds(write):
    paths = (
        write("a.xml", ARM.format("lift", 'damping="2"', "")),
        write("b.usda", arm("double mjc:damping = 2")),
    )
    result = cli("diff", *paths, "-j0")
    assert result.exit_code == 0
    assert "equivalent in Newton and MuJoCo; differs in PhysX" in result.stdout
    assert "PhysX ignores mjc:damping." in result.stdout


def test_a_pair_that_each_engine_breaks_in_its_own_way_is_different(write):
    source = write("a.xml", ARM.format("lift", 'damping="2" stiffness="3"', ""))
    lines = (
        "double mjc:stiffness = 3",
        "float physxJointAxis:angular:viscousFrictionCoefficient = 0.0349066",
    )
    converted = write("b.usda", arm(*lines, apis="PhysxJointAxisAPI:angular"))
    assert cli("diff", source, converted, "-j0").exit_code == 1
    config = write(
        "waived.toml",
        '[[waivers]]\nrule = "drive-changed"\nfield = "stiffness"\nreason = "Set in code."',
    )
    assert verdicts(diff(source, converted, config=config)) == {"physx"}


def test_an_engines_own_friction_counts(write):
    source, converted = (
        write("a.xml", ARM.format("lift", "", "")),
        write("b.usda", arm().replace(BOUND, "") + prim("Material", "n", "Material")),
    )
    (finding,) = diff(source, converted, profile="physx").findings
    assert (finding.severity, finding.source_value, finding.converted_value) == (
        "error",
        "1",
        "0.5",
    )
    assert diff(source, converted, profile="newton").findings == []


@pytest.mark.parametrize(("mode", "expected"), [("average", [("0.8", "0.5")]), ("max", [])])
def test_engines_mix_two_frictions_differently(write, mode, expected):
    geom = '<body name="{0}" pos="{1} 0 0"><freejoint/><geom type="box" size=".05 .05 .05" mass="1" friction="{2}"/></body>'
    parts = [("a", 0, 0.2), ("b", 1, 0.8)]
    source = write(
        "a.xml",
        f"<mujoco><worldbody>{''.join(geom.format(*part) for part in parts)}</worldbody></mujoco>",
    )
    prims = [
        cube(name, x, f"rel material:binding:physics = </m{name}>") + "\n"
        + prim("Material", f"m{name}", "Material PhysxMaterialAPI", f'token physxMaterial:frictionCombineMode = "{mode}"',
               *(f"float physics:{kind}Friction = {friction}" for kind in ("static", "dynamic")))
        for name, x, friction in parts
    ]  # fmt: skip
    pair = diff(source, write("b.usda", stage(*prims)), profile="physx")
    assert [(f.source_value, f.converted_value) for f in pair.findings] == expected
    assert pair.status == ("different" if expected else "equivalent")


def test_renamed_joints_and_actuators_are_listed(write):
    motor = '<actuator><motor name="{}" joint="{}"/></actuator>'.format
    source = write("a.xml", ARM.format("lift", "", motor("m", "lift")))
    pair = diff(source, write("b.xml", ARM.format("raise", "", motor("n", "raise"))))
    assert (pair.findings, pair.renames) == ([], {"arm/lift": "arm/raise", "m": "n"})
    assert pair.tolerated == ["1 joint renamed", "1 actuator renamed"]


TROLLEY = """<mujoco><worldbody><geom name="wall" type="box" size=".1 1 1" pos="{} 0 0" {}/>
<body name="cart"><joint type="slide" axis="1 0 0" range="-2 .5"/><geom size=".1"/></body></worldbody></mujoco>"""
APART = 'contype="2" conaffinity="2"'


@pytest.mark.parametrize(
    ("x", "severity", "depth"),
    [(0.15, "error", 0.05), (0.6, "error", None), (-2, "error", None), (0.8, "info", None)],
)
def test_a_newly_allowed_pair_is_an_error_if_it_can_meet(write, x, severity, depth):
    paths = write("a.xml", TROLLEY.format(x, APART)), write("b.xml", TROLLEY.format(x, ""))
    for order, now in ((paths, "allowed"), (paths[::-1], "filtered")):
        (pair,) = json.loads(cli("diff", *order, "-j0", "--format", "json").stdout)["pairs"]
        assert [(f["key"], f["severity"]) for f in pair["findings"]] == [("contact-pair", severity)]
        (change,) = pair["contact_changes"]
        assert (change["second"], change["now"], change["can_meet"]) == (
            "wall",
            now,
            severity == "error",
        )
        assert change["depth"] == (
            pytest.approx(depth, 0.02) if depth and now == "allowed" else None
        )


def test_a_base_that_is_merged_into_the_world_meets_its_child(write):
    link = '<link name="{}"><inertial><mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial><collision><geometry><sphere radius=".2"/></geometry></collision></link>'
    hinge = '<joint name="j" type="continuous"><origin xyz=".1 0 0"/><parent link="a"/><child link="b"/></joint>'
    source = write("a.urdf", f'<robot name="r">{link.format("a")}{link.format("b")}{hinge}</robot>')
    spec = mujoco.MjSpec.from_file(str(source))
    spec.compile()
    pair = diff(source, write("b.xml", spec.to_xml()))
    assert (loud(pair), pair.tolerated) == (["contact-changed"], ["its base became fixed"])


def test_bodies_in_separate_worlds_no_longer_touch(write):
    floor, crate = body('DEF="floor" fixed="true"'), body('DEF="crate" position="0 1 0"')
    paths = (
        write("a.x3d", x3d(collection(floor, crate))),
        write("b.x3d", x3d(collection(floor) + collection(crate))),
    )
    assert loud(diff(*paths)) == ["contact-changed"]


@given(st.integers(0, 10**6))
def test_what_touches_in_mujoco_was_said_to_be_in_reach(write, seed):
    random, text = np.random.default_rng(seed), ""
    for _ in range(4):
        kind, axis = (
            random.choice(["hinge", "slide"]),
            np.eye(3)[random.integers(3)] + random.choice([0, 0.5]),
        )
        low, high = random.uniform(0, 90 if kind == "hinge" else 0.2, 2)
        place, offset = (" ".join(map(str, random.uniform(-0.3, 0.3, 3))) for _ in "ab")
        inside, beside = (text, "") if random.random() < 0.7 else ("", text)
        text = (
            f'<body pos="{place}"><joint type="{kind}" axis="{" ".join(map(str, axis))}" range="{-low} {high}"/>'
            f'<geom type="capsule" size=".04 .08" pos="{offset}"/>{inside}</body>{beside}'
        )
    path = write(
        "a.xml",
        f'<mujoco><worldbody><geom type="plane" size="1 1 1" pos="0 0 -.5"/>{text}</worldbody></mujoco>',
    )
    model, scene = mujoco.MjModel.from_xml_path(str(path)), rigidlint.load(path)
    data, touched = mujoco.MjData(model), set()
    for _ in range(100):
        data.qpos = np.where(random.random(model.nq) < 0.5, *model.jnt_range.T)
        mujoco.mj_forward(model, data)
        touched.update(map(tuple, data.contact.geom.tolist()))
    with Physics.quiet():
        reach = Reach(Physics(scene))
        assert all(
            reach.can_meet(*(scene.colliders[g] for g in pair[::way]))
            for pair in touched
            for way in (1, -1)
        )


@pytest.mark.parametrize("neighbour", [cube("prop", 1000), cube("crane", 200, size=300)])
def test_a_far_or_large_neighbour_blunts_no_tolerance(write, neighbour):
    def drawer(travel):
        slider = joint(
            "Prismatic",
            "j",
            None,
            "/drawer",
            f"float physics:lowerLimit = 0\nfloat physics:upperLimit = {travel}",
        )
        return stage(cube("drawer"), slider, neighbour)

    assert loud(diff(write("a.usda", drawer(0.01)), write("b.usda", drawer(0.02)))) == [
        "joint-changed"
    ]


def test_a_heap_of_nameless_bodies_equals_itself(write):
    path = write("a.x3d", x3d(collection(*[body()] * 600)))
    assert (diff(path, path).status, diff(path, path).findings) == ("equivalent", [])


BOWL = "0 0 0  1 0 0  0 1 0  0 0 1  .1 .1 .1", "0 2 1  0 1 3  0 3 2  1 2 4  2 3 4  3 1 4"
# A geom, and the same in USD.
WEIGHED = {
    "ball": ('size=".1" shellinertia="true"', "Sphere", 'double radius = 0.1\ntoken newton:massModel = "shell"'),
    "box": ('type="box" size=".1 .2 .3" shellinertia="true"', "Cube", at(scale=(0.1, 0.2, 0.3)) + '\ntoken newton:massModel = "shell"'),
    "tin": ('type="cylinder" size=".1 .2" shellinertia="true"', "Cylinder", 'double radius = 0.1\ndouble height = 0.4\ntoken newton:massModel = "shell"'),
    "pill": ('type="capsule" size=".1 .2" shellinertia="true"', "Capsule", 'double radius = 0.1\ndouble height = 0.4\ntoken newton:massModel = "shell"'),
    **{
        model: (f'type="mesh" mesh="{model}"', "Mesh",
                f"point3f[] points = {[tuple(p) for p in np.reshape(BOWL[0].split(), (-1, 3)).astype(float).tolist()]}\n"
                f'int[] faceVertexIndices = {list(map(int, BOWL[1].split()))}\nint[] faceVertexCounts = {[3] * 6}\ntoken mjc:inertia = "{model}"')
        for model in ("legacy", "exact", "convex", "shell")
    },
}  # fmt: skip


@pytest.mark.parametrize("total", [-1, 14])
@pytest.mark.parametrize("name", WEIGHED)
def test_a_stage_is_weighed_as_mujoco_compiles_it(write, name, total):
    geom, kind, lines = WEIGHED[name]
    mesh = (
        f'<asset><mesh name="{name}" inertia="{name}" vertex="{BOWL[0]}" face="{BOWL[1]}"/></asset>'
        * (kind == "Mesh")
    )
    source = f'<mujoco><compiler settotalmass="{total}"/>{mesh}<worldbody><body><freejoint/><geom {geom}/><geom size="1" mass="0"/></body></worldbody></mujoco>'
    shapes = (
        prim(kind, "g", "Collision", lines),
        prim("Sphere", "h", "Collision Mass", "float physics:mass = 0"),
    )
    scene = prim("PhysicsScene", "s", "", f"double mjc:compiler:setTotalMass = {total}")
    converted = stage(scene, prim("Xform", "a", "RigidBody", *shapes))
    tables = [
        Physics(rigidlint.load(path, profile="mujoco")).masses.in_body_frames()
        for path in (write("a.xml", source), write("b.usda", converted))
    ]
    for ours, theirs in zip(*tables):
        assert theirs == pytest.approx(ours, rel=1e-4, abs=1e-5 * np.abs(ours).max() + 1e-9)
