"""Comparing how things touch: materials, and which pairs may collide."""

from itertools import combinations, islice, product

from rigidlint.compare.differences import Difference, Differences, differ, not_expressible
from rigidlint.compare.match.matching import UNMATCHED, WORLD
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import number
from rigidlint.physics.overlap import Contacts
from rigidlint.scene import Collider, Value

QUANTITIES = ("static-friction", "dynamic-friction", "restitution")
MAX_PAIRS = 20_000  # that are tried for being filtered; a robot has a few hundred
SAMPLES = 4  # colliders of a body that stand for it


def by_match(pairing: Pairing) -> list[dict[int, list[Collider]]]:
    found: list[dict[int, list[Collider]]] = [{}, {}]
    for side, index in zip(pairing.scenes, found):
        for collider in side.colliders:
            index.setdefault(pairing.number[side.owner(collider)], []).append(collider)
    return found


def material_values(colliders: list[Collider], quantity: str) -> list[Value[float]]:
    """The lowest and the highest. X3D has a second coefficient, for a direction of its own."""
    values = []
    for collider in colliders:
        value = collider.material and collider.material.setting(quantity)
        amount = 0.0 if not value else value.si[0] if isinstance(value.si, tuple) else value.si
        values.append(
            Value(amount, value.field if value else "", authored=bool(value and value.authored))
        )
    return [min(values, key=lambda v: v.si), max(values, key=lambda v: v.si)]


def compare_materials(
    pairing: Pairing, ours: list[Collider], theirs: list[Collider]
) -> Differences:
    source, target = (side.dialect for side in pairing.scenes)
    subjects = ours[0].body or ours[0], theirs[0].body or theirs[0]
    for quantity in QUANTITIES:
        before, after = material_values(ours, quantity), material_values(theirs, quantity)
        name = quantity.replace("-", " ")
        if quantity == "static-friction" and not all(
            quantity in d.quantities for d in (source, target)
        ):
            continue
        if not any(value.authored for value in (*before, *after)):
            continue
        if any(differ(a.si, b.si, pairing.tolerances.contact) for a, b in zip(before, after)):
            if quantity not in target.quantities:
                yield not_expressible(target, name, *subjects)
            else:
                texts = [
                    " to ".join(dict.fromkeys(number(v.si) for v in ends))
                    for ends in (before, after)
                ]
                yield Difference(
                    "contact-changed", name, *subjects, (texts[0], texts[1]), once=True
                )


def compare_filters(pairing: Pairing, colliders: list[dict[int, list[Collider]]]) -> Differences:
    def filters(index: int) -> bool:
        scene = pairing.scenes[index].scene
        masked = any(not (c.group & c.mask & 1) for c in scene.colliders)
        solo = "filters" in scene.dialect.quantities and any(
            not a.self_collision for a in scene.articulations
        )
        return (
            bool(scene.filters)
            or masked
            or solo
            or any(j.collides and not j.closes_loop for j in scene.joints)
        )

    target = pairing.converted.dialect
    if not filters(0) and not (filters(1) and "filters" in pairing.source.dialect.quantities):
        return
    if "filters" not in target.quantities:
        yield not_expressible(target, "collision filters", pairing.source.scene, None)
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
                "contact with another body",
                *pairing.leads(first),
                values,
                note=note,
                once=True,
            )


def compare_contacts(pairing: Pairing) -> Differences:
    colliders = by_match(pairing)
    if any(side.scene.materials for side in pairing.scenes):
        for index, ours in colliders[0].items():
            if index != UNMATCHED and index in colliders[1]:
                yield from compare_materials(pairing, ours, colliders[1][index])
    yield from compare_filters(pairing, colliders)
