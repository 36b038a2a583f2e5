"""Field values from their text, or from JSON's own numbers and lists."""

import re
from typing import Any

import numpy as np

from rigidlint.scene import Array

WIDTHS = {"Vec2f": 2, "Vec2d": 2, "Vec3f": 3, "Vec3d": 3, "Rotation": 4, "Matrix3f": 9}
QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"', re.DOTALL)
BOOLEANS = {"true": True, "false": False}


def integer(word: str) -> int:
    return int(word, 16 if "x" in word.lower() else 10)


def words(raw: Any) -> list[str]:
    if isinstance(raw, str):
        return raw.replace(",", " ").split()
    return [str(item) for item in raw] if isinstance(raw, list) else [str(raw)]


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


def parse_value(raw: Any, field_type: str) -> Any:
    """Raises ValueError, TypeError or OverflowError where it is not of that type."""
    item = field_type[2:]
    if item == "String":
        return strings(raw)
    if field_type[0] == "M":
        flat = array(raw, int if item == "Int32" else float)
        return flat.reshape(-1, WIDTHS[item]) if item in WIDTHS else flat
    found = words(raw)
    if len(found) != WIDTHS.get(item, 1) or (item == "Bool" and found[0].lower() not in BOOLEANS):
        raise ValueError(raw)
    if item in WIDTHS:
        return tuple(map(float, found))
    if item == "Int32":
        return int(np.int32(integer(found[0])))
    return BOOLEANS[found[0].lower()] if item == "Bool" else float(found[0])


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
