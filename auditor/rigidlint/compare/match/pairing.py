"""Two scenes in a common frame, with their bodies matched: what every check starts from."""

from functools import cached_property

from msgspec import Struct

from rigidlint.compare.catalogue import Tolerances
from rigidlint.compare.match.alignment import Aligner, Alignment
from rigidlint.compare.match.colliders import collider_sets
from rigidlint.compare.match.matching import UNMATCHED, WORLD, Match, Matcher, Pair
from rigidlint.compare.match.scenes import Group, GroupedScene
from rigidlint.physics import Physics
from rigidlint.scene import Array, Axis, Body, Collider, Entity, Quantity, Setting


class Pairing(Struct, frozen=True, eq=False, dict=True):
    """Wherever there is one thing for each side, 0 is the source and 1 the converted scene."""

    scenes: tuple[GroupedScene, GroupedScene]
    tolerances: Tolerances
    alignment: Alignment  # takes the source into the converted scene's frame
    distance: float  # the tolerance on lengths, in that frame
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

    def is_fixed(self, index: int) -> bool:
        match = self.matches[index]
        return all(group.anchored for group in (*match.source, *match.converted))

    def leads(self, index: int) -> tuple[Body, Body]:
        return self.members[0][index][0], self.members[1][index][0]

    def explained_by_scale(self, before: float, after: float, tolerance: float = 0.01) -> bool:
        """Whether a change is only a power of a wrong length unit, which is reported once."""
        scale = self.alignment.scale
        powers = (-2, -1, 1, 2, 3, 5) if scale != 1 else ()
        return any(abs(after - before * scale**power) <= tolerance * abs(after) for power in powers)


def pair_scenes(source: Physics, converted: Physics, tolerances: Tolerances) -> Pairing:
    scenes = GroupedScene(source), GroupedScene(converted)
    slack = max(tolerances.distance, tolerances.distance_share * scenes[0].size)
    alignment = Aligner(*scenes, slack).run()
    distance = slack * alignment.scale
    matcher = Matcher(*scenes, alignment, distance)
    found = matcher.run()
    matches = [match for match in found if match.source and match.converted]
    unmatched = (
        [group for match in found if not match.converted for group in match.source],
        [group for match in found if not match.source for group in match.converted],
    )
    return Pairing(scenes, tolerances, alignment, distance, matches, unmatched, matcher.guessed)
