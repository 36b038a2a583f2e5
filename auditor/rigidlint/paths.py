"""Paths as users give them."""

import os
from collections.abc import Collection


def absolute(path: str) -> str:
    """`abspath` alone would drop `link/..` without following the link."""
    before, dots, after = path.rpartition(f"{os.sep}..{os.sep}")
    return os.path.abspath(os.path.join(os.path.realpath(before + dots), after) if dots else path)


def shown_path(file: str | None, given: Collection[str]) -> str | None:
    """A layer's path in the manner of the paths that the user gave."""
    if file is None or not os.path.isabs(file):
        return file
    for path in given:
        if absolute(path) == file:
            return path
    return file if any(map(os.path.isabs, given)) else os.path.relpath(file)
