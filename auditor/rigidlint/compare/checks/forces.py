"""Comparing what acts on each body by itself, such as its weight, its damping and its drag."""

from collections import defaultdict
from collections.abc import Hashable
from math import dist, hypot
from typing import NamedTuple

from rigidlint.compare.checks.settings import compare_settings
from rigidlint.compare.differences import Difference, Differences, differ, label_of
from rigidlint.compare.match.alignment import UNMOVED
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import number
from rigidlint.scene import Array, Body, Quantity

# Welded links can be merged or split only where they agree on these.
PER_BODY = (
    *(Quantity.FALLS, Quantity.GRAVITY_COMPENSATION, Quantity.VELOCITY, Quantity.ANGULAR_VELOCITY),
    *(Quantity.LINEAR_DAMPING, Quantity.ANGULAR_DAMPING),
)
MEDIUM = Quantity.MEDIUM_DENSITY, Quantity.MEDIUM_VISCOSITY


class Part(NamedTuple):
    """Those bodies of a welded group on which the same acts."""

    amounts: tuple[float, ...]  # of `PER_BODY`
    mass: float
    center: Array


def weighty(pairing: Pairing, side: int, index: int) -> list[Body]:
    return list(filter(pairing.scenes[side].physics.mass_of, pairing.members[side][index]))


def size_of(body: Body, quantity: Quantity) -> float:
    amount = body.amount(quantity)
    return hypot(*amount) if isinstance(amount, tuple) else float(amount)


def parts_of(pairing: Pairing, side: int, index: int, *, has_drag: bool) -> list[Part]:
    """Drag is worked out for each body from its own inertia, so then each is a part."""
    alike: dict[tuple[tuple[float, ...], Hashable], list[Body]] = defaultdict(list)
    for body in weighty(pairing, side, index):
        alike[tuple(size_of(body, q) for q in PER_BODY), has_drag and body].append(body)
    table = pairing.scenes[side].masses(list(alike.values()))
    centers = (UNMOVED if side else pairing.alignment).points(table.center)
    return [Part(key[0], *own) for key, *own in zip(alike, table.mass.tolist(), centers)]


def compare_parts(pairing: Pairing, index: int, *, has_drag: bool) -> Differences:
    ours, theirs = (parts_of(pairing, side, index, has_drag=has_drag) for side in (0, 1))
    distance, tolerance = pairing.distances[index], pairing.tolerances.mesh_derived

    def is_same(first: Part, second: Part) -> bool:
        pairs = zip((first.mass, *first.amounts), (second.mass, *second.amounts))
        is_near = dist(first.center, second.center) <= distance
        return is_near and not any(differ(*pair, tolerance) for pair in pairs)

    is_kept = len(ours) == len(theirs) and all(any(is_same(a, b) for b in theirs) for a in ours)
    if max(len(ours), len(theirs)) > 1 and not is_kept:
        columns = zip(PER_BODY, zip(*(part.amounts for part in (*ours, *theirs))))
        what = next((label_of(q) for q, column in columns if len(set(column)) > 1), "drag")
        note = f"Its welded links are divided otherwise, and each has its own '{what}'."
        yield Difference("world-changed", "welded-parts", *pairing.leads(index), note=note)


def compare_falling(pairing: Pairing, index: int) -> Differences:
    before, after = (
        " and ".join(sorted({number(bool(body.amount(Quantity.FALLS))) for body in bodies}))
        for bodies in (weighty(pairing, side, index) for side in (0, 1))
    )
    if before and after and before != after and not pairing.is_fixed(index):
        yield Difference("world-changed", Quantity.FALLS, *pairing.leads(index), (before, after))


def compare_body_settings(pairing: Pairing, index: int) -> Differences:
    """Of the bodies that stand for a match, and of the welded ones that kept their names."""
    ours, theirs = (members[index] for members in pairing.members)
    by_name = {body.name: body for body in theirs}
    namesakes = [(body, by_name[body.name]) for body in ours if body.name in by_name]
    leads = [] if any(ours[0] is first for first, _ in namesakes) else [pairing.leads(index)]
    for pair in (*leads, *namesakes):
        yield from compare_settings(pairing, "world-changed", pair)
    yield from compare_falling(pairing, index)


def compare_body_forces(pairing: Pairing) -> Differences:
    has_drag = all(
        any(world.amount(quantity) for world in side.scene.worlds for quantity in MEDIUM)
        for side in pairing.scenes
    )
    for index, (ours, theirs) in enumerate(zip(*pairing.members)):
        if has_drag or any(body.settings or body.idle for body in (*ours, *theirs)):
            yield from (found := list(compare_body_settings(pairing, index)))
            if (ours[1:] or theirs[1:]) and not (found or pairing.is_fixed(index)):
                yield from compare_parts(pairing, index, has_drag=has_drag)
