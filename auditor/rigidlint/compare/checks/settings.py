"""Comparing settings, quantity by quantity, whatever holds them."""

from collections.abc import Collection, Sequence
from itertools import zip_longest
from math import inf
from typing import Any

from rigidlint.compare.differences import (
    Difference,
    Differences,
    differ,
    not_expressible,
    with_ignored,
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import number, quote
from rigidlint.scene import Dialect, Entity, Parameter, Quantity, Setting, Value, Vector

# Other checks compare these, or what follows from them.
COMPARED_ELSEWHERE = frozenset(
    {
        *(quantity for quantity in Quantity if quantity.definition.combine),  # as drives
        *(Quantity.ANGLE, Quantity.SEPARATION, Quantity.ENABLED_AXES),  # as freedoms
        *(Quantity.VELOCITY, Quantity.ANGULAR_VELOCITY),  # in the common frame
        Quantity.TIME_STEP,  # as the step rate
        Quantity.FALLS,
    }
)

# Beyond these, a solver's settings change the motion, and not just how closely it is found.
STEP_CHANGE = 0.05  # relative. A rate that is rounded to whole steps is off by less
TOO_FEW_ITERATIONS = 2
# Within these, in SI, a setting only tunes. Beyond them, what is still moving falls asleep, an
# overlap lasts for a visible time, or the solver stops far from the answer.
TUNING_RANGES = {
    Quantity.SLEEP_ENERGY: (0, 0.01),
    Quantity.STABILIZATION_ENERGY: (0, 0.01),
    Quantity.SLEEP_LINEAR_SPEED: (0, 0.15),
    Quantity.SLEEP_ANGULAR_SPEED: (0, 0.15),
    Quantity.DEPENETRATION_SPEED: (1, inf),
    Quantity.TOLERANCE: (0, 1e-3),
}
TOLERANCES = {"contact-changed": "contact", "world-changed": "world"}  # or else that of drives
Holders = Sequence[Sequence[Setting]]  # the settings of each of several things


def values_of(holders: Holders, parameter: Parameter) -> list[Value[Any]]:
    """Every value that they give a quantity. One that leaves it out has the default."""
    quantity, absent = parameter.quantity, Value(parameter.usual, "", authored=False)
    return [
        value
        for settings in holders
        for value in [s.value for s in settings if s.parameter.quantity is quantity] or [absent]
    ]


def as_stated_in(dialect: Dialect, parameter: Parameter) -> Parameter:
    """A format's own parameter for the same quantity, since it may have another default."""
    return next(
        (own for _, own in dialect.fields_by_quantity.get(parameter.quantity, ())), parameter
    )


def components(value: Value[Any]) -> Vector:
    return value.si if isinstance(value.si, tuple) else (value.si,)


def same_value(first: Value[Any], second: Value[Any], quantity: Quantity, tolerance: float) -> bool:
    """A number may be given for each direction. Against a single one, the first counts."""
    if quantity.definition.type is str:
        return first.si == second.si
    ours, theirs = components(first), components(second)
    pairs = (
        zip_longest(ours, theirs, fillvalue=0)
        if quantity.definition.type is tuple
        else zip(ours, theirs)
    )
    return not any(differ(a, b, tolerance) for a, b in pairs)


def same_values(
    before: list[Value[Any]], after: list[Value[Any]], quantity: Quantity, tolerance: float
) -> bool:
    """Whether each value of either side has its like on the other."""
    ours, theirs = ({value.si: value for value in own}.values() for own in (before, after))
    return all(
        any(same_value(value, other, quantity, tolerance) for other in others)
        for own, others in ((ours, theirs), (theirs, ours))
        for value in own
    )


def values_text(values: list[Value[Any]], quantity: Quantity) -> str:
    if quantity.definition.topic == "material":
        texts = [number(v.si) if v.si or v.field or v.authored else "left out" for v in values]
    else:
        texts = [quote(value) if value.field else "left out" for value in values]
    distinct = list(dict.fromkeys(texts))
    return "; ".join(distinct[:3]) + "; …" * (len(distinct) > 3)


def is_for_another_solver(pairing: Pairing, quantity: Quantity, *, is_stated: bool) -> bool:
    """Whether it is about how the source's engine solves, which another has no use for."""
    source, converted = (side.scene for side in pairing.scenes)
    if source.engine is converted.engine or quantity.definition.topic != "solver":
        return False
    fields = converted.dialect.fields_by_quantity.get(quantity, ())
    is_unread = not any(converted.reads(name) for name, _ in fields)
    return is_unread or (quantity.definition.tuning and not is_stated and bool(source.engine))


def changes_motion(quantity: Quantity, before: list[Value[Any]], after: list[Value[Any]]) -> bool:
    """For a setting that tunes a solver."""
    if quantity is Quantity.STEP_RATE:
        return abs(after[0].si - before[0].si) > STEP_CHANGE * before[0].si
    if quantity in TUNING_RANGES:
        low, high = TUNING_RANGES[quantity]
        return any(value.si < low or value.si > high for value in (*before, *after))
    return quantity is Quantity.ITERATIONS and 0 <= after[0].si <= TOO_FEW_ITERATIONS < before[0].si


def changed_quantity(
    pairing: Pairing,
    rule: str,
    subjects: tuple[Entity, Entity],
    holders: tuple[Holders, Holders],
    parameter: Parameter,
) -> Difference | None:
    quantity, definition = parameter.quantity, parameter.quantity.definition
    before, after = (
        values_of(own, parameter if pairing.same_format else as_stated_in(side.dialect, parameter))
        for own, side in zip(holders, pairing.scenes)
    )
    tolerance = getattr(pairing.tolerances, TOLERANCES.get(rule, "drive"))
    is_new = not (pairing.has_place_for(quantity, 0) or any(value.authored for value in before))
    if is_new and all(value.si in (0, -inf) for value in after):
        return None  # the source has none of it either
    if not any(value.authored for value in (*before, *after)) or same_values(
        before, after, quantity, tolerance
    ):
        return None
    ours, theirs = (
        next((value.field for value in own if value.field), None) for own in (before, after)
    )
    engines = [side.scene.engine for side in pairing.scenes]
    what = quantity.replace("-", " ") if definition.topic == "material" else str(ours)
    is_lost_in_engine = all(engines) and definition.topic == "body" and not definition.tuning
    if not (
        pairing.has_place_for(quantity) or (is_lost_in_engine and pairing.converted.scene.read_as)
    ):
        found = not_expressible(pairing.converted.dialect, quantity, what, *subjects)
    elif not (ours or pairing.same_format) and definition.tuning:
        return None  # a converter may tune the solver of an engine that the source does not know
    elif engines[1] and is_for_another_solver(pairing, quantity, is_stated=bool(theirs)):
        found = not_expressible(engines[1], quantity, what, *subjects)
    else:
        texts = values_text(before, quantity), values_text(after, quantity)
        found = Difference(rule, quantity, *subjects, texts, once=True)
        is_tuning = definition.tuning and not changes_motion(quantity, before, after)
        is_guess = quantity is Quantity.DYNAMIC_FRICTION and not (
            pairing.same_format or (ours and theirs) or all(engines)
        )
        found.severity = "warning" if is_tuning or is_guess else "error"
    found.fields = ours, theirs
    return found


def compare_settings(
    pairing: Pairing,
    rule: str,
    subjects: tuple[Entity, Entity],
    holders: tuple[Holders, Holders] | None = None,
    skip: Collection[Quantity] = COMPARED_ELSEWHERE,
    idle: Sequence[Setting] = (),
) -> Differences:
    """Of the two subjects, or of several `holders` that they stand for.

    `idle` has the settings without effect of those that the converted one stands for.
    """
    holders = holders or ([pairing.settings_of(subjects[0])], [pairing.settings_of(subjects[1])])
    parameters = {s.parameter.quantity: s.parameter for own in holders for one in own for s in one}
    for quantity, parameter in parameters.items():
        if quantity not in skip and (
            found := changed_quantity(pairing, rule, subjects, holders, parameter)
        ):
            ignored = (*subjects[1].idle, *idle) if found.values else ()
            yield with_ignored(found, pairing.converted.scene, ignored, [quantity])
