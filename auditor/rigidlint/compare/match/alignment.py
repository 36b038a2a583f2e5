"""The common frame: how the source's world lies in the converted one's."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from rigidlint.compare.differences import LENGTH_RATIOS, known_ratio
from rigidlint.compare.match.scenes import GroupedScene, Plane
from rigidlint.scene import Array

SAMPLE = 48
QUARTER_TURNS = sorted(
    (
        matrix
        for order, signs in product(permutations(range(3)), product((1.0, -1.0), repeat=3))
        if np.linalg.det(matrix := np.eye(3)[list(order)] * signs) > 0
    ),
    key=lambda matrix: -np.trace(matrix),
)


class Alignment(NamedTuple):
    rotation: Array
    scale: float
    shift: Array

    def points(self, points: Array) -> Array:
        return self.scale * points @ self.rotation.T + self.shift

    def boxes(self, boxes: Array) -> Array:
        half = self.scale * boxes[:, 3:] @ np.abs(self.rotation.T)
        return np.hstack([self.points(boxes[:, :3]), half])


UNMOVED = Alignment(np.eye(3), 1.0, np.zeros(3))


def unmatched_planes(
    source: GroupedScene, converted: GroupedScene, alignment: Alignment, tolerance: float
) -> tuple[list[Plane], list[Plane]]:
    lost, added = [], converted.planes()
    for plane in source.planes():
        normal = alignment.rotation @ plane.normal
        height = plane.height * alignment.scale + normal @ alignment.shift
        alike = (
            p for p in added if p.normal @ normal > 1 - 1e-6 and abs(p.height - height) <= tolerance
        )
        if twin := next(alike, None):
            added = [other for other in added if other is not twin]
        else:
            lost.append(plane)
    return lost, added


class Aligner:
    """Tries quarter turns, unit ratios and a shift. Tolerances are in the source's metres."""

    def __init__(self, source: GroupedScene, converted: GroupedScene, tolerance: float) -> None:
        self.source, self.converted, self.tolerance = source, converted, tolerance
        self.sample = source.features[:: max(len(source.features) // SAMPLE, 1)]
        self.targets = converted.features[np.argsort(converted.features[:, 0])]
        ratio = known_ratio(source.size, converted.size, LENGTH_RATIOS)
        self.scales = (1.0, ratio) if ratio else (1.0,)
        self.upright = [t for t in QUARTER_TURNS if t @ source.down @ converted.down > 0.9]

    def hits(self, alignment: Alignment) -> int:
        boxes, slack = alignment.boxes(self.sample), self.tolerance * alignment.scale
        starts, ends = (
            np.searchsorted(self.targets[:, 0], boxes[:, 0] + s) for s in (-slack, slack)
        )
        return sum(
            bool((np.abs(self.targets[start:end] - box).max(axis=1) <= slack).any())
            for box, start, end in zip(boxes, starts, ends)
        )

    def conversions(self) -> list[Alignment]:
        """What a change of units or of up axis does, whether it was done right or not."""
        same_up = self.source.down @ self.converted.down > 0.9
        turns = [UNMOVED.rotation] if same_up else [*self.upright, UNMOVED.rotation]
        return [Alignment(turn, scale, UNMOVED.shift) for scale in self.scales for turn in turns]

    def motions(self) -> Iterator[Alignment]:
        """The whole scene turned about the vertical, turned between Y and Z up, or shifted."""
        tilted = [t for t in QUARTER_TURNS if t[0, 0] == 1 and t[1, 1] == 0]
        middles = [
            np.median(side.features[:, :3], axis=0) for side in (self.source, self.converted)
        ]
        for turn, scale in product([*self.upright, *tilted], self.scales):
            yield Alignment(turn, scale, UNMOVED.shift)
        for option in self.conversions() if len(self.sample) > 1 else ():
            yield option._replace(shift=middles[1] - option.points(middles[0]))

    def explains_everything(self, alignment: Alignment) -> bool:
        """Whether this alignment puts every body, plane and piece of scenery onto its partner.

        If only some fit, then those have moved and the scene as a whole has not.
        """
        source, converted, slack = self.source, self.converted, self.tolerance * alignment.scale
        if len(source.features) != len(converted.features) or self.hits(alignment) < len(
            self.sample
        ):
            return False
        namesakes = {group.lead.name: group.index for group in converted.groups}
        pairs = [
            (g.index, namesakes[g.lead.name]) for g in source.groups if g.lead.name in namesakes
        ]
        rows = np.array(pairs if len(namesakes) == len(converted.groups) else [], int).reshape(
            -1, 2
        )
        gaps = alignment.boxes(source.landmarks[rows[:, 0]]) - converted.landmarks[rows[:, 1]]
        planes_fit = not any(unmatched_planes(source, converted, alignment, slack))
        return planes_fit and bool((np.abs(gaps) <= slack).all())

    def run(self) -> Alignment:
        best = (options := self.conversions())[0]
        if not len(self.sample) or not len(self.targets):
            return best
        most = self.hits(best)
        for option in options[1:]:
            if most < len(self.sample) and (hits := self.hits(option)) > max(
                most, len(self.sample) // 2
            ):
                best, most = option, hits
        if most == len(self.sample):
            return best
        return next(filter(self.explains_everything, self.motions()), best)
