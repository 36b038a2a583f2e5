"""The edges of single rules."""

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from helpers import at, audit, body, collection, cube, joint, mesh, prim, problems, stage, x3d
from rigidlint.physics.broadphase import intersecting_pairs

AT_LEAST_ZERO = (
    "constantForceMix",
    "contactSurfaceThickness",
    "disableTime",
    "disableLinearSpeed",
    "disableAngularSpeed",
)
RANGES = {
    **{field: (["0", "1e6"], ["-1e-9", "inf", "NaN"]) for field in AT_LEAST_ZERO},
    "errorCorrection": (["0", "1"], ["-1e-9", "1.000001", "NaN"]),
    "iterations": (["0", "1", "100000"], ["-1"]),
    "maxCorrectionSpeed": (["-1", "0", "50"], ["-0.999", "-1.001", "-1e-9", "inf"]),
}
CENTIMETRES = '<unit category="length" name="cm" conversionFactor="0.01"/>'


@pytest.mark.parametrize("head", ["", CENTIMETRES])
@pytest.mark.parametrize(("field", "values"), RANGES.items())
def test_solver_ranges_at_their_bounds(write, field, values, head):
    for expected, texts in zip(([], ["solver-parameter-range"]), values):
        for text in texts:
            scenes = [collection(body(), fields=f'{field}="{text}"')]
            scenes += [collection(body(f'{field}="{text}"'))] * field.startswith("disable")
            for scene in scenes:
                assert (
                    problems(write("a.x3d", x3d(scene, head)), select="solver-parameter-range")
                    == expected
                ), text


@pytest.mark.parametrize(
    ("moments", "valid"),
    [
        ((1, 1, 2), True),
        ((1, 1, 2.000002), True),
        ((1, 1, 2.0001), False),
        ((1e-9, 1, 1), True),
        ((0, 1, 1), False),
        ((0, 0, 0), True),
    ],
)
def test_plates_and_rods_lie_on_the_boundary(write, moments, valid):
    scene = stage(cube("b", 0, f"float3 physics:diagonalInertia = {moments}"))
    assert problems(write("a.usda", scene), select="inertia-invalid") == (
        [] if valid else ["inertia-invalid"]
    )


def test_a_route_turns_an_error_into_a_warning(write):
    route = '<Script DEF="S"/><ROUTE fromNode="S" fromField="out" toNode="B" toField="set_mass"/>'
    (finding,) = audit(write("a.x3d", x3d(collection(body('DEF="B" mass="-1"')) + route))).findings
    assert (finding.rule, finding.severity) == ("mass-invalid", "warning")
    assert "starting value" in finding.message


def test_scale_checks_are_silent_without_units(write):
    gravity = prim("PhysicsScene", "s", "", "float physics:gravityMagnitude = 9.81")
    assert problems(write("a.usda", stage(cube("b"), gravity, metadata=""))) == ["units-missing"]


def test_visual_geometry_counts_for_density(write):
    core = prim("Cube", "core", "Collision", "double size = 0.01")
    for look, expected in (
        ("", ["density-implausible"]),
        (prim("Cube", "look", "", "double size = 0.1"), []),
    ):
        scene = stage(prim("Xform", "b", "RigidBody Mass", "float physics:mass = 1", core, look))
        assert problems(write("a.usda", scene)) == expected


@pytest.mark.parametrize(
    ("limit", "suspect"),
    [
        (1.57, True),
        (3.14159, True),
        (6.28, True),
        (5, False),
        (5.625, False),
        (0.1, False),
        (7.3, False),
    ],
)
def test_small_limits_in_degrees(write, limit, suspect):
    hinge = joint(
        "Revolute",
        "j",
        None,
        "/b",
        f"float physics:lowerLimit = -{limit}",
        f"float physics:upperLimit = {limit}",
    )
    assert problems(write("a.usda", stage(cube("b"), hinge))) == ["joint-limits-units"] * suspect


def test_profiles_change_only_severities(write):
    path = write("a.usda", stage(prim("Cube", "b", "RigidBody Collision")))
    assert [(f.rule, f.severity) for f in audit(path).findings] == [("mass-implicit", "info")]
    assert [(f.rule, f.severity) for f in audit(path, profile="simready").findings] == [
        ("mass-implicit", "error")
    ]


def test_a_drive_feels_the_whole_chain_that_it_moves(write):
    gain = "float drive:angular:physics:stiffness = 10000"
    shoulder = joint(
        "Revolute",
        "j",
        None,
        "/a",
        gain,
        'uniform token physics:axis = "Z"',
        apis="PhysicsDriveAPI:angular",
    )
    alone = audit(write("a.usda", stage(cube("a"), shoulder)), select="drive-too-stiff").findings
    # sqrt(10000 * 57.296 / (1 * 0.1² / 6)) / 60 = 309
    assert ["309 radians" in finding.message for finding in alone] == [True]
    weld = joint("Fixed", "w", "/a", "/b", "point3f physics:localPos0 = (2, 0, 0)")
    assert (
        audit(
            write("a.usda", stage(cube("a"), cube("b", 2), shoulder, weld)),
            select="drive-too-stiff",
        ).findings
        == []
    )


def group(name, member, *lines):
    return prim(
        "PhysicsCollisionGroup", name, "", f"rel collection:colliders:includes = <{member}>", *lines
    )


SHIFTED = "point3f physics:localPos0 = (0.05, 0, 0)"
KINEMATIC = "bool physics:kinematicEnabled = true"
INVERTED = "bool physics:invertFilteredGroups = true"
A, B = cube("a"), cube("b", 0.05)


@pytest.mark.parametrize(
    ("prims", "overlap"),
    [
        ([A, B], True),
        ([A, cube("b", 0.0985)], False),
        ([A, cube("b", 0.0975)], True),
        ([A, B, joint("Revolute", "j", "/a", "/b", SHIFTED)], False),
        (
            [
                A,
                B,
                joint("Revolute", "j", "/a", "/b", SHIFTED, "bool physics:collisionEnabled = 1"),
            ],
            True,
        ),
        ([cube("a", 0, "rel physics:filteredPairs = </b>", apis="FilteredPairs"), B], False),
        ([A, B, group("g", "/a", "rel physics:filteredGroups = </h>"), group("h", "/b")], False),
        (
            [
                A,
                B,
                group("g", "/a", "rel physics:filteredGroups = </h>", INVERTED),
                group("h", "/b"),
            ],
            True,
        ),
        ([A, B, group("g", "/a", INVERTED), group("h", "/b")], True),  # in PhysX
        ([cube("a", 0, KINEMATIC), cube("b", 0.05, KINEMATIC)], False),
        ([cube("a", 0, KINEMATIC), B], True),
        ([A, prim("Plane", "ground", "Collision")], True),
        ([A, prim("Plane", "ground", "Collision", at(z=-0.05))], False),
    ],
)
def test_which_pairs_may_overlap(write, prims, overlap):
    assert problems(write("a.usda", stage(*prims))) == ["bodies-overlap"] * overlap


@pytest.mark.parametrize(
    ("x", "approximation", "overlap"),
    [(0, "none", False), (0, "convexHull", True), (0.42, "none", True)],
)
def test_a_hull_never_stands_in_for_a_concave_shape(write, x, approximation, overlap):
    ring = trimesh.creation.annulus(0.4, 0.6, 0.5)
    scene = stage(cube("a", x), mesh("ring", ring.vertices, ring.faces, approximation))
    assert problems(write("a.usda", scene)) == ["bodies-overlap"] * overlap


@pytest.mark.parametrize(("x", "overlap"), [(0.5, False), (0.1, True)])
def test_chain_links_overlap_only_where_their_metal_does(write, x, overlap):
    ring = trimesh.creation.torus(0.5, 0.1, 24, 12)
    links = (
        prim("Xform", name, "RigidBody", mesh("c", ring.vertices, ring.faces, "sdf"), pose)
        for name, pose in (("a", ""), ("b", at(x, turn=(90, 0, 0))))
    )
    assert problems(write("a.usda", stage(*links))) == ["bodies-overlap"] * overlap


def test_a_heap_gives_a_few_overlaps_per_body(write):
    findings = audit(write("a.usda", stage(*(cube(f"b{n}") for n in range(300))))).findings
    assert {name for f in findings for name in (f.object, f.related[0].object)} == {
        f"/b{n}" for n in range(300)
    }
    assert len(findings) < 4 * 300


@given(st.integers(0, 10**6), st.integers(0, 300))
def test_the_broad_phase_agrees_with_trying_every_pair(seed, count):
    random = np.random.default_rng(seed)
    low = random.uniform(0, 10, (count, 3)).round()
    high = low + random.exponential(1, (count, 3))
    touching = ((low[:, None] <= high) & (low <= high[:, None])).all(axis=2)
    found = [pair for chunk in intersecting_pairs(low, high) for pair in chunk.tolist()]
    assert sorted(found) == np.argwhere(np.triu(touching, 1)).tolist()


def test_a_body_may_float_in_a_room_or_in_the_notch_of_a_polygon(write):
    room = trimesh.creation.box((4, 4, 4))
    assert (
        problems(
            write("a.usda", stage(A, mesh("room", room.vertices, room.faces[:, ::-1], "none")))
        )
        == []
    )
    outline = [(2, -3), (2, -1), (-1, -1), (-1, 2), (-3, 2), (-3, -3)]
    for start in range(6):
        floor = mesh("floor", [(x, y, 0) for x, y in outline], [np.roll(range(6), start)], "none")
        assert problems(write(f"{start}.usda", stage(A, floor))) == []
        assert problems(write(f"in{start}.usda", stage(cube("a", -2), floor))) == ["bodies-overlap"]


def test_a_joint_to_scenery_allows_their_overlap(write):
    wall = prim("Cube", "wall", "Collision")
    assert problems(write("a.usda", stage(A, wall, joint("Revolute", "j", "/wall", "/a")))) == []


def test_a_broken_joint_does_not_also_give_an_overlap(write):
    assert problems(write("a.usda", stage(A, B, joint("Revolute", "j", "/a", "/typo")))) == [
        "joint-body-missing"
    ]


def test_a_ball_joint_may_start_outside_its_cone(write):
    cone = "float physics:coneAngle0Limit = 10\nfloat physics:coneAngle1Limit = 10"
    turned = "quatf physics:localRot1 = (0.866, 0, 0, 0.5)"
    assert problems(
        write("a.usda", stage(A, joint("Spherical", "j", None, "/a", cone, turned)))
    ) == ["joint-pose-outside-limits"]


def test_a_mesh_that_a_route_fills_is_only_a_warning(write):
    empty = body(geometry='<TriangleSet><Coordinate DEF="C"/></TriangleSet>')
    route = '<Script DEF="S"/><ROUTE fromNode="S" fromField="out" toNode="C" toField="set_point"/>'
    assert audit(write("a.x3d", x3d(collection(empty) + route))).ok
    assert not audit(write("b.x3d", x3d(collection(empty)))).ok
