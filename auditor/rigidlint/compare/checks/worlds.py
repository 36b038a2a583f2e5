"""Comparing gravity and solver settings."""

from math import hypot

import numpy as np

from rigidlint.compare.checks.settings import compare_settings
from rigidlint.compare.differences import (
    LENGTH_RATIOS,
    Difference,
    Differences,
    differ,
    known_ratio,
    not_expressible,
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.scenes import GroupedScene
from rigidlint.findings.wording import number
from rigidlint.scene import Articulation, Quantity, Value, World
from rigidlint.scene.poses import unit


def worlds_of(side: GroupedScene) -> list[World]:
    """A scene without a world of its own is simulated in a usual one."""
    scene = side.scene
    gravity = Value(scene.default_gravity, "", authored=False)
    return scene.worlds or [World(path=scene.path, origin=scene.origin, gravity=gravity)]


def paired_worlds(pairing: Pairing) -> list[tuple[World, World]]:
    """Those that hold the same bodies, and then those that have the same name."""
    ours, theirs = map(worlds_of, pairing.scenes)
    leads = map(pairing.leads, range(len(pairing.matches)))
    pairs = [(a.world or ours[0], b.world or theirs[0]) for a, b in leads] or [(ours[0], theirs[0])]
    taken, by_path = {world for pair in pairs for world in pair}, {w.path: w for w in theirs}
    namesakes = [(world, by_path[world.path]) for world in ours if world.path in by_path]
    return [*dict.fromkeys(pairs), *(pair for pair in namesakes if taken.isdisjoint(pair))]


def compare_gravity(pairing: Pairing, ours: World, theirs: World) -> Differences:
    before, after = pairing.alignment.rotation @ ours.gravity.si, np.array(theirs.gravity.si)
    if not np.isfinite(before).all() and not np.isfinite(after).all():
        return
    strengths = hypot(*before), hypot(*after)
    turned = (
        all(strengths) and np.linalg.norm(unit(after) - unit(before)) > pairing.tolerances.world
    )
    changed = differ(*strengths, pairing.tolerances.world) and not pairing.explained_by_scale(
        *strengths
    )
    if (
        (turned or changed)
        and ours.gravity.authored
        and not pairing.has_place_for(Quantity.GRAVITY)
    ):
        yield not_expressible(pairing.converted.dialect, "gravity", "gravity", ours, theirs)
    elif turned or changed:
        cause = "length-unit" if known_ratio(*strengths, LENGTH_RATIOS) else None
        if turned and abs(unit(after) @ unit(before)) < 0.01:
            cause = "up-axis"
        values = f"{number(before.round(9))} m/s²", f"{number(after)} m/s²"
        fields = ours.gravity.field, theirs.gravity.field
        yield Difference(
            "world-changed",
            "gravity",
            ours,
            theirs,
            values,
            cause,
            fields=fields,
        )


def compare_falling(pairing: Pairing, index: int) -> Differences:
    before, after = (
        " and ".join(
            sorted(
                {
                    number(bool(body.amount(Quantity.FALLS)))
                    for body in members[index]
                    if side.physics.mass_of(body)
                }
            )
        )
        for side, members in zip(pairing.scenes, pairing.members)
    )
    if before and after and before != after and not pairing.is_fixed(index):
        yield Difference("world-changed", Quantity.FALLS, *pairing.leads(index), (before, after))


def articulations_by_match(pairing: Pairing, side: GroupedScene) -> dict[int, Articulation]:
    """Each match's articulation, if it has one."""
    found = ((body, side.graph.articulation_of(body)) for body in side.scene.bodies)
    return {
        pairing.number[body]: root for body, root in found if root and pairing.number[body] >= 0
    }


def compare_articulations(pairing: Pairing) -> Differences:
    if any(root.settings for side in pairing.scenes for root in side.scene.articulations):
        ours, theirs = (articulations_by_match(pairing, side) for side in pairing.scenes)
        for pair in dict.fromkeys(
            (ours[index], theirs[index]) for index in ours if index in theirs
        ):
            yield from compare_settings(pairing, "world-changed", pair)


def compare_body_settings(pairing: Pairing, index: int) -> Differences:
    """Of the bodies that stand for a match, and of the welded ones that kept their names."""
    ours, theirs = (members[index] for members in pairing.members)
    by_name = {body.name: body for body in theirs}
    namesakes = [(body, by_name[body.name]) for body in ours if body.name in by_name]
    leads = [] if any(ours[0] is first for first, _ in namesakes) else [pairing.leads(index)]
    for pair in (*leads, *namesakes):
        yield from compare_settings(pairing, "world-changed", pair)
    yield from compare_falling(pairing, index)


def compare_worlds(pairing: Pairing) -> Differences:
    source, converted = pairing.scenes
    if source.scene.worlds or converted.scene.worlds:
        for pair in paired_worlds(pairing):
            yield from compare_gravity(pairing, *pair)
            yield from compare_settings(pairing, "world-changed", pair)
    elif (
        pairing.matches
        and (down := pairing.alignment.rotation @ source.down) @ converted.down < 0.5
    ):
        values = number(down), number(converted.down)
        yield Difference("world-changed", "down", source.scene, converted.scene, values, "up-axis")
    yield from compare_articulations(pairing)
    for index, members in enumerate(zip(*pairing.members)):
        if any(body.settings or body.idle for bodies in members for body in bodies):
            yield from compare_body_settings(pairing, index)
