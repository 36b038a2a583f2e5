"""Comparing gravity and solver settings."""

from math import hypot

import numpy as np

from rigidlint.compare.differences import (
    LENGTH_RATIOS,
    Difference,
    Differences,
    differ,
    known_ratio,
)
from rigidlint.compare.pairing import Pairing
from rigidlint.rules.wording import number, quote
from rigidlint.scene import Entity, World
from rigidlint.scene.poses import unit

COMPARED_ELSEWHERE = ("velocity", "angular-velocity", "time-step")


def paired_worlds(pairing: Pairing) -> list[tuple[World, World]]:
    ours, theirs = (side.scene.worlds for side in pairing.sides)
    if not ours or not theirs:
        return []
    leads = map(pairing.leads, range(len(pairing.matches)))
    found = dict.fromkeys((a.world or ours[0], b.world or theirs[0]) for a, b in leads)
    return list(found) or [(ours[0], theirs[0])]


def compare_gravity(pairing: Pairing, ours: World, theirs: World) -> Differences:
    before, after = pairing.alignment.rotation @ ours.gravity.si, np.array(theirs.gravity.si)
    if not np.isfinite(before).all() and not np.isfinite(after).all():
        return
    strengths = hypot(*before), hypot(*after)
    turned = (
        all(strengths) and np.linalg.norm(unit(after) - unit(before)) > pairing.tolerances.world
    )
    changed = differ(*strengths, pairing.tolerances.world) and not pairing.explained_by_scale(
        *strengths
    )
    if turned or changed:
        cause = "length-unit" if known_ratio(*strengths, LENGTH_RATIOS) else None
        if turned and abs(unit(after) @ unit(before)) < 0.01:
            cause = "up-axis"
        values = f"{number(before.round(9))} m/s²", f"{number(after)} m/s²"
        fields = ours.gravity.field, theirs.gravity.field
        yield Difference(
            "world-changed",
            "gravity, seen from the geometry",
            ours,
            theirs,
            values,
            cause,
            fields=fields,
        )


def compare_settings(pairing: Pairing, ours: Entity, theirs: Entity) -> Differences:
    target = pairing.converted.dialect
    for quantity in dict.fromkeys(s.parameter.quantity for s in (*ours.settings, *theirs.settings)):
        before, after = ours.setting(quantity), theirs.setting(quantity)
        if quantity == "falls" and quantity in target.quantities:
            falls = [number(bool(entity.amount(quantity, True))) for entity in (ours, theirs)]
            if falls[0] != falls[1]:
                yield Difference(
                    "world-changed", "feels gravity", ours, theirs, (falls[0], falls[1])
                )
        elif (
            quantity in COMPARED_ELSEWHERE
            or not before
            or not (before.authored or (after and after.authored))
        ):
            continue
        elif after:
            amounts = zip(np.ravel(before.si).tolist(), np.ravel(after.si).tolist())
            if np.size(before.si) != np.size(after.si) or any(
                differ(a, b, pairing.tolerances.world) for a, b in amounts
            ):
                values, fields = (quote(before), quote(after)), (before.field, after.field)
                yield Difference(
                    "world-changed",
                    quantity.replace("-", " "),
                    ours,
                    theirs,
                    values,
                    None,
                    "warning",
                    fields,
                    once=True,
                )
        elif quantity in target.quantities or target is pairing.source.dialect:
            values = quote(before), "left out"
            yield Difference(
                "world-changed",
                quantity.replace("-", " "),
                ours,
                theirs,
                values,
                None,
                "warning",
                (before.field, None),
                once=True,
            )
        else:
            what = f"{target.name} has no place for {before.field}."
            yield Difference(
                "not-expressible", what, ours, theirs, fields=(before.field, None), once=True
            )


def compare_worlds(pairing: Pairing) -> Differences:
    source, converted = pairing.sides
    worlds = paired_worlds(pairing)
    for ours, theirs in worlds:
        yield from compare_gravity(pairing, ours, theirs)
        yield from compare_settings(pairing, ours, theirs)
    down = pairing.alignment.rotation @ source.down
    if not worlds and pairing.matches and down @ converted.down < 0.5:
        values = number(down), number(converted.down)
        yield Difference(
            "world-changed",
            "down, seen from the geometry",
            source.scene,
            converted.scene,
            values,
            "up-axis",
        )
    for index in range(len(pairing.matches)):
        first, second = pairing.leads(index)
        if first.settings or second.settings:
            yield from compare_settings(pairing, first, second)
