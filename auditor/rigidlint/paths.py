"""Paths as users give them."""

import os


def absolute(path: str) -> str:
    """`abspath` alone would drop `link/..` without following the link."""
    before, dots, after = path.rpartition(f"{os.sep}..{os.sep}")
    return os.path.abspath(os.path.join(os.path.realpath(before + dots), after) if dots else path)
