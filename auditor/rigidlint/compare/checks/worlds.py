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
from rigidlint.scene import Quantity, Value, World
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
