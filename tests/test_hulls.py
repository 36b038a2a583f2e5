"""Convex hulls, as the product integrates them, against Qhull's own volume and closed forms."""

import itertools

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from rigidlint.physics.meshes import convex_hull, integrate, is_closed


def lattice(count):
    """A unit cube, with many points on each face and edge."""
    return np.array(list(itertools.product(np.linspace(0, 1, count), repeat=3))), 1.0


def knob(count):
    """A prism of several rings, as a lathe makes: most of its points are coplanar."""
    angles = np.linspace(0, 2 * np.pi, 8 * count, endpoint=False)
    rings = itertools.product((0.3, 0.7, 1), np.linspace(0, 1, count), angles)
    points = np.array([(r * np.cos(a), r * np.sin(a), z) for r, z, a in rings])
    return points, len(angles) / 2 * np.sin(2 * np.pi / len(angles))


@given(
    st.sampled_from([lattice, knob]),
    st.integers(2, 7),
    st.integers(0, 2**31),
    st.sampled_from([(1, 1, 1), (1e-3, 1e-3, 1e-3), (1, 1, 0.01), (500, 20, 20)]),
    st.sampled_from([np.float32, np.float64]),
    st.booleans(),
)
def test_degenerate_clouds(make, count, seed, scale, precision, turned):
    random = np.random.default_rng(seed)
    points, volume = make(count)
    points = random.permutation(np.repeat(points, random.integers(1, 6, len(points)), axis=0))
    points = (points + random.uniform(-3, 3, 3)) * scale
    points = Rotation.from_rotvec(random.normal(size=3) * turned).apply(points)
    corners, triangles = convex_hull(points.astype(precision).astype(float))
    assert integrate(corners, triangles)[0] == pytest.approx(volume * np.prod(scale), rel=1e-3)
    assert is_closed(triangles)


@pytest.mark.parametrize("dimensions", [0, 1, 2])
def test_points_that_span_no_volume(dimensions):
    points = lattice(3)[0] * (np.arange(3) < dimensions)
    assert len(convex_hull(points)[1]) == 0


def test_real_meshes(corpus):
    paths = [p for p in sorted(corpus.parent.rglob("*")) if p.suffix.lower() in (".stl", ".obj")]
    assert paths
    for path in paths:
        points = np.array(trimesh.load_mesh(path, process=False).vertices)
        assert integrate(*convex_hull(points))[0] == pytest.approx(ConvexHull(points).volume), path
