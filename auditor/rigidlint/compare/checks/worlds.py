"""Comparing gravity and solver settings."""

from itertools import zip_longest
from math import hypot
from typing import Any

import numpy as np
from msgspec.structs import replace

from rigidlint.compare.checks.drives import MEASURES
from rigidlint.compare.differences import (
    LENGTH_RATIOS,
    Difference,
    Differences,
    differ,
    field_of,
    known_ratio,
    not_expressible,
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import number, quote
from rigidlint.scene import Entity, World
from rigidlint.scene.poses import unit

COMPARED_ELSEWHERE = frozenset(
    {
        "velocity",
        "angular-velocity",
        "time-step",
        "falls",
        "angle",
        "separation",
        "enabled-axes",
        "finite-rotation-axis",
    }
    | {quantity for measure in MEASURES.values() for quantity in measure.quantities}
)
MOVE_BODIES = (
    "enabled",
    "forces",
    "torques",
    "gravity-compensation",
)  # the others only tune a solver


def paired_worlds(pairing: Pairing) -> list[tuple[World, World]]:
    ours, theirs = (side.scene.worlds for side in pairing.scenes)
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


def same_amount(before: Any, after: Any, tolerance: float) -> bool:
    pairs = zip_longest(np.ravel(before).tolist(), np.ravel(after).tolist(), fillvalue=0)
    return not any(differ(a, b, tolerance) for a, b in pairs)


def compare_settings(
    pairing: Pairing, ours: Entity, theirs: Entity, rule: str = "world-changed"
) -> Differences:
    source, target = (side.dialect for side in pairing.scenes)
    parameters = {s.parameter.quantity: s.parameter for s in (*ours.settings, *theirs.settings)}
    for quantity in (quantity for quantity in parameters if quantity not in COMPARED_ELSEWHERE):
        values = before, after = ours.setting(quantity), theirs.setting(quantity)
        first, second = (value.si if value else parameters[quantity].default for value in values)
        authored = any(value and value.authored for value in values)
        if not authored or same_amount(first, second, pairing.tolerances.world):
            continue
        fields = field_of(before), field_of(after)
        if not after and source is not target and quantity not in target.quantities:
            yield replace(not_expressible(target, str(fields[0]), ours, theirs), fields=fields)
        elif before or source is target or parameters[quantity].topic != "solver":
            texts = quote(before) if before else "left out", quote(after) if after else "left out"
            found = Difference(rule, quantity.replace("-", " "), ours, theirs, texts, fields=fields)
            found.severity, found.once = None if quantity in MOVE_BODIES else "warning", True
            yield found


def compare_falling(pairing: Pairing, index: int) -> Differences:
    before, after = (
        " and ".join(
            sorted(
                {
                    number(bool(body.amount("falls", True)))
                    for body in members[index]
                    if side.physics.mass_of(body)
                }
            )
        )
        for side, members in zip(pairing.scenes, pairing.members)
    )
    if before and after and before != after and not pairing.is_fixed(index):
        yield Difference("world-changed", "feels gravity", *pairing.leads(index), (before, after))


def compare_worlds(pairing: Pairing) -> Differences:
    source, converted = pairing.scenes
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
    for index, members in enumerate(zip(*pairing.members)):
        if any(body.settings for bodies in members for body in bodies):
            yield from compare_settings(pairing, *pairing.leads(index))
            yield from compare_falling(pairing, index)
