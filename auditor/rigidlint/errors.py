"""The errors that callers are meant to catch."""

from collections.abc import Iterable

from rigidlint.scene.spelling import nearest


class UsageError(ValueError):
    """Bad arguments or configuration, or nothing to audit."""


class OptionError(UsageError, TypeError):
    """A keyword of the API that does not exist, or has a value of the wrong type."""


class PluginError(Exception):
    """An installed extension cannot be loaded."""


def unknown(kind: str, name: str, known: Iterable[str]) -> UsageError:
    guess = nearest(name, known, cutoff=0.4)
    return UsageError(f'unknown {kind} "{name}"' + (f'; did you mean "{guess}"?' if guess else ""))
