"""Joints as the ways in which they let one matched group move against another."""

from collections import Counter, defaultdict
from math import inf, isfinite, pi, remainder, tau

from msgspec import Struct

from rigidlint.compare.match.alignment import UNMOVED
from rigidlint.compare.match.matching import UNMATCHED
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import number, plural
from rigidlint.physics.graph import bodies_of, is_weld
from rigidlint.physics.joints import PI_ROUNDING
from rigidlint.scene import Axis, Engine, Joint, Trait

Key = tuple[int, int, bool]  # two matches, the lower first, and whether it is a motor
Gap = tuple[float, float]  # by which a joint's frames miss each other: metres, radians
NOUNS = {"turn": "turn", "slide": "slide", "distance": "distance limit"}


class Freedom(Struct, eq=False):
    """In the common frame, for the motion of the key's second match against its first."""

    joint: Joint
    axis: Axis
    direction: list[float]
    anchors: list[list[float]]  # on the key's first match, and on its second
    range: tuple[float, float]  # counted from the start pose
    limits: tuple[float, float]  # as they are written
    gap: Gap
    state: float  # how far its authored state is from the start pose


class Connection(Struct, eq=False):
    joints: list[Joint] = []
    freedoms: list[Freedom] = []
    is_overconstrained: bool = False  # each of its joints takes the freedoms of the others away

    @property
    def counts(self) -> Counter[str]:
        return Counter(NOUNS[freedom.axis.motion] for freedom in self.freedoms)

    @property
    def summary(self) -> str:
        counts = self.counts
        text = " and ".join(plural(counts[noun], noun) for noun in sorted(counts)) or "a weld"
        return f"{text}, in joints that all constrain" if self.is_overconstrained else text

    @property
    def is_stack(self) -> bool:
        """Whether its freedoms follow one another in a known order."""
        return all(len(j.axes) == 1 or j.kind in ("universal", "double-hinge") for j in self.joints)

    @property
    def order(self) -> str:
        return ", then ".join(f"{f.axis.motion} ({number(f.direction, 2)})" for f in self.freedoms)

    @property
    def holds_nothing(self) -> bool:
        loose = (f.range == (-inf, inf) and not f.axis.settings for f in self.freedoms)
        return len(self.freedoms) == 6 and all(loose)


def is_overconstrained(joints: list[Joint], engine: Engine | None) -> bool:
    moving = [joint for joint in joints if joint.axes]
    if engine and Trait.ADDS_PARALLEL_FREEDOMS in engine:
        return len(moving) > 1 and any(joint.closes_loop for joint in moving)
    is_refused = engine and Trait.REFUSES_PARALLEL_JOINTS in engine
    return len(moving) > 1 and bool(is_refused or not all(joint.adds_mobility for joint in moving))


def free_range(
    lower: float, upper: float, start: float, motion: str, *, loose: bool
) -> tuple[float, float]:
    """With `loose`, half a turn each way counts as no limit."""
    if motion == "distance":
        return max(lower, 0), upper
    if motion == "turn":
        if loose and abs(lower + pi) < PI_ROUNDING > abs(upper - pi):
            return -inf, inf
        if isfinite(lower + upper + start) and not lower - 0.01 <= start <= upper + 0.01:
            start += tau * round(((lower + upper) / 2 - start) / tau)
    return lower - start, upper - start


def key_of(pairing: Pairing, joint: Joint) -> Key:
    first, second = sorted(pairing.number[body] for body in bodies_of(joint))
    return first, second, joint.kind == "motor"


def connections(pairing: Pairing, which: int) -> dict[Key, Connection]:
    """Welds are left out: they show in which bodies form a group, and in which are fixed."""
    side, alignment = pairing.scenes[which], UNMOVED if which else pairing.alignment
    frames = side.physics.frames
    anchors = alignment.points(frames.anchors).tolist()
    directions = (frames.direction @ alignment.rotation.T).tolist()
    gaps = list(zip((frames.gaps[0] * alignment.scale).tolist(), frames.gaps[1].tolist()))
    found: dict[Key, Connection] = defaultdict(Connection)
    keys = {joint: key_of(pairing, joint) for joint in side.graph.joints if not is_weld(joint)}
    keys = {joint: key for joint, key in keys.items() if key[0] != UNMATCHED and key[1] >= 0}
    for joint, key in keys.items():
        found[key].joints.append(joint)
    for connection in found.values():
        connection.is_overconstrained = is_overconstrained(connection.joints, side.scene.read_as)
    loose = any(grouped.dialect.full_turn_is_free for grouped in pairing.scenes)
    columns = zip(frames.axes, frames.row.tolist(), directions, frames.coordinate.tolist())
    for (joint, axis), row, direction, start in columns:
        if joint in keys:
            scale, limits = (
                1.0 if axis.motion == "turn" else alignment.scale,
                side.physics.limit_range(axis),
            )
            lower, upper = (
                end * scale for end in free_range(*limits, start, axis.motion, loose=loose)
            )
            state = axis.state.si - start if axis.state else 0.0
            if axis.motion == "turn" and isfinite(state):
                state = remainder(state, tau)
            freedom = Freedom(
                joint,
                axis,
                direction,
                anchors[row],
                (lower, upper),
                limits,
                gaps[row],
                state * scale,
            )
            freedoms = found[keys[joint]].freedoms
            if pairing.number[joint.ends[0].body] == keys[joint][0]:
                freedoms.append(freedom)
            else:
                freedom.direction, freedom.anchors = [-x for x in direction], anchors[row][::-1]
                freedoms.insert(0, freedom)
    return {key: connection for key, connection in found.items() if not connection.holds_nothing}
