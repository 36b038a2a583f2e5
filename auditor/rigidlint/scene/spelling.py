"""Suggestions for misspelt names and paths."""

import os
from collections.abc import Iterable
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path


def nearest(name: str, known: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_lower = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(name.lower(), by_lower, n=1, cutoff=cutoff)
    return by_lower[matches[0]] if matches else None


def evident(name: str, known: Iterable[str]) -> str | None:
    """What a misspelt name was meant to be, if it is very close to one and to no other."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    matches = get_close_matches(name.lower(), by_lower, n=2, cutoff=0.8)
    is_plain = len(matches) == 1 or name.lower() in by_lower
    scores = [SequenceMatcher(None, name.lower(), match).ratio() for match in matches]
    return by_lower[matches[0]] if matches and (is_plain or scores[0] > scores[1] + 0.04) else None


def near_match(path: str | Path) -> str | None:
    """The file that a missing path would name on Windows: with back-slashes, in any letter case."""
    top, *steps = Path(os.path.abspath(os.fspath(path).replace("\\", "/"))).parts
    try:
        for step in steps:
            if not os.path.lexists(os.path.join(top, step)):
                step = min(name for name in os.listdir(top) if name.casefold() == step.casefold())
            top = os.path.join(top, step)
    except (OSError, ValueError):
        return None
    return top if os.path.exists(top) else None


def is_utf8(path: str) -> bool:
    return path.encode(errors="replace") == os.fsencode(path)
