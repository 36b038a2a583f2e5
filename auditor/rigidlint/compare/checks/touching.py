"""Comparing who may touch whom, each scene in its own engine."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice, product
from typing import NamedTuple

from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.differences import CONTACT_PAIR, Difference, Differences, not_expressible
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.records import ContactChange
from rigidlint.findings.wording import length, number
from rigidlint.physics.contacts import Contacts, world_of
from rigidlint.physics.reach import Reach
from rigidlint.scene import Collider, Entity, Quantity

MAX_TRIES = 1_000_000  # pairs of collider sets. A robot has a few thousand
MAX_CHANGES = 20_000
LEAST_DEPTH = 0.001  # metres; meshes that only touch overlap by less
RULE, KEY = "contact-changed", CONTACT_PAIR
Sides = tuple[list[Collider], list[Collider]]  # the colliders of one set, in each scene


def owner_of(collider: Collider) -> Entity:
    return collider.body or collider


class Standings:
    """All that decides whom a collider may touch, in the numbers of sets that both scenes share.

    A pair can have changed only if the standing of one of its two has.
    """

    def __init__(self, pairing: Pairing, side: int) -> None:
        self.numbers, self.grouped = pairing.collider_set, pairing.scenes[side]
        self.contacts = contacts = self.grouped.contacts
        self.sets_of = cache(self.sets_among)
        self.welded = self.sets_by(lambda collider: contacts.welds[collider.body])
        self.units = self.sets_by(lambda collider: contacts.units[collider.body])
        self.trees = self.sets_by(lambda collider: contacts.solo_tree(collider.body))
        self.worlds = self.sets_by(world_of)
        self.paired = {c for pair in contacts.forced for c in pair}
        self.mounted = {unit for unit, _ in contacts.mounts}

    def sets_among(self, colliders: Iterable[Collider]) -> frozenset[int]:
        return frozenset(self.numbers[c] for c in colliders if c in self.numbers)

    def sets_by(self, key: Callable[[Collider], Hashable]) -> dict[Hashable, frozenset[int]]:
        found = defaultdict(list)
        for collider in self.grouped.colliders:
            found[key(collider)].append(collider)
        return defaultdict(frozenset, {k: self.sets_among(own) for k, own in found.items()})

    def of(self, collider: Collider) -> Hashable:
        contacts, body = self.contacts, collider.body
        unit, tree = contacts.units[body], contacts.solo_tree(body)
        joined = (self.units[other] for other in contacts.joined_to.get(unit, ()))
        rules = contacts.filtered.get(collider, ())
        has_worlds = len(self.grouped.scene.worlds) > 1 and world_of(collider)
        return (
            contacts.graph.moves(body),
            collider.group,
            collider.mask,
            self.welded[contacts.welds[body]].union(*joined),
            tree and self.trees[tree],
            has_worlds and self.worlds[world_of(collider)],
            frozenset(
                (self.sets_of(r.second), r.inverted, self.sets_of(r.among or ())) for r in rules
            ),
            collider if collider in self.paired or unit in self.mounted else None,  # always tried
        )


class Change(NamedTuple):
    first: Sides
    second: Sides
    side: int  # in which the pair may touch

    @property
    def subjects(self) -> tuple[Entity, Entity]:
        return owner_of(self.first[0][0]), owner_of(self.first[1][0])


class TouchComparison:
    def __init__(self, pairing: Pairing, explained: Explained) -> None:
        self.pairing, self.explained = pairing, explained
        self.contacts: list[Contacts] = [side.contacts for side in pairing.scenes]
        self.reaches = [Reach(side.physics) for side in pairing.scenes]
        self.listed: list[ContactChange] = []
        # Such as a URDF, of whose links only those that a joint links are known not to touch.
        self.is_source_silent = not pairing.has_place_for(Quantity.COLLISION_FILTER, 0) and any(
            not articulation.self_collision for articulation in pairing.source.scene.articulations
        )

    def allowed(self, first: Sides, second: Sides, side: int) -> list[tuple[Collider, Collider]]:
        pairs = product(first[side], second[side])
        return [pair for pair in pairs if self.contacts[side].allowed(*pair)]

    def can_meet(self, first: Sides, second: Sides, side: int) -> bool:
        return any(self.reaches[side].can_meet(*p) for p in self.allowed(first, second, side))

    def candidates(self) -> Iterator[tuple[Sides, Sides]]:
        sets, (before, after) = (
            self.pairing.shared_sets,
            (Standings(self.pairing, s) for s in (0, 1)),
        )
        changed: list[Sides] = []
        kept: list[Sides] = []
        for ours, theirs in sets:
            is_same = set(map(before.of, ours)) == set(map(after.of, theirs))
            (kept if is_same else changed).append((ours, theirs))
        for index, first in enumerate(changed):
            yield from ((first, second) for second in (*kept, *changed[index + 1 :]))

    def changes(self, candidates: Iterable[tuple[Sides, Sides]]) -> Iterator[Change]:
        for first, second in candidates:
            before, after = (bool(self.allowed(first, second, side)) for side in (0, 1))
            if before != after:
                moves = self.contacts[1].graph.moves(first[1][0].body)
                yield Change(*((first, second) if moves else (second, first)), int(after))

    @cached_property
    def depths(self) -> dict[frozenset[Entity], float]:
        """Of the converted bodies that start inside each other."""
        found = self.pairing.converted.physics.overlaps(LEAST_DEPTH, 0.0)
        return {frozenset((owner_of(hit.first), owner_of(hit.second))): hit.depth for hit in found}

    def judge(self, changes: list[Change]) -> Difference:
        """Those of one pair of bodies."""
        first, second, side = changes[0]
        owners = owner_of(first[1][0]), owner_of(second[1][0])
        depth = self.depths.get(frozenset(owners)) if side else None
        meets = bool(depth) or any(self.can_meet(*change) for change in changes)
        is_known = not self.is_source_silent or self.contacts[0].is_joined(
            first[0][0], second[0][0]
        )
        values = ("filtered", "allowed") if side else ("allowed", "filtered")
        self.listed.append(ContactChange(owners[0].path, owners[1].path, values[1], meets, depth))
        found = Difference(RULE, KEY, *changes[0].subjects, values, once=True, related=owners[1])
        if depth:
            found.note = f"It starts {length(depth)} inside {owners[1].name}."
        else:
            found.note = (
                f"The other one is {owners[1].name}, which it can{'not' * (not meets)} reach."
            )
        found.severity = "error" if depth or (meets and is_known) else "info"
        matches = [self.pairing.number[own[1][0].body] for own in (first, second)]
        causes = self.explained.kind_changed, self.explained.rejoined
        return found.after(*(own.get(match) for own in causes for match in matches))

    def run(self) -> Differences:
        pairing = self.pairing
        if not pairing.has_place_for(Quantity.COLLISION_FILTER):
            if pairing.source.has_filters:
                target, source = pairing.converted.dialect, pairing.source.scene
                yield not_expressible(target, KEY, "collision filters", source, None)
            return
        candidates, by_bodies = self.candidates(), defaultdict(list)
        for change in islice(self.changes(islice(candidates, MAX_TRIES)), MAX_CHANGES):
            owners = frozenset(owner_of(own[1][0]) for own in change[:2])
            by_bodies[owners, change.side].append(change)
        # One that overlaps says most, and the first is the one that a report shows.
        yield from sorted(map(self.judge, by_bodies.values()), key=lambda d: "inside" not in d.note)
        if next(candidates, None):
            note = f"Who may touch whom differs in too many pairs: {len(by_bodies):,} were judged."
            scene, hint = pairing.converted.scene, "correct those, and compare again."
            yield Difference(
                "not-compared", KEY, None, scene, note=note, hint=hint, incomplete=True
            )
        yield from self.compare_outsiders()

    def compare_outsiders(self) -> Differences:
        """An asset without scenery is to be put on a floor that has the usual masks."""
        is_bare = all(c.body for side in self.pairing.scenes for c in side.colliders)
        for ours, theirs in self.pairing.shared_sets if is_bare else ():
            before, after = (any((c.group | c.mask) & 1 for c in own) for own in (ours, theirs))
            if before != after and self.contacts[1].graph.moves(theirs[0].body):
                subjects, values = (
                    (owner_of(ours[0]), owner_of(theirs[0])),
                    (number(before), number(after)),
                )
                yield Difference(
                    RULE, "meets-floor", *subjects, values, severity="error", once=True
                )
