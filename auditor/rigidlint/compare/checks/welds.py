"""Comparing fixed joints: which bodies they hold together, and how well."""

from collections import defaultdict
from math import degrees, inf, radians

from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.checks.freedoms import Gap
from rigidlint.compare.checks.settings import compare_settings
from rigidlint.compare.differences import Difference, Differences, differ
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.scenes import Group
from rigidlint.findings.wording import length, number
from rigidlint.physics.graph import is_weld
from rigidlint.scene import Joint, Quantity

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


def worst_gap(pairing: Pairing, number: int, welds: list[Joint]) -> Gap:
    """An articulation's joint to the world has none: engines leave its base where it stands."""
    physics, scale = pairing.scenes[number].physics, 1.0 if number else pairing.alignment.scale
    holding = [
        j for j in welds if len(j.bodies) == 2 or not physics.graph.articulation_of(j.bodies[0])
    ]
    gaps, turns = (column[physics.rows(holding)].max(initial=0) for column in physics.frames.gaps)
    return gaps * scale, turns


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
            if converted:
                gaps = worst_gap(pairing, 0, ours), worst_gap(pairing, 1, theirs)
                if gap := changed_gap(pairing, *gaps, source, converted):
                    yield gap.after(explained.moved.get(index))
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
