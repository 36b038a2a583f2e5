"""Values as the text in which unexamined physics is kept and compared."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xxhash

MAX_ITEMS = 64  # a longer list, such as a mesh's points, is known by a hash


def hashed(data: bytes) -> str:
    return f"#{xxhash.xxh3_64_hexdigest(data)}"


def items_of(value: Any) -> Iterator[str]:
    if isinstance(value, bool | np.bool_):
        yield str(value).lower()
    elif isinstance(value, float | np.floating):
        yield f"{value + 0.0:.7g}"
    elif isinstance(value, str):
        yield from value.split()
    elif hasattr(value, "__len__"):
        for item in value:
            yield from items_of(item)
    else:
        yield str(value)


def as_text(value: Any) -> str:
    """A flag, number or word, or any nesting of lists of them, with spaces between the items."""
    if hasattr(value, "__len__") and not isinstance(value, str) and len(value) > MAX_ITEMS:
        array = np.asarray(value)
        data = (
            array.astype(np.float32).tobytes()
            if array.dtype.kind in "biuf"
            else " ".join(items_of(value)).encode(errors="replace")
        )
        return f"{len(value)} items {hashed(data)}"
    return " ".join(items_of(value))
