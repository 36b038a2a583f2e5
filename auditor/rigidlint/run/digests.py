"""Fingerprints of the files that a result depends on."""

import os
from collections.abc import Mapping

import xxhash

from rigidlint.scene.formats import Stamp, stamp

Digests = list[tuple[bytes, str]]  # paths are bytes, since a name need not be valid text


def digest(path: str | bytes) -> str:
    """Of the content: an edit can keep a file's size and its modification time."""
    if not os.path.isfile(path):
        return "special" if os.path.exists(path) else "missing"
    hasher = xxhash.xxh3_128(os.fsencode(os.path.realpath(path)))
    try:
        with open(path, "rb", buffering=0) as file:
            while chunk := file.read(1 << 20):
                hasher.update(chunk)
    except OSError as error:
        return f"error {error.errno}"
    return hasher.hexdigest()


def digests_of(dependencies: Mapping[str, Stamp]) -> Digests | None:
    """None if any file has changed since it was first looked at."""
    digests = [(os.fsencode(path), digest(path)) for path in dependencies]
    return digests if all(stamp(path) == seen for path, seen in dependencies.items()) else None
