"""Comparing how things touch: materials, their mixtures, and explicit pairs."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import combinations_with_replacement, islice, product
from math import prod
from statistics import fmean
from typing import NamedTuple

from msgspec.structs import replace

from rigidlint.compare.checks.settings import COMPARED_ELSEWHERE, compare_settings
from rigidlint.compare.checks.touching import Sides, TouchComparison, owner_of
from rigidlint.compare.differences import Difference, Differences, differ
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.partners import paired
from rigidlint.findings.wording import number
from rigidlint.scene import (
    Collider,
    ContactPair,
    Engine,
    Entity,
    Parameter,
    Quantity,
    Setting,
    Trait,
    Value,
    first_value,
)
from rigidlint.scene.engines import PHYSX

ROUNDING = 1e-5  # relative; of float32
FRICTIONS = Quantity.DYNAMIC_FRICTION, Quantity.STATIC_FRICTION
MAX_WITNESSES = 1000  # pairs that are tried for each two frictions
# Weakest first. Where two surfaces ask for different ones, the later holds.
COMBINATIONS: dict[str, Callable[[tuple[float, float]], float]] = {
    "average": fmean,
    "min": min,
    "multiply": prod,
    "max": max,
}
# The least dimensions of a contact in which each of these counts.
NEEDS_DIMENSIONS = {Quantity.TORSIONAL_FRICTION: 4, Quantity.ROLLING_FRICTION: 6}


def by_match(pairing: Pairing) -> list[dict[int, list[Collider]]]:
    found: list[dict[int, list[Collider]]] = [{}, {}]
    for side, index in zip(pairing.scenes, found):
        for collider in side.colliders:
            index.setdefault(pairing.number[side.owner(collider)], []).append(collider)
    return found


def engines_frictions(engine: Engine, collider: Collider, settings: list[Setting]) -> list[Setting]:
    """The sliding and the static friction as an engine takes them, stated or not."""
    is_zero = collider.material and Trait.TAKES_UNSET_FRICTION_AS_ZERO in engine
    absent = Value(0.0 if is_zero else engine.friction, "")
    sliding, static = (first_value(settings, quantity) or absent for quantity in FRICTIONS)
    amounts = sliding, static if Trait.HAS_STATIC_FRICTION in engine else sliding
    return [Setting(Parameter(q), replace(v, authored=True)) for q, v in zip(FRICTIONS, amounts)]


def contact_settings(pairing: Pairing, side: int, collider: Collider) -> list[Setting]:
    holders = filter(None, (collider, collider.material))
    settings = [setting for holder in holders for setting in pairing.settings_of(holder)]
    engines = [grouped.scene.engine for grouped in pairing.scenes]
    if all(engine and engine.friction for engine in engines) and (engine := engines[side]):
        others = [s for s in settings if s.parameter.quantity not in FRICTIONS]
        settings = engines_frictions(engine, collider, settings) + others
    return settings if pairing.same_format else without_restated_softness(collider, settings)


def quantities_without_effect(pairing: Pairing) -> set[Quantity]:
    """Between two formats: those that cannot be compared one by one, or that change nothing."""
    every = [collider for side in pairing.scenes for collider in side.colliders]
    dimensions = max(collider.amount(Quantity.CONTACT_DIMENSIONS) for collider in every)
    found = {quantity for quantity, least in NEEDS_DIMENSIONS.items() if dimensions < least}
    if not pairing.has_place_for(Quantity.DYNAMIC_FRICTION, 0):  # any is as good as another
        found.update(FRICTIONS)
    if not all(side.scene.engine and side.scene.engine.friction for side in pairing.scenes):
        found.add(Quantity.STATIC_FRICTION)  # one friction serves as both
    if all(s.scene.engine and s.scene.engine.friction_combination for s in pairing.scenes):
        found.add(Quantity.FRICTION_COMBINATION)  # `compare_mixtures` has it
    return found


def without_restated_softness(collider: Collider, settings: list[Setting]) -> list[Setting]:
    """Converters write a softness once more as the stiffness and damping of a unit of mass."""
    first, second = collider.terms(Quantity.SOFTNESS, 2)
    is_direct = first <= 0 or second <= 0
    implied = {
        Quantity.CONTACT_STIFFNESS: -first if is_direct else (first * second) ** -2,
        Quantity.CONTACT_DAMPING: -second if is_direct else 2 / first,
    }
    return [
        setting
        for setting in settings
        if setting.parameter.quantity not in implied
        or setting.parameter.engine == PHYSX.name  # its compliant contacts are another model
        or differ(setting.value.si, implied[setting.parameter.quantity], ROUNDING)
    ]


def compare_surfaces(pairing: Pairing, colliders: list[dict[int, list[Collider]]]) -> Differences:
    """The settings of colliders and of their materials. Each match reports a quantity once."""
    skip = {Quantity.DENSITY, *COMPARED_ELSEWHERE}  # the density shows in the mass
    if not pairing.same_format:
        skip |= quantities_without_effect(pairing)
    reported: set[tuple[int, str]] = set()
    for ours, theirs in pairing.shared_sets:
        matches = [
            pairing.number[side.owner(own[0])] for side, own in zip(pairing.scenes, (ours, theirs))
        ]
        first, second = (own[match][0] for own, match in zip(colliders, matches))
        subjects = first.body or first, second.body or second
        holders = (
            [contact_settings(pairing, 0, collider) for collider in ours],
            [contact_settings(pairing, 1, collider) for collider in theirs],
        )
        idle = [s for c in theirs for holder in (c, c.material) if holder for s in holder.idle]
        found = list(compare_settings(pairing, "contact-changed", subjects, holders, skip, idle))
        sliding = [d.values for d in found if d.key == Quantity.DYNAMIC_FRICTION]
        found = [d for d in found if d.key != Quantity.STATIC_FRICTION or d.values not in sliding]
        before, after = (number(all(c.listed for c in own)) for own in (ours, theirs))
        if before != after:
            found.append(
                Difference(
                    "contact-changed",
                    "collides",
                    *subjects,
                    (before, after),
                    severity="error",
                    once=True,
                )
            )
        yield from (d for d in found if (matches[0], d.key) not in reported)
        reported.update((matches[0], difference.key) for difference in found)


def compare_unbound_materials(pairing: Pairing) -> Differences:
    """A library's materials are bound only in the assets that use it, so they pair by path."""
    ours, theirs = ({m.path: m for m in side.unbound_materials} for side in pairing.scenes)
    for path in (path for path in ours if path in theirs):
        yield from compare_settings(pairing, "contact-changed", (ours[path], theirs[path]))


def compare_explicit_pairs(pairing: Pairing) -> Differences:
    sets = pairing.collider_set

    def colliders_of(pair: ContactPair, side: int) -> Hashable:
        return frozenset((sets.get(pair.first), sets.get(pair.second)))

    for ours, theirs in paired([s.scene.contact_pairs for s in pairing.scenes], colliders_of):
        if ours and theirs:
            yield from compare_settings(pairing, "contact-changed", (ours, theirs))
        else:
            before, after = (
                f"{p.first.name} with {p.second.name}" if p else "none" for p in (ours, theirs)
            )
            values = before, after
            yield Difference(
                "contact-changed", "explicit-pair", ours, theirs, values, severity="error"
            )


class Surface(NamedTuple):
    friction: float
    combination: str
    priority: float

    def against(self, other: "Surface") -> float:
        if self.priority != other.priority:
            return max(self, other, key=lambda surface: surface.priority).friction
        asked = (
            name for name in reversed(COMBINATIONS) if name in (self.combination, other.combination)
        )
        return COMBINATIONS[next(asked, "average")]((self.friction, other.friction))


def surface_of(pairing: Pairing, side: int, collider: Collider, usual: str) -> Surface:
    holder = Entity(path="", settings=contact_settings(pairing, side, collider))
    combination = holder.setting(Quantity.FRICTION_COMBINATION)
    amounts = map(holder.amount, (Quantity.DYNAMIC_FRICTION, Quantity.CONTACT_PRIORITY))
    return Surface(next(amounts), combination.si if combination else usual, next(amounts))


def compare_mixtures(pairing: Pairing, touching: TouchComparison) -> Differences:
    """Surfaces that kept their frictions may still slide otherwise on each other."""
    usual = [
        side.scene.engine and side.scene.engine.friction_combination for side in pairing.scenes
    ]
    if pairing.same_format or not all(usual):
        return
    alike: dict[tuple[Surface, Surface], list[Sides]] = defaultdict(list)
    for own in pairing.shared_sets:
        for both in product(
            *({surface_of(pairing, s, c, str(usual[s])) for c in own[s]} for s in (0, 1))
        ):
            if not differ(both[0].friction, both[1].friction, pairing.tolerances.contact):
                alike[both[0], both[1]].append(own)
    for one, other in combinations_with_replacement(alike, 2):
        before, after = (one[side].against(other[side]) for side in (0, 1))
        pairs = islice(product(alike[one], alike[other]), MAX_WITNESSES)
        meeting = (p for p in pairs if touching.allowed(*p, 0) and touching.can_meet(*p, 1))
        if differ(before, after, pairing.tolerances.contact) and (pair := next(meeting, None)):
            ours, theirs = (owner_of(own[0]) for own in pair[0])
            note = (
                f"The engines combine it differently with that of {owner_of(pair[1][1][0]).name}."
            )
            values = number(before), number(after)
            yield Difference(
                "contact-changed",
                "mixed-friction",
                ours,
                theirs,
                values,
                severity="error",
                note=note,
                once=True,
            )


def compare_contacts(pairing: Pairing, touching: TouchComparison) -> Differences:
    every = (collider for side in pairing.scenes for collider in side.colliders)
    if any(c.settings or c.idle or c.material or not c.listed for c in every):
        yield from compare_surfaces(pairing, by_match(pairing))
        yield from compare_mixtures(pairing, touching)
    yield from compare_unbound_materials(pairing)
    yield from compare_explicit_pairs(pairing)
    yield from touching.run()
