"""Comparing joints: their freedoms, axes, anchors and ranges."""

from collections.abc import Iterator, Sequence
from math import cos, degrees, dist, hypot, inf, isfinite, radians

from rigidlint.compare.differences import Difference, Differences, field_of, is_angle_mixup
from rigidlint.compare.drives import compare_drives
from rigidlint.compare.freedoms import Connection, Freedom, connections
from rigidlint.compare.pairing import Pairing
from rigidlint.physics.graph import is_weld
from rigidlint.rules.wording import length, number
from rigidlint.scene import Axis, Joint


def dot(first: Sequence[float], second: Sequence[float]) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def paired(ours: list[Freedom], theirs: list[Freedom]) -> Iterator[tuple[Freedom, Freedom]]:
    rest = list(theirs)
    for freedom in ours:
        alike = (other for other in rest if other.axis.motion == freedom.axis.motion)
        best = max(alike, key=lambda other: abs(dot(other.direction, freedom.direction)))
        rest.remove(best)
        yield freedom, best


def is_isotropic(freedom: Freedom, connection: Connection) -> bool:
    """Whether any other direction would do as well, as on a ball or in a plane."""
    if len(connection.freedoms) == 1:
        return freedom.axis.motion == "distance"
    alike = [other for other in connection.freedoms if other.axis.motion == freedom.axis.motion]
    twins = sum(other.range == freedom.range and other.joint is freedom.joint for other in alike)
    return twins > 1 and (len(alike) == 3 or freedom.axis.motion == "slide")


def range_text(ends: tuple[float, float], motion: str) -> str:
    if ends == (-inf, inf):
        return "free"
    if motion == "turn":
        return " to ".join(f"{number(round(degrees(end), 4))}°" for end in ends)
    return " to ".join(f"{number(round(end, 7))} m" for end in ends)


def range_cause(ours: Axis, theirs: Axis) -> str | None:
    ends = (ours.lower, theirs.lower), (ours.upper, theirs.upper)
    amounts = [(a.si, b.si) for a, b in ends if a and b and (a.si or b.si) and a.authored]
    if ours.motion == "turn" and amounts and all(is_angle_mixup(*pair) for pair in amounts):
        return "degrees-radians"
    differing = [
        value for a, b in ends if not (a and b and a.si == b.si) for value in (a, b) if value
    ]
    return "default-differs" if differing and not any(v.authored for v in differing) else None


class JointComparison:
    def __init__(self, pairing: Pairing) -> None:
        self.pairing, self.distance = pairing, pairing.distance
        self.angle = radians(pairing.tolerances.angle)
        self.parallel = cos(self.angle) - 1e-15

    def run(self) -> Differences:
        pairing = self.pairing
        before, after = connections(pairing, 0), connections(pairing, 1)
        for key, ours in before.items():
            joint = ours.joints[0]
            if theirs := after.get(key):
                yield from self.compare(ours, theirs, moved=not pairing.moved.isdisjoint(key[:2]))
            elif key[2] and "motor" not in pairing.converted.dialect.quantities:
                what = f"{pairing.converted.dialect.name} has no place for a motor joint."
                yield Difference("not-expressible", what, joint, None, once=True)
            elif key[0] == key[1]:
                yield Difference(
                    "joint-changed",
                    "freedoms",
                    joint,
                    pairing.leads(key[0])[1],
                    (ours.summary, "a weld"),
                )
            else:
                yield Difference("joint-lost", "joint", joint, None, (ours.summary, "none"))
        for key, theirs in after.items():
            if key not in before and key[0] == key[1]:
                yield Difference(
                    "joint-changed",
                    "freedoms",
                    pairing.leads(key[0])[0],
                    theirs.joints[0],
                    ("a weld", theirs.summary),
                )
            elif key not in before:
                yield Difference(
                    "joint-added", "joint", None, theirs.joints[0], ("none", theirs.summary)
                )
        yield from self.compare_welds({key[0] for key in (*before, *after) if key[0] == key[1]})

    def compare_welds(self, explained: set[int]) -> Differences:
        pairing = self.pairing
        welds: list[dict[int, tuple[float, float, Joint]]] = [{}, {}]
        for side, worst, scale in zip(pairing.sides, welds, (pairing.alignment.scale, 1.0)):
            gaps, turns = side.physics.frames.gaps
            for joint in (j for j in side.graph.joints if is_weld(j) and len(j.bodies) == 2):
                index, row = pairing.number[joint.bodies[0]], side.physics.row[joint]
                gap, turn, first = worst.get(index, (0.0, 0.0, joint))
                worst[index] = max(gap, gaps[row] * scale), max(turn, turns[row]), first
        for index, match in enumerate(pairing.matches):
            ours, theirs = welds[0].get(index), welds[1].get(index)
            loose = [
                sum(not group.anchored for group in groups)
                for groups in (match.source, match.converted)
            ]
            if index in explained:
                continue
            if len(match.converted) > len(match.source) and loose[1]:
                yield Difference(
                    "joint-lost",
                    "joint",
                    ours[2] if ours else match.source[0].lead,
                    match.converted[-1].lead,
                    ("a weld", "none"),
                )
            elif len(match.source) > len(match.converted) and loose[0]:
                yield Difference(
                    "joint-added",
                    "joint",
                    match.source[-1].lead,
                    theirs[2] if theirs else match.converted[0].lead,
                    ("none", "a weld"),
                )
            elif theirs and index not in pairing.moved:
                yield from self.compare_gaps(
                    ours[:2] if ours else (0.0, 0.0), theirs[:2], ours and ours[2], theirs[2]
                )

    def compare_gaps(
        self, ours: Sequence[float], theirs: Sequence[float], source: Joint | None, converted: Joint
    ) -> Differences:
        # An angle found from its cosine is only as fine as the root of float32's rounding.
        if abs(ours[0] - theirs[0]) > self.distance or abs(ours[1] - theirs[1]) > self.angle + 1e-4:
            before, after = (
                f"{length(gap)}, {number(degrees(turn), 3)}°" for gap, turn in (ours, theirs)
            )
            yield Difference(
                "joint-changed", "gap between its frames", source, converted, (before, after)
            )

    def compare(self, ours: Connection, theirs: Connection, *, moved: bool) -> Differences:
        if ours.summary != theirs.summary:
            yield Difference(
                "joint-changed",
                "freedoms",
                ours.joints[0],
                theirs.joints[0],
                (ours.summary, theirs.summary),
            )
            return
        reported = set()
        for first, second in paired(ours.freedoms, theirs.freedoms):
            signed = not (is_isotropic(first, ours) and is_isotropic(second, theirs))
            found = None if moved else self.changed_frame(first, second, signed=signed)
            found = found or (None if moved else self.changed_range(first, second, signed=signed))
            if found and (found.what, found.converted) not in reported:
                reported.add((found.what, found.converted))
                yield found
            yield from compare_drives(self.pairing, first, second)

    def changed_frame(self, ours: Freedom, theirs: Freedom, *, signed: bool) -> Difference | None:
        joints, directions = (
            (ours.joint, theirs.joint),
            (ours.axis.direction, theirs.axis.direction),
        )
        lengths = hypot(*ours.direction), hypot(*theirs.direction)
        if (
            signed
            and (lengths[0] > 0.5 or lengths[1] > 0.5)
            and not abs(dot(ours.direction, theirs.direction)) >= self.parallel
        ):
            before, after = (
                number([round(part, 6) for part in f.direction]) for f in (ours, theirs)
            )
            left_out = any(
                not size and not value.authored for size, value in zip(lengths, directions)
            )
            cause = (
                "default-differs" if left_out or not any(v.authored for v in directions) else None
            )
            return Difference(
                "joint-changed",
                "axis",
                *joints,
                (before, after),
                cause,
                fields=(directions[0].field, directions[1].field),
            )
        if ours.joint.kind == "motor":
            return None
        if ours.axis.motion != "slide" and (miss := self.anchor_miss(ours, theirs)) > self.distance:
            before, after = (
                f"{number([round(part, 9) for part in f.anchors[0]])} m" for f in (ours, theirs)
            )
            return Difference(
                "pose-changed",
                "anchor",
                *joints,
                (before, after),
                note=f"It moved by {length(miss)}.",
            )
        return next(self.compare_gaps(ours.gap, theirs.gap, *joints), None)

    @staticmethod
    def anchor_miss(ours: Freedom, theirs: Freedom) -> float:
        """A hinge's anchor may lie anywhere on its axis."""
        if ours.axis.motion == "distance":
            return max(map(dist, ours.anchors, theirs.anchors))
        offset = [b - a for a, b in zip(ours.anchors[0], theirs.anchors[0])]
        along = dot(offset, ours.direction)
        return dist(offset, [along * part for part in ours.direction])

    def same_range(self, first: Sequence[float], second: Sequence[float], motion: str) -> bool:
        tolerance = self.angle if motion == "turn" else self.distance
        return all(
            a == b or abs(a - b) <= tolerance or not (isfinite(a) or isfinite(b) or a == -b)
            for a, b in zip(first, second)
        )

    def changed_range(self, ours: Freedom, theirs: Freedom, *, signed: bool) -> Difference | None:
        joints, motion = (ours.joint, theirs.joint), ours.axis.motion
        flipped = signed and dot(ours.direction, theirs.direction) < 0
        seen = (-theirs.range[1], -theirs.range[0]) if flipped else theirs.range
        if self.same_range(ours.range, seen, motion):
            if not flipped:
                return None
            before, after = (
                number([round(part, 6) for part in f.direction]) for f in (ours, theirs)
            )
            note = "Its range is flipped with it, so the physics is kept and commands are reversed."
            return Difference(
                "joint-changed", "axis", *joints, (before, after), severity="warning", note=note
            )
        found = Difference(
            "joint-changed",
            "range from the start pose",
            *joints,
            (range_text(ours.range, motion), range_text(seen, motion)),
        )
        found.fields = (
            field_of(ours.axis.lower or ours.axis.upper),
            field_of(theirs.axis.lower or theirs.axis.upper),
        )
        found.cause = range_cause(ours.axis, theirs.axis)
        if flipped:
            found.note = "The axis points the other way; both ranges are along the source's."
            if self.same_range(ours.range, theirs.range, motion):
                found.cause = "axis-flipped"
        return found


def compare_joints(pairing: Pairing) -> Differences:
    return JointComparison(pairing).run()
