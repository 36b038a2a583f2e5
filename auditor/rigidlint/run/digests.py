"""Fingerprints of the files that a result depends on."""

import os
import time
from collections.abc import Mapping
from functools import lru_cache

import xxhash

from rigidlint.scene.formats import Stamp, stamp

Digests = list[tuple[bytes, str]]  # paths are bytes, since a name need not be valid text


# File systems keep times coarsely, so two quick edits can leave one stamp.
SETTLED_NANOSECONDS = 3 * 10**9


def digest(path: str | bytes) -> str:
    """Of the content. A file that has long been as it is, is read once in a process."""
    seen = stamp(os.fsdecode(path))
    if seen is None:
        return "missing"
    is_settled = time.time_ns() - max(seen.modified, seen.changed) > SETTLED_NANOSECONDS
    real = os.fsencode(os.path.realpath(path))
    return (known_digest if is_settled else known_digest.__wrapped__)(real, seen)


@lru_cache(maxsize=1 << 16)
def known_digest(real: bytes, seen: Stamp) -> str:
    if not os.path.isfile(real):
        return "special"
    hasher = xxhash.xxh3_128(real)
    try:
        with open(real, "rb", buffering=0) as file:
            while chunk := file.read(1 << 20):
                hasher.update(chunk)
    except OSError as error:
        return f"error {error.errno}"
    return hasher.hexdigest()


def digests_of(dependencies: Mapping[str, Stamp]) -> Digests | None:
    """None if any file has changed since it was first looked at."""
    digests = [(os.fsencode(path), digest(path)) for path in dependencies]
    return digests if all(stamp(path) == seen for path, seen in dependencies.items()) else None
