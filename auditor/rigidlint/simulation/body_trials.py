"""The trials that watch whole bodies: Load, Rest, Drop and Stable."""

from math import hypot, isclose, isfinite

import numpy as np

from rigidlint.physics.solids import Form
from rigidlint.scene import Array, Pose, Quantity
from rigidlint.scene.poses import cross, pose, unit
from rigidlint.scene.setups import Setup
from rigidlint.simulation.bench import SAMPLE_SECONDS, Bench, Recording
from rigidlint.simulation.mechanisms import Mechanism, gravity_of
from rigidlint.simulation.outcomes import Failure, Failures

CALM_SPEED = 0.002  # m/s
LAST_SAMPLES = 15  # over which it is judged whether something has come to rest
LEAST_BOUNCE = 0.3  # of a restitution with which a body may well go on bouncing
SEEDED_SECONDS = 0.5
SEEDED_SHARE = 0.8  # of each range, about its middle


def load(bench: Bench, mass_share: float) -> Failures:
    bench.tried["load"], built = None, bench.built
    yield from (Failure("refused", entity, words=words) for entity, words in built.refusals)
    for body, mass in built.masses.items():
        stated = bench.mass_of(body)
        if body in bench.simulator.untracked or not (body.enabled and bench.graph.moves(body)):
            continue
        if mass is None:
            yield Failure("absent", body)
        elif stated > 0 and not isclose(mass, stated, rel_tol=mass_share):
            yield Failure("mass", body, figure=mass, expected=stated)
    for joint, count in built.freedoms.items():
        stated = sum(lower < upper for lower, upper in map(bench.limit_range, joint.axes))
        if count < stated:
            yield Failure("freedoms", joint, figure=count, expected=stated)


def rest(bench: Bench, seconds: float, distance: float, share: float) -> Failures:
    if not bench.mechanisms:
        return
    bench.tried["rest"] = None
    run = bench.record(Setup(has_gravity=False, drives="off"), seconds)
    is_posed = bench.placed or bench.scene.keyframes
    for one in bench.mechanisms:
        axes = [axis for joint in one.joints for axis in joint.axes]
        # A joint's state is where it is meant to start, wherever its bodies stand.
        has_state = any(axis.state and axis.state.si for axis in axes)
        before = run.corners[int(has_state)] if is_posed or has_state else bench.outlines
        moved = np.linalg.norm(run.corners[:, one.rows] - before[one.rows], axis=3).max(axis=2)
        moved[0] = 0
        if len(late := np.flatnonzero(moved.max(axis=1) > max(distance, share * one.size))):
            worst = int(moved[late[0]].argmax())
            yield Failure("moved", one.bodies[worst], run.times[late[0]], moved[late[0], worst])


def parted(bench: Bench, one: Mechanism, run: Recording, allowed: float) -> Failures:
    """The joint whose frames end farthest apart, if that is too far. It may be meant to break."""
    strengths = Quantity.BREAK_FORCE, Quantity.BREAK_TORQUE
    joints = [j for j in one.joints if min(map(j.amount, strengths)) > 1e30 and len(j.bodies) == 2]
    gaps = run.gaps[-1, bench.rows(joints)] - run.gaps[0, bench.rows(joints)]
    if joints and gaps.max() > allowed:
        yield Failure("parted", joints[int(gaps.argmax())], run.times[-1], gaps.max())


class Ground:
    """What the free mechanisms of a scene fall on: its own plane, or one below all else."""

    def __init__(self, bench: Bench, free: list[Mechanism], height: float) -> None:
        solids, colliders = bench.solids, bench.scene.colliders
        self.bench, self.up = bench, -unit(gravity_of(bench.scene))
        fixed = [
            r
            for r, c in enumerate(colliders)
            if c.enabled and not (c.is_template or bench.graph.moves(c.body))
        ]
        planes = [
            r
            for r in fixed
            if solids.form[r] == Form.PLANE and unit(solids.basis[r, :, 2]) @ self.up > 0.99
        ]
        self.slabs = [row for row in fixed if solids.form[row] == Form.BOX]
        self.floor: Pose | None = None
        if planes:
            self.level = float((solids.origin[planes] @ self.up).min())
            return
        scenery = [row for row in fixed if solids.finite[row]]
        reach = np.abs(self.up @ solids.edges[scenery]).sum(axis=1)
        lowest = min(
            [(bench.first.corners[0] @ self.up).min(), *(solids.center[scenery] @ self.up - reach)]
        )
        self.level = float(lowest) - min(height, max(one.size for one in free))
        across = unit(cross(self.up, np.eye(3)[np.abs(self.up).argmin()]))
        self.floor = pose(
            np.column_stack([across, cross(self.up, across), self.up]), self.level * self.up
        )

    def has_passed(self, row: int, start: Array, end: Array) -> bool:
        """Whether a point has gone straight through a slab."""
        solids = self.bench.solids
        local = (np.array([start, end]) - solids.center[row]) @ np.linalg.pinv(solids.edges[row]).T
        slopes = unit(solids.edges[row].T) @ self.up
        upright = int(np.abs(slopes).argmax())
        before, after = local[:, upright] * np.sign(slopes[upright])
        return bool(before > 1 > -1 > after and np.abs(np.delete(local, upright, axis=1)).max() < 1)

    def depth_below(self, start: Array, end: Array) -> float:
        """How far the points at the `end` are all below a floor that was below them."""
        solids, middles = self.bench.solids, (start.mean(axis=0), end.mean(axis=0))
        levels = [
            solids.center[row] @ self.up + np.abs(self.up @ solids.edges[row]).sum()
            for row in self.slabs
            if self.has_passed(row, *middles)
        ]
        levels += [self.level] * bool((start @ self.up).max() > self.level)
        return max(levels, default=-np.inf) - (end @ self.up).max()


def reversals(heights: Array) -> int:
    """Something that only falls from one ledge to the next has at most one."""
    return int(np.count_nonzero(np.diff(np.sign(np.diff(heights)))))


def is_bouncy(one: Mechanism) -> bool:
    materials = (c.material for body in one.bodies for c in body.colliders if c.material)
    return any(material.amount(Quantity.RESTITUTION) >= LEAST_BOUNCE for material in materials)


def drop(bench: Bench, seconds: float, height: float, distance: float, share: float) -> Failures:
    scene = bench.scene
    filtered = any(not c.body for rule in scene.filters for c in (*rule.first, *rule.second))
    free = [one for one in bench.mechanisms if one.is_free]
    if not (free and 0 < hypot(*gravity_of(scene)) < np.inf):
        return
    bench.tried["drop"], ground = None, Ground(bench, free, height)

    def is_calm(before: Array, after: Array) -> bool:
        return bool(np.abs(after - before).max() < CALM_SPEED * SAMPLE_SECONDS)

    run = bench.record(Setup(floor=ground.floor), seconds, is_calm)
    for one in free if not run.divergence else ():
        allowed, time = max(distance, share * one.size), run.times[-1]
        start, end = (run.corners[row, one.rows].reshape(-1, 3) for row in (0, -1))
        masses = bench.masses.per_body[one.rows] + 1e-30
        heights = run.centers[:, one.rows] @ ground.up @ masses / masses.sum()
        body = one.bodies[int(masses.argmax())]
        wobble = np.ptp(heights[-LAST_SAMPLES:]) * (time >= seconds - SAMPLE_SECONDS)
        if (depth := ground.depth_below(start, end)) > distance:
            if not filtered:  # or else it may be meant to
                yield Failure("through", body, time, depth)
        elif heights.max() - heights[0] > one.size:
            yield Failure("thrown", body, run.times[heights.argmax()], heights.max() - heights[0])
        elif one.joints:
            yield from parted(bench, one, run, allowed)
        elif wobble > allowed and reversals(heights[-LAST_SAMPLES:]) > 1 and not is_bouncy(one):
            yield Failure("restless", body, time, wobble)
    if run.divergence:
        yield Failure("diverged", *run.divergence, words="as it was dropped")


def diverged(bench: Bench, run: Recording, speed: float, where: str) -> Failures:
    if run.divergence:
        yield Failure("diverged", *run.divergence, words=where)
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
            yield Failure(kind, one.bodies[row], run.times[sample + 1], figure, words=where)
        else:
            yield from (f._replace(words=where) for f in parted(bench, one, run, one.size / 2))


def stable(bench: Bench, seconds: float, poses: int, speed: float) -> Failures:
    """A loop of joints has no seeded poses, since most would tear it apart."""
    if not bench.mechanisms:
        return
    bench.tried["stable"] = None
    run = bench.record(Setup(drives="authored", has_speeds=True), seconds)
    yield from (found := list(diverged(bench, run, speed, "from its start")))
    loops = [joint for joint in bench.graph.joints if joint.closes_loop or joint.kind == "distance"]
    closed = {
        bench.mechanism_of.get(e)
        for e in (*loops, *bench.graph.loop_closers, *(f.entity for f in found))
    }
    axes = [
        a for j, a in bench.freedoms() if len(j.axes) == 1 and bench.mechanism_of[j] not in closed
    ]
    random = np.random.default_rng(0)
    for number in range(1, poses + 1) if axes else ():
        positions = {}
        for axis, share in zip(axes, random.uniform(-SEEDED_SHARE, SEEDED_SHARE, len(axes))):
            lower, upper = bench.usual_range(axis)
            positions[axis] = (lower + upper + share * (upper - lower)) / 2
        setup = Setup(has_contacts=False, positions=bench.with_followers(positions))
        if found := list(
            diverged(
                bench, bench.record(setup, SEEDED_SECONDS), speed, f"from seeded pose {number}"
            )
        ):
            yield from found
            return
