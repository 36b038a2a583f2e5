"""Conversion QA."""

import re
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import rigidlint
from helpers import (
    HERE,
    SCENES,
    at,
    body,
    cli,
    collection,
    cube,
    diff,
    joint,
    loud,
    prim,
    stage,
    x3d,
)
from mechanisms import Y_TO_Z, as_usd, as_x3d, disguised, moved, random_mechanism, solid

SEEDS = st.integers(0, 10**6)


def both_ways(write, source, converted, random):
    units = [
        (random.choice([1, 0.01, 0.001]).item(), random.choice([1, 0.001]).item()) for _ in "ab"
    ]
    first = write("a.x3d", as_x3d(source, *units[0], angle=random.choice([1, np.pi / 180]).item()))
    second = write(
        "b.usda", as_usd(disguised(converted, random), *units[1], up=random.choice(["Y", "Z"]))
    )
    return diff(first, second), diff(second, first)


@given(SEEDS)
def test_the_same_mechanism_is_equivalent(write, seed):
    random = np.random.default_rng(seed)
    mechanism = random_mechanism(random)
    for pair in both_ways(write, mechanism, mechanism, random):
        # Newton reads neither other units nor a joint that runs from child to parent.
        others = [f for f in pair.findings if (f.severity, f.engines) != ("info", ("newton",))]
        assert (pair.status, pair.engines["physx"], others) == ("equivalent", "equivalent", [])


def change(mechanism, what):
    """Makes one change just above its tolerance. Returns the rule that names it, each way."""
    link, last = mechanism.links[-1], mechanism.joints[-1]
    across = np.cross(last.axis, [0.3, 0.5, 0.8])
    across /= np.linalg.norm(across)
    match what:
        case "mass":
            link.mass *= 1.005
        case "center-of-mass":
            link.center = link.center + np.array([0, 0.003, 0])
        case "inertia":
            link.axes *= Rotation.from_euler("y", 2, degrees=True)
        case "collider":
            link.size = tuple(side * 1.03 for side in link.size)
        case "pose":
            link.position = link.position + np.array([0, 0.003, 0])
        case "anchor":
            last.anchor = last.anchor + 0.003 * across
            return "pose-changed", "pose-changed"
        case "axis":
            last.axis = Rotation.from_rotvec(across * 0.005).apply(last.axis)
            return "joint-changed", "joint-changed"
        case "joint":
            last.limits = (-0.5, 1.003)
        case "world":
            mechanism.gravity = (0, -9.7, 0)
        case "body-kind":
            link.fixed = True
        case "no joint":
            mechanism.joints.pop()
            return "joint-lost", "joint-added"
        case "no body":
            mechanism.joints.pop()
            mechanism.links.pop()
            return "body-lost", "body-added"
    return f"{what}-changed", f"{what}-changed"


@pytest.mark.parametrize(
    "what",
    [
        "mass",
        "center-of-mass",
        "inertia",
        "collider",
        "pose",
        "anchor",
        "axis",
        "joint",
        "world",
        "body-kind",
        "no joint",
        "no body",
    ],
)
@settings(max_examples=15)
@given(SEEDS)
def test_one_change_is_one_difference(write, what, seed):
    random = np.random.default_rng(seed)
    source = random_mechanism(random)
    source.joints[-1] = replace(source.joints[-1], kind="hinge", limits=(-0.5, 1))
    converted = deepcopy(source)
    rules = change(converted, what)
    for pair, rule in zip(both_ways(write, source, converted, random), rules):
        assert (pair.status, loud(pair)) == ("different", [rule])


def converted_with(cause, mechanism):
    link, hinge = mechanism.links[-1], mechanism.joints[-1]
    match cause:
        case "degrees-radians":
            hinge.limits = tuple(np.radians(hinge.limits))
        case "length-unit":
            return as_usd(mechanism, length=0.01).replace(
                "metersPerUnit = 0.01", "metersPerUnit = 1"
            )
        case "mass-unit":
            return as_usd(mechanism, mass=0.001).replace("kilogramsPerUnit = 0.001", "")
        case "default-density":
            link.mass, link.moments = 0, (0, 0, 0)
        case "inverted-principal-axes":
            link.axes = link.axes.inv()
        case "axis-flipped":
            hinge.axis = -hinge.axis
        case "up-axis":
            return as_usd(replace(moved(mechanism, Y_TO_Z), gravity=mechanism.gravity))
    return as_usd(mechanism)


@pytest.mark.parametrize(
    "cause",
    [
        "degrees-radians",
        "length-unit",
        "mass-unit",
        "default-density",
        "inverted-principal-axes",
        "axis-flipped",
        "up-axis",
    ],
)
@pytest.mark.parametrize("seed", range(4))
def test_each_cause_gives_one_finding(write, cause, seed):
    mechanism = random_mechanism(np.random.default_rng(seed))
    mechanism.joints[-1] = replace(mechanism.joints[-1], kind="hinge", limits=(-0.5, 1))
    mechanism.links[-1].mass *= 2
    source = write("a.x3d", as_x3d(mechanism))
    (finding,) = diff(source, write("b.usda", converted_with(cause, mechanism))).findings
    assert (finding.cause, finding.severity) == (cause, "error")
    assert finding.source.line and finding.line and finding.source_value != finding.converted_value


def test_defaults_that_differ_give_one_warning(write):
    source = write(
        "a.x3d",
        x3d(collection(body('DEF="a" mass="1"'), body('DEF="b" mass="1" position="1 0 0"'))),
    )
    pair = diff(
        source, write("b.usda", stage(cube("a"), cube("b", 1), metadata="metersPerUnit = 1"))
    )
    assert (pair.status, [(f.severity, f.cause, f.count) for f in pair.findings]) == (
        "equivalent",
        [("warning", "default-differs", 2)],
    )


def test_a_sliders_default_range_is_a_cause(write):
    mechanism = random_mechanism(np.random.default_rng(0))
    mechanism.joints[-1] = replace(mechanism.joints[-1], kind="slider", limits=None)
    (finding,) = diff(
        write("a.x3d", as_x3d(mechanism)), write("b.usda", as_usd(mechanism))
    ).findings
    assert (finding.rule, finding.cause) == ("joint-changed", "default-differs")


APART = "point3f physics:localPos0 = (1, 0, 0)"
TWO = cube("a"), cube("b", 1)
WELDED = [*TWO, joint("Fixed", "j", "/a", "/b", APART)]
LOCKS = [
    f"float limit:{axis}:physics:low = 1\nfloat limit:{axis}:physics:high = -1"
    for axis in ("transX", "transY", "transZ", "rotY", "rotZ")
]
LOCK_APIS = " ".join(
    f"PhysicsLimitAPI:{axis}" for axis in ("transX", "transY", "transZ", "rotY", "rotZ")
)
SPEED = "vector3f physics:velocity = ({}, {}, 0)"
FLIP = "quatf physics:localRot0 = (0, 0, 0, 1)\nquatf physics:localRot1 = (0, 0, 0, 1)"


def hinged(*lines, apis="PhysicsDriveAPI:angular"):
    return [*TWO, joint("Revolute", "j", "/a", "/b", APART, *lines, apis=apis)]


def limits(low, high):
    return f"float physics:lowerLimit = {low}\nfloat physics:upperLimit = {high}"


def gain(name, amount):
    return f"float drive:angular:physics:{name} = {amount}"


def blocks(*poses, mass=2):
    shapes = (
        prim("Cube", f"c{n}", "Collision", "double size = 0.1", pose)
        for n, pose in enumerate(poses)
    )
    return [prim("Xform", "a", "RigidBody Mass", f"float physics:mass = {mass}", *shapes)]


def rubber(friction):
    material = prim("Material", "m", "Material", f"float physics:dynamicFriction = {friction}")
    return [material, cube("a", 0, "rel material:binding:physics = </m>")]


@pytest.mark.parametrize(
    ("source", "converted", "expected"),
    [
        (WELDED, blocks(at(), at(1)), []),
        (WELDED, TWO, ["error joint-lost"]),
        (WELDED, hinged(), ["error joint-changed"]),
        (WELDED, [*TWO, joint("Fixed", "j", "/a", "/b")], ["error joint-changed"]),
        (blocks(at(scale=(2, 1, 1))), blocks(at(-0.05), at(0.05)), []),
        (blocks(at(), at(1)), blocks(at()), ["error collider-lost"]),
        (hinged(), [*TWO, joint("", "j", "/a", "/b", APART, *LOCKS, apis=LOCK_APIS)], []),
        (hinged(), hinged(limits(-180, 180)), ["error joint-changed"]),
        (hinged(limits(-10, 50)), hinged(limits(-50, 10), FLIP), ["warning joint-changed"]),
        (
            hinged(gain("stiffness", 10), gain("damping", 1)),
            hinged(gain("stiffness", 573), gain("damping", 57.3)),
            ["error drive-changed"],
        ),
        (hinged(gain("maxForce", 10)), hinged(), ["error drive-changed"]),
        (hinged(gain("damping", 1)), hinged("float newton:damping = 1"), ["warning drive-changed"]),
        (
            hinged(gain("stiffness", 10)),
            hinged(gain("stiffness", 10), apis=""),
            ["error drive-changed"],
        ),
        ([cube("a")], [cube("a"), joint("Fixed", "j", None, "/a")], ["error body-kind-changed"]),
        (
            hinged(gain("targetPosition", 30)),
            hinged(gain("targetPosition", 30), FLIP),
            ["error drive-changed"],
        ),
        (
            hinged(gain("targetPosition", 30)),
            hinged(gain("targetPosition", -30), FLIP),
            ["warning joint-changed"],
        ),
        (
            WELDED,
            [*TWO, joint("Fixed", "j", "/a", "/b", APART, "float physics:breakForce = 1")],
            ["error drive-changed"],
        ),
        (
            [cube("a", 0, SPEED.format(5, 0))],
            [cube("a", 0, SPEED.format(0, 5))],
            ["error pose-changed"],
        ),
        (
            [cube("a")],
            [cube("a", 0, "float physxRigidBody:linearDamping = 50", apis="PhysxRigidBodyAPI")],
            ["error world-changed"],
        ),
        (blocks(at(scale=(9, 9, 9)), at(1)), blocks(at(scale=(9, 9, 9))), ["error collider-lost"]),
        (
            [cube("a", 0, "bool physics:kinematicEnabled = 1")],
            [prim("Cube", "a", "Collision", "double size = 0.1")],
            ["error body-kind-changed"],
        ),
        (
            [*TWO, prim("Plane", "p", "Collision", at(-9, 0, -9))],
            [*TWO, prim("Plane", "p", "Collision", at(z=-8))],
            ["error pose-changed"],
        ),
        (rubber(0.5), rubber(0.6), ["error contact-changed"]),
        (
            [cube("a", 0, "rel physics:filteredPairs = </b>", apis="FilteredPairs"), TWO[1]],
            TWO,
            ["error contact-changed"],
        ),
        ([TWO[0], prim("Cube", "floor", "Collision", at(z=-2))], [TWO[0]], ["error collider-lost"]),
        (TWO, [cube("a", 5), cube("b", 6)], ["error pose-changed"]),
        (TWO, [cube("b"), cube("a", 1)], []),
        ([cube("a"), cube("b")], [cube("c"), cube("d")], ["warning match-ambiguous"]),
        (
            hinged(),
            hinged("float physics:breakForce = -1"),
            ["error drive-changed", "error fault-introduced"],
        ),
    ],
)
def test_what_is_tolerated_and_what_is_not(write, source, converted, expected):
    pair = diff(write("a.usda", stage(*source)), write("b.usda", stage(*converted)))
    assert sorted(f"{f.severity} {f.rule}" for f in pair.findings) == expected


def test_what_a_format_cannot_hold_is_an_info(write):
    from mechanisms import Mechanism

    ball = Mechanism([solid("a", (0, 0, 0), 1000, "sphere", (0.1,))])
    source = write("a.x3d", as_x3d(ball).replace("gravity=", 'errorCorrection="0.5" gravity='))
    assert [f.rule for f in diff(source, write("b.usda", as_usd(ball))).findings] == [
        "not-expressible"
    ]


def test_a_missing_layer_is_never_equivalent(write):
    converted = write(
        "b.usda", stage(cube("a"), prim("", "more", metadata="payload = @./gone.usda@"))
    )
    assert diff(write("a.usda", stage(cube("a"))), converted).status == "incomplete"


def test_folders_pair_by_path_then_stem_then_folder(write):
    scene = stage(cube("a"))
    for name in (
        "s/x/same.usda",
        "s/y/same.usda",
        "s/deep/stem.usda",
        "s/robot/model.usda",
        "s/alone.usda",
        "c/x/same.usd",
        "c/y/same.usd",
        "c/STEM.usda",
        "c/robot/Payload/physics.usda",
    ):
        write(name, scene)
    write(
        "c/robot/Other.usda",
        stage(metadata='subLayers = [@Payload/physics.usda@]\nmetersPerUnit = 1\nupAxis = "Z"'),
    )
    report = rigidlint.diff("s", "c", **HERE)
    assert {pair.source: pair.converted for pair in report.pairs} == {
        "s/x/same.usda": "c/x/same.usd",
        "s/y/same.usda": "c/y/same.usd",
        "s/deep/stem.usda": "c/STEM.usda",
        "s/robot/model.usda": "c/robot/Other.usda",
        "s/alone.usda": None,
    }
    assert (report.exit_code, report.findings) == (1, [])


def test_the_sample_conversion():
    result = cli("diff", SCENES / "conversion/source", SCENES / "conversion/converted", "-j0")
    assert result.exit_code == 1
    assert re.findall(r"1 pair  (\S+)", result.stdout) == [
        "default-density",
        "degrees-radians",
        "axis-flipped",
    ]
    assert "3 pairs: 2 different, 1 equivalent" in result.stdout
