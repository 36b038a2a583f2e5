"""How axes move points and tendons near the start pose, and which axes must move together."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

from rigidlint.physics.arrays import SceneArrays
from rigidlint.physics.graph import Node, Partition, bodies_of
from rigidlint.scene import Array, Axis, Entity, Joint, Site, Tendon
from rigidlint.scene.poses import cross, unit

Shares = dict[Axis, float]  # a figure for each of some axes, and 0 for all others

SLACK = 1e-4  # what a tie may give, since the axes of a flat linkage are parallel only so far


class Linkage:
    def __init__(self, arrays: SceneArrays) -> None:
        self.arrays, self.scene = arrays, arrays.scene

    def twist(self, joint: Joint, axis: Axis, point: Array) -> Array:
        """The velocity of a point and the spin (6,), for a unit of an axis."""
        frames = self.arrays.frames
        direction = frames.direction[frames.index[axis]]
        if axis.motion != "turn":
            return np.append(direction, np.zeros(3))
        lever = point - frames.anchors[self.arrays.row[joint], 0]
        return np.append(cross(direction, lever), direction)

    def twists_between(self, first: Node, second: Node, point: Array) -> dict[Axis, Array]:
        """How each axis moves a point of the second body, as the first sees it."""
        carriers = self.arrays.graph.carriers
        return {
            axis: side * sense * self.twist(joint, axis, point)
            for side, own, other in ((-1, first, second), (1, second, first))
            for joint, sense in carriers[own].items()
            if joint not in carriers[other]
            for axis in joint.axes
        }

    def arms(self, target: Entity) -> Shares:
        """How much longer a joint or a tendon gets for a unit of each axis.

        There are none for a tendon that wraps round a shape.
        """
        if isinstance(target, Joint):
            return dict.fromkeys(target.axes[:1], 1.0)
        steps = target.steps if isinstance(target, Tendon) else []
        if any(isinstance(step.through, Site) and step.through.shape for step in steps):
            return {}
        arms: Shares = defaultdict(float)
        for step in steps:
            if isinstance(step.through, Joint) and step.through.axes:
                arms[step.through.axes[0]] += step.factor
        divisor = 1.0
        for step, following in pairwise(steps):
            start, end = step.through, following.through
            if start is None:  # a pulley
                divisor = step.factor
            elif isinstance(start, Site) and isinstance(end, Site):
                point = end.pose[:3, 3]
                along = unit(point - start.pose[:3, 3])
                for axis, twist in self.twists_between(start.body, end.body, point).items():
                    arms[axis] += along @ twist[:3] / divisor
        return dict(arms)

    def mimic_ties(self) -> Iterator[Shares]:
        owners: list[Joint | Tendon] = [*self.arrays.graph.joints, *self.scene.tendons]
        by_path = {(type(owner), owner.path): owner for owner in owners}
        for owner in owners:
            for mimic in owner.mimics:
                tie, leader = self.arms(owner), by_path.get((type(owner), mimic.leader))
                for axis, arm in self.arms(leader).items() if leader else ():
                    tie[axis] = tie.get(axis, 0) - mimic.ratio * arm
                yield tie

    def loop_ties(self) -> Iterator[Shares]:
        """The two sides of a loop's last joint can differ only as that joint lets them."""
        for joint in (joint for joint in self.arrays.graph.joints if joint.closes_loop):
            point = self.arrays.frames.anchors[self.arrays.row[joint], 0]
            twists = self.twists_between(*bodies_of(joint), point)
            twists |= {axis: -self.twist(joint, axis, point) for axis in joint.axes}
            yield from (dict(zip(twists, row)) for row in np.transpose(list(twists.values())))

    @cached_property
    def tied_motions(self) -> dict[Axis, Shares]:
        """Empty for an axis that its ties lock. Each tie is a sum of positions that stays 0."""
        ties = [tie for tie in (*self.mimic_ties(), *self.loop_ties()) if tie]
        together = Partition(pair for tie in ties for pair in pairwise(tie))
        groups = defaultdict(list)
        for tie in ties:
            groups[together[next(iter(tie))]].append(tie)
        motions = {}
        for group in groups.values():
            axes = list(dict.fromkeys(axis for tie in group for axis in tie))
            rows = np.nan_to_num([[tie.get(axis, 0) for axis in axes] for tie in group])
            allowed = np.eye(len(axes)) - np.linalg.pinv(rows, SLACK) @ rows  # a projection
            for index, (axis, nearest) in enumerate(zip(axes, allowed)):
                is_free = nearest[index] > SLACK**2
                motions[axis] = dict(zip(axes, nearest / nearest[index])) if is_free else {}
        return motions

    def motion_of(self, axis: Axis) -> Shares:
        """The least that all axes must move for this one to move by 1."""
        return self.tied_motions.get(axis, {axis: 1.0})
