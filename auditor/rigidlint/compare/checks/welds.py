"""Comparing fixed joints: which bodies they hold together, and how well."""

from collections import defaultdict
from itertools import filterfalse
from math import degrees, inf, radians

import numpy as np

from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.checks.freedoms import Gap
from rigidlint.compare.checks.settings import compare_settings
from rigidlint.compare.differences import Difference, Differences, differ
from rigidlint.compare.match.alignment import UNMOVED
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.scenes import Group, GroupedScene
from rigidlint.findings.wording import length, number
from rigidlint.physics.graph import is_weld
from rigidlint.scene import Array, Joint, Quantity, Trait

COSINE_ROUNDING = 1e-4  # an angle found from a float32 cosine is no finer than this


def changed_gap(
    pairing: Pairing, ours: Gap, theirs: Gap, source: Joint | None, converted: Joint
) -> Difference | None:
    angle = radians(pairing.tolerances.angle) + COSINE_ROUNDING
    if (
        abs(ours[0] - theirs[0]) > pairing.distance_at(*converted.bodies)
        or abs(ours[1] - theirs[1]) > angle
    ):
        before, after = (
            f"{length(gap)}, {number(degrees(turn), 3)}°" for gap, turn in (ours, theirs)
        )
        return Difference("joint-changed", "gap", source, converted, (before, after))
    return None


def welds_by_match(pairing: Pairing, number: int) -> dict[int, list[Joint]]:
    found = defaultdict(list)
    for joint in filter(is_weld, pairing.scenes[number].graph.joints):
        found[pairing.number[joint.bodies[0]]].append(joint)
    return found


def pulling(side: GroupedScene, welds: list[Joint]) -> list[Joint]:
    """Without an articulation's mount, since engines leave its base where it stands."""

    def is_mount(weld: Joint) -> bool:
        root = side.graph.articulation_of(weld.bodies[0])
        is_pulled = root and root.root and side.scene.is_read_with(Trait.PULLS_MARKED_BASE)
        return bool(root and len(weld.bodies) == 1 and not (weld.closes_loop or is_pulled))

    return list(filterfalse(is_mount, welds))


def worst_gap(pairing: Pairing, number: int, welds: list[Joint]) -> Gap:
    side, scale = pairing.scenes[number], 1.0 if number else pairing.alignment.scale
    rows = side.physics.rows(pulling(side, welds))
    gaps, turns = (column[rows].max(initial=0) for column in side.physics.frames.gaps)
    return gaps * scale, turns


def total_pull(pairing: Pairing, number: int, welds: list[Joint]) -> tuple[Array, Array]:
    """The shifts and the turns that would close these welds, each summed in the common frame."""
    side, alignment = pairing.scenes[number], UNMOVED if number else pairing.alignment
    frames, shift, turn = side.physics.frames, np.zeros(3), np.zeros((3, 3))
    for weld in pulling(side, welds):
        row, fixed = side.physics.row[weld], int(weld.ends[1].body is None)
        anchors, rotations = frames.anchors[row], alignment.rotation @ frames.rotations[row]
        shift += alignment.scale * alignment.rotation @ (anchors[fixed] - anchors[1 - fixed])
        turn += rotations[fixed] @ rotations[1 - fixed].T - np.eye(3)
    return shift, turn


def changed_pull(pairing: Pairing, ours: list[Joint], theirs: list[Joint]) -> Difference | None:
    """Gaps of one size may still point different ways."""
    source, converted = next(iter(ours), None), theirs[0]
    gaps = worst_gap(pairing, 0, ours), worst_gap(pairing, 1, theirs)
    found = changed_gap(pairing, *gaps, source, converted)
    if found or not changed_gap(pairing, (0, 0), gaps[1], source, converted):
        return found
    before, after = total_pull(pairing, 0, ours), total_pull(pairing, 1, theirs)
    miss = float(np.linalg.norm(after[0] - before[0])), float(np.abs(after[1] - before[1]).max())
    if found := changed_gap(pairing, (0, 0), miss, source, converted):
        found.values, found.note = None, "The gap between its frames points another way."
    return found


def can_move(groups: list[Group]) -> bool:
    return any(not group.anchored or group.is_kinematic for group in groups)


def compare_welds(pairing: Pairing, explained: Explained, swapped: set[int]) -> Differences:
    """`swapped` are the matches in which a weld and a moving joint have changed places."""
    welds = [welds_by_match(pairing, number) for number in (0, 1)]
    for index, match in enumerate(pairing.matches):
        ours, theirs = welds[0].get(index, []), welds[1].get(index, [])
        if index in swapped or not (ours or theirs or match.source[1:] or match.converted[1:]):
            continue
        source, converted = next(iter(ours), None), next(iter(theirs), None)
        if len(match.source) == len(match.converted) == 1:
            if theirs and (gap := changed_pull(pairing, ours, theirs)):
                yield gap.after(explained.moved.get(index))
            yield from compare_rigidity(pairing, ours, theirs)
            yield from compare_strength(pairing, ours, theirs)
            if source and converted:
                holders = [[weld.settings for weld in own] for own in (ours, theirs)]
                yield from compare_settings(
                    pairing, "drive-changed", (source, converted), (holders[0], holders[1])
                )
        if match.converted[1:] and can_move(match.converted):
            freed = match.converted[-1].lead
            yield Difference(
                "joint-lost", "joint", source or match.source[0].lead, freed, ("a weld", "none")
            )
        if match.source[1:] and can_move(match.source):
            held = converted or match.converted[0].lead
            yield Difference(
                "joint-added", "joint", match.source[-1].lead, held, ("none", "a weld")
            )


def compare_rigidity(pairing: Pairing, ours: list[Joint], theirs: list[Joint]) -> Differences:
    """A weld that is kept out of its articulation can give way and break."""
    before, after = ([weld for weld in own if weld.closes_loop] for own in (ours, theirs))
    if pairing.same_format and ours and theirs and bool(before) != bool(after):
        joints, values = (
            ((before or ours)[0], (after or theirs)[0]),
            (number(not before), number(not after)),
        )
        yield Difference("joint-changed", "in-an-articulation", *joints, values, once=True)


def compare_strength(pairing: Pairing, ours: list[Joint], theirs: list[Joint]) -> Differences:
    for quantity in (Quantity.BREAK_FORCE, Quantity.BREAK_TORQUE):
        source, converted = (
            min(welds, key=lambda joint: joint.amount(quantity), default=None)
            for welds in (ours, theirs)
        )
        before, after = (joint.amount(quantity) if joint else inf for joint in (source, converted))
        if differ(before, after, pairing.tolerances.drive) and not pairing.explained_by_scale(
            before, after
        ):
            unit = quantity.definition.unit
            values = f"{number(before)} {unit}", f"{number(after)} {unit}"
            yield Difference("drive-changed", quantity, source, converted, values)
