"""Comparing what acts on a joint's freedom: drives, losses, limits and mimics."""

from collections.abc import Callable, Iterable
from math import inf
from typing import NamedTuple

from rigidlint.compare.checks.freedoms import Freedom
from rigidlint.compare.differences import (
    Difference,
    Differences,
    differ,
    is_angle_mixup,
    not_expressible,
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import number
from rigidlint.scene import Setting


class Measure(NamedTuple):
    quantities: tuple[str, ...]
    absent: float
    combine: Callable[[Iterable[float]], float]
    units: tuple[str, str]  # on a turn, and on a slide
    signed: bool = False  # it has the direction of its axis


# A spring and a position drive pull alike, and so do passive and driven damping.
MEASURES = {
    "stiffness": Measure(("stiffness", "spring"), 0, sum, ("N·m/rad", "N/m")),
    "damping": Measure(("drive-damping", "damping"), 0, sum, ("N·m·s/rad", "N·s/m")),
    "friction": Measure(("friction",), 0, sum, ("N·m", "N")),
    "friction coefficient": Measure(("friction-coefficient",), 0, sum, ("", "")),
    "armature": Measure(("armature",), 0, sum, ("kg·m²", "kg")),
    "effort limit": Measure(("max-force", "effort-limit"), inf, min, ("N·m", "N")),
    "speed limit": Measure(("speed-limit",), inf, min, ("rad/s", "m/s")),
    "target": Measure(("target",), 0, sum, ("rad", "m"), signed=True),
    "target speed": Measure(("target-velocity",), 0, sum, ("rad/s", "m/s"), signed=True),
    "torque": Measure(("torque",), 0, sum, ("N·m", "N"), signed=True),
    "slider force": Measure(("slider-force",), 0, sum, ("N", "N"), signed=True),
    "rest position": Measure(("rest",), 0, sum, ("rad", "m"), signed=True),
    "motor gain": Measure(("motor-gain",), 0, sum, ("N·m", "N"), signed=True),
    "effort offset": Measure(("effort-offset",), 0, sum, ("N·m", "N"), signed=True),
    "break force": Measure(("break-force",), inf, min, ("N", "N")),
    "break torque": Measure(("break-torque",), inf, min, ("N·m", "N·m")),
    "drives acceleration": Measure(("drives-acceleration",), 0, sum, ("", "")),
}


def effective(freedom: Freedom, measure: Measure) -> tuple[float, list[Setting]]:
    """Where several engines state one quantity, the format's own attribute counts."""
    chosen: dict[str, Setting] = {}
    for setting in sorted(
        (*freedom.axis.settings, *freedom.joint.settings), key=lambda s: bool(s.parameter.engine)
    ):
        if setting.parameter.quantity in measure.quantities and setting.value.si != measure.absent:
            chosen.setdefault(setting.parameter.quantity, setting)
    settings = list(chosen.values())
    return measure.combine([measure.absent, *(setting.value.si for setting in settings)]), settings


def compare_drives(
    pairing: Pairing, ours: Freedom, theirs: Freedom, *, flipped: bool
) -> Differences:
    joints, target = (ours.joint, theirs.joint), pairing.converted.dialect
    if not (
        ours.axis.settings or theirs.axis.settings or ours.joint.settings or theirs.joint.settings
    ):
        return
    changes: dict[str | None, list[tuple[str, str, str, str | None, str | None]]] = {}
    for name, measure in MEASURES.items():
        (before, stated), (after, kept) = effective(ours, measure), effective(theirs, measure)
        after = -after if flipped and measure.signed else after
        if not differ(before, after, pairing.tolerances.drive):
            if (
                kept
                and all(s.parameter.engine for s in kept)
                and not all(s.parameter.engine for s in stated)
            ):
                what = f"Its {name} survives only in attributes for {kept[0].parameter.engine}."
                fields = stated[0].value.field, kept[0].value.field
                yield Difference(
                    "drive-changed", what, *joints, severity="warning", fields=fields, once=True
                )
        elif not kept and target.quantities.isdisjoint(measure.quantities):
            yield not_expressible(target, f"a joint's {name}", *joints)
        elif not pairing.explained_by_scale(before, after):
            unit = measure.units[ours.axis.motion != "turn"]
            texts = [
                "unlimited" if amount == inf else f"{number(float(amount))} {unit}".strip()
                for amount in (before, after)
            ]
            cause = "degrees-radians" if is_angle_mixup(before, after) else None
            if flipped and measure.signed and not differ(before, -after, pairing.tolerances.drive):
                cause = "axis-flipped"
            places = [settings[0].value.field if settings else None for settings in (stated, kept)]
            changes.setdefault(cause, []).append((name, texts[0], texts[1], places[0], places[1]))
    for cause, rows in changes.items():
        names, befores, afters, sources, converted = zip(*rows)
        values = "; ".join(befores), "; ".join(afters)
        yield Difference(
            "drive-changed",
            " and ".join(names),
            *joints,
            values,
            cause,
            fields=(sources[0], converted[0]),
        )
