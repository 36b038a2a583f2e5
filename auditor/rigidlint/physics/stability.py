"""Whether an integrator that steps gains explicitly can follow them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from rigidlint.physics import drives
from rigidlint.physics.linkage import Linkage, Shares
from rigidlint.physics.masses import Masses
from rigidlint.scene import Actuator, Axis, Entity, Joint, Quantity, Tendon, Value, World

# Under these, what damps is solved with the step. Under Euler that is so only for a joint's own.
IMPLICIT = ("implicit", "implicitfast")
KNOWN_INTEGRATORS = ("euler", "rk4", *IMPLICIT)
TENDON_GAINS = (Quantity.SPRING, Quantity.DAMPING, Quantity.ARMATURE)


class Gain(NamedTuple):
    """A stiffness, a damping or an inertia."""

    quantity: Quantity
    amount: float
    owner: Entity  # the joint itself, a tendon over it, or an actuator of that tendon
    value: Value[float]

    @property
    def is_damping(self) -> bool:
        return self.quantity in (Quantity.DAMPING, Quantity.DRIVE_DAMPING)


def own_gains(joint: Joint, axis: Axis) -> Iterator[Gain]:
    for setting in axis.settings:
        quantity = setting.parameter.quantity
        if quantity in (*TENDON_GAINS, Quantity.STIFFNESS, Quantity.DRIVE_DAMPING):
            yield Gain(quantity, setting.value.si, joint, setting.value)


def passed_on(owner: Tendon | Actuator) -> Iterator[Gain]:
    """For a unit of a tendon's length, or of an actuator's, besides what a joint's drive holds."""
    rest = owner.amount(Quantity.REST_LENGTH)
    is_slack = len(set(rest)) > 1
    for quantity in TENDON_GAINS[is_slack:]:
        if value := owner.setting(quantity):
            yield Gain(quantity, value.si, owner, value)
    if isinstance(owner, Actuator) and isinstance(owner.target, Tendon) and owner.is_affine:
        yield Gain(Quantity.STIFFNESS, owner.stiffness, owner, Value(owner.stiffness, "kp"))
        if value := owner.setting(Quantity.DRIVE_DAMPING):
            yield Gain(Quantity.DRIVE_DAMPING, value.si, owner, value)


class Gains:
    """All of a scene's. Each acts on a length, which axes change by their arms."""

    def __init__(self, linkage: Linkage) -> None:
        scene = linkage.scene
        self.all: list[tuple[Gain, Shares]] = [
            (gain, {axis: 1.0})
            for joint in scene.joints
            for axis in joint.axes
            for gain in own_gains(joint, axis)
        ]
        pulling: list[tuple[Tendon | Actuator, Entity, float]] = [
            (t, t, 1.0) for t in scene.tendons
        ]
        pulling += [
            (a, a.target, a.terms(Quantity.GEAR, 1)[0]) for a in scene.actuators if a.enabled
        ]
        for owner, target, gear in pulling:
            self.all += (
                (gain._replace(amount=gain.amount * gear**2), linkage.arms(target))
                for gain in passed_on(owner)
            )
        self.rows: dict[Axis, list[int]] = defaultdict(list)
        for row, (_, arms) in enumerate(self.all):
            for axis in arms:
                self.rows[axis].append(row)

    def on(self, axis: Axis) -> list[Gain]:
        return [self.all[row][0] for row in self.rows[axis]]

    def along(self, motion: Shares) -> Iterator[Gain]:
        """As they are felt by axes that move in these proportions."""
        for row in sorted({row for axis in motion for row in self.rows[axis]}):
            gain, arms = self.all[row]
            stretch = sum(arm * motion.get(axis, 0) for axis, arm in arms.items())
            yield gain._replace(amount=gain.amount * stretch**2)


def is_steadied_unseen(linkage: Linkage, world: World) -> bool:
    """Whether a tendon round a shape adds inertia or implicit damping, to joints not known here."""
    is_implicit = world.amount(Quantity.INTEGRATOR) in IMPLICIT
    return any(
        (tendon.amount(Quantity.ARMATURE) or (is_implicit and tendon.amount(Quantity.DAMPING)))
        and not linkage.arms(tendon)
        for tendon in linkage.scene.tendons
    )


def is_explicit(gain: Gain, world: World) -> bool:
    integrator = world.amount(Quantity.INTEGRATOR)
    if not gain.is_damping or integrator == "rk4":
        return gain.quantity is not Quantity.ARMATURE
    is_joints_own = gain.quantity is Quantity.DAMPING and isinstance(gain.owner, Joint | Actuator)
    return integrator not in IMPLICIT and not (
        is_joints_own and world.amount(Quantity.IMPLICIT_DAMPING)
    )


def worst_if_diverging(gains: list[Gain], inertia: float, step: float, world: World) -> Gain | None:
    """The gain that is most to blame, if one motion diverges with all others held.

    Holding those can only overstate what is stable. Euler's step h is stable while
    h²k + 2h(explicit - implicit damping) < 4I.
    """
    inertia += sum(gain.amount for gain in gains if gain.quantity is Quantity.ARMATURE)
    acting = [gain for gain in gains if gain.quantity is not Quantity.ARMATURE]
    terms = [
        g.amount * (2 * step if g.is_damping else step**2) * (1 if is_explicit(g, world) else -1)
        for g in acting
    ]
    if not (inertia > 0 and np.isfinite([inertia, *terms]).all() and acting):
        return None
    if world.amount(Quantity.INTEGRATOR) == "rk4":
        damping = sum(term for term, gain in zip(terms, acting) if gain.is_damping)
        roots = np.roots([inertia, damping / 2, sum(terms) - damping])  # each is a rate times h
        growth = np.abs(np.polyval([1 / 24, 1 / 6, 1 / 2, 1, 1], roots)).max()
        diverges = growth > 1 + 1e-9
    else:
        diverges = sum(terms) > 4 * inertia
    return acting[int(np.argmax(terms))] if diverges else None


def most_inertia(motion: Shares, loads: Mapping[Axis, drives.Load]) -> float:
    """No motion has more, however its axes' loads act on each other. For one axis it is exact."""
    roots = (abs(motion[axis]) * np.sqrt(loads[axis].inertia) for axis in motion if axis in loads)
    return float(sum(roots) ** 2)


def diverging(masses: Masses, world: World, step: float) -> Iterator[tuple[drives.Load, Gain]]:
    """Each axis is tried together with those that mimics and loops tie to it."""
    linkage = Linkage(masses.arrays)
    is_known = world.amount(Quantity.INTEGRATOR) in KNOWN_INTEGRATORS
    if not is_known or is_steadied_unseen(linkage, world):
        return
    gains = Gains(linkage)
    axes = [(j, axis) for j, axis in masses.arrays.frames.axes if j.enabled and not j.closes_loop]
    motions = {
        axis: linkage.motion_of(axis)
        for _, axis in axes
        if any(is_explicit(gain, world) for gain in gains.on(axis))
    }
    moved = {axis for motion in motions.values() for axis in motion}
    if not moved:
        return
    loads = {load.axis: load for load in drives.loads(masses, [a for a in axes if a[1] in moved])}
    for axis in (axis for axis in motions if axis in loads):
        inertia = most_inertia(motions[axis], loads)
        # MuJoCo solves the ties first, and implicit damping then works against the axis's own
        # inertia alone. So it is as much stronger as the ties add inertia. The square is a margin,
        # since loose joints further out make that own inertia less than its load.
        boost = (inertia / loads[axis].inertia) ** 2 if loads[axis].inertia > 0 else 1.0
        felt = [
            g._replace(amount=g.amount * boost) if g.is_damping and not is_explicit(g, world) else g
            for g in gains.along(motions[axis])
        ]
        worst = worst_if_diverging(felt, inertia, step, world)
        # The gain of a tied axis is reported there, beside that axis's force limit.
        if worst and any(worst.owner is gain.owner for gain in gains.on(axis)):
            yield loads[axis]._replace(inertia=inertia), worst
