"""Field values from their text, or from JSON's own numbers and lists."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from rigidlint.scene import Array

WIDTHS = {"Vec2f": 2, "Vec2d": 2, "Vec3f": 3, "Vec3d": 3, "Rotation": 4, "Matrix3f": 9}
QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
NOT_ITS_TYPE = (ValueError, TypeError, OverflowError, KeyError)
BOOLEANS = {"true": True, "false": False}


def integer(word: str) -> int:
    return int(word, 16 if "x" in word.lower() else 10)


def words(raw: Any) -> list[str]:
    if isinstance(raw, str):
        return raw.replace(",", " ").split()
    return list(map(str, raw)) if isinstance(raw, list) else [str(raw)]


def array(raw: Any, kind: type) -> Array:
    if not isinstance(raw, str):
        return np.array(raw, kind).reshape(-1)
    text = raw.replace(",", " ")
    if text.isspace() or not text:
        return np.empty(0, kind)
    if kind is int and ("x" in text or "X" in text):
        return np.array([integer(word) for word in text.split()], kind)
    return np.fromstring(text, kind, sep=" ")


def strings(raw: Any) -> list[str]:
    """A lone string without its quotes is a common slip, which players accept."""
    if not isinstance(raw, str):
        return words(raw)
    quoted = [re.sub(r'\\(["\\])', r"\1", text) for text in QUOTED.findall(raw)]
    return quoted or ([raw.strip()] if raw.strip() else [])


def numbers(raw: Any, count: int) -> tuple[float, ...]:
    found = tuple(map(float, words(raw)))
    if len(found) != count:
        raise ValueError(raw)
    return found


def word(raw: Any) -> str:
    (found,) = words(raw)
    return found


@cache
def parser_for(field_type: str) -> Callable[[Any], Any]:
    """The parser raises one of `NOT_ITS_TYPE`."""
    item, width = field_type[2:], WIDTHS.get(field_type[2:])
    if item == "String":
        return strings
    if field_type[0] == "M":
        shape = (-1, width) if width else (-1,)
        return lambda raw: array(raw, int if item == "Int32" else float).reshape(shape)
    if width:
        return lambda raw: numbers(raw, width)
    if item == "Int32":
        return lambda raw: int(np.int32(integer(word(raw))))
    return (
        (lambda raw: BOOLEANS[word(raw).lower()])
        if item == "Bool"
        else lambda raw: float(word(raw))
    )


def describe(field_type: str) -> str:
    item = field_type[2:]
    one = {"Bool": "true or false", "Int32": "a whole number"}.get(item, "one number")
    if item in WIDTHS:
        one = f"{WIDTHS[item]} numbers"
    return one if field_type[0] == "S" else f"a list with {one} per entry"


def empty_value(field_type: str) -> str:
    """What a prototype's field holds if it declares no value."""
    special = {"SFBool": "false", "SFRotation": "0 0 1 0", "SFMatrix3f": "1 0 0 0 1 0 0 0 1"}
    zeros = "0 " * WIDTHS.get(field_type[2:], 1) if field_type.startswith("SF") else ""
    return "" if field_type.endswith("Node") else special.get(field_type, zeros)
