"""Comparing which bodies there are, how they are held, and how the whole scene lies."""

from itertools import filterfalse
from math import degrees, dist, hypot

import numpy as np

from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.differences import (
    Difference,
    Differences,
    is_angle_mixup,
    label_of,
    not_expressible,
    point_text,
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.scenes import Group, GroupedScene
from rigidlint.findings.wording import length, number
from rigidlint.scene import Array, Body, Quantity


def compare_placement(pairing: Pairing) -> Differences:
    rotation, scale, shift = pairing.alignment
    source, converted = pairing.scenes
    scenes = source.scene, converted.scene
    if scale != 1:
        sizes = length(source.size), length(converted.size)
        note = f"Every length is {number(scale)} times what it was."
        yield Difference("pose-changed", "size", *scenes, sizes, "length-unit", note=note)
    upright = rotation @ source.down @ converted.down > 0.99
    if upright and source.down @ converted.down > 0.99 and np.trace(rotation) < 3:
        angle = number(degrees(np.arccos((np.trace(rotation) - 1) / 2)))
        yield Difference("pose-changed", "heading", *scenes, ("0°", f"{angle}°"))
    elif np.linalg.norm(shift) > pairing.distance:
        values = "0, 0, 0 m", point_text(shift)
        yield Difference("pose-changed", "position", *scenes, values)


def compare_presence(pairing: Pairing) -> Differences:
    """A fixed body without a partner is judged as scenery, by its colliders."""
    for side, unmatched in enumerate(pairing.unmatched):
        masses = pairing.scenes[side].group_masses.mass
        for group in filterfalse(pairing.scenes[side].counts_as_scenery, unmatched):
            values = f"{number(masses[group.index])} kg", "none"
            if side:
                yield Difference("body-added", "body", None, group.lead, values[::-1])
            else:
                yield Difference("body-lost", "body", group.lead, None, values)
    for first, second in pairing.guessed:
        note = "Several bodies stand here, and neither names, masses nor joints tell them apart."
        yield Difference("match-ambiguous", "match", first.lead, second.lead, note=note, once=True)


def kind_of(group: Group, side: GroupedScene, *, tell_kinematic: bool) -> str | None:
    if group.lead in side.left_out and side.scene.worlds:
        return "left out of the simulation"
    if group.anchored:
        return "kinematic" if tell_kinematic and group.is_kinematic else "fixed"
    return None if side.may_be_fixed(group) else "dynamic"


def compare_kinds(pairing: Pairing, explained: Explained) -> Differences:
    tell_kinematic = all(side.dialect.has_kinematic for side in pairing.scenes)
    for match in pairing.matches:
        ours, theirs = match.source[0], match.converted[0]
        before = kind_of(ours, pairing.source, tell_kinematic=tell_kinematic)
        after = kind_of(theirs, pairing.converted, tell_kinematic=tell_kinematic)
        if before and after and before != after and len(match.source) == len(match.converted):
            yield Difference("body-kind-changed", "kind", ours.lead, theirs.lead, (before, after))
        elif "fixed" not in (before, after) and (ours.lead.settings or theirs.lead.settings):
            yield from compare_motion(pairing, ours.lead, theirs.lead)
    for side, unmatched in enumerate(pairing.unmatched if tell_kinematic else ()):
        for group in (
            g
            for g in unmatched
            if g.is_kinematic and explained.lost_or_added.keys().isdisjoint(g.bodies)
        ):
            if side:
                yield Difference(
                    "body-kind-changed", "kind", None, group.lead, ("fixed", "kinematic")
                )
            else:
                yield Difference(
                    "body-kind-changed", "kind", group.lead, None, ("kinematic", "fixed")
                )


def readings(side: GroupedScene, body: Body, quantity: Quantity) -> list[Array]:
    """Engines take a starting velocity in the world's frame or in the body's."""
    value = body.setting(quantity)
    vector = np.nan_to_num(value.si if value else (0.0, 0.0, 0.0))
    return [vector, side.physics.rotations[side.physics.row[body]] @ vector]


def compare_motion(pairing: Pairing, ours: Body, theirs: Body) -> Differences:
    for quantity in (Quantity.VELOCITY, Quantity.ANGULAR_VELOCITY):
        unit = quantity.definition.unit
        before = [pairing.alignment.rotation @ v for v in readings(pairing.source, ours, quantity)]
        after = readings(pairing.converted, theirs, quantity)
        speeds = hypot(*before[0]), hypot(*after[0])
        if speeds[0] and not pairing.has_place_for(quantity):
            what = f"a {label_of(quantity)}"
            yield not_expressible(pairing.converted.dialect, quantity, what, ours, theirs)
            continue
        if all(speeds) and pairing.explained_by_scale(*speeds):
            continue
        if min(dist(a, b) for a in before for b in after) > pairing.tolerances.drive * max(speeds):
            values = f"{number(before[0].round(9))} {unit}", f"{number(after[0])} {unit}"
            cause = "degrees-radians" if is_angle_mixup(*speeds) else None
            yield Difference("pose-changed", quantity, ours, theirs, values, cause)
