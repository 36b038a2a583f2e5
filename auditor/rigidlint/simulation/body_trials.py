"""The trials that watch whole bodies: Load, Rest and Stable."""

from math import hypot, isclose, isfinite, sqrt

import numpy as np

from rigidlint.scene import Joint, Quantity
from rigidlint.scene.graph import EARTH
from rigidlint.scene.setups import Setup
from rigidlint.simulation.bench import Bench
from rigidlint.simulation.mechanisms import Mechanism, gravity_of
from rigidlint.simulation.outcomes import Failure, Failures, Recording, blown_up

SEEDED_SECONDS = 0.5
SEEDED_SHARE = 0.8  # of each range, about its middle


def load(bench: Bench, mass_share: float) -> Failures:
    bench.tried["load"], built = None, bench.built
    yield from (Failure("refused", entity, words=words) for entity, words in built.refusals)
    for body, mass in built.masses.items():
        written = body.inertial.mass
        stated = written.si if written and written.si < 0 else bench.mass_of(body)
        if body in bench.simulator.untracked or not (body.enabled and bench.graph.moves(body)):
            continue
        if mass is None:
            yield Failure("absent", body)
        elif stated and not isclose(mass, stated, rel_tol=mass_share):
            yield Failure("mass", body, figure=mass, expected=stated)
    for joint, count in built.freedoms.items():
        stated = sum(lower < upper for lower, upper in map(bench.limit_range, joint.axes))
        if count < stated:
            yield Failure("freedoms", joint, figure=count, expected=stated)


def rest(bench: Bench, seconds: float, distance: float, share: float) -> Failures:
    if not bench.mechanisms:
        return
    bench.tried["rest"] = None
    # In a model with centimetres for metres, everything happens ten times as fast.
    haste = sqrt(max(1.0, hypot(*gravity_of(bench.scene)) / EARTH))
    run = bench.record(Setup(has_gravity=False, drives="off"), seconds / haste)
    yield from blown_up(run, "with no gravity or drive")
    is_posed = bench.placed or bench.scene.keyframes
    for one in bench.mechanisms if not run.divergence else ():
        allowed = max(distance, share * one.size)
        axes = [axis for joint in one.joints for axis in joint.axes]
        # A joint's state is where it is meant to start, wherever its bodies stand.
        has_state = any(axis.state and axis.state.si for axis in axes)
        before = run.corners[int(has_state)] if is_posed or has_state else bench.outlines
        moved = np.linalg.norm(run.corners[:, one.rows] - before[one.rows], axis=3).max(axis=2)
        moved[0] = 0
        if len(late := np.flatnonzero(moved.max(axis=1) > allowed)):
            worst = int(moved[late[0]].argmax())
            time, figure = run.times[late[0]], moved[late[0], worst]
            yield Failure("moved", one.bodies[worst], time, figure, run=run)
        elif has_state:  # which explains no move that closes a gap between two frames
            rows = bench.rows(one.joints)
            closed = bench.frames.gaps[0][rows] * bench.can_part[rows] - run.gaps[-1, rows]
            if closed.max() > allowed:
                body = one.joints[int(closed.argmax())].bodies[-1]
                yield Failure("moved", body, run.times[1], closed.max(), run=run)


def can_break(joint: Joint) -> bool:
    return min(joint.amount(Quantity.BREAK_FORCE), joint.amount(Quantity.BREAK_TORQUE)) < 1e30


def widest_gap(
    bench: Bench, kind: str, joints: list[Joint], run: Recording, allowed: float
) -> Failures:
    """The joint whose frames end farthest apart, if that is too far."""
    gaps = run.gaps[-1, bench.rows(joints)] - run.gaps[0, bench.rows(joints)]
    if joints and gaps.max() > allowed:
        yield Failure(kind, joints[int(gaps.argmax())], run.times[-1], gaps.max(), run=run)


def parted(bench: Bench, one: Mechanism, run: Recording, allowed: float) -> Failures:
    joints = [joint for joint in one.joints if len(joint.bodies) == 2 and not can_break(joint)]
    return widest_gap(bench, "parted", joints, run, allowed)


def broken(bench: Bench, run: Recording) -> Failures:
    """Joints that break under their own load. One that something hits may be meant to."""
    is_quiet = not any(
        one.is_free or any(body.amount(Quantity.VELOCITY) for body in one.bodies)
        for one in bench.mechanisms
    )
    for one in bench.mechanisms if is_quiet else ():
        yield from widest_gap(
            bench, "broke", list(filter(can_break, one.joints)), run, one.size / 2
        )


def diverged(bench: Bench, run: Recording, speed: float, where: str) -> Failures:
    if run.divergence:
        yield from blown_up(run, where)
        return
    speeds = np.linalg.norm(np.diff(run.centers, axis=0), axis=2) / np.diff(run.times)[:, None]
    speeds[0] *= 0  # engines may pose a body in the first step
    for one in bench.mechanisms:
        stated = max(hypot(*(body.amount(Quantity.VELOCITY) or ())) for body in one.bodies)
        falling = hypot(*gravity_of(bench.scene)) * run.times[-1]
        is_sound = speeds[:, one.rows] <= speed * max(one.size, 1) + 2 * (stated + falling)
        if len(late := np.argwhere(~is_sound)):
            sample, row = late[0]
            figure = speeds[sample, one.rows[row]]
            kind = "runaway" if isfinite(figure) else "diverged"
            yield Failure(
                kind, one.bodies[row], run.times[sample + 1], figure, words=where, run=run
            )
        else:
            yield from (f._replace(words=where) for f in parted(bench, one, run, one.size / 2))


def stable(bench: Bench, seconds: float, poses: int, speed: float) -> Failures:
    """A loop of joints is only shaken, since most seeded poses would tear it apart."""
    if not bench.mechanisms:
        return
    bench.tried["stable"] = None
    run = bench.record(Setup(drives="authored", has_speeds=True), seconds)
    yield from (
        found := list(diverged(bench, run, speed, "from its start")) or list(broken(bench, run))
    )
    loops = [joint for joint in bench.graph.joints if joint.closes_loop or joint.kind == "distance"]
    closed = {
        bench.mechanism_of.get(e)
        for e in (*loops, *bench.graph.loop_closers, *(f.entity for f in found))
    }
    axes = [
        a for j, a in bench.freedoms() if len(j.axes) == 1 and bench.mechanism_of[j] not in closed
    ]
    random = np.random.default_rng(0)
    for number in range(1, (poses if axes else min(poses, any(bench.freedoms()))) + 1):
        positions = {}
        for axis, share in zip(axes, random.uniform(-SEEDED_SHARE, SEEDED_SHARE, len(axes))):
            lower, upper = bench.usual_range(axis)
            positions[axis] = (lower + upper + share * (upper - lower)) / 2
        setup = Setup(has_contacts=False, is_shaken=True, positions=bench.with_followers(positions))
        if found := list(
            diverged(
                bench, bench.record(setup, SEEDED_SECONDS), speed, f"from seeded pose {number}"
            )
        ):
            yield from found
            return
