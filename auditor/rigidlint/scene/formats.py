"""The contract between the auditor and an adapter."""

import os
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from rigidlint.scene.graph import Scene

Stamp = tuple[int, ...] | None
LFS_POINTER = b"version https://git-lfs"


class UnreadableError(Exception):
    """Nothing of a file can be audited. The message gives the cause in plain words."""


def stamp(path: str) -> Stamp:
    """Changes whenever the file does. None where there is no file."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


class Reading(Struct):
    """One reading of one asset: its options, and every file that the result depends on."""

    packages: Mapping[str, str] = {}
    dependencies: dict[str, Stamp] = {}
    parts: set[str] = set()
    reusable: bool = True  # False where the result rests on more than those files

    def depend_on(self, path: str | Path, *, part: bool = False) -> None:
        """Call before a file is looked for. A `part` is audited through this asset alone."""
        name = os.path.abspath(path)
        if name not in self.dependencies:
            self.dependencies[name] = stamp(name)
        if part and self.dependencies[name]:
            self.parts.add(os.path.realpath(name))

    def require(self, path: str | Path, *, part: bool = False) -> None:
        """Depend on a file, and raise `UnreadableError` unless it has content to read."""
        self.depend_on(path, part=part)
        try:
            if not stat.S_ISREG(os.stat(path).st_mode):
                raise UnreadableError("it is not a regular file")
            with open(path, "rb") as file:
                head = file.read(len(LFS_POINTER))
        except FileNotFoundError:
            raise UnreadableError("the file does not exist") from None
        except OSError as error:
            raise UnreadableError(f"it cannot be opened: {error.strerror}") from None
        except ValueError:
            raise UnreadableError("that is not a valid file name") from None
        if not head:
            raise UnreadableError("the file is empty")
        if head == LFS_POINTER:
            raise UnreadableError("it is a Git LFS pointer, not the asset: run `git lfs pull`")


class Format(Struct, frozen=True, kw_only=True):
    """What an entry point in the group `rigidlint.formats` names. Keep it cheap to import."""

    name: str
    # Takes a Path or an accepted object. Yields the scene, then any others that the file holds.
    read: Callable[[Any, Reading], Iterator[Scene]]
    suffixes: tuple[str, ...] = ()
    shared_suffixes: tuple[str, ...] = ()  # also used by other files, so `recognises` decides
    recognises: Callable[[Path], bool] = lambda path: False
    accepts: Callable[[object], bool] = lambda source: False  # objects in memory
    variables: tuple[str, ...] = ()  # prefixes of the environment variables that its library reads
    thread_variable: str | None = None  # the one that limits that library's threads
