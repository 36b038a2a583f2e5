"""The trial Drop: what nothing holds up must come to rest on a floor."""

from math import hypot, sqrt

import numpy as np

from rigidlint.physics.solids import Form
from rigidlint.scene import Array, Pose, Quantity
from rigidlint.scene.poses import cross, pose, unit
from rigidlint.scene.setups import Setup
from rigidlint.simulation.bench import SAMPLE_SECONDS, Bench
from rigidlint.simulation.body_trials import parted
from rigidlint.simulation.mechanisms import Mechanism, gravity_of
from rigidlint.simulation.outcomes import Failure, Failures, Recording, blown_up

CALM_SPEED = 0.002  # m/s
LAST_SAMPLES = 15  # over which it is judged whether something has come to rest
LEAST_BOUNCE = 0.3  # of a restitution with which a body may well go on bouncing
LONGEST_FALL = 20.0  # seconds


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
        scenery = [row for row in fixed if solids.finite[row]]
        reach = np.abs(self.up @ solids.edges[scenery]).sum(axis=1)
        heights = bench.first.corners[0] @ self.up
        # Nothing can hold up what lies below this.
        self.bottom = float(min([heights.min(), *(solids.center[scenery] @ self.up - reach)]))
        if planes:
            self.level = float((solids.origin[planes] @ self.up).min())
            return
        self.level = self.bottom - min(height, max(one.size for one in free))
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
        levels.append(self.level if (start @ self.up).max() > self.level else self.bottom)
        return max(levels) - (end @ self.up).max()


def reversals(heights: Array) -> int:
    """Something that only falls from one ledge to the next has at most one."""
    return int(np.count_nonzero(np.diff(np.sign(np.diff(heights)))))


def is_bouncy(one: Mechanism) -> bool:
    materials = (c.material for body in one.bodies for c in body.colliders if c.material)
    return any(material.amount(Quantity.RESTITUTION) >= LEAST_BOUNCE for material in materials)


def is_meant_to_pass(bench: Bench, one: Mechanism) -> bool:
    """Whether a filter keeps it from touching some scenery."""
    own = {collider for body in one.bodies for collider in body.colliders}
    sides = ((rule.first, rule.second) for rule in bench.scene.filters if not rule.inverted)
    return any(
        not own.isdisjoint(ours) and any(not collider.body for collider in theirs)
        for both in sides
        for ours, theirs in (both, both[::-1])
    )


def landing(
    ground: Ground, one: Mechanism, run: Recording, distance: float, share: float, is_calm: bool
) -> Failures:
    bench, allowed, time = ground.bench, max(distance, share * one.size), run.times[-1]
    start, end = (run.corners[row, one.rows].reshape(-1, 3) for row in (0, -1))
    masses = bench.masses.per_body[one.rows] + 1e-30
    heights = run.centers[:, one.rows] @ ground.up @ masses / masses.sum()
    body, last = one.bodies[int(masses.argmax())], heights[-LAST_SAMPLES:]
    wobble = 0.0 if is_calm else float(np.ptp(last))
    most_wobble = max(allowed, one.size / 2 * bool(one.joints))  # its links may swing
    clearance = (end @ ground.up).min() - ground.level
    if (depth := ground.depth_below(start, end)) > distance:
        if not is_meant_to_pass(bench, one):
            yield Failure("through", body, time, depth, run=run)
    elif (rise := heights.max() - heights[0]) > one.size:
        yield Failure("thrown", body, run.times[heights.argmax()], rise, run=run)
    elif wobble > most_wobble and reversals(last) > 1 and not is_bouncy(one):
        yield Failure("restless", body, time, wobble, run=run)
    elif min(wobble, clearance) > distance and (np.diff(heights[1:]) < 0).all():
        yield Failure("airborne", body, time, clearance, run=run)
    else:
        yield from parted(bench, one, run, allowed)


def drop(bench: Bench, seconds: float, height: float, distance: float, share: float) -> Failures:
    free, gravity = (
        [one for one in bench.mechanisms if one.is_free],
        hypot(*gravity_of(bench.scene)),
    )
    if not (free and 0 < gravity < np.inf):
        return
    bench.tried["drop"], ground = None, Ground(bench, free, height)

    def is_calm(before: Array, after: Array) -> bool:
        return bool(np.abs(after - before).max() < CALM_SPEED * SAMPLE_SECONDS)

    lowest = ((bench.first.corners[0, one.rows] @ ground.up).min() for one in free)
    fall = sqrt(2 * max(0.0, max(lowest) - ground.level) / gravity)
    run = bench.record(Setup(floor=ground.floor), seconds + min(fall, LONGEST_FALL), is_calm)
    yield from blown_up(run, "as it was dropped")
    for one in free if not run.divergence else ():
        yield from landing(ground, one, run, distance, share, is_calm(*run.corners[-2:, one.rows]))
