"""Boxes and solids of revolution about Z, many at a time.

A round solid's `size` is (bottom radius, top radius, half height). A capped one is the hull of
two spheres, so a sphere is a capsule of no height, and a cone is a cylinder with no top.
"""

import numpy as np

from rigidlint.scene import Array
from rigidlint.scene.poses import unit

# Three Gauss points integrate a quintic exactly, and no integrand here is above quartic.
NODES = np.array([-(0.6**0.5), 0.0, 0.6**0.5])
WEIGHTS = np.array([5.0, 8.0, 5.0]) / 9


def box_integrals(half: Array) -> tuple[Array, Array, Array]:
    """Half sides (n, 3) -> volume (n,), centroid (n, 3), diagonal of the second moment (n, 3)."""
    volume = 8 * half.prod(axis=1)
    return volume, np.zeros_like(half), volume[:, None] * half**2 / 3


def round_integrals(size: Array, capped: Array) -> tuple[Array, Array, Array]:
    """Like `box_integrals`, by summing discs through the bottom cap, the side and the top cap."""
    bottom, top, half = size.T[:, :, None]
    cap = capped[:, None]
    slope = cap * np.clip((bottom - top) / np.where(half > 0, 2 * half, 1e-300), -1, 1)
    ends = [-half - cap * bottom, -half + slope * bottom, half + slope * top, half + cap * top]
    along = (NODES + 1) / 2
    low, side, high = (ends[i] + (ends[i + 1] - ends[i]) * along for i in range(3))
    squares = np.hstack(
        [
            bottom**2 - (low + half) ** 2,
            (1 - slope**2) * (bottom + (top - bottom) * along) ** 2,
            top**2 - (high - half) ** 2,
        ]
    )
    heights = np.hstack([low, side, high])
    discs = np.pi * squares * np.hstack([(ends[i + 1] - ends[i]) * WEIGHTS / 2 for i in range(3)])
    volume = discs.sum(axis=1)
    centroid = np.zeros_like(size)
    centroid[:, 2] = (discs * heights).sum(axis=1) / np.where(volume > 0, volume, 1)
    across = (discs * squares).sum(axis=1) / 4
    lengthwise = (discs * (heights - centroid[:, 2:]) ** 2).sum(axis=1)
    return volume, centroid, np.stack([across, across, lengthwise], axis=1)


def round_support(size: Array, capped: Array, directions: Array) -> Array:
    """The farthest point along each direction: (n, 3), (n,), (n, k, 3) -> (n, k, 3)."""
    outward = unit(directions * np.where(capped[:, None, None], 1.0, [1.0, 1.0, 0.0]))
    rise = size[:, None, 2:] * [0.0, 0.0, 1.0]
    bottom, top = outward * size[:, None, :1] - rise, outward * size[:, None, 1:2] + rise
    lean = np.sign(((top - bottom) * directions).sum(-1, keepdims=True))
    return (top + bottom + lean * (top - bottom)) / 2


def spread_directions(rings: int) -> Array:
    """Unit vectors on a grid of latitude and longitude that includes the six axes."""
    latitude, longitude = np.meshgrid(
        np.linspace(-np.pi / 2, np.pi / 2, 2 * rings + 1)[1:-1],
        np.arange(4 * rings) * np.pi / (2 * rings),
    )
    ring = np.cos(latitude)
    grid = np.stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)], -1)
    return np.vstack([grid.reshape(-1, 3), [(0, 0, 1), (0, 0, -1)]]).round(15)
