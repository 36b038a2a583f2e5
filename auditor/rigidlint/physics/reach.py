"""Whether joints can bring two sets of colliders together. It errs towards yes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from math import pi, sin
from typing import NamedTuple

import numpy as np

from rigidlint.physics.arrays import SceneArrays
from rigidlint.physics.graph import Node, bodies_of
from rigidlint.physics.joints import limit_range
from rigidlint.physics.primitives import spread_directions
from rigidlint.physics.solids import Form
from rigidlint.scene import Array, Axis, Body, Collider, Joint, Motion
from rigidlint.scene.poses import unit

DIRECTIONS = spread_directions(2)
CLEARANCE = 0.001  # metres; engines make contacts a little before shapes touch


class Step(NamedTuple):
    """One freedom on the way from one body to another, as it stands at the start."""

    motion: Motion
    direction: Array
    anchor: Array
    low: float  # how far it can go from there
    high: float


class Reach:
    def __init__(self, arrays: SceneArrays) -> None:
        self.arrays, self.graph, self.solids = arrays, arrays.graph, arrays.solids
        self.extents: dict[tuple[Collider, bytes], Array] = {}

    @cached_property
    def parents(self) -> dict[Node, Node]:
        """A body that nothing holds has none. Loops only take motion away, and are left out."""
        joints = (joint for joint in self.graph.tree_joints if len(joint.bodies) == 1)
        held = [joint.bodies[0] for joint in joints]
        held += [body for body in self.arrays.scene.bodies if body.kind == "static"]
        below: dict[Node, Node] = {child: parent for _, parent, child in self.graph.descent}
        return {**dict.fromkeys(held), **below}

    @cached_property
    def axis_rows(self) -> dict[Axis, int]:
        return {axis: row for row, (_, axis) in enumerate(self.arrays.frames.axes)}

    def line_of(self, body: Node) -> list[Node]:
        """The body, its parent, and so on."""
        line = [body]
        while line[-1] in self.parents:
            line.append(self.parents[line[-1]])
        return line

    def steps_of(self, joint: Joint, moved: Node) -> Iterator[Step]:
        frames, sign = self.arrays.frames, 1 if moved is bodies_of(joint)[1] else -1
        for axis in joint.axes[::-sign]:
            row = self.axis_rows[axis]
            low, high = np.subtract(
                limit_range(axis, self.arrays.scene.dialect), frames.coordinate[row]
            )
            anchor = frames.anchors[frames.row[row], 0]
            yield Step(axis.motion, sign * frames.direction[row], anchor, min(low, 0), max(high, 0))

    def steps_between(self, moved: Body | None, still: Body | None) -> list[Step] | None:
        """From the one that is moved on. None if nothing limits their motion."""
        up, down = self.line_of(moved), self.line_of(still)
        if up[-1] is not down[-1]:
            return None
        while len(up) > 1 < len(down) and up[-2] is down[-2]:
            del up[-1], down[-1]
        way, steps = [*up, *down[-2::-1]], list[Step]()
        for near, far in pairwise(way):
            joints = self.graph.between.get(frozenset((near, far)), [])
            for joint in joints[:: -1 if self.parents.get(near, near) is far else 1]:
                steps += self.steps_of(joint, near) if joint.kind != "motor" else ()
        return None if any(step.motion == "distance" for step in steps) else steps

    def extent(self, collider: Collider, directions: Array) -> Array:
        """How far it reaches along each direction."""
        if (key := (collider, directions.tobytes())) not in self.extents:
            row = self.arrays.row[collider]
            points = self.solids.support(np.array([row]), directions)[0]
            self.extents[key] = np.vecdot(points, directions)
        return self.extents[key]

    def farthest(self, collider: Collider, steps: Sequence[Step], directions: Array) -> Array:
        """How far it can get along each direction. A sphere that holds all its poses grows too."""
        row, reach = self.arrays.row[collider], self.extent(collider, directions)
        center, radius = (
            self.solids.center[row],
            float(np.linalg.norm(self.solids.extents[row])) / 2,
        )
        for step in steps:
            cosines, most = directions @ step.direction, max(-step.low, step.high)
            if step.motion == "turn":
                hub = step.anchor + step.direction * ((center - step.anchor) @ step.direction)
                swept = float(np.linalg.norm(center - hub)) + radius
                chord = 2 * swept * sin(min(most, pi) / 2)
                shares, amounts = np.sqrt(np.abs(1 - cosines**2)), np.full(len(cosines), chord)
                center, radius = (
                    (hub, swept) if swept < radius + chord else (center, radius + chord)
                )
            else:
                shares, amounts = np.abs(cosines), np.where(cosines > 0, step.high, -step.low)
                radius += most
            reach = reach + np.where(shares > 1e-6, shares * amounts, 0)  # it may be infinite
            reach = np.fmin(reach, directions @ center + radius)
        return reach

    def can_meet(self, first: Collider, second: Collider) -> bool:
        rows = self.arrays.rows([first, second])
        if self.solids.form[rows[0]] == Form.PLANE:
            first, second, rows = second, first, rows[::-1]
        steps = self.steps_between(first.body, second.body)
        if steps is None or not self.solids.finite[rows[0]]:
            return True
        if self.solids.form[rows[1]] == Form.PLANE:
            directions = -unit(self.solids.basis[rows[1], :, 2])[None]
            near_side = directions @ self.solids.origin[rows[1]]
        else:
            axes = [sign * step.direction for step in steps[:1] for sign in (1, -1)]
            directions = np.vstack([DIRECTIONS, *axes])
            near_side = -self.extent(second, -directions)
        return not (near_side - self.farthest(first, steps, directions) > CLEARANCE).any()
