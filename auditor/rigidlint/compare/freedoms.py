"""Joints as the ways in which they let one matched group move against another."""

from collections import Counter, defaultdict
from math import inf, isfinite, pi, tau

from msgspec import Struct

from rigidlint.compare.pairing import ASTRAY, Pairing
from rigidlint.physics.graph import is_weld, sides
from rigidlint.physics.joints import PI_ROUNDING
from rigidlint.rules.wording import plural
from rigidlint.scene import Axis, Joint

Key = tuple[int, int, bool]  # two matches, the lower first, and whether it is a motor
NOUNS = {"turn": "turn", "slide": "slide", "distance": "distance limit"}


class Freedom(Struct, eq=False):
    """In the common frame, for the motion of the key's second match against its first."""

    joint: Joint
    axis: Axis
    direction: list[float]
    anchors: list[list[float]]  # on the key's first match, and on its second
    range: tuple[float, float]  # counted from the start pose
    gap: tuple[float, float]  # by which the joint's frames miss each other: metres, radians


class Connection(Struct, eq=False):
    joints: list[Joint] = []
    freedoms: list[Freedom] = []

    @property
    def summary(self) -> str:
        counts = Counter(NOUNS[freedom.axis.motion] for freedom in self.freedoms)
        text = " and ".join(plural(counts[noun], noun) for noun in sorted(counts)) or "a weld"
        moving = [joint for joint in self.joints if joint.axes]
        rigid = len(moving) > 1 and not all(joint.adds_mobility for joint in moving)
        return f"{text}, in joints that all constrain" if rigid else text


def free_range(lower: float, upper: float, start: float, motion: str) -> tuple[float, float]:
    if motion == "distance":
        return max(lower, 0), upper
    if motion == "turn":
        if abs(lower + pi) < PI_ROUNDING > abs(upper - pi):
            return -inf, inf
        if isfinite(lower + upper + start) and not lower - 0.01 <= start <= upper + 0.01:
            start += tau * round(((lower + upper) / 2 - start) / tau)
    return lower - start, upper - start


def key_of(pairing: Pairing, joint: Joint) -> Key:
    first, second = sorted(pairing.number[body] for body in sides(joint))
    return first, second, joint.kind == "motor"


def connections(pairing: Pairing, number: int) -> dict[Key, Connection]:
    """Welds are left out: they show in which bodies form a group, and in which are fixed."""
    side, frames = pairing.sides[number], pairing.sides[number].physics.frames
    anchors, directions, scale = frames.anchors, frames.direction, 1.0
    if number == 0:
        anchors, scale = pairing.alignment.points(anchors), pairing.alignment.scale
        directions = directions @ pairing.alignment.rotation.T
    points, gaps = (
        anchors.tolist(),
        list(zip((frames.gaps[0] * scale).tolist(), frames.gaps[1].tolist())),
    )
    found: dict[Key, Connection] = defaultdict(Connection)
    keys = {joint: key_of(pairing, joint) for joint in side.graph.joints if not is_weld(joint)}
    keys = {joint: key for joint, key in keys.items() if key[0] != ASTRAY and key[1] >= 0}
    for joint, key in keys.items():
        found[key].joints.append(joint)
    columns = zip(frames.axes, frames.row.tolist(), directions.tolist(), frames.coordinate.tolist())
    for (joint, axis), row, direction, start in columns:
        if joint in keys:
            lower, upper = free_range(*side.physics.reach(axis), start, axis.motion)
            stretch, ends = 1.0 if axis.motion == "turn" else scale, points[row]
            if pairing.number[joint.ends[0].body] != keys[joint][0]:
                direction, ends = [-part for part in direction], ends[::-1]
            freedom = Freedom(
                joint, axis, direction, ends, (lower * stretch, upper * stretch), gaps[row]
            )
            found[keys[joint]].freedoms.append(freedom)
    return found
