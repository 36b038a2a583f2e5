"""Which parts of a scene come near each other, copies that were left unread included."""

from collections import defaultdict
from functools import cached_property

import numpy as np

from rigidlint.physics.arrays import SceneArrays
from rigidlint.physics.broadphase import intersecting_pairs
from rigidlint.physics.solids import AXES, CORNERS, Form
from rigidlint.scene import Array
from rigidlint.scene.poses import stacked
from rigidlint.scene.repeats import RepeatIndex


class Neighbours:
    """A box round each copy of a repeated asset, and then one round each other collider."""

    def __init__(self, arrays: SceneArrays) -> None:
        self.arrays, self.solids, colliders = arrays, arrays.solids, arrays.scene.colliders
        index, held = RepeatIndex(arrays.scene.repeats), defaultdict(list)
        for row in np.flatnonzero(self.solids.finite).tolist():
            held[index.original_of(colliders[row].path)].append(row)
        others = held.pop(None, [])
        moves = np.array([arrays.graph.moves(collider.body) for collider in colliders], bool)
        self.paths: list[str] = []
        corners, moving = [np.empty((0, 8, 3))], []
        for original, rows in held.items():
            repeats = index.by_original[str(original)]
            shifts = stacked([np.eye(4), *(repeat.shift for repeat in repeats)])
            corners.append(self.box_round(rows) @ shifts[:, :3, :3].mT + shifts[:, None, :3, 3])
            self.paths += (str(original), *(repeat.path for repeat in repeats))
            moving += [moves[rows].any()] * len(shifts)
        self.corners = np.concatenate(corners)  # (copies, 8, 3)
        self.paths += (colliders[row].path for row in others)
        self.moving = np.array([*moving, *moves[others]], bool)
        self.low = np.vstack([self.corners.min(axis=1), self.solids.bounds[0][others]])
        self.high = np.vstack([self.corners.max(axis=1), self.solids.bounds[1][others]])

    def box_round(self, rows: list[int]) -> Array:
        """Its corners (8, 3). It is tight, so that what only stands on a floor is clear of it."""
        points = self.solids.support(np.array(rows), AXES).reshape(-1, 3)
        return np.where(CORNERS < 0, points.min(axis=0), points.max(axis=0))

    @cached_property
    def planes(self) -> list[int]:
        return np.flatnonzero(self.solids.form == Form.PLANE).tolist()

    def crowded_copies(self, least_depth: float) -> set[str]:
        """The paths of those that may start inside something else by more than this."""
        count, margin = len(self.corners), max(least_depth, 0) / 2
        is_clear = np.arange(len(self.paths)) < count
        for pairs in intersecting_pairs(self.low + margin, self.high - margin, is_clear):
            is_clear[pairs[self.moving[pairs].any(axis=1)]] = False
        for plane in self.planes:
            heights = (self.corners - self.solids.origin[plane]) @ self.solids.plane_normal(plane)
            is_clear[:count] &= ~(self.moving[:count] & (heights.min(axis=1) < -2 * margin))
        return {self.paths[row] for row in np.flatnonzero(~is_clear[:count])}

    def near(self, other: SceneArrays) -> set[str]:
        """The paths of what may touch any collider of another scene."""
        low, high = (corner[other.solids.finite] for corner in other.solids.bounds)
        is_near = (self.low <= high.max(axis=0, initial=-np.inf)).all(axis=1)
        is_near &= (self.high >= low.min(axis=0, initial=np.inf)).all(axis=1)
        planes = (self.arrays.scene.colliders[row].path for row in self.planes)
        return {*planes, *(self.paths[row] for row in np.flatnonzero(is_near))}
