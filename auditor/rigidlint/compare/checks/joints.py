"""Comparing moving joints: their freedoms, axes, anchors and ranges."""

from collections.abc import Sequence
from itertools import combinations
from math import cos, degrees, dist, hypot, inf, isnan, radians

from rigidlint.compare.checks.actuators import compare_actuators
from rigidlint.compare.checks.attachments import Attachments
from rigidlint.compare.checks.drives import compare_drives
from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.checks.freedoms import Connection, Freedom, Key, connections
from rigidlint.compare.checks.mimics import compare_mimics
from rigidlint.compare.checks.settings import compare_settings
from rigidlint.compare.checks.tendons import compare_tendons
from rigidlint.compare.checks.welds import changed_gap, compare_welds
from rigidlint.compare.differences import (
    Difference,
    Differences,
    field_of,
    is_angle_mixup,
    not_expressible,
    point_text,
)
from rigidlint.compare.match.matching import WORLD
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.partners import Partners, paired
from rigidlint.findings.wording import length, number
from rigidlint.scene import Axis

Range = tuple[float, float]
ACTUATED = frozenset(
    {"joint", "freedoms", "tendon", "stiffness", "damping", "damping-ratio", "motor-gain"}
    | {"effort-limit", "effort-offset"}
)


def dot(first: Sequence[float], second: Sequence[float]) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def partners_of(ours: list[Freedom], theirs: list[Freedom]) -> list[Freedom]:
    rest, found = list(theirs), []
    for freedom in ours:
        alike = (other for other in rest if other.axis.motion == freedom.axis.motion)
        found.append(max(alike, key=lambda other: abs(dot(other.direction, freedom.direction))))
        rest.remove(found[-1])
    return found


def is_isotropic(freedom: Freedom, connection: Connection) -> bool:
    """Whether any other direction would do as well, as on a ball or in a plane."""
    if len(connection.freedoms) == 1:
        return freedom.axis.motion == "distance"
    alike = [other for other in connection.freedoms if other.axis.motion == freedom.axis.motion]
    twins = sum(other.range == freedom.range and other.joint is freedom.joint for other in alike)
    return twins > 1 and (len(alike) == 3 or freedom.axis.motion == "slide")


def commute(first: Freedom, second: Freedom) -> bool:
    slides = first.axis.motion == second.axis.motion == "slide"
    return slides or abs(dot(first.direction, second.direction)) > 0.9999


def coordinate_text(amount: float, motion: str) -> str:
    if motion == "turn":
        return f"{number(round(degrees(amount), 4))}°"
    return f"{number(round(amount, 7))} m"


def range_text(ends: Range, motion: str) -> str:
    if ends == (-inf, inf):
        return "free"
    return " to ".join(coordinate_text(end, motion) for end in ends)


def axis_texts(ours: Freedom, theirs: Freedom) -> tuple[str, str]:
    before, after = (number([round(part, 6) for part in f.direction]) for f in (ours, theirs))
    return before, after


def range_cause(ours: Axis, theirs: Axis) -> str | None:
    ends = (ours.lower, theirs.lower), (ours.upper, theirs.upper)
    amounts = [(a.si, b.si) for a, b in ends if a and b and (a.si or b.si) and a.authored]
    if ours.motion == "turn" and amounts and all(is_angle_mixup(*pair) for pair in amounts):
        return "degrees-radians"
    differing = [v for a, b in ends if not (a and b and a.si == b.si) for v in (a, b) if v]
    return "default-differs" if differing and not any(v.authored for v in differing) else None


def anchor_miss(ours: Freedom, theirs: Freedom, end: int) -> float:
    """A hinge's anchor may lie anywhere on its axis."""
    offset = [b - a for a, b in zip(ours.anchors[end], theirs.anchors[end])]
    along = dot(offset, ours.direction) if ours.axis.motion == "turn" else 0
    return dist(offset, [along * part for part in ours.direction])


def tells_of_actuators(difference: Difference) -> bool:
    """Whether a joint's drive differs, or what an actuator could act on is gone."""
    return not ACTUATED.isdisjoint(difference.key.split("+"))


class JointComparison:
    def __init__(self, pairing: Pairing, explained: Explained) -> None:
        self.pairing, self.explained = pairing, explained
        self.angle = radians(pairing.tolerances.angle)
        self.partners: Partners = {}
        self.attachments = Attachments(pairing, self.partners)
        self.articulated = [set(side.graph.articulated) for side in pairing.scenes]

    def run(self) -> Differences:
        """Joints, and then what acts on them."""
        found = list(self.compare_connections())
        found += compare_tendons(self.attachments)
        yield from found
        telling = (d for d in found if d.severity is None and tells_of_actuators(d))
        changed = {e: d for d in telling for e in (d.source, d.converted) if e}
        yield from compare_actuators(self.attachments, changed)

    def compare_connections(self) -> Differences:
        pairing = self.pairing
        before, after = connections(pairing, 0), connections(pairing, 1)
        for key in before | after:
            ours, theirs = before.get(key), after.get(key)
            if ours and theirs:
                moved = [
                    self.explained.moved[end] for end in key[:2] if end in self.explained.moved
                ]
                yield from self.compare(ours, theirs, moved)
            else:
                freed = self.explained.kind_changed.get(key[1]) if key[0] == WORLD else None
                yield self.one_sided(key, ours, theirs).after(freed)
        yield from compare_mimics(pairing, self.partners)
        yield from compare_welds(
            pairing, self.explained, {key[0] for key in before | after if key[0] == key[1]}
        )

    def one_sided(self, key: Key, ours: Connection | None, theirs: Connection | None) -> Difference:
        source, converted = (side.joints[0] if side else None for side in (ours, theirs))
        target, welded = self.pairing.converted.dialect, key[0] == key[1]
        if key[2] and not self.pairing.same_format and "motor" not in target.joint_kinds:
            return not_expressible(target, "joint", "a motor joint", source, None)
        before, after = (s.summary if s else "a weld" if welded else "none" for s in (ours, theirs))
        if welded:
            first, second = self.pairing.leads(key[0])
            return Difference(
                "joint-changed", "freedoms", source or first, converted or second, (before, after)
            )
        return Difference(
            "joint-lost" if ours else "joint-added", "joint", source, converted, (before, after)
        )

    def compare(self, ours: Connection, theirs: Connection, moved: list[Difference]) -> Differences:
        """Where a body has `moved`, a change of its joint's frames may only follow from that."""
        joints = ours.joints[0], theirs.joints[0]
        if ours.summary != theirs.summary:
            yield Difference("joint-changed", "freedoms", *joints, (ours.summary, theirs.summary))
        if ours.counts != theirs.counts:
            alike = paired([ours.joints, theirs.joints], lambda joint, side: joint.kind)
            self.partners.update(
                (first, (second, 1.0)) for first, second in alike if first and second
            )
            return
        pairs = list(zip(ours.freedoms, partners_of(ours.freedoms, theirs.freedoms)))
        if (
            ours.is_stack
            and theirs.is_stack
            and any(
                theirs.freedoms.index(a[1]) > theirs.freedoms.index(b[1])
                and not commute(a[0], b[0])
                for a, b in combinations(pairs, 2)
            )
        ):
            yield Difference("joint-changed", "axis-order", *joints, (ours.order, theirs.order))
        reported = set()
        for first, second in pairs:
            signed = not (is_isotropic(first, ours) or is_isotropic(second, theirs))
            flipped = signed and not moved and dot(first.direction, second.direction) < 0
            self.partners[first.joint] = second.joint, -1.0 if flipped else 1.0
            drives = list(compare_drives(self.pairing, first, second, flipped=flipped))
            found = self.changed_frame(first, second, signed=signed)
            if found and moved:
                yield found.after(*moved)
                found = None
            if not (moved and self.same_range(first.limits, second.limits, first)):
                found = found or self.changed_range(first, second, flipped=flipped)
            if found and found.severity and any(drive.cause == "axis-flipped" for drive in drives):
                found = None
            if found and (found.key, found.converted) not in reported:
                reported.add((found.key, found.converted))
                yield found
            yield from drives
            yield from filter(None, [self.changed_state(first, second, flipped=flipped)])
        for pair in dict.fromkeys(
            [joints, *((first.joint, second.joint) for first, second in pairs)]
        ):
            if any(map(self.pairing.settings_of, pair)):
                yield from compare_settings(self.pairing, "drive-changed", pair)
        before, after = (number(joint in own) for joint, own in zip(joints, self.articulated))
        if before != after and self.pairing.same_format:
            yield Difference(
                "joint-changed", "in-an-articulation", *joints, (before, after), once=True
            )

    def changed_state(self, ours: Freedom, theirs: Freedom, *, flipped: bool) -> Difference | None:
        """Engines that read a joint's state start there, wherever its bodies stand."""
        before, after = ours.state, -theirs.state if flipped else theirs.state
        if self.same_range((before, before), (after, after), ours):
            return None
        values = coordinate_text(before, ours.axis.motion), coordinate_text(after, ours.axis.motion)
        fields = field_of(ours.axis.state), field_of(theirs.axis.state)
        return Difference("pose-changed", "state", ours.joint, theirs.joint, values, fields=fields)

    def changed_frame(self, ours: Freedom, theirs: Freedom, *, signed: bool) -> Difference | None:
        joints, written = (ours.joint, theirs.joint), (ours.axis.direction, theirs.axis.direction)
        real = [hypot(*freedom.direction) > 0.5 for freedom in (ours, theirs)]
        parallel = abs(dot(ours.direction, theirs.direction)) >= cos(self.angle) - 1e-15
        if signed and any(real) and not parallel:
            found = Difference("joint-changed", "axis", *joints, axis_texts(ours, theirs))
            found.fields = written[0].field, written[1].field
            lost = any(not is_real and not value.authored for is_real, value in zip(real, written))
            if lost or not any(value.authored for value in written):
                found.cause = "default-differs"
            return found
        if ours.joint.kind == "motor":
            return None
        if gap := changed_gap(self.pairing, ours.gap, theirs.gap, *joints):
            return gap
        distance = self.pairing.distance_at(*ours.joint.bodies)
        both_ends = ours.axis.motion == "distance" or ours.gap[0] > distance
        for end in range(1 + both_ends) if ours.axis.motion != "slide" else ():
            if (miss := anchor_miss(ours, theirs, end)) > distance:
                places = point_text(ours.anchors[end]), point_text(theirs.anchors[end])
                note = f"It moved by {length(miss)}."
                return Difference("pose-changed", "anchor", *joints, places, note=note)
        return None

    def same_range(self, first: Range, second: Range, freedom: Freedom) -> bool:
        is_turn = freedom.axis.motion == "turn"
        tolerance = self.angle if is_turn else self.pairing.distance_at(*freedom.joint.bodies)
        return all(
            a == b or abs(a - b) <= tolerance or (isnan(a) and isnan(b))
            for a, b in zip(first, second)
        )

    def changed_range(self, ours: Freedom, theirs: Freedom, *, flipped: bool) -> Difference | None:
        joints, motion = (ours.joint, theirs.joint), ours.axis.motion
        seen = (-theirs.range[1], -theirs.range[0]) if flipped else theirs.range
        if self.same_range(ours.range, seen, ours):
            if not flipped:
                return None
            note = "Its range is flipped with it, so the physics is kept and commands are reversed."
            values = axis_texts(ours, theirs)
            return Difference(
                "joint-changed", "axis", *joints, values, severity="warning", note=note
            )
        values = range_text(ours.range, motion), range_text(seen, motion)
        found = Difference("joint-changed", "range", *joints, values)
        before, after = (field_of(f.axis.lower or f.axis.upper) for f in (ours, theirs))
        found.fields, found.cause = (before, after), range_cause(ours.axis, theirs.axis)
        if flipped:
            found.note = "The axis points the other way; both ranges are along the source's."
            if self.same_range(ours.range, theirs.range, ours):
                found.cause = "axis-flipped"
        return found
