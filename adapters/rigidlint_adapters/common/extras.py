"""Libraries that only some formats need."""

from importlib import import_module
from typing import Any

from rigidlint.scene import UnreadableError


def robots_library(name: str) -> Any:
    try:
        return import_module(name)
    except ImportError:
        raise UnreadableError(
            f'it needs {name}, from the robots extra: run `pip install ".[robots]"` in a clone of '
            "rigidlint"
        ) from None
