"""Doing costly work on a mesh once, in whichever variant or asset it turns up again."""

from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
import xxhash
from msgspec.structs import astuple

from rigidlint.scene.shapes import Faces

P = ParamSpec("P")
T = TypeVar("T")

MAX_BYTES = 64 << 20  # for the results of one function
ENTRY_BYTES = 1000  # a key, and a result of a few figures


def fingerprint(value: Any) -> Hashable:
    if isinstance(value, Faces):
        return tuple(map(fingerprint, astuple(value)))
    if isinstance(value, np.ndarray):
        content = xxhash.xxh3_128_digest(value.ravel("A").data)
        return content, value.shape, value.dtype, value.flags.fnc
    return xxhash.xxh3_128_digest(value) if isinstance(value, bytes) else value


def array_bytes(result: Any) -> int:
    parts = astuple(result) if isinstance(result, Faces) else [result]
    return sum(part.nbytes for part in parts if isinstance(part, np.ndarray))


def remembered(function: Callable[P, T]) -> Callable[P, T]:
    """As `functools.cache`, by the content of arrays and bytes. A result must not be changed."""
    known: dict[Hashable, T] = {}
    held = 0

    @wraps(function)
    def recall(*arguments: P.args, **named: P.kwargs) -> T:
        nonlocal known, held
        key = *map(fingerprint, arguments), *named.items()
        if (result := known.get(key)) is None:
            result = function(*arguments, **named)
            if held > MAX_BYTES:
                known, held = {}, 0
            known[key] = result
            held += ENTRY_BYTES + array_bytes(result)
        return result

    return recall
