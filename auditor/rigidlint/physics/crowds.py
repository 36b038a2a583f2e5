"""Sorting out colliders that share one spot, and that filters keep from touching.

Their boxes all intersect, so without this each would be tried against every other.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from rigidlint.physics.contacts import Contacts
from rigidlint.physics.graph import Partition
from rigidlint.scene import Array, Collider, Filter

LEAST_CROWD = 32  # colliders. The pairs of fewer are soon tried


def lanes_of(colliders: Sequence[Collider], engines: Sequence[Contacts]) -> Array:
    """A number for each collider that may touch only those with the same, and otherwise NaN.

    Those have inverted filters, which name the few that they touch. A floor is named by most.
    """
    rules: dict[Collider, list[Filter]] = {}
    for collider in colliders:
        own = [next((r for r in e.filtered.get(collider, ()) if r.inverted), None) for e in engines]
        if all(rule and 2 * len(rule.second) <= len(colliders) for rule in own):
            rules[collider] = list(filter(None, own))
    links: list[tuple[object, object]] = [(rule, c) for c, own in rules.items() for rule in own]
    for rule in dict.fromkeys(rule for own in rules.values() for rule in own):
        links += ((rule, other) for other in rule.second if other in rules)
    lanes, numbers = Partition(links), dict[object, int]()
    return np.array(
        [numbers.setdefault(lanes[c], len(numbers)) if c in rules else np.nan for c in colliders]
    )


def teams_of(
    colliders: Sequence[Collider], engines: Sequence[Contacts], filters: Sequence[Filter]
) -> Array:
    """A number for each collider that touches none with the same, and otherwise -1."""
    memberships, alike = defaultdict(list), defaultdict(list)
    for number, rule in enumerate(filters):
        for side, members in enumerate((rule.first, rule.second)):
            for collider in members:
                memberships[collider].append((number, side))
    for row, collider in enumerate(colliders):
        alike[tuple(memberships[collider])].append(row)
    teams, captains = np.full(len(colliders), -1), list[list[Collider]]()

    def avoids(collider: Collider, others: list[Collider]) -> bool:
        return all(e.is_filtered(collider, other) for e in engines for other in others)

    for rows in (rows for rows in alike.values() if len(rows) >= LEAST_CROWD):
        if avoids(first := colliders[rows[0]], [first]):
            team = next((n for n, own in enumerate(captains) if avoids(first, own)), len(captains))
            if team == len(captains):
                captains.append([])
            captains[team].append(first)
            teams[rows] = team
    return teams
