"""Two scenes in a common frame, with their bodies matched: what every comparison starts from."""

from functools import cached_property

from rigidlint.compare.alignment import Aligner
from rigidlint.compare.catalogue import Tolerances
from rigidlint.compare.matching import Match, Matcher
from rigidlint.compare.sides import Group, Side
from rigidlint.physics import Physics
from rigidlint.scene import Body, Entity

WORLD, ASTRAY = -1, -2


class Pairing:
    """Side 0 is the source, and side 1 the converted scene."""

    def __init__(self, source: Physics, converted: Physics, tolerances: Tolerances) -> None:
        self.sides = self.source, self.converted = Side(source), Side(converted)
        self.tolerances = tolerances
        slack = max(tolerances.distance, tolerances.distance_share * self.source.size)
        self.alignment = Aligner(*self.sides, slack).run()
        self.distance = slack * self.alignment.scale
        matcher = Matcher(*self.sides, self.alignment, self.distance)
        found = matcher.run()
        self.guessed = matcher.guessed
        self.matches = [match for match in found if match.source and match.converted]
        self.unmatched = (
            [group for match in found if not match.converted for group in match.source],
            [group for match in found if not match.source for group in match.converted],
        )
        for side, groups in zip(self.sides, self.unmatched):
            for group in groups:  # importers make a base that may be fixed a part of the world
                held = group in side.hinged or any(body.colliders for body in group.bodies)
                group.anchored |= held and side.may_be_fixed(group)
        # Matches that already have a finding from which others would only follow.
        self.moved: set[int] = set()
        self.reshaped: set[int] = set()
        self.rekinded: set[int] = set()
        self.gone: set[Entity] = set()  # fixed bodies that are reported as lost or added

    @staticmethod
    def groups(match: Match, side: int) -> list[Group]:
        return match.converted if side else match.source

    @cached_property
    def members(self) -> list[list[list[Body]]]:
        """By side and by match, the bodies. The one that stands for them comes first."""
        return [
            [
                [body for group in self.groups(match, side) for body in group.bodies]
                for match in self.matches
            ]
            for side in (0, 1)
        ]

    @cached_property
    def number(self) -> dict[Body | None, int]:
        """Each body's match. A fixed body without a partner is part of the world."""
        numbers: dict[Body | None, int] = {None: WORLD}
        for side, unmatched in zip(self.sides, self.unmatched):
            numbers.update(dict.fromkeys(side.scene.bodies, WORLD))
            numbers.update(
                (b, ASTRAY) for group in unmatched if not group.anchored for b in group.bodies
            )
        for members in self.members:
            numbers.update((body, index) for index, bodies in enumerate(members) for body in bodies)
        return numbers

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
