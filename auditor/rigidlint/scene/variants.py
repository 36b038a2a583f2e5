"""Alternatives that one file holds, such as one set of physics for each engine."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from rigidlint.scene.values import Entity


class VariantSet(Entity, kw_only=True):
    """`path` is that of the object which offers the choice, and `name` is the set's own."""

    variants: tuple[str, ...]
    selected: str
    matters: bool  # whether another selection could change physics
    site: Hashable  # where it is authored, which is the same for copies of one asset
    placement: str = ""  # where this copy stands, in any words


class Choice(NamedTuple):
    path: str
    name: str
    variant: str


def selection_text(choices: Sequence[Choice]) -> str:
    """Such as `/Arm{Physics=PhysX}{Tool=large} /Arm/Wrist{Camera=on}`."""
    by_path: dict[str, str] = defaultdict(str)
    for path, name, variant in choices:
        by_path[path] += f"{{{name}={variant}}}"
    return " ".join(path + chosen for path, chosen in by_path.items())


def paired_sets(
    ours: Sequence[VariantSet], theirs: Sequence[VariantSet]
) -> list[tuple[VariantSet | None, VariantSet | None]]:
    """Sets of one name pair by their path, and what is left of them in their order."""
    by_place = {(found.path, found.name): found for found in theirs}
    pairs: list[tuple[VariantSet | None, VariantSet | None]] = []
    left: dict[str, tuple[list[VariantSet], list[VariantSet]]] = defaultdict(lambda: ([], []))
    for found in ours:
        if partner := by_place.pop((found.path, found.name), None):
            pairs.append((found, partner))
        else:
            left[found.name][0].append(found)
    for found in by_place.values():
        left[found.name][1].append(found)
    return [*pairs, *(pair for both in left.values() for pair in zip_longest(*both))]
