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
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import number
from rigidlint.physics.drives import EFFECTS, Effective, effective
from rigidlint.scene import Quantity, Setting, first_value


class Change(NamedTuple):
    effect: str
    before: str
    after: str
    fields: tuple[str | None, str | None]


def amount_text(amount: float, quantity: Quantity, motion: str) -> str:
    unit = quantity.definition.unit if motion == "turn" else quantity.definition.slide_unit
    return "unlimited" if amount == inf else f"{number(float(amount))} {unit}".strip()


def is_only_for_one_engine(found: Effective) -> bool:
    return bool(found.settings) and all(setting.parameter.engine for setting in found.settings)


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


class DriveComparison:
    def __init__(self, pairing: Pairing, ours: Freedom, theirs: Freedom, *, flipped: bool) -> None:
        self.pairing, self.joints, self.motion = (
            pairing,
            (ours.joint, theirs.joint),
            ours.axis.motion,
        )
        self.settings = alike_damping(
            *([*f.axis.settings, *f.joint.settings] for f in (ours, theirs))
        )
        self.flipped = flipped
        self.changes: dict[str | None, list[Change]] = defaultdict(list)  # by their cause

    def run(self) -> Differences:
        """All the changes that have one cause are one difference."""
        stated = {setting.parameter.quantity for own in self.settings for setting in own}
        for effect, quantities in EFFECTS.items():
            if not stated.isdisjoint(quantities) and (found := self.compare(effect, quantities)):
                yield found
        for cause, changes in self.changes.items():
            effects, befores, afters, fields = zip(*changes)
            values = "; ".join(befores), "; ".join(afters)
            yield Difference(
                "drive-changed", "+".join(effects), *self.joints, values, cause, fields=fields[0]
            )

    def compare(self, effect: str, quantities: list[Quantity]) -> Difference | None:
        """Notes a changed amount in `changes`, and returns what else there is to say."""
        pairing, tolerance = self.pairing, self.pairing.tolerances.drive
        ours, theirs = (effective(own, quantities) for own in self.settings)
        sign = -1 if self.flipped and quantities[0].definition.signed else 1
        # An engine with an attribute of its own may see another amount than the others.
        readings = (ours.amount, theirs.amount), (ours.overridden, theirs.overridden)
        changed = [(a, sign * b) for a, b in readings if differ(a, sign * b, tolerance)]
        if not changed:
            if (
                is_only_for_one_engine(theirs)
                and ours.settings
                and not is_only_for_one_engine(ours)
            ):
                engine = theirs.settings[0].parameter.engine
                note = f"Its {label_of(effect)} survives only in attributes for {engine}."
                fields = ours.field, theirs.field
                return Difference(
                    "drive-changed",
                    effect,
                    *self.joints,
                    severity="warning",
                    fields=fields,
                    note=note,
                    once=True,
                )
            return None
        if not any(pairing.has_place_for(q, joint_kind=self.joints[1].kind) for q in quantities):
            what = f"a joint's {label_of(effect)}"
            return not_expressible(pairing.converted.dialect, effect, what, *self.joints)
        before, after = changed[0]
        if not pairing.explained_by_scale(before, after):
            cause = "degrees-radians" if is_angle_mixup(before, after) else None
            if sign < 0 and not differ(before, -after, tolerance):
                cause = "axis-flipped"
            old, new = (amount_text(amount, quantities[0], self.motion) for amount in changed[0])
            self.changes[cause].append(Change(effect, old, new, (ours.field, theirs.field)))
        return None


def compare_drives(
    pairing: Pairing, ours: Freedom, theirs: Freedom, *, flipped: bool
) -> Differences:
    return DriveComparison(pairing, ours, theirs, flipped=flipped).run()
