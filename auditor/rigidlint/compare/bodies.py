"""Comparing which bodies there are, how they are held, and how the whole scene lies."""

from math import degrees, hypot

import numpy as np

from rigidlint.compare.differences import Difference, Differences, differ, is_angle_mixup
from rigidlint.compare.pairing import Pairing
from rigidlint.compare.sides import Group, Side
from rigidlint.rules.wording import length, number
from rigidlint.scene import Body


def compare_placement(pairing: Pairing) -> Differences:
    rotation, scale, shift = pairing.alignment
    source, converted = pairing.sides
    scenes = source.scene, converted.scene
    if scale != 1:
        sizes = length(source.size), length(converted.size)
        note = f"Every length is {number(scale)} times what it was."
        yield Difference("pose-changed", "size", *scenes, sizes, "length-unit", note=note)
    upright = rotation @ source.down @ converted.down > 0.99
    if upright and source.down @ converted.down > 0.99 and np.trace(rotation) < 3:
        angle = number(degrees(np.arccos((np.trace(rotation) - 1) / 2)))
        yield Difference("pose-changed", "heading of the whole scene", *scenes, ("0°", f"{angle}°"))
    elif np.linalg.norm(shift) > pairing.distance:
        values = "0, 0, 0 m", f"{number(shift.round(9))} m"
        yield Difference("pose-changed", "position of the whole scene", *scenes, values)


def compare_presence(pairing: Pairing) -> Differences:
    """A fixed body without a partner is judged as scenery, by its colliders."""
    for side, unmatched in enumerate(pairing.unmatched):
        masses = pairing.sides[side].group_masses.mass
        for group in (group for group in unmatched if not group.anchored):
            values = f"{number(masses[group.index])} kg", "none"
            if side:
                yield Difference("body-added", "body", None, group.lead, values[::-1])
            else:
                yield Difference("body-lost", "body", group.lead, None, values)
    for first, second in pairing.guessed:
        what = "Several bodies stand here, and neither names, masses nor joints tell them apart."
        yield Difference("match-ambiguous", what, first.lead, second.lead)


def kind_of(group: Group, side: Side, *, tell_kinematic: bool) -> str | None:
    if group.anchored:
        return (
            "kinematic"
            if tell_kinematic and any(b.kind == "kinematic" for b in group.bodies)
            else "fixed"
        )
    return None if side.may_be_fixed(group) else "dynamic"


def speed(body: Body, quantity: str) -> float:
    value = body.setting(quantity)
    return hypot(*value.si) if value else 0.0


def compare_kinds(pairing: Pairing) -> Differences:
    tell_kinematic = all(side.dialect.has_kinematic for side in pairing.sides)
    for match in pairing.matches:
        ours, theirs = match.source[0], match.converted[0]
        before = kind_of(ours, pairing.source, tell_kinematic=tell_kinematic)
        after = kind_of(theirs, pairing.converted, tell_kinematic=tell_kinematic)
        if before and after and before != after and len(match.source) == len(match.converted):
            yield Difference("body-kind-changed", "kind", ours.lead, theirs.lead, (before, after))
        elif not ours.anchored and (ours.lead.settings or theirs.lead.settings):
            yield from compare_motion(pairing, ours.lead, theirs.lead)


def compare_motion(pairing: Pairing, ours: Body, theirs: Body) -> Differences:
    """Speeds, since engines disagree on the frame of a starting velocity."""
    for quantity, unit in (("velocity", "m/s"), ("angular-velocity", "rad/s")):
        before, after = speed(ours, quantity), speed(theirs, quantity)
        if quantity not in pairing.converted.dialect.quantities or pairing.explained_by_scale(
            before, after
        ):
            continue
        if differ(before, after, pairing.tolerances.drive):
            values = f"{number(before)} {unit}", f"{number(after)} {unit}"
            cause = "degrees-radians" if is_angle_mixup(before, after) else None
            yield Difference(
                "pose-changed",
                f"starting {quantity.replace('-', ' ')}",
                ours,
                theirs,
                values,
                cause,
            )
