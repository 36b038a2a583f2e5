"""Two scenes in a common frame, with their bodies matched: what every check starts from."""

from collections import defaultdict
from functools import cached_property

import numpy as np
from msgspec import Struct

from rigidlint.compare.catalogue import Tolerances
from rigidlint.compare.match.alignment import Aligner, Alignment
from rigidlint.compare.match.colliders import collider_sets
from rigidlint.compare.match.matching import UNMATCHED, WORLD, Match, Matcher, Pair
from rigidlint.compare.match.scenes import Group, GroupedScene
from rigidlint.scene import Array, Axis, Body, Collider, Entity, Quantity, Setting

ROUNDING = 3e-7  # of a coordinate that has passed through float32 a few times


class Pairing(Struct, frozen=True, eq=False, dict=True):
    """Wherever there is one thing for each side, 0 is the source and 1 the converted scene."""

    scenes: tuple[GroupedScene, GroupedScene]
    tolerances: Tolerances
    alignment: Alignment  # takes the source into the converted scene's frame
    distance: float  # the coarsest tolerance on lengths, in that frame
    matches: list[Match]
    unmatched: tuple[list[Group], list[Group]]
    guessed: list[Pair]

    @property
    def source(self) -> GroupedScene:
        return self.scenes[0]

    @property
    def converted(self) -> GroupedScene:
        return self.scenes[1]

    @property
    def same_format(self) -> bool:
        return self.source.dialect.name == self.converted.dialect.name

    def settings_of(self, holder: Entity | Axis) -> list[Setting]:
        """Within one format and for no engine in particular, also those that have no effect."""
        is_literal = self.same_format and not self.converted.scene.read_as
        return [*holder.settings, *holder.idle] if is_literal else holder.settings

    def has_place_for(
        self, quantity: Quantity, side: int = 1, joint_kind: str | None = None
    ) -> bool:
        """Whether a side's format can state a quantity that the other side has."""
        return self.same_format or bool(self.scenes[side].dialect.field_for(quantity, joint_kind))

    @cached_property
    def members(self) -> list[list[list[Body]]]:
        """By side and by match, the bodies. The one that stands for them comes first."""
        groups = [m.source for m in self.matches], [m.converted for m in self.matches]
        return [
            [[body for group in match for body in group.bodies] for match in side]
            for side in groups
        ]

    @cached_property
    def number(self) -> dict[Body | None, int]:
        """Each body's match: its index in `matches`, or `WORLD`, or `UNMATCHED`."""
        numbers: dict[Body | None, int] = {None: WORLD}
        for side, unmatched in zip(self.scenes, self.unmatched):
            numbers.update(dict.fromkeys(side.scene.bodies, WORLD))
            loose = (group for group in unmatched if not side.counts_as_scenery(group))
            numbers.update((body, UNMATCHED) for group in loose for body in group.bodies)
        for members in self.members:
            numbers.update((body, index) for index, bodies in enumerate(members) for body in bodies)
        return numbers

    @cached_property
    def collider_sets(self) -> tuple[list[Array], int]:
        """For each side, the number of each collider's set; and how many sets there are."""
        fixed = [self.is_fixed(index) for index in range(len(self.matches))]
        return collider_sets(self.scenes, self.number, fixed, self.alignment, self.distance)

    @cached_property
    def collider_set(self) -> dict[Collider, int]:
        sides = zip(self.scenes, self.collider_sets[0])
        return {c: n for side, sets in sides for c, n in zip(side.colliders, sets.tolist())}

    @cached_property
    def shared_sets(self) -> list[tuple[list[Collider], list[Collider]]]:
        """The colliders of each set that both scenes have."""
        members: dict[int, tuple[list[Collider], list[Collider]]] = defaultdict(lambda: ([], []))
        for side, grouped in enumerate(self.scenes):
            for collider in grouped.colliders:
                members[self.collider_set[collider]][side].append(collider)
        return [both for number, both in members.items() if number >= 0 and all(both)]

    @cached_property
    def distances(self) -> Array:
        """The tolerance on lengths for each match, and last for the scenery."""
        source, rows = self.source, [match.source[0].index for match in self.matches]
        sizes = np.append(source.mechanism_sizes[rows], source.mechanism_sizes.max(initial=0))
        farthest = np.append(
            np.abs(source.landmarks[rows]).max(axis=1, initial=0),
            np.abs(source.features).max(initial=0),
        )
        return slack(self.tolerances, sizes, farthest) * self.alignment.scale

    def distance_at(self, *bodies: Body | None) -> float:
        """The finest tolerance of these bodies."""
        return float(min(self.distances[max(self.number[body], WORLD)] for body in bodies))

    def is_fixed(self, index: int) -> bool:
        match = self.matches[index]
        return all(group.anchored for group in (*match.source, *match.converted))

    def stays_still(self, index: int) -> bool:
        """Likewise, or it is the base of a format that leaves that open, and the other fixes it."""
        sides = zip(self.scenes, (self.matches[index].source, self.matches[index].converted))
        groups = [(side, group) for side, own in sides for group in own]
        return any(g.anchored for _, g in groups) and all(
            g.anchored or s.may_be_fixed(g) for s, g in groups
        )

    def leads(self, index: int) -> tuple[Body, Body]:
        return self.members[0][index][0], self.members[1][index][0]

    def explained_by_scale(self, before: float, after: float, tolerance: float = 0.01) -> bool:
        """Whether a change is only a power of a wrong length unit, which is reported once."""
        scale = self.alignment.scale
        powers = (-2, -1, 1, 2, 3, 5) if scale != 1 else ()
        return any(abs(after - before * scale**power) <= tolerance * abs(after) for power in powers)


def slack(tolerances: Tolerances, sizes: Array, farthest: Array) -> Array:
    """For mechanisms of these sizes, whose coordinates are up to `farthest`."""
    return np.maximum(
        np.maximum(tolerances.distance_share * sizes, ROUNDING * farthest), tolerances.distance
    )


def pair_scenes(source: GroupedScene, converted: GroupedScene, tolerances: Tolerances) -> Pairing:
    scenes = source, converted
    largest, farthest = (
        source.mechanism_sizes.max(initial=0),
        np.abs(source.features).max(initial=0),
    )
    coarsest = float(slack(tolerances, largest, farthest))
    alignment = Aligner(*scenes, coarsest).run()
    distance = coarsest * alignment.scale
    matcher = Matcher(*scenes, alignment, distance)
    found = matcher.run()
    matches = [match for match in found if match.source and match.converted]
    unmatched = (
        [group for match in found if not match.converted for group in match.source],
        [group for match in found if not match.source for group in match.converted],
    )
    return Pairing(scenes, tolerances, alignment, distance, matches, unmatched, matcher.guessed)
