"""What a comparison finds, and the causes that numbers give away."""

from collections.abc import Iterable, Iterator
from math import isclose, pi
from typing import Any

from msgspec import Struct

from rigidlint.findings.records import Severity
from rigidlint.findings.wording import number
from rigidlint.scene import Dialect, Entity, Value

LENGTH_RATIOS = (100.0, 1000.0, 25.4, 1 / 0.0254, 2.54, 1 / 0.3048)
MASS_RATIOS = (1000.0, 2.2046)
CAUSE_TOLERANCE = 0.01

HINTS = {
    "degrees-radians": "convert angles, and gains per angle, between degrees and radians.",
    "length-unit": "scale the lengths, or declare the unit in which they are written.",
    "mass-unit": "scale the masses, or declare the unit in which they are written.",
    "default-density": "write the mass out. In USD, a mass of 0 means volume times 1000 kg/m³.",
    "inverted-principal-axes": "invert the rotation of the principal axes.",
    "axis-flipped": "restore the axis, or negate its limits and targets.",
    "default-differs": "write the value out on both sides, since the defaults differ.",
    "up-axis": "turn geometry and gravity together.",
    None: "correct the converter, or waive this if it is meant.",
}


class Difference(Struct, eq=False):
    rule: str
    what: str  # the quantity, or a whole sentence if there are no values
    source: Entity | None
    converted: Entity | None
    values: tuple[str, str] | None = None
    cause: str | None = None
    severity: Severity | None = None
    fields: tuple[str | None, str | None] = (None, None)
    note: str = ""
    once: bool = False  # alike ones are one finding, with their count

    @property
    def message(self) -> str:
        text = self.what
        if self.values:
            text = f"{text[0].upper()}{text[1:]}: {self.values[0]} → {self.values[1]}."
        return f"{text} {self.note}".strip()


Differences = Iterator[Difference]


def not_expressible(
    target: Dialect, what: str, source: Entity | None, converted: Entity | None
) -> Difference:
    message = f"{target.name} has no place for {what}."
    return Difference("not-expressible", message, source, converted, once=True)


def field_of(value: Value[Any] | None) -> str | None:
    return value.field if value else None


def differ(first: float, second: float, tolerance: float) -> bool:
    both_nan = first != first and second != second
    return not (both_nan or isclose(first, second, rel_tol=tolerance, abs_tol=1e-12))


def known_ratio(before: float, after: float, ratios: Iterable[float]) -> float | None:
    """The one of these ratios, or of their inverses, that turns `before` into `after`."""
    candidates = (factor for ratio in ratios for factor in (ratio, 1 / ratio))
    fitting = (
        f for f in candidates if before and isclose(after / before, f, rel_tol=CAUSE_TOLERANCE)
    )
    return next(fitting, None)


def is_angle_mixup(before: float, after: float) -> bool:
    return known_ratio(before, after, (180 / pi,)) is not None


def point_text(point: Iterable[float]) -> str:
    return f"{number([round(part, 9) for part in point])} m"
