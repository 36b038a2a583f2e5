"""The Extrusion node: a cross-section swept along a spine."""

import numpy as np

from rigidlint.scene import Array, Faces, UnreadableError
from rigidlint.scene.poses import axis_angle_matrix, unit
from rigidlint_adapters.common.grids import grid_quads
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.model import ANGLE, LENGTH

MAX_POINTS = 5_000_000
UP = np.array([0.0, 1.0, 0.0])


def filled(vectors: Array) -> Array:
    """Each zero vector takes the one before it, or the first that is not zero."""
    known = np.flatnonzero(vectors.any(axis=1))
    if not len(known):
        return vectors
    return vectors[
        known[np.maximum(np.searchsorted(known, np.arange(len(vectors)), "right") - 1, 0)]
    ]


def spine_frames(spine: Array) -> Array:
    """(n, 3, 3): the specification's spine-aligned cross-section planes."""
    closed = np.array_equal(spine[0], spine[-1])
    before = np.vstack([spine[-2] if closed else spine[0], spine[:-1]])
    after = np.vstack([spine[1:], spine[1] if closed else spine[-1]])
    y = filled(unit(after - before))
    z = filled(unit(np.cross(unit(after - spine), unit(before - spine)).round(9)))
    if not z.any():  # a straight spine: turn the Y axis onto it
        axis = np.cross(UP, y[0])
        turn = axis_angle_matrix(axis if axis.any() else (1, 0, 0), np.arccos(y[0, 1]) * y.any())
        return np.broadcast_to(turn, (len(spine), 3, 3))
    z[1:] *= np.cumprod(np.where((z[1:] * z[:-1]).sum(axis=1) < 0, -1, 1))[:, None]
    return np.stack([unit(np.cross(y, z)), y, z], axis=2)


def per_point(values: Array, count: int, default: tuple[float, ...]) -> Array:
    return (
        values[np.minimum(np.arange(count), len(values) - 1)]
        if len(values)
        else np.tile(default, (count, 1))
    )


def extrude(fields: Fields) -> Faces:
    spine, section = (fields.value(name, LENGTH).si for name in ("spine", "crossSection"))
    rows, columns = len(spine), len(section)
    if min(rows, columns) < 2:
        return Faces(np.empty((0, 3)), np.empty(0, int), np.empty(0, int))
    if rows * columns > MAX_POINTS:
        raise UnreadableError(f"an Extrusion in it has over {MAX_POINTS:,} points")
    turns = per_point(fields["orientation"], rows, (0, 0, 1, 0))
    angles = turns[:, 3] * fields.factor("orientation", ANGLE)
    frames = spine_frames(spine) @ axis_angle_matrix(turns[:, :3], angles)
    scaled = section * per_point(fields["scale"], rows, (1, 1))[:, None]
    points = spine[:, None] + scaled @ frames[:, :, ::2].mT
    quads, ring = grid_quads(rows, columns), np.arange(columns)
    caps = [ring[::-1]] * fields["beginCap"] + [ring + (rows - 1) * columns] * fields["endCap"]
    counts = np.concatenate([np.full(len(quads), 4), np.full(len(caps), columns)])
    return Faces(points.reshape(-1, 3), counts, np.concatenate([quads.ravel(), *caps]))
