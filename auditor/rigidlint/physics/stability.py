"""Whether an integrator that steps gains explicitly can follow them."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rigidlint.scene import Actuator, Axis, Entity, Joint, Quantity, Scene, Tendon, Value, World

# Under these, what damps is solved with the step. Under Euler that is so only for a joint's own.
IMPLICIT = ("implicit", "implicitfast")
KNOWN_INTEGRATORS = ("euler", "rk4", *IMPLICIT)
TENDON_GAINS = (Quantity.SPRING, Quantity.DAMPING, Quantity.ARMATURE)


class Gain(NamedTuple):
    """A stiffness, a damping or an inertia, as one axis feels it."""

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


def arms(target: Entity) -> list[tuple[Axis, float]]:
    """How much longer a joint or a tendon gets for a unit of each axis."""
    if isinstance(target, Joint):
        return [(axis, 1.0) for axis in target.axes[:1]]
    steps = target.steps if isinstance(target, Tendon) else ()
    return [
        (s.through.axes[0], s.factor)
        for s in steps
        if isinstance(s.through, Joint) and s.through.axes
    ]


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


def gains_by_axis(scene: Scene) -> dict[Axis, list[Gain]]:
    gains: dict[Axis, list[Gain]] = defaultdict(list)
    for joint in scene.joints:
        for axis in joint.axes:
            gains[axis] += own_gains(joint, axis)
    carriers: list[tuple[Tendon | Actuator, Entity, float]] = [(t, t, 1.0) for t in scene.tendons]
    carriers += [(a, a.target, a.terms(Quantity.GEAR, 1)[0]) for a in scene.actuators if a.enabled]
    for owner, target, gear in carriers:
        for axis, arm in arms(target):
            gains[axis] += [
                g._replace(amount=g.amount * (gear * arm) ** 2) for g in passed_on(owner)
            ]
    return gains


def is_steadied_unseen(scene: Scene, world: World) -> bool:
    """Whether a tendon through sites adds inertia or implicit damping, to joints not known here."""
    is_implicit = world.amount(Quantity.INTEGRATOR) in IMPLICIT
    return any(
        tendon.amount(Quantity.ARMATURE) or (is_implicit and tendon.amount(Quantity.DAMPING))
        for tendon in scene.tendons
        if not arms(tendon)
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
    """The gain that is most to blame, if one axis diverges with all the others held.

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
