"""Each joint's two frames, and how far it stands from closed along each freedom."""

from copy import copy
from functools import cached_property
from math import inf, pi

import numpy as np

from rigidlint.scene import Array, Attachment, Axis, Dialect, Scene, Vector
from rigidlint.scene.poses import (
    apply,
    axis_angle_matrix,
    cross,
    quaternion_matrix,
    rotation_of,
    stacked,
    unit,
)

PI_ROUNDING = 0.01  # 3.14 and 3.15 are both ways to write pi


def angle_between(first: Array, second: Array) -> Array:
    return np.arctan2(np.linalg.norm(cross(first, second), axis=-1), (first * second).sum(-1))


def limit_range(axis: Axis, dialect: Dialect) -> tuple[float, float]:
    """The range that an axis can cover, infinite where it is free."""
    lower, upper = axis.lower.si if axis.lower else -inf, axis.upper.si if axis.upper else inf
    if axis.motion == "turn" and dialect.full_turn_is_free:
        free = min(-lower, upper) > pi - PI_ROUNDING
    else:
        free = axis.motion in dialect.free_when_reversed and lower > upper
    return (-inf, inf) if free else (lower, upper)


class Frames:
    """Rows follow `scene.joints`, except in `direction` and `coordinate`, which follow `axes`."""

    def __init__(self, scene: Scene) -> None:
        ends = [end for joint in scene.joints for end in joint.ends]
        bases = stacked([end.base for end in ends])
        local = np.reshape([end.position for end in ends], (-1, 3))
        turns = [end.rotation.si if end.rotation else (1, 0, 0, 0) for end in ends]
        rotation = rotation_of(bases[:, :3, :3]) @ quaternion_matrix(np.reshape(turns, (-1, 4)))
        self.anchors = (bases[:, :3, 3] + apply(bases[:, :3, :3], local)).reshape(-1, 2, 3)
        self.rotations = rotation.reshape(-1, 2, 3, 3)
        self.axes = [(joint, axis) for joint in scene.joints for axis in joint.axes]
        self.row = np.repeat(np.arange(len(scene.joints)), [len(j.axes) for j in scene.joints])
        self.local = unit(np.reshape([axis.direction.si for _, axis in self.axes], (-1, 3)))
        self.motion = np.array([axis.motion for _, axis in self.axes], str)
        self._relate()

    @cached_property
    def index(self) -> dict[Axis, int]:
        """Each axis's place in `axes`."""
        return {axis: place for place, (_, axis) in enumerate(self.axes)}

    def _relate(self) -> None:
        inverse = self.rotations[:, 0].mT
        self.offset = apply(inverse, self.anchors[:, 1] - self.anchors[:, 0])
        self.relative = inverse @ self.rotations[:, 1]

    def carried(self, motions: Array) -> "Frames":
        """The same, once the two sides of each joint have made these motions (joints, 2, 4, 4)."""
        moved = copy(self)
        for derived in ("direction", "coordinate", "gaps"):
            vars(moved).pop(derived, None)
        moved.anchors = motions[..., :3, 3] + apply(motions[..., :3, :3], self.anchors)
        moved.rotations = motions[..., :3, :3] @ self.rotations
        moved._relate()
        return moved

    @cached_property
    def direction(self) -> Array:
        """Each axis in the world."""
        return apply(self.rotations[self.row, 0], self.local)

    def _twist(self, rows: Array, axes: Array) -> Array:
        """The part of each relative rotation that turns about an axis."""
        relative = self.relative[rows]
        skew = (relative - relative.mT)[:, [2, 0, 1], [1, 2, 0]]
        along = (axes * apply(relative, axes)).sum(axis=1)
        return np.arctan2((skew * axes).sum(axis=1), np.trace(relative, axis1=1, axis2=2) - along)

    @cached_property
    def coordinate(self) -> Array:
        """Where each axis stands at the start: radians within half a turn, or metres."""
        offset = self.offset[self.row]
        return np.select(
            [self.motion == "turn", self.motion == "slide"],
            [self._twist(self.row, self.local), (offset * self.local).sum(axis=1)],
            np.linalg.norm(offset, axis=1),
        )

    @cached_property
    def gaps(self) -> tuple[Array, Array]:
        """How far the two frames differ where they are constrained: metres and radians."""
        offset, slides = self.offset.copy(), self.motion == "slide"
        np.subtract.at(offset, self.row[slides], (self.local * self.coordinate[:, None])[slides])
        turns = np.flatnonzero(self.motion == "turn")
        rows, axes = self.row[turns], self.local[turns]
        count = np.bincount(rows, minlength=len(offset))
        cosine = (np.trace(self.relative, axis1=1, axis2=2) - 1) / 2
        angle = np.where(count == 0, np.arccos(np.clip(cosine, -1, 1)), 0)
        one = count[rows] == 1
        angle[rows[one]] = angle_between(axes[one], apply(self.relative[rows[one]], axes[one]))
        if (two := count[rows] == 2).any():
            angle[rows[two][::2]] = self._gimbal_gap(
                rows[two][::2], axes[two][::2], axes[two][1::2]
            )
        distance, tethered = np.linalg.norm(offset, axis=1), self.row[self.motion == "distance"]
        distance[tethered], angle[tethered] = 0, 0
        return distance, angle

    def _gimbal_gap(self, rows: Array, first: Array, second: Array) -> Array:
        """Engines compose two free turns in different ways: take the kindest reading."""
        relative, rest = self.relative[rows], angle_between(first, second)
        readings = [
            angle_between(first, apply(relative, second)) - rest,
            angle_between(second, apply(relative, first)) - rest,
            self._twist(rows, unit(cross(first, second))),
        ]
        return np.abs(readings).min(axis=0)


def closing_frame(frames: Frames, row: int, end: Attachment, side: int) -> tuple[Vector, Array]:
    """Where one of a joint's frames must be, seen from its base, to close the joint."""
    shift, turn = np.zeros(3), np.eye(3)  # of the second frame in the first, along its freedoms
    turns = np.flatnonzero((frames.row == row) & (frames.motion == "turn"))
    for index in np.flatnonzero((frames.row == row) & (frames.motion == "slide")):
        shift += frames.local[index] * frames.coordinate[index]
    if len(turns) == 1:
        turn = axis_angle_matrix(frames.local[turns[0]], frames.coordinate[turns[0]])
    elif len(turns):
        turn = frames.relative[row]
    other = frames.rotations[row, 1 - side]
    rotation = other @ (turn if side else turn.T)
    anchor = frames.anchors[row, 1 - side] + (other @ shift if side else -rotation @ shift)
    position = np.linalg.solve(end.base[:3, :3], anchor - end.base[:3, 3]).round(9) + 0.0
    return tuple(position.tolist()), rotation_of(end.base[:3, :3]).T @ rotation
