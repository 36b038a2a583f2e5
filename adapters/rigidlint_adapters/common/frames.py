"""Directions and rotations that a format implies without writing them."""

from rigidlint.scene import Axis, Motion, Value, Vector

UNIT_VECTORS: tuple[Vector, ...] = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
# For a full inertia tensor, which is given in its owner's own frame.
OWN_AXES: Value[Vector] = Value((1.0, 0.0, 0.0, 0.0), "", authored=False)


def free_axes(motion: Motion) -> list[Axis]:
    return [Axis(motion, Value(direction, "", authored=False)) for direction in UNIT_VECTORS]
