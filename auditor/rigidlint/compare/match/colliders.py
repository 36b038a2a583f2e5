"""Which colliders of the two scenes are compared with each other."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rigidlint.compare.match.alignment import Alignment
from rigidlint.compare.match.matching import WORLD, near_pairs
from rigidlint.compare.match.scenes import GroupedScene
from rigidlint.scene import Array, Body

Scenes = tuple[GroupedScene, GroupedScene]


def twins_by_place(
    scenes: Scenes, rows: list[Array], alignment: Alignment, distance: float
) -> Iterator[tuple[int, int]]:
    """Among these rows, the colliders that have the same bounds and the same kind of shape."""
    source, converted = scenes
    boxes = alignment.boxes(source.boxes[rows[0]]), converted.boxes[rows[1]]
    for first, second in sorted(near_pairs(*boxes, distance)):
        ours, theirs = rows[0][first], rows[1][second]
        if source.build(ours) == converted.build(theirs):
            yield ours, theirs


def twins_by_name(scenes: Scenes, rows: list[Array]) -> list[tuple[int, int]]:
    ours, theirs = ({s.title(row): row for row in own.tolist()} for s, own in zip(scenes, rows))
    return [(row, theirs[name]) for name, row in ours.items() if name in theirs]


def collider_sets(
    scenes: Scenes,
    number: Mapping[Body | None, int],
    fixed: Sequence[bool],
    alignment: Alignment,
    distance: float,
) -> tuple[list[Array], int]:
    """For each side, the number of each collider's set; and how many sets there are.

    The colliders of a moving match are one set, with the match's number. All that is fixed is
    the next set. Two colliders that clearly correspond leave theirs and get a set of their own,
    so that a large neighbour cannot hide a small change in the rest. Colliders of a body without
    a partner have a negative number.
    """
    scenery_set = len(fixed)
    sets = [np.array([number[s.owner(c)] for c in s.colliders], int) for s in scenes]
    for own in sets:
        own[np.isin(own, [WORLD, *np.flatnonzero(fixed)])] = scenery_set
    sizes = np.maximum(*(np.bincount(own[own >= 0], minlength=scenery_set + 1) for own in sets))
    measurable = [np.flatnonzero((own >= 0) & s.solids.finite) for own, s in zip(sets, scenes)]
    in_company = [rows[sizes[own[rows]] > 1] for own, rows in zip(sets, measurable)]
    twins = list(twins_by_place(scenes, in_company, alignment, distance))
    scenery = [rows[own[rows] == scenery_set] for own, rows in zip(sets, measurable)]
    if len(scenery[0]) == len(scenery[1]):
        twins += twins_by_name(scenes, scenery)
    count = scenery_set + 1
    for ours, theirs in twins:
        if sets[0][ours] == sets[1][theirs] <= scenery_set:  # neither has left its set yet
            sets[0][ours] = sets[1][theirs] = count
            count += 1
    return sets, count
