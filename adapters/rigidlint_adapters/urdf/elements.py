"""Numbers and poses in URDF's attributes."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from rigidlint.scene import Entity, Location, Pose, ReadIssue, ReadIssueKind, Value, Vector
from rigidlint.scene.poses import IDENTITY, pose, quaternion_matrix
from rigidlint.scene.spelling import nearest
from rigidlint_adapters.common.issues import PendingIssues, own_repair
from rigidlint_adapters.common.markup import line_within_tag

PLAIN_PATH = re.compile(r"[a-z]\w*(/[a-z]\w*)*", re.ASCII | re.IGNORECASE)
CHILDREN = {
    "robot": ("link", "joint"),
    "link": ("inertial", "visual", "collision"),
    "inertial": ("origin", "mass", "inertia"),
    "collision": ("origin", "geometry"),
    "joint": ("origin", "parent", "child", "axis", "limit", "dynamics", "mimic"),
}
ATTRIBUTES = {
    "mass": ("value",),
    "limit": ("lower", "upper", "effort", "velocity"),
    "dynamics": ("damping", "friction"),
    "mimic": ("joint", "multiplier", "offset"),
}


def rpy_quaternion(angles: Vector) -> Vector:
    """Roll, pitch and yaw about the fixed X, Y and Z axes."""
    halves = np.divide(angles, 2)
    (cr, cp, cy), (sr, sp, sy) = np.cos(halves).tolist(), np.sin(halves).tolist()
    w, x = cr * cp * cy + sr * sp * sy, sr * cp * cy - cr * sp * sy
    y, z = cr * sp * cy + sr * cp * sy, cr * cp * sy - sr * sp * cy
    return w, x, y, z


def meant_numbers(text: str, count: int) -> Vector | None:
    """Where commas stand between the numbers or for their points, or a point is left at the end."""
    readings = (
        text.replace(",", " "),
        re.sub(r"(?<=\d),(?=\d{1,2}\b|\d{4})", ".", text),
        text.rstrip(". "),
    )
    for reading in readings:
        with suppress(ValueError):
            if len(numbers := tuple(map(float, reading.split()))) == count:
                return numbers
    return None


class Elements:
    """Reads below one element. A field is a path such as `inertial/mass/@value`."""

    def __init__(self, element: Any, consumed: set[tuple[Any, str]]) -> None:
        """Each attribute that is read is added to `consumed`, with its element."""
        self.element, self.consumed = element, consumed
        self.issues = PendingIssues()

    def text(self, field: str) -> str | None:
        path, _, attribute = field.partition("/@")
        found = self.element.find(path or ".")
        self.consumed.add((found, attribute))
        return None if found is None else found.get(attribute)

    def dismiss(self, *fields: str) -> None:
        """Consume fields that have no effect here."""
        for field in fields:
            self.text(field)

    def vector(self, field: str, count: int = 3) -> Value[Vector] | None:
        text = self.text(field)
        if text is None:
            return None
        try:
            numbers = tuple(map(float, text.split()))
        except ValueError:
            numbers = ()
        if len(numbers) == count:
            return Value(numbers, field)
        meant = meant_numbers(text, count)
        repair = own_repair(field, meant, text) if meant else None
        if len(numbers) == count + 1 and numbers[-1] in (0, 1):
            repair = own_repair(field, numbers[:-1], text, assuming="its last figure is spare")
        wanted = "a number" if count == 1 else f"{count} numbers"
        detail = f"{field} = {text[:60]!r} is not {wanted}."
        self.issues.add(
            ReadIssueKind.INVALID_FIELD,
            detail,
            "use decimal points and spaces.",
            field,
            repair=repair,
        )
        return None

    def number(self, field: str) -> Value[float] | None:
        value = self.vector(field, 1)
        return Value(value.si[0], field) if value else None

    def amount(self, field: str, default: float = 0.0) -> Value[float]:
        return self.number(field) or Value(default, field, authored=False)

    def rotation(self, origin: str) -> Value[Vector] | None:
        """As a quaternion: w, x, y, z. Only version 1.1 of URDF can write it as one."""
        if angles := self.vector(f"{origin}/@rpy"):
            return Value(rpy_quaternion(angles.si), angles.field)
        has_quaternions = self.element.getroottree().getroot().get("version") == "1.1"
        if has_quaternions and (written := self.vector(f"{origin}/@quat_xyzw", 4)):
            x, y, z, w = np.divide(written.si, np.linalg.norm(written.si) or 1).tolist()
            return Value((w, x, y, z), written.field)
        return None

    def origin(self) -> Pose:
        position, turn = self.vector("origin/@xyz"), self.rotation("origin")
        if not position and not turn:
            return IDENTITY
        rotation = quaternion_matrix(turn.si) if turn and any(turn.si[1:]) else np.eye(3)
        return pose(rotation, position.si if position else (0, 0, 0))

    def misspellings(self) -> Iterator[tuple[str, str, str, str]]:
        """Each with its path, the element that holds it, its name and the name that is meant."""
        for parent in (self.element, *self.element.findall("inertial")):
            known, above = CHILDREN.get(parent.tag, ()), "inertial/" * (parent is not self.element)
            for child in parent.iterchildren("*"):
                if child.tag not in known and (guess := nearest(child.tag, known, cutoff=0.85)):
                    yield above + child.tag, parent.tag, f"<{child.tag}>", f"<{guess}>"
                own = ATTRIBUTES.get(child.tag, ()) if child.tag in known else ()
                absent = [name for name in own if name not in child.attrib]
                for name in (name for name in child.attrib if absent and name not in own):
                    if guess := nearest(name, absent, cutoff=0.8):
                        yield f"{above}{child.tag}/@{name}", child.tag, name, guess

    def issues_of(self, entity: Entity) -> list[ReadIssue]:
        """Vendors add names of their own, so only a near miss of a real one is a mistake."""
        for path, holder, name, guess in self.misspellings():
            self.issues.add(
                ReadIssueKind.UNKNOWN_FIELD,
                f"<{holder}> has no {name}, so parsers ignore it.",
                f"did you mean {guess}?",
                path if "@" in path else name.strip("<>"),
                repair=own_repair(path, guess.strip("<>"), name.strip("<>"), "rename"),
            )
        return list(self.issues.blamed_on(entity))


def locate(file: str, lines: list[str], entity: Entity, field: str | None) -> Location:
    element = entity.origin
    if element is None:
        return Location(file, site=entity.path)
    path, _, attribute = (field or "").partition("/@")
    if PLAIN_PATH.fullmatch(path):
        # What <gazebo> says of a link or a joint stands beside it.
        beside = re.sub("^gazebo/", "../gazebo[@reference = $name]/", path)
        found = element.xpath(f"{path} | {beside}", name=element.get("name", ""))
        element = next(iter(found), element)
    return Location(
        file, line_within_tag(lines, element.sourceline, element.tag, attribute), entity.path
    )
