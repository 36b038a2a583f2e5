"""What a comparison finds, and the causes that numbers give away."""

from collections.abc import Collection, Iterable, Iterator
from math import isclose, pi
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from rigidlint.findings.records import Severity
from rigidlint.findings.wording import number
from rigidlint.scene import Dialect, Engine, Entity, Quantity, Scene, Setting, Value

LENGTH_RATIOS = (100.0, 1000.0, 25.4, 1 / 0.0254, 2.54, 1 / 0.3048)
MASS_RATIOS = (1000.0, 2.2046)
CAUSE_TOLERANCE = 0.01
CONTACT_PAIR = "contact-pair"

HINTS = {
    "degrees-radians": "convert angles, and gains per angle, between degrees and radians.",
    "length-unit": "scale the lengths, or declare the unit in which they are written.",
    "mass-unit": "scale the masses, or declare the unit in which they are written.",
    "default-density": "write the mass out. There, a mass of 0 means volume times 1000 kg/m³.",
    "inverted-principal-axes": "invert the rotation of the principal axes.",
    "axis-flipped": "restore the axis, or negate its limits and targets.",
    "default-differs": "write the value out on both sides, since the defaults differ.",
    "up-axis": "turn geometry and gravity together.",
    "ignored-attribute": "write it in an attribute that this engine reads.",
    "invented-mass": "merge the body into the one that it is welded to, or give it a mass.",
    None: "correct the converter, or waive this if it is meant.",
}


# What a key is called in a report, where that is not just its words.
LABELS = {
    "heading": "heading of the whole scene",
    "position": "position of the whole scene",
    "velocity": "starting velocity",
    "angular-velocity": "starting angular velocity",
    "geometry": "collision geometry",
    "middle": "middle of its geometry",
    "centroid": "centre of volume",
    "approximation": "mesh approximation",
    "center": "centre of mass",
    "inertia": "inertia (xx, yy, zz, xy, xz, yz)",
    "axis-order": "order of its axes",
    "range": "range from the start pose",
    "gap": "gap between its frames",
    "state": "starting state, counted from its pose",
    CONTACT_PAIR: "contact with another body",
    "gravity": "gravity, seen from the geometry",
    "down": "down, seen from the geometry",
    "falls": "feels gravity",
    "meets-floor": "touches a floor with the usual masks",
    "mixed-friction": "friction against another surface",
}


def label_of(key: str) -> str:
    """Several keys are joined by `+`."""
    return " and ".join(LABELS.get(part, part.replace("-", " ")) for part in key.split("+"))


class Difference(Struct, eq=False):
    rule: str
    key: str  # what differs. Baselines store it, so unlike the wording it must not change
    source: Entity | None
    converted: Entity | None
    values: tuple[str, str] | None = None
    cause: str | None = None
    severity: Severity | None = None
    fields: tuple[str | None, str | None] = (None, None)
    label: str = ""  # in place of the key's own
    note: str = ""  # a sentence after the values, or the whole message if there are none
    hint: str = ""  # in place of the cause's own
    related: Entity | None = None  # of the converted scene
    once: bool = False  # alike ones are one finding, with their count
    follows: "tuple[Difference, ...]" = ()  # it is left out while one of these is shown
    incomplete: bool = False  # it could not be compared

    def after(self, *causes: "Difference | None") -> "Difference":
        """The same, as a possible consequence of these."""
        return replace(self, follows=(*self.follows, *filter(None, causes)))

    @property
    def subject(self) -> Entity:
        """What its finding is about."""
        subject = self.converted or self.source
        assert subject
        return subject

    @property
    def shown_as(self) -> str:
        return self.label or label_of(self.key)

    @property
    def message(self) -> str:
        if not self.values:
            return self.note
        label = self.shown_as
        if label not in self.fields:  # a field's name keeps its case
            label = label[0].upper() + label[1:]
        return f"{label}: {self.values[0]} → {self.values[1]}. {self.note}".strip()


Differences = Iterator[Difference]


def not_expressible(
    target: Dialect | Engine, key: str, what: str, source: Entity | None, converted: Entity | None
) -> Difference:
    note = f"{target.name} has no place for {what}."
    return Difference("not-expressible", key, source, converted, note=note, once=True)


def with_ignored(
    found: Difference, converted: Scene, idle: Iterable[Setting], quantities: Collection[Quantity]
) -> Difference:
    """With the cause, if the converted scene has these where its engine does not look."""
    kept = [setting.value for setting in idle if setting.parameter.quantity in quantities]
    if not (kept and converted.read_as):
        return found
    names = ", ".join(dict.fromkeys(value.field for value in kept))
    note = f"{converted.read_as.name} ignores {names}."
    return replace(
        found, cause="ignored-attribute", note=note, fields=(found.fields[0], kept[0].field)
    )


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
