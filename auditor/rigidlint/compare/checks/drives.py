"""Comparing what acts on a joint's freedom: drives, losses and limits on effort and speed."""

from collections import defaultdict
from math import inf
from typing import NamedTuple

from rigidlint.compare.checks.freedoms import Freedom
from rigidlint.compare.differences import (
    Difference,
    Differences,
    differ,
    is_angle_mixup,
    label_of,
    not_expressible,
    with_ignored,
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.scenes import GroupedScene
from rigidlint.findings.wording import number
from rigidlint.physics.drives import EFFECTS, effective
from rigidlint.scene import Quantity, Setting, first_value

SHARES = {
    "stiffness-in-the-drive": [Quantity.STIFFNESS],
    "damping-in-the-drive": [Quantity.DRIVE_DAMPING],
}
NO_CAP = 1e30  # exporters write the largest float


class Change(NamedTuple):
    effect: str
    before: str
    after: str
    fields: tuple[str | None, str | None]


def amount_text(amount: float, quantity: Quantity, motion: str) -> str:
    unit = quantity.definition.unit if motion == "turn" else quantity.definition.slide_unit
    return "unlimited" if amount == inf else f"{number(float(amount))} {unit}".strip()


def in_effect(side: GroupedScene, freedom: Freedom) -> list[Setting]:
    settings = [*freedom.axis.settings, *freedom.joint.settings]
    is_plain = side.drops_joint_losses(freedom.joint)
    return [setting for setting in settings if not (is_plain and setting.parameter.engine)]


def without_compiled_gains(both: list[list[Setting]]) -> list[list[Setting]]:
    """Where both sides ask for a time constant, that is compared in place of the gains."""
    if not all(first_value(own, Quantity.SPRING_DAMPER) for own in both):
        return both
    compiled = Quantity.SPRING, Quantity.DAMPING, Quantity.REST
    return [[s for s in own if s.parameter.quantity not in compiled] for own in both]


def alike_damping(*both: list[Setting]) -> list[list[Setting]]:
    """A servo's damping may be known as a gain, as a ratio, or as both. Keep what both know."""
    ratios, gains = (
        [first_value(own, quantity) for own in both]
        for quantity in (Quantity.DAMPING_RATIO, Quantity.DRIVE_DAMPING)
    )
    if not any(ratios) or any(r and not (g or all(ratios)) for r, g in zip(ratios, gains)):
        return list(both)
    spare = Quantity.DRIVE_DAMPING if all(ratios) and not all(gains) else Quantity.DAMPING_RATIO
    return [[s for s in own if s.parameter.quantity is not spare] for own in both]


def sets_drive_apart(settings: list[Setting]) -> bool:
    """Whether a drive aims at a speed, or can reach a cap that a passive effort does not have."""
    cap, stiffness, damping, top_speed, target_speed = (
        effective(settings, [quantity]).amount
        for quantity in (
            *(Quantity.MAX_FORCE, Quantity.STIFFNESS, Quantity.DRIVE_DAMPING),
            *(Quantity.SPEED_LIMIT, Quantity.TARGET_VELOCITY),
        )
    )
    return bool(target_speed or (cap < NO_CAP and (stiffness or damping * top_speed > cap)))


class DriveComparison:
    def __init__(self, pairing: Pairing, ours: Freedom, theirs: Freedom, *, flipped: bool) -> None:
        self.pairing, self.joints, self.motion = (
            pairing,
            (ours.joint, theirs.joint),
            ours.axis.motion,
        )
        both = [in_effect(side, freedom) for side, freedom in zip(pairing.scenes, (ours, theirs))]
        self.settings = alike_damping(*without_compiled_gains(both))
        outside = (setting for setting in theirs.axis.settings if setting not in both[1])
        self.ignored = [*theirs.axis.idle, *theirs.joint.idle, *outside]
        self.is_outside = bool(self.ignored) and pairing.converted.drops_joint_losses(theirs.joint)
        self.flipped = flipped
        self.changes: dict[str | None, list[Change]] = defaultdict(list)  # by their cause

    def run(self) -> Differences:
        """All the changes that have one cause are one difference."""
        stated = {setting.parameter.quantity for own in self.settings for setting in own}
        for effect, quantities in EFFECTS.items():
            if not stated.isdisjoint(quantities) and (found := self.compare(effect, quantities)):
                yield found
        self.compare_shares()
        for cause, changes in self.changes.items():
            effects, befores, afters, fields = zip(*changes)
            values = "; ".join(befores), "; ".join(afters)
            found = Difference(
                "drive-changed", "+".join(effects), *self.joints, values, cause, fields=fields[0]
            )
            quantities = [quantity for effect in effects for quantity in (EFFECTS | SHARES)[effect]]
            found = with_ignored(found, self.pairing.converted.scene, self.ignored, quantities)
            if found.note and self.is_outside:
                found.note += " To it, this joint is outside any articulation."
            yield found

    def compare_shares(self) -> None:
        """A joint's damper or spring is no drive's gain if the drive is capped or has a speed."""
        told = {change.effect for changes in self.changes.values() for change in changes}
        if not any(map(sets_drive_apart, self.settings)) or "effort-limit" in told:
            return
        for share, (quantity,) in SHARES.items():
            if share.removesuffix("-in-the-drive") not in told:
                self.compare(share, [quantity])

    def compare(self, effect: str, quantities: list[Quantity]) -> Difference | None:
        """Notes a changed amount in `changes`, and returns what else there is to say."""
        pairing, tolerance = self.pairing, self.pairing.tolerances.drive
        ours, theirs = (effective(own, quantities) for own in self.settings)
        sign = -1 if self.flipped and quantities[0].definition.signed else 1
        # An engine with an attribute of its own may see another amount than the others.
        readings = (ours.amount, theirs.amount), (ours.overridden, theirs.overridden)
        changed = [(a, sign * b) for a, b in readings if differ(a, sign * b, tolerance)]
        if not changed:
            return None
        if not any(pairing.has_place_for(q, joint_kind=self.joints[1].kind) for q in quantities):
            what = f"a joint's {label_of(effect)}"
            return not_expressible(pairing.converted.dialect, effect, what, *self.joints)
        before, after = changed[0]
        if not pairing.explained_by_scale(before, after):
            cause = "degrees-radians" if is_angle_mixup(before, after) else None
            if sign < 0 and not differ(before, -after, tolerance):
                cause = "axis-flipped"
            if pairing.converted.scene.read_as and any(
                first_value(self.ignored, q) for q in quantities
            ):
                cause = "ignored-attribute"
            old, new = (amount_text(amount, quantities[0], self.motion) for amount in changed[0])
            self.changes[cause].append(Change(effect, old, new, (ours.field, theirs.field)))
        return None


def compare_drives(
    pairing: Pairing, ours: Freedom, theirs: Freedom, *, flipped: bool
) -> Differences:
    return DriveComparison(pairing, ours, theirs, flipped=flipped).run()
