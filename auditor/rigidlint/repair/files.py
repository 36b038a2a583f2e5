"""Which files may be written, how their changes read, and writing them."""

import os
import stat
from collections.abc import Collection, Mapping
from difflib import unified_diff
from pathlib import Path

from msgspec import Struct

from rigidlint.paths import lies_in, write_atomically


class Touch(Struct, frozen=True):
    """An edit as any asset that uses its file can recognise it."""

    kind: str  # of the entity
    site: str  # its `Location`, as text
    field: str
    effect: str


class Draft(Struct):
    before: bytes | None  # None for a new file
    after: bytes
    touches: list[Touch] = []


def stored(path: str) -> bytes | None:
    return Path(path).read_bytes() if os.path.isfile(path) else None


def why_not_writable(path: str, roots: Collection[str], frozen: Collection[str]) -> str | None:
    """`roots` are the real paths that were given. Other assets need `frozen` files unchanged."""
    real, name = os.path.realpath(path), os.path.basename(path)
    if not roots:
        return "no overlay can be written for it"
    if not any(real == root or lies_in(real, root) for root in roots):
        return f"{name} is outside the given paths"
    if real in frozen and not os.path.exists(real):
        return f"another asset of that name would have {name} as its overlay too"
    if real in frozen:
        return f"other assets use {name}, and the change is not right for all of them"
    status = os.stat(real) if os.path.exists(real) else None
    if status and not status.st_mode & stat.S_IWUSR:
        return f"{name} is read-only"
    if status and status.st_nlink > 1:
        return f"{name} has other hard links, which writing it whole would cut"
    return None


def as_diff(name: str, draft: Draft) -> str:
    """Empty for a file that is not text."""
    sides = draft.before or b"", draft.after
    if any(b"\0" in side[:1024] for side in sides):
        return ""
    before, after = (side.decode(errors="replace").removesuffix("\n").split("\n") for side in sides)
    return "\n".join(
        unified_diff(
            before * bool(draft.before),
            after,
            name if draft.before else os.devnull,
            name,
            n=2,
            lineterm="",
        )
    )


def write_all(drafts: Mapping[str, Draft]) -> str | None:
    """Those of one asset. Gives the reason if they were not all written."""
    try:
        for file, draft in drafts.items():
            if stored(file) not in (draft.before, draft.after):
                return f"{os.path.basename(file)} has changed since it was read"
        for file, draft in drafts.items():
            if stored(file) != draft.after:  # another asset may have needed the same
                write_atomically(file, draft.after)
    except OSError as error:
        return f"{os.path.basename(file)} cannot be written: {error.strerror}"
    return None
