"""Effective mass properties, against closed forms and trimesh."""

from math import pi

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from helpers import CASES, at, body, collection, ledger, mesh, prim, problems, stage, x3d

SEMANTICS = CASES / "usd-semantics"
SIZES = st.floats(0.05, 3)
SEEDS = st.integers(0, 10_000)


def case(name):
    (path,) = SEMANTICS.glob(f"{name}*")
    return ledger(path)


@pytest.mark.parametrize(
    ("name", "masses"),
    [
        *(
            (name, [1000])
            for name in [
                "m01",
                "m03",
                "m13",
                "m14",
                "m15",
                "m16",
                "m19",
                "m24",
                "m26",
                "m27",
                "m28",
                "m29",
            ]
        ),
        *((name, [1000]) for name in ["m32", "m40", "m41", "m43", "m46"]),
        *((name, [300]) for name in ["m04", "m05", "m06", "m07"]),
        *((name, [0]) for name in ["m17", "m25", "m37", "m47"]),
        ("m39", [1000]),  # CollisionAPI on a group, as PhysX reads it
        *((name, [1000, 1000]) for name in ["m20", "m21", "m31"]),
        *{
            "m02": [0.001],
            "m08": [200],
            "m09": [100],
            "m10": [7],
            "m11": [8],
            "m12": [1007],
        }.items(),
        *{"m18": [5], "m22": [2000, 0], "m23": [2000], "m30": [2000], "m33": [5]}.items(),
        *{"m38": [5], "m42": [2], "m44": [7000], "m45": [2]}.items(),
    ],
)
def test_precedence(name, masses):
    assert [line.mass or 0 for line in case(name).bodies] == pytest.approx(masses, rel=1e-6)


def test_collider_masses_set_the_distribution_under_a_body_mass():
    assert case("m11").bodies[0].center_of_mass == pytest.approx([3, 0, 0])


def test_an_authored_centre_shifts_a_derived_inertia():
    assert np.diag(case("m34").bodies[0].inertia) == pytest.approx([1, 7, 7])


def test_scale_moves_an_authored_centre_and_leaves_the_inertia():
    line = case("m33").bodies[0]
    assert (line.center_of_mass, line.inertia) == ([2, 0, 0], np.eye(3).tolist())


def test_authored_inertias_are_kept():
    turn = Rotation.from_euler("z", 30, degrees=True).as_matrix()
    assert np.diag(case("m35").bodies[0].inertia) == pytest.approx([2e-6] * 3)
    assert np.diag(case("m41").bodies[0].inertia) == pytest.approx([1, 1, 1])
    assert np.allclose(case("m45").bodies[0].inertia, turn @ np.diag([1, 2, 2.5]) @ turn.T)


@pytest.mark.parametrize(
    ("name", "gravity"), [("g_default", 9.81), ("g_cm", 9.81), ("g_neg", 5), ("g_zero", 0)]
)
def test_gravity(name, gravity):
    assert np.linalg.norm(case(name).worlds[0].gravity) == pytest.approx(gravity)


def test_mass_alone_is_spread_over_a_small_sphere():
    line = case("m18").bodies[0]
    assert np.diag(line.inertia) == pytest.approx([0.4 * line.mass * 0.01] * 3)


def test_a_mirrored_cone_keeps_its_centroid_near_its_base():
    from rigidlint import load
    from rigidlint.physics import Physics

    physics = Physics(load(SEMANTICS / "s_Cone_neg.usda"))
    assert physics.masses.resolve(physics.scene.bodies).center[0] == pytest.approx([0, 0, -1])


def agrees(line, solid, tolerance):
    solid.density = 1000
    assert line.mass == pytest.approx(solid.mass, rel=tolerance)
    assert line.center_of_mass == pytest.approx(solid.center_mass, abs=tolerance * solid.scale)
    assert (
        np.abs(line.inertia - solid.moment_inertia).max() < tolerance * solid.moment_inertia.max()
    )


@given(
    st.sampled_from(["Cube", "Sphere", "Cylinder", "Cone", "Capsule", "Capsule_1", "Cylinder_1"]),
    SIZES,
    SIZES,
    SIZES,
    SEEDS,
)
def test_primitives_agree_with_trimesh(write, kind, radius, top, height, seed):
    fine, ends = trimesh.creation.icosphere(4).vertices, ((radius, -height / 2), (top, height / 2))
    ring = trimesh.creation.cylinder(1, 1, sections=256).vertices * [1, 1, 0]
    same = ((radius, -height / 2), (radius, height / 2))
    outline, rims = {
        "Cube": (trimesh.creation.box().vertices, [(height, 0)]),
        "Sphere": (fine, [(radius, 0)]),
        "Cylinder": (ring, same),
        "Cone": (ring, ((radius, -height / 2), (0, height / 2))),
        "Capsule": (fine, same),
        "Capsule_1": (fine, ends),
        "Cylinder_1": (ring, ends),
    }[kind]
    angles = tuple(np.random.default_rng(seed).uniform(-180, 180, 3).tolist())
    points = np.vstack([outline * size + [0, 0, z] for size, z in rims])
    solid = trimesh.convex.convex_hull(
        Rotation.from_euler("xyz", angles, degrees=True).apply(points) + np.array([1, 2, 3])
    )
    sizes = {
        "size": height,
        "height": height,
        "radius": radius,
        "radiusBottom": radius,
        "radiusTop": top,
    }
    collider = prim(
        kind,
        "c",
        "Collision",
        *(f"double {k} = {v}" for k, v in sizes.items()),
        at(1, 2, 3, turn=angles),
    )
    agrees(
        ledger(write("a.usda", stage(prim("Xform", "b", "RigidBody", collider)))).bodies[0],
        solid,
        0.01,
    )


@given(SEEDS, st.booleans(), st.sampled_from([1, -1]))
def test_scaled_concave_meshes_agree_with_trimesh(write, seed, as_hull, mirror):
    random, solid = np.random.default_rng(seed), trimesh.creation.icosphere(2)
    solid.vertices = (
        solid.vertices * random.uniform(0.5, 1, (len(solid.vertices), 1)) + 20
    ).astype("f4")
    scale = (mirror * 0.5, 2.0, 1.25)
    collider = mesh(
        "c", solid.vertices, solid.faces, "convexHull" if as_hull else "sdf", at(scale=scale)
    )
    solid.apply_scale(scale)
    line = ledger(write("a.usda", stage(prim("Xform", "b", "RigidBody", collider)))).bodies[0]
    agrees(line, solid.convex_hull if as_hull else solid, 1e-6)


@pytest.mark.parametrize(
    ("approximation", "volume"),
    [("boundingCube", 8), ("boundingSphere", 4 / 3 * pi), ("convexHull", 4 / 3)],
)
def test_approximations_of_an_octahedron(write, approximation, volume):
    shape = trimesh.convex.convex_hull(np.vstack([np.eye(3), -np.eye(3)]))
    scene = stage(
        prim("Xform", "b", "RigidBody", mesh("c", shape.vertices, shape.faces, approximation))
    )
    assert ledger(write("a.usda", scene)).bodies[0].mass == pytest.approx(1000 * volume)


@pytest.mark.parametrize(
    ("model", "moments"),
    [
        ('Sphere radius="0.1"', [0.012] * 3),
        ('Box size="0.1 0.2 0.3"', [0.0325, 0.025, 0.0125]),
        ('Cone bottomRadius="0.1" height="0.4"', [0.0225, 0.009, 0.0225]),
    ],
)
def test_inertia_from_a_mass_density_model(write, model, moments):
    scene = x3d(collection(body('mass="3"', more=f'<{model} containerField="massDensityModel"/>')))
    assert np.diag(ledger(write("a.x3d", scene)).bodies[0].inertia) == pytest.approx(moments)


QUAD = [(0, 0, 0), (1, 0.5, 0.3), (1.2, 1.5, 1), (0.2, 1, 0.7)]
SOLID = prim("Cube", "c", "Collision")
EXTENT = "float3[] extent = [(0, 0, 0), (1, 1, {})]"


@pytest.mark.parametrize(
    ("content", "resolvable"),
    [
        (SOLID, True),
        (prim("Cube", "c", ""), False),
        (prim("Cube", "c", "Collision", "bool physics:collisionEnabled = false"), False),
        (prim("Xform", "x", "", SOLID, at(scale=(1, 1, 0))), False),
        (mesh("c", QUAD, [[0, 1, 2, 3]]), False),
        (mesh("c", QUAD, [[0, 1, 2, 3]], "boundingSphere"), True),
        (prim("Xform", "x", "Mass", "float physics:mass = 2"), True),
        (prim("Xform", "inner", "RigidBody Mass", "float physics:mass = 2", SOLID), False),
        (prim("Xform", "x", "", prim("Cube", "inner", "RigidBody Collision")), False),
        (prim("Mesh", "c", "Collision", EXTENT.format(1)), True),
        (prim("Cube", "c", "Collision", EXTENT.format(0)), False),
        (prim("Cube", "c", "Collision", EXTENT.format(0), "double size = 1"), True),
        (prim("Cube", "c", "Collision", EXTENT.format(1), "double size = 0"), False),
    ],
)
def test_mass_unresolvable(write, content, resolvable):
    scene = write("a.usda", stage(prim("Xform", "b", "RigidBody", content)))
    assert problems(scene, select="RB.011") == ([] if resolvable else ["mass-unresolvable"])
