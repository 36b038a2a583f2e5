"""A scene in its engine, and recordings of its runs."""

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from math import ceil, isfinite

import numpy as np
from msgspec.structs import replace

from rigidlint.physics import Physics
from rigidlint.scene import Array, Axis, Engine, Entity, Joint, Scene
from rigidlint.scene.poses import IDENTITY
from rigidlint.scene.setups import Setup
from rigidlint.simulation.choice import simulator_for
from rigidlint.simulation.mechanisms import Mechanism, mechanisms_of, outlines
from rigidlint.simulation.outcomes import Failure, Recording
from rigidlint.simulation.simulator import Built

SAMPLE_SECONDS = 0.05


class Bench(Physics):
    """What the trials take in place of `Physics`."""

    def __init__(self, scene: Scene, engine: Engine) -> None:
        super().__init__(scene)
        self.simulator = simulator_for(self, engine)
        self.tried: dict[str, None] = {}  # the trials that found something to try
        self.failures: dict[tuple[str, str], Failure] = {}  # by their object and their message
        self.index = self.frames.index

    @cached_property
    def built(self) -> Built:
        return self.simulator.load()

    @cached_property
    def outlines(self) -> Array:
        return outlines(self)

    @cached_property
    def mechanisms(self) -> list[Mechanism]:
        """Those that the engine can run and follow."""
        found = mechanisms_of(self, self.outlines) if self.built.can_run else []
        return [one for one in found if self.simulator.untracked.isdisjoint(one.bodies)]

    @cached_property
    def mechanism_of(self) -> dict[Entity, Mechanism]:
        return {entity: one for one in self.mechanisms for entity in one.entities}

    def freedoms(self) -> Iterator[tuple[Joint, Axis]]:
        """The axes that are meant to move."""
        for joint, axis in self.frames.axes:
            lower, upper = self.meant_range(axis)
            is_tried = joint in self.mechanism_of and joint not in self.simulator.untracked
            is_locked = lower >= upper or len({self.graph.welds[e.body] for e in joint.ends}) == 1
            is_freedom = joint.kind != "motor" and axis.motion != "distance" and not is_locked
            if is_tried and is_freedom and any(map(self.graph.moves, joint.bodies)):
                yield joint, axis

    def meant_range(self, axis: Axis) -> tuple[float, float]:
        """With inverted limits put in order, so that a trial shows what the engine does."""
        lower, upper = self.limit_range(axis)
        return (upper, lower) if lower > upper and not self.simulator.is_rebuilt else (lower, upper)

    def usual_range(self, axis: Axis) -> tuple[float, float]:
        """Its limits, but no farther from its start than half a turn or its mechanism's size."""
        joint, (lower, upper) = self.frames.axes[self.index[axis]][0], self.meant_range(axis)
        reach = np.pi if axis.motion == "turn" else self.mechanism_of[joint].size
        start = min(max(self.starts[axis], lower), upper)
        return max(lower, start - reach), min(upper, start + reach)

    def with_followers(self, positions: Mapping[Axis, float]) -> dict[Axis, float]:
        """The same, and where mimics then put the axes that follow these."""
        found = dict(positions)
        leaders = {joint.path: joint.axes[0] for joint in self.graph.joints if len(joint.axes) == 1}
        followers = [joint for joint in self.graph.joints if joint.mimics and joint.path in leaders]
        for joint in followers * 2:  # a leader may be a follower too
            mimic = joint.mimics[0]
            if (leader := leaders.get(mimic.leader)) in found:
                found[joint.axes[0]] = float(np.polyval(mimic.terms[::-1], found[leader]))
        return found

    @cached_property
    def placed(self) -> dict[Axis, float]:
        """Where a format has no start pose: each axis as near to 0 as its limits let it be."""
        freedoms = () if self.scene.dialect.has_start_pose else self.freedoms()
        return self.with_followers(
            {a: float(np.clip(0, *self.limit_range(a))) for _, a in freedoms}
        )

    @cached_property
    def first(self) -> Recording:
        """Only its first sample is of use: the scene before any step."""
        return self.record(Setup(drives="authored"), 0)

    @cached_property
    def starts(self) -> dict[Axis, float]:
        return {
            axis: axis.state.si if axis.state and not self.simulator.is_rebuilt else position
            for axis, position in zip(self.index, self.first.positions[0].tolist())
        }

    @cached_property
    def end_rows(self) -> Array:
        """(joints, 2): the row of each side's body, or -1 for the world."""
        ends = (end.body for joint in self.scene.joints for end in joint.ends)
        return np.array([self.row[body] if body else -1 for body in ends], int).reshape(-1, 2)

    @cached_property
    def can_part(self) -> Array:
        """For each joint, whether its frames are to stay together: those of a stack are not."""
        between = self.graph.between
        alone = {own[0] for own in between.values() if len(own) == 1}
        return np.array(
            [j in alone or (j.enabled and j.closes_loop) for j in self.scene.joints], bool
        )

    def unwrapped_start(self, axis: Axis) -> float:
        """Near enough to tell on which turn it starts, where its range is beyond half a turn."""
        start, (lower, upper) = self.frames.coordinate[self.index[axis]], self.limit_range(axis)
        if axis.state:
            return axis.state.si
        return (
            (lower + upper) / 2
            if isfinite(lower + upper) and not lower <= start <= upper
            else start
        )

    def sample(self, before: Array) -> tuple[Array, Array, Array, Array]:
        """`before` has the last positions, from which a turn has gone the shorter way."""
        motions = self.simulator.motions()
        frames = self.frames.carried(np.concatenate([motions, [IDENTITY]])[self.end_rows])
        positions = frames.coordinate
        turns = np.round((before - positions) / (2 * np.pi)) * (frames.motion == "turn")
        positions = positions + 2 * np.pi * np.nan_to_num(turns)
        for axis, travel in self.simulator.travels().items():
            positions[self.index[axis]] = self.frames.coordinate[self.index[axis]] + travel
        corners = self.outlines @ motions[:, :3, :3].mT + motions[:, None, :3, 3]
        return corners, positions, np.where(self.can_part, frames.gaps[0], 0), motions

    def record(
        self, setup: Setup, seconds: float, is_done: Callable[[Array, Array], bool] | None = None
    ) -> Recording:
        """`is_done` may end it sooner. It is given the corners of the last two samples."""
        targets = self.starts | dict(setup.targets) if setup.drives == "aimed" else {}
        positions = self.placed | dict(setup.positions)
        self.simulator.start(replace(setup, positions=positions, targets=targets))
        expected = [positions.get(axis, self.unwrapped_start(axis)) for axis in self.index]
        times, samples = [0.0], [self.sample(np.array(expected))]
        for _ in range(max(ceil(seconds / SAMPLE_SECONDS), 1)):
            times.append(self.simulator.advance(min(seconds, SAMPLE_SECONDS)))
            samples.append(self.sample(samples[-1][1]))
            if self.simulator.divergence() or (is_done and is_done(samples[-2][0], samples[-1][0])):
                break
        corners, coordinates, gaps, motions = map(np.array, zip(*samples))
        divergence = self.simulator.divergence()
        return Recording(setup, np.array(times), corners, coordinates, gaps, motions, divergence)
