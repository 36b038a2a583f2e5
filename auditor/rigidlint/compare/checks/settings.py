"""Comparing settings, quantity by quantity, whatever holds them."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from rigidlint.compare.differences import Difference, Differences, differ, not_expressible
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.wording import number, quote
from rigidlint.scene import Entity, Parameter, Quantity, Setting, Value, Vector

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

# Left out, these mean the same in every engine.
SAME_DEFAULT_EVERYWHERE = (
    Quantity.FORCES,
    Quantity.TORQUES,
    Quantity.GRAVITY_COMPENSATION,
    Quantity.ENABLED,
)

Holders = Sequence[Sequence[Setting]]  # the settings of each of several things


def values_of(holders: Holders, parameter: Parameter) -> list[Value[Any]]:
    """Every value that they give a quantity. One that leaves it out has the default."""
    quantity, default = parameter.quantity, parameter.default
    absent = Value(quantity.definition.default if default is None else default, "", authored=False)
    return [
        value
        for settings in holders
        for value in [s.value for s in settings if s.parameter.quantity is quantity] or [absent]
    ]


def components(value: Value[Any]) -> Vector:
    return value.si if isinstance(value.si, tuple) else (value.si,)


def same_value(first: Value[Any], second: Value[Any], quantity: Quantity, tolerance: float) -> bool:
    """A number may be given for each direction. Against a single one, the first counts."""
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
        texts = [number(value.si) for value in values]
    else:
        texts = [quote(value) if value.field else "left out" for value in values]
    distinct = list(dict.fromkeys(texts))
    return "; ".join(distinct[:3]) + "; …" * (len(distinct) > 3)


def changed_quantity(
    pairing: Pairing,
    rule: str,
    subjects: tuple[Entity, Entity],
    holders: tuple[Holders, Holders],
    parameter: Parameter,
) -> Difference | None:
    quantity, definition = parameter.quantity, parameter.quantity.definition
    before, after = (values_of(own, parameter) for own in holders)
    tolerance = (
        pairing.tolerances.contact if rule == "contact-changed" else pairing.tolerances.world
    )
    if not any(value.authored for value in (*before, *after)) or same_values(
        before, after, quantity, tolerance
    ):
        return None
    ours, theirs = (
        next((value.field for value in own if value.field), None) for own in (before, after)
    )
    if not pairing.has_place_for(quantity):
        what = quantity.replace("-", " ") if definition.topic == "material" else str(ours)
        found = not_expressible(pairing.converted.dialect, quantity, what, *subjects)
    elif not (ours or pairing.same_format) and definition.topic == "solver":
        return None  # a converter may tune the solver of an engine that the source does not know
    else:
        texts = values_text(before, quantity), values_text(after, quantity)
        found = Difference(rule, quantity, *subjects, texts, once=True)
        # Between formats, what holds where a value is left out depends on the engine.
        certain = pairing.same_format or (ours and theirs) or quantity in SAME_DEFAULT_EVERYWHERE
        found.severity = "error" if certain and not definition.tuning else "warning"
    found.fields = ours, theirs
    return found


def compare_settings(
    pairing: Pairing,
    rule: str,
    subjects: tuple[Entity, Entity],
    holders: tuple[Holders, Holders] | None = None,
    skip: frozenset[Quantity] = frozenset(),
) -> Differences:
    """Of the two subjects, or of several `holders` that they stand for."""
    holders = holders or ([subjects[0].settings], [subjects[1].settings])
    parameters = {s.parameter.quantity: s.parameter for own in holders for one in own for s in one}
    for quantity, parameter in parameters.items():
        is_ours = quantity not in COMPARED_ELSEWHERE and quantity not in skip
        if is_ours and (found := changed_quantity(pairing, rule, subjects, holders, parameter)):
            yield found
