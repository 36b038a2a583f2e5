"""Sets of points (n, 3) of which only the convex hull matters.

They are kept in Fortran order. numpy finds the extremes of a column 20 times as fast in that.
"""

import numpy as np

from rigidlint.physics.meshes import Integrals, convex_hull, integrate
from rigidlint.physics.primitives import spread_directions
from rigidlint.scene import Array
from rigidlint.scene.remembering import remembered

MAX_STEPS = 500
FEW_DIRECTIONS = spread_directions(2)
FEW_POINTS = 1000  # to thin these out would cost more than it saves
ASKEW = np.array([1.0, np.sqrt(2), np.pi])  # no two points of a grid are level along this


def as_cloud(points: Array) -> Array:
    return without_repeats(points) if len(points) > FEW_POINTS else np.asfortranarray(points, float)


@remembered
def without_repeats(points: Array) -> Array:
    """An STL file has each point about six times."""
    columns = points.T.astype(float, order="C")
    columns = columns[:, np.argsort(ASKEW @ columns)]
    is_new = (columns[:, 1:] != columns[:, :-1]).any(axis=0)
    return np.asfortranarray(columns.compress(np.append(True, is_new), axis=1).T)


def moved(cloud: Array, linear: Array, shift: Array | float = 0.0) -> Array:
    return (linear @ cloud.T).T + shift


def joined(clouds: list[Array]) -> Array:
    return np.concatenate([np.empty((3, 0)), *(cloud.T for cloud in clouds)], axis=1).T


def farthest(cloud: Array, directions: Array) -> Array:
    """The point that lies farthest along each direction (k, 3)."""
    return cloud[(directions @ cloud.T).argmax(axis=1)]


@remembered
def hull_integrals(cloud: Array, most_corners: int | None = None) -> Integrals:
    return integrate(*convex_hull(cloud, most_corners))


def hull_volume_bounds(cloud: Array) -> tuple[float, float]:
    """Far cheaper than the hull itself: that of a few of its corners, and the box around it."""
    inner = hull_integrals(farthest(cloud, FEW_DIRECTIONS))[0]
    return inner, float(np.ptp(cloud, axis=0).prod())


def distance_to_hull(points: Array, target: Array, near_enough: float) -> float:
    """Gilbert's algorithm. Returns a lower bound within 1%, or 0 once within `near_enough`."""
    offsets = points - target
    nearest, proven = offsets.mean(axis=0), 0.0
    for _ in range(MAX_STEPS):
        distance = float(np.linalg.norm(nearest))
        if distance <= near_enough:
            return 0.0
        depths = offsets @ nearest / distance
        proven = max(proven, float(depths.min()))
        if proven > 0.99 * distance:
            break
        step = offsets[depths.argmin()] - nearest
        nearest = nearest + step * min(1.0, -(nearest @ step) / (step @ step))
    return proven
