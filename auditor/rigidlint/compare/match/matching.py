"""Which groups of the source are which of the converted scene."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

import numpy as np
from msgspec import Struct

from rigidlint.compare.match.alignment import Alignment
from rigidlint.compare.match.partners import given_name
from rigidlint.compare.match.scenes import Group, GroupedScene
from rigidlint.physics.broadphase import intersecting_pairs
from rigidlint.physics.graph import Partition, bodies_of
from rigidlint.scene import Array, Body

T = TypeVar("T")
Pair = tuple[Group, Group]
# In place of a match's number: what is fixed and has no partner, and what moves and has none.
WORLD, UNMATCHED = -1, -2
MAX_RIVALS = 32  # of bodies on one spot, enough to know that the place cannot decide


class Match(Struct, eq=False):
    """Usually one group on each side. There are more where a weld was lost or added."""

    source: list[Group] = []
    converted: list[Group] = []


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


NAMINGS: tuple[Callable[[Body], Hashable], ...] = (
    given_name,
    lambda body: given_name(body) and tuple(body.path.split("/")[-2:]),
    lambda body: given_name(body) and body.path,
    lambda body: given_name(body) and plain(body.label or body.name),
)


def unique_pairs(*both: Iterable[tuple[Hashable, T]]) -> list[tuple[T, T]]:
    """The items that share a key which no other has on either side."""
    indexes: list[dict[Hashable, T | None]] = [{}, {}]
    for index, items in zip(indexes, both):
        for key, item in items:
            index[key] = None if key in index else item
    return [(a, b) for key, a in indexes[0].items() if key and a and (b := indexes[1].get(key))]


def near_pairs(ours: Array, theirs: Array, tolerance: float) -> Iterator[tuple[int, int]]:
    """Rows of the two that agree in every column. The first three are a position."""
    both = np.vstack([ours, theirs])
    wanted, rivals = np.arange(len(both)) < len(ours), np.zeros(len(both), int)
    for pairs in intersecting_pairs(
        both[:, :3] - tolerance / 2, both[:, :3] + tolerance / 2, wanted
    ):
        pairs = pairs[(pairs[:, 0] < len(ours)) & (pairs[:, 1] >= len(ours))]
        pairs = pairs[
            np.abs(both[pairs[:, 0]] - both[pairs[:, 1]]).max(axis=1, initial=0) <= tolerance
        ]
        np.add.at(rivals, pairs[:, 0], 1)
        wanted &= rivals < MAX_RIVALS
        yield from ((a, b - len(ours)) for a, b in pairs.tolist())


class Matcher:
    """Evidence is used from the strongest down, so that a swapped name cannot mislead."""

    def __init__(
        self, source: GroupedScene, converted: GroupedScene, alignment: Alignment, tolerance: float
    ) -> None:
        self.scenes, self.tolerance = (source, converted), tolerance
        self.landmarks = alignment.boxes(source.landmarks), converted.landmarks
        self.masses = source.group_masses.mass.tolist(), converted.group_masses.mass.tolist()
        self.pairs: list[Pair] = []
        self.partner: dict[Group, Group] = {}
        self.guessed: list[Pair] = []

    def run(self) -> list[Match]:
        named = list(dict.fromkeys(self.by_name()))
        self.accept(self.unchanged(named))
        self.accept(self.sole(self.in_place(6, same_mass=True)))
        self.accept_names(named)
        self.accept(self.sole(self.in_place(6)))
        self.accept(self.sole(self.in_place(3)))
        self.follow_joints()
        self.accept(unique_pairs(*map(self.builds, (0, 1))))
        self.accept(unique_pairs(*map(self.weights, (0, 1))))
        self.guess()
        return self.matches()

    def left(self, side: int) -> list[Group]:
        return [group for group in self.scenes[side].groups if group not in self.partner]

    def accept(self, pairs: Iterable[Pair]) -> None:
        for first, second in list(pairs):
            if first not in self.partner and second not in self.partner:
                self.link(first, second)

    def link(self, first: Group, second: Group) -> None:
        self.pairs.append((first, second))
        self.partner.setdefault(first, second)
        self.partner.setdefault(second, first)

    def by_name(self) -> Iterator[Pair]:
        ours, theirs = (dict(side.group_of) for side in self.scenes)
        for naming in NAMINGS:
            keyed = ([(naming(body), body) for body in bodies] for bodies in (ours, theirs))
            for first, second in unique_pairs(*keyed):
                yield ours.pop(first), theirs.pop(second)

    def accept_names(self, named: list[Pair]) -> None:
        """Names may tie several groups to one, where a weld was lost or added."""
        misnamed = {group for pair in set(self.pairs) - set(named) for group in pair}
        for pair in named:
            if misnamed.isdisjoint(pair) and not all(group in self.partner for group in pair):
                self.link(*pair)

    def same_mass(self, pair: Pair) -> bool:
        first, second = self.masses[0][pair[0].index], self.masses[1][pair[1].index]
        return bool(abs(first - second) <= 0.001 * first)

    def unchanged(self, pairs: list[Pair]) -> list[Pair]:
        rows = np.array([(a.index, b.index) for a, b in pairs], int).reshape(-1, 2)
        gaps = np.abs(self.landmarks[0][rows[:, 0]] - self.landmarks[1][rows[:, 1]]).max(axis=1)
        return [pair for pair, gap in zip(pairs, gaps.tolist()) if gap <= self.tolerance]

    def in_place(self, columns: int, *, same_mass: bool = False) -> list[Pair]:
        ours, theirs = self.left(0), self.left(1)
        landmarks = (
            m[[g.index for g in groups], :columns]
            for m, groups in zip(self.landmarks, (ours, theirs))
        )
        pairs = [
            (ours[a], theirs[b])
            for a, b in sorted(near_pairs(next(landmarks), next(landmarks), self.tolerance))
        ]
        return list(filter(self.same_mass, pairs)) if same_mass else pairs

    @staticmethod
    def sole(pairs: list[Pair]) -> list[Pair]:
        counts = Counter(group for pair in pairs for group in pair)
        return [(a, b) for a, b in pairs if counts[a] == counts[b] == 1]

    def weights(self, side: int) -> Iterator[tuple[Hashable, Group]]:
        return ((f"{self.masses[side][group.index]:.3e}", group) for group in self.left(side))

    def builds(self, side: int) -> Iterator[tuple[Hashable, Group]]:
        """Mass and dimensions, wherever it stands."""
        for group in self.left(side):
            amounts = (
                self.masses[side][group.index],
                *sorted(self.landmarks[side][group.index, 3:]),
            )
            yield tuple(f"{amount:.2e}" for amount in amounts), group

    def follow_joints(self) -> None:
        """Beside two matched groups, a lone unmatched neighbour on each side is the same one."""
        if not self.left(0) or not self.left(1):
            return
        neighbours: dict[Group, set[Group]] = defaultdict(set)
        for side in self.scenes:
            for joint in side.graph.joints:
                first, second = (
                    side.group_of.get(body) if body else None for body in bodies_of(joint)
                )
                if first and second and first is not second:
                    neighbours[first].add(second)
                    neighbours[second].add(first)
        for pair in self.pairs:  # grows as it is walked
            ours, theirs = ([n for n in neighbours[g] if n not in self.partner] for g in pair)
            if len(ours) == len(theirs) == 1:
                self.link(ours[0], theirs[0])

    def spots(self, side: int) -> dict[Hashable, list[Group]]:
        """What is left, by its very place and mass."""
        found: dict[Hashable, list[Group]] = defaultdict(list)
        for group in self.left(side):
            place = np.rint(self.landmarks[side][group.index] / self.tolerance) + 0.0
            found[place.tobytes(), f"{self.masses[side][group.index]:.2e}"].append(group)
        return found

    def guess(self) -> None:
        """What is left stands on one spot with its like, so order decides."""
        before, theirs = len(self.pairs), self.spots(1)
        self.accept(
            pair for spot, ours in self.spots(0).items() for pair in zip(ours, theirs[spot])
        )
        self.accept(self.in_place(6, same_mass=True))
        self.accept(self.in_place(6))
        self.guessed = [(a, b) for a, b in self.pairs[before:] if a.lead.path != b.lead.path]

    def matches(self) -> list[Match]:
        linked: Partition[Group] = Partition(self.pairs)
        found: dict[Group, Match] = defaultdict(Match)
        for group in self.scenes[0].groups:
            found[linked[group]].source.append(group)
        for group in self.scenes[1].groups:
            found[linked[group]].converted.append(group)
        return list(found.values())
