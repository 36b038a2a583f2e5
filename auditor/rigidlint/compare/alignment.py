"""The common frame: how the source's world lies in the converted one's."""

from collections.abc import Iterator
from itertools import permutations, product
from typing import NamedTuple

import numpy as np

from rigidlint.compare.differences import LENGTH_RATIOS, known_ratio
from rigidlint.compare.sides import Side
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
        return np.hstack(
            [self.points(boxes[:, :3]), self.scale * boxes[:, 3:] @ np.abs(self.rotation.T)]
        )


UNMOVED = Alignment(np.eye(3), 1.0, np.zeros(3))


def candidates(source: Side, converted: Side) -> Iterator[Alignment]:
    """The most innocent first: those that keep down down, at the same size, in the same place."""
    turns = sorted(
        QUARTER_TURNS, key=lambda turn: -round(float(turn @ source.down @ converted.down), 3)
    )
    turns = [turns[0], np.eye(3), *turns[1:]]
    unit_ratio = known_ratio(source.size, converted.size, LENGTH_RATIOS)
    scales = (1.0, unit_ratio) if unit_ratio else (1.0,)
    for moved, scale, turn in product((False, True), scales, turns):
        still = Alignment(turn, scale, np.zeros(3))
        if moved:
            before, after = still.points(source.features[:, :3]), converted.features[:, :3]
            yield still._replace(shift=np.median(after, axis=0) - np.median(before, axis=0))
        else:
            yield still


def align(source: Side, converted: Side, tolerance: float) -> Alignment:
    """The candidate that puts the most bodies onto bodies, if that is most of them."""
    ours, theirs = source.features, converted.features
    options = candidates(source, converted)
    best = first = next(options)
    if not len(ours) or not len(theirs):
        return first
    sample = ours[:: -(-len(ours) // SAMPLE)]
    order = theirs[np.argsort(theirs[:, 0])]

    def score(alignment: Alignment) -> int:
        boxes = alignment.boxes(sample)
        slack = tolerance * alignment.scale
        starts, ends = (
            np.searchsorted(order[:, 0], boxes[:, 0] + sign * slack) for sign in (-1, 1)
        )
        return sum(
            bool((np.abs(order[start:end] - box).max(axis=1) <= slack).any())
            for box, start, end in zip(boxes, starts, ends)
        )

    most = max(score(first), len(sample) // 2)
    for option in options:
        if most >= len(sample):
            break
        if (hits := score(option)) > most:
            best, most = option, hits
    return best
