"""The trials that watch joints: Hold and Move."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from math import radians
from typing import NamedTuple

import numpy as np

from rigidlint.scene import Axis, Joint, Quantity
from rigidlint.scene.setups import Push, Setup
from rigidlint.simulation.bench import Bench
from rigidlint.simulation.outcomes import Failure, Failures, Recording, blown_up

Freedom = tuple[Joint, Axis]
NUDGE_SECONDS = 0.25  # with contacts: longer, and links would crash into each other
PUSH_SECONDS = 1.5
CROSSING_SECONDS = 1.0  # in which a push is to go from the start to the farther limit
RISE_SECONDS = 0.1  # in which it is to reach that speed
LEAST_SHARE = 0.02  # of a range so short that this is less than what counts as moving
TARGET_SHARE = 0.5  # of the way to the farther end
STEEP_RATIO = 20.0  # of a mimic
MOST_RETRIES = 16  # failures beyond these many in one scene are not tried alone


class Tolerance(NamedTuple):
    degrees: float
    metres: float

    def of(self, axis: Axis) -> float:
        return radians(self.degrees) if axis.motion == "turn" else self.metres


def is_single(joint: Joint) -> bool:
    """Engines count several turns of one joint in different ways."""
    return sum(axis.motion == "turn" for axis in joint.axes) < 2


def servos(bench: Bench) -> list[Freedom]:
    """The single axes whose drive has a stiffness, and that follow no other."""
    return [
        (joint, axis)
        for joint, axis in bench.freedoms()
        if bench.effect(axis, Quantity.STIFFNESS).amount and not joint.mimics
        if is_single(joint)
    ]


def hold(bench: Bench, seconds: float, sag: Tolerance) -> Failures:
    """The mean over the later half counts, since a drive without damping swings about it."""
    held = [(j, axis) for j, axis in servos(bench) if not bench.mechanism_of[j].is_free]
    if not held:
        return
    bench.tried["hold"], run = None, bench.record(Setup(has_contacts=False), seconds)
    yield from blown_up(run, "as it held its start pose")
    for joint, axis in held if not run.divergence else ():
        position = run.positions[len(run.times) // 2 :, bench.index[axis]].mean()
        aimed = np.clip(bench.starts[axis], *bench.meant_range(axis))
        if abs(position - aimed) > sag.of(axis):
            yield Failure("sagged", joint, run.times[-1], abs(position - aimed), axis=axis, run=run)


def lost_to_divergence(
    runs: Sequence[Recording], freedoms: Sequence[Freedom], circumstance: str
) -> list[Failure]:
    """If a run has diverged, a failure for each freedom, so that each is tried again alone."""
    found = [failure for run in runs for failure in blown_up(run, circumstance)]
    return [first._replace(axis=axis) for first in found[:1] for _, axis in freedoms]


def confirmed(
    trial: Callable[[Sequence[Freedom]], Iterable[Failure]], freedoms: Sequence[Freedom]
) -> Failures:
    """All are tried at once. One that fails is tried again alone, as others may be in its way."""
    failed = {failure.axis: failure for failure in (trial(freedoms) if freedoms else ())}
    suspects = [freedom for freedom in freedoms if freedom[1] in failed]
    if len(freedoms) == 1:
        yield from failed.values()
        return
    again = [next(iter(trial([freedom])), None) for freedom in suspects[:MOST_RETRIES]]
    yield from filter(None, again)
    if any(again):
        yield from (failed[axis] for _, axis in suspects[MOST_RETRIES:])


class Mover:
    def __init__(self, bench: Bench, least: Tolerance, slack: Tolerance) -> None:
        """`least` is what counts as moving, and `slack` how far a stop or a mimic may give."""
        self.bench, self.least, self.slack = bench, least, slack
        # In a loop, a joint may well have freedoms that the others take away.
        spare = {j for j in bench.graph.coupled if j.axes[1:] or j.closes_loop or j.mimics}
        self.freedoms = [(joint, axis) for joint, axis in bench.freedoms() if joint not in spare]
        self.inertias = {
            load.axis: load.inertia + bench.effect(load.axis, Quantity.ARMATURE).amount
            for load in bench.loads(list(bench.freedoms()))
        }
        self.followers: dict[str, list[Joint]] = {}  # by the path of their leader
        for joint, _ in bench.freedoms():
            for mimic in joint.mimics[:1] if len(joint.axes) == 1 else ():
                self.followers.setdefault(mimic.leader, []).append(joint)

    def push_on(self, joint: Joint, axis: Axis, sign: float) -> Push:
        """Enough to overcome its inertia and its losses."""
        lower, upper = self.bench.usual_range(axis)
        start = self.bench.starts[axis]
        speed = max(upper - start, start - lower) / CROSSING_SECONDS
        damping, friction = (
            self.bench.effect(axis, q).amount for q in (Quantity.DAMPING, Quantity.FRICTION)
        )
        led = 0.0
        for follower in self.followers.get(joint.path, ()):
            (own,), ratio = follower.axes, follower.mimics[0].ratio
            drag = self.bench.effect(own, Quantity.DAMPING).amount * RISE_SECONDS
            led += ratio**2 * (self.inertias.get(own, 0.0) + drag)
            friction += abs(ratio) * self.bench.effect(own, Quantity.FRICTION).amount
        inertia = max(self.inertias.get(axis, 0.0) + led, 1e-9)
        return Push(sign * speed, speed * (inertia / RISE_SECONDS + damping) + 2 * friction, led)

    def geared_push(self, joint: Joint, axis: Axis, sign: float) -> tuple[Axis, Push]:
        """A steep mimic is pushed at its fast end, as a knob turns a screw."""
        push = self.push_on(joint, axis, sign)
        for follower in self.followers.get(joint.path, ()):
            if abs(ratio := follower.mimics[0].ratio) > STEEP_RATIO:
                inertia = push.followers_inertia / ratio**2
                return follower.axes[0], Push(push.speed * ratio, push.effort / abs(ratio), inertia)
        return axis, push

    def astray(self, joint: Joint, axis: Axis, run: Recording) -> Failures:
        """The followers of this joint that are not where it puts them."""
        bench, last = self.bench, run.positions[-1]
        expected = bench.with_followers({axis: last[bench.index[axis]]})
        for follower in self.followers.get(joint.path, ()) if len(joint.axes) == 1 else ():
            (own,) = follower.axes
            found = last[bench.index[own]]
            if abs(found - expected[own]) > self.slack.of(own):
                yield Failure(
                    "astray", follower, run.times[-1], found, expected[own], axis, joint.name, run
                )

    def each_way(
        self, freedoms: Sequence[Freedom], seconds: float, *, contacts: bool
    ) -> list[Recording]:
        runs = []
        for sign in (1, -1):
            pushes = dict(self.geared_push(joint, axis, sign) for joint, axis in freedoms)
            setup = Setup(has_gravity=False, has_contacts=contacts, drives="off", pushes=pushes)
            runs.append(self.bench.record(setup, seconds))
        return runs

    def nudged(self, freedoms: Sequence[Freedom], *, contacts: bool) -> Failures:
        runs = self.each_way(freedoms, NUDGE_SECONDS, contacts=contacts)
        yield from (lost := lost_to_divergence(runs, freedoms, "as it was pushed"))
        for joint, axis in freedoms if not lost else ():
            column, (lower, upper) = self.bench.index[axis], self.bench.meant_range(axis)
            travel = np.ptp([position for run in runs for position in run.positions[1:, column]])
            if travel < min(self.least.of(axis), (upper - lower) * LEAST_SHARE):
                kind = "blocked" if contacts else "stuck"
                yield Failure(kind, joint, NUDGE_SECONDS, travel, axis=axis, run=runs[0])

    def pushed(self, freedoms: Sequence[Freedom]) -> Failures:
        runs = self.each_way(freedoms, PUSH_SECONDS, contacts=False)
        yield from (lost := lost_to_divergence(runs, freedoms, "as it was pushed"))
        for joint, axis in freedoms if not lost else ():
            lower, upper = self.bench.meant_range(axis)
            ends = [run.positions[-1, self.bench.index[axis]] for run in runs]
            beyond = [max(end - upper, lower - end) for end in ends]
            if max(beyond) > self.slack.of(axis):
                worst = runs[int(np.argmax(beyond))]
                yield Failure("overran", joint, PUSH_SECONDS, max(beyond), axis=axis, run=worst)
            else:
                yield from (failure for run in runs for failure in self.astray(joint, axis, run))

    def target_of(self, axis: Axis) -> float:
        (lower, upper), start = self.bench.usual_range(axis), self.bench.starts[axis]
        for command in axis.commands:
            lower, upper = max(lower, command.lower), min(upper, command.upper)
        start = min(max(start, lower), upper)
        return start + TARGET_SHARE * (max(upper, lower, key=lambda end: abs(end - start)) - start)

    def aimed(self, freedoms: Sequence[Freedom], seconds: float, share: float) -> Failures:
        """Its nearest approach counts, since a drive without damping overshoots."""
        bench, targets = self.bench, {axis: self.target_of(axis) for _, axis in freedoms}
        setup = Setup(has_gravity=False, has_contacts=False, targets=bench.with_followers(targets))
        run = bench.record(
            setup, seconds, lambda before, after: bool(np.abs(after - before).max() < 1e-7)
        )
        yield from (lost := lost_to_divergence([run], freedoms, "as it was sent to a target"))
        for joint, axis in freedoms if not lost else ():
            way, top_speed = (
                targets[axis] - bench.starts[axis],
                bench.effect(axis, Quantity.SPEED_LIMIT).amount,
            )
            covered = (
                np.sign(way) * (run.positions[:, bench.index[axis]] - bench.starts[axis])
            ).max()
            needed = share * min(abs(way), top_speed * seconds if top_speed > 0 else np.inf)
            if covered < needed - self.least.of(axis):
                yield Failure("short", joint, run.times[-1], covered, abs(way), axis, run=run)


def move(
    bench: Bench, seconds: float, least: Tolerance, slack: Tolerance, share: float
) -> Failures:
    """Of several drives in one loop none is aimed, since they would fight."""
    mover = Mover(bench, least, slack)
    if not mover.freedoms:
        return
    bench.tried["move"] = None
    blocked = {f.axis: f for f in confirmed(partial(mover.nudged, contacts=True), mover.freedoms)}
    suspects = [freedom for freedom in mover.freedoms if freedom[1] in blocked]
    stuck = {f.axis: f for f in confirmed(partial(mover.nudged, contacts=False), suspects)}
    failures = list((blocked | stuck).values())
    bounded = [
        (joint, axis)
        for joint, axis in mover.freedoms
        if is_single(joint) and axis not in stuck
        if axis.lower or axis.upper or joint.path in mover.followers
    ]
    yield from (failures := failures + list(confirmed(mover.pushed, bounded)))
    failed, driven = {failure.axis for failure in failures}, servos(bench)
    in_loops = [j for j, _ in driven if j in bench.graph.coupled and j.path not in mover.followers]
    rivals = Counter(bench.mechanism_of[joint] for joint in in_loops)
    alone = [
        (joint, axis)
        for joint, axis in driven
        if axis not in failed and not (joint in in_loops and rivals[bench.mechanism_of[joint]] > 1)
    ]
    yield from confirmed(lambda some: mover.aimed(some, seconds, share), alone)
