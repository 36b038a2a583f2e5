"""Comparing how things touch: materials, and which pairs may collide."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import partial
from itertools import combinations, islice, product

from rigidlint.compare.checks.settings import COMPARED_ELSEWHERE, compare_settings
from rigidlint.compare.differences import Difference, Differences, differ, not_expressible
from rigidlint.compare.match.matching import UNMATCHED, WORLD
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.partners import paired
from rigidlint.findings.records import Severity
from rigidlint.findings.wording import number
from rigidlint.physics.contacts import Contacts
from rigidlint.scene import Collider, ContactPair, Quantity, Setting
from rigidlint.scene.engines import PHYSX

MAX_PAIRS = 20_000  # that are tried for being filtered; a robot has a few hundred
ROUNDING = 1e-5  # relative; of float32
SAMPLES = 4  # colliders of a body that stand for it


def by_match(pairing: Pairing) -> list[dict[int, list[Collider]]]:
    found: list[dict[int, list[Collider]]] = [{}, {}]
    for side, index in zip(pairing.scenes, found):
        for collider in side.colliders:
            index.setdefault(pairing.number[side.owner(collider)], []).append(collider)
    return found


def contact_settings(pairing: Pairing, collider: Collider) -> list[Setting]:
    holders = filter(None, (collider, collider.material))
    settings = [setting for holder in holders for setting in pairing.settings_of(holder)]
    return settings if pairing.same_format else without_restated_softness(collider, settings)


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


def collider_pairs(pairing: Pairing) -> Iterator[tuple[list[Collider], list[Collider]]]:
    """The sets of colliders that both scenes have."""
    members: list[dict[int, list[Collider]]] = [defaultdict(list), defaultdict(list)]
    for side, sets, own in zip(pairing.scenes, pairing.collider_sets[0], members):
        for collider, index in zip(side.colliders, sets.tolist()):
            own[index].append(collider)
    return ((ours, members[1][i]) for i, ours in members[0].items() if i >= 0 and i in members[1])


def compare_surfaces(pairing: Pairing, colliders: list[dict[int, list[Collider]]]) -> Differences:
    """The settings of colliders and of their materials. Each match reports a quantity once."""
    skip = {Quantity.DENSITY, *COMPARED_ELSEWHERE}  # the density shows in the mass
    if not all(pairing.has_place_for(Quantity.STATIC_FRICTION, side) for side in (0, 1)):
        skip.add(Quantity.STATIC_FRICTION)  # one friction serves as both
    settings_of = partial(contact_settings, pairing)
    reported: set[tuple[int, str]] = set()
    for ours, theirs in collider_pairs(pairing):
        matches = [
            pairing.number[side.owner(own[0])] for side, own in zip(pairing.scenes, (ours, theirs))
        ]
        first, second = (own[match][0] for own, match in zip(colliders, matches))
        subjects = first.body or first, second.body or second
        holders = list(map(settings_of, ours)), list(map(settings_of, theirs))
        found = list(compare_settings(pairing, "contact-changed", subjects, holders, skip))
        before, after = (number(all(c.listed for c in own)) for own in (ours, theirs))
        if before != after:
            severity: Severity = "error" if pairing.same_format else "warning"
            found.append(
                Difference(
                    "contact-changed",
                    "collides",
                    *subjects,
                    (before, after),
                    severity=severity,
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


def compare_filters(pairing: Pairing, colliders: list[dict[int, list[Collider]]]) -> Differences:
    def filters(index: int) -> bool:
        scene = pairing.scenes[index].scene
        masked = any(not (c.group & c.mask & 1) for c in scene.colliders)
        solo = bool(scene.dialect.field_for(Quantity.COLLISION_FILTER)) and any(
            not a.self_collision for a in scene.articulations
        )
        return (
            bool(scene.filters)
            or masked
            or solo
            or any(j.collides and not j.closes_loop for j in scene.joints)
        )

    target = pairing.converted.dialect
    if not filters(0) and not (filters(1) and pairing.has_place_for(Quantity.COLLISION_FILTER, 0)):
        return
    if not pairing.has_place_for(Quantity.COLLISION_FILTER):
        yield not_expressible(
            target, "contact-pair", "collision filters", pairing.source.scene, None
        )
        return
    shared = sorted(
        colliders[0].keys() & colliders[1].keys() - {UNMATCHED}, key=lambda i: (i == WORLD, i)
    )
    contacts = [Contacts(side.physics) for side in pairing.scenes]
    for first, second in islice(combinations(shared, 2), MAX_PAIRS):
        before, after = (
            any(
                rules.allowed(a, b) for a, b in product(own[first][:SAMPLES], own[second][:SAMPLES])
            )
            for rules, own in zip(contacts, colliders)
        )
        if before != after:
            other = colliders[1][second][0]
            values = ("allowed", "filtered") if before else ("filtered", "allowed")
            note = f"The other one is {(other.body or other).name}."
            yield Difference(
                "contact-changed",
                "contact-pair",
                *pairing.leads(first),
                values,
                severity="error" if pairing.same_format else None,
                note=note,
                once=True,
            )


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


def compare_contacts(pairing: Pairing) -> Differences:
    colliders = by_match(pairing)
    every = (collider for side in pairing.scenes for collider in side.colliders)
    if any(c.settings or c.idle or c.material or not c.listed for c in every):
        yield from compare_surfaces(pairing, colliders)
    yield from compare_unbound_materials(pairing)
    yield from compare_explicit_pairs(pairing)
    yield from compare_filters(pairing, colliders)
