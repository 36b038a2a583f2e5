"""How messages show numbers and values."""

from collections.abc import Iterable
from math import inf
from typing import Any

from rigidlint.scene import Engines, Parameter, Quantity, Value


def number(amount: Any, digits: int = 4) -> str:
    """A number, a flag or a vector, as short as it can be."""
    if isinstance(amount, bool):
        return str(amount).lower()
    if isinstance(amount, str):
        return amount
    if isinstance(amount, Iterable):
        return ", ".join(number(item, digits) for item in amount)
    rounded = float(f"{amount:.{digits}g}") + 0.0
    return (
        f"{rounded:.0f}" if 1000 <= abs(rounded) < 1e7 and digits < 5 else f"{rounded:.{digits}g}"
    )


def length(metres: float) -> str:
    return f"{number(metres * 1000, 3)} mm" if abs(metres) < 0.1 else f"{number(metres, 3)} m"


def quote(value: Value[Any], unit: str = "") -> str:
    """The field as it was written, with the SI amount beside it where that differs."""
    written = value.si if value.written is None else value.written
    text = f"{value.field} = {number(written, 7)}"
    if not value.authored:
        return f"{text} (the default)"
    return (
        text
        if not unit or number(written) == number(value.si)
        else f"{text} ({number(value.si)} {unit})"
    )


def unit_of(quantity: Quantity) -> str:
    """Its unit, or nothing where that depends on whether a joint turns or slides."""
    return "" if quantity.definition.slide_unit else quantity.definition.unit


def allowed_range(parameter: Parameter) -> str:
    low, high = parameter.low, parameter.high
    if low == -inf and high == inf:
        text = "finite"
    elif high == inf:
        text = "above 0" if 0 < low < 1e-30 else f"{number(low)} or more"
    else:
        text = f"from {number(low, 3)} to {number(high, 3)}"
    return ", or ".join([text, *(number(s) for s in parameter.sentinels if s < low)])


def plural(count: int, noun: str) -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {noun[:-1]}ies" if noun.endswith("y") else f"{count:,} {noun}s"


def names_of(engines: Engines) -> str:
    names = [engine.name for engine in engines]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
