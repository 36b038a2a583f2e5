"""The contract between the auditor and an adapter."""

import os
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import Struct

from rigidlint.scene.engines import Engine
from rigidlint.scene.graph import Scene
from rigidlint.scene.spelling import near_match


class FileStamp(NamedTuple):
    inode: int
    size: int
    modified: int  # in nanoseconds
    changed: int  # likewise. Unlike the other, no program can set it back


Stamp = FileStamp | None
LFS_POINTER = b"version https://git-lfs"


class UnreadableError(Exception):
    """Nothing of a file can be audited. The message gives the cause in plain words."""


class NotAnAssetError(UnreadableError):
    """A file only looks like a scene, as a template does. In a folder it is skipped."""


class InvalidValueError(UnreadableError):
    """A file is refused for a value that is invalid in whatever other file includes it."""


def is_lfs_pointer(path: str) -> bool:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(len(LFS_POINTER)) == LFS_POINTER
    return False


def stamp(path: str) -> Stamp:
    """Changes whenever the file does. None where there is no file."""
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return FileStamp(status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return None


class Reading(Struct):
    """One reading of one asset: its options, and every file that the result depends on."""

    packages: Mapping[str, str] = {}
    engine: Engine | None = None  # read the file as this one does
    dependencies: dict[str, Stamp] = {}
    parts: set[str] = set()  # the files that it pulls in
    layers: set[str] = set()  # those of them that make up the asset itself, not a thing in it
    fragments: set[str] = set()  # those that are pasted in as text, and need not be valid alone
    unsaved_edits: bool = False  # whether a file that this process has open is read with its edits
    folds_copies: bool = False  # whether an adapter may list copies in `Scene.repeats`, unread
    reusable: bool = True  # False where the result rests on more than those files
    drafts: Mapping[str, bytes] = {}  # by real path, what is to be read in place of a file
    kept_open: list[Any] = []  # such as layers, which a worker holds while it reads the next asset
    memory: dict[Any, Any] = {}  # what an adapter keeps for its next reading of the same asset

    def draft_of(self, path: str | Path) -> bytes | None:
        return self.drafts.get(os.path.realpath(path)) if self.drafts else None

    def read_bytes(self, path: str | Path) -> bytes:
        return self.draft_of(path) or Path(path).read_bytes()

    def depend_on(self, path: str | Path, *, part: bool = False) -> None:
        """Call before a file is looked for. A `part` is one that this asset pulls in."""
        name = os.path.abspath(path)
        if name not in self.dependencies:
            self.dependencies[name] = stamp(name)
        if part and self.dependencies[name]:
            self.parts.add(os.path.realpath(name))

    def require(self, path: str | Path, *, part: bool = False) -> None:
        """Depend on a file, and raise `UnreadableError` unless it has content to read."""
        self.depend_on(path, part=part)
        if self.draft_of(path):
            return
        try:
            if stat.S_ISDIR(mode := os.stat(path).st_mode):
                os.scandir(path).close()  # to learn why a folder could not be searched
            if not stat.S_ISREG(mode):
                raise UnreadableError("it is not a regular file")
            with open(path, "rb") as file:
                head = file.read(len(LFS_POINTER))
        except FileNotFoundError:
            raise UnreadableError(self.why_missing(path)) from None
        except OSError as error:
            raise UnreadableError(f"it cannot be opened: {error.strerror}") from None
        except ValueError:
            raise UnreadableError("that is not a valid file name") from None
        if not head:
            raise UnreadableError("the file is empty")
        if head == LFS_POINTER:
            raise UnreadableError("it is a Git LFS pointer, not the asset: run `git lfs pull`")

    def why_missing(self, path: str | Path) -> str:
        if os.path.islink(path):
            return f"it is a link to {os.readlink(path)}, which does not exist"
        if not (found := near_match(path)):
            return "the file does not exist"
        self.depend_on(found)
        written = Path(os.path.abspath(path)).parts
        same = next(n for n, (a, b) in enumerate(zip_longest(written, Path(found).parts)) if a != b)
        return (
            f"the file does not exist, but {Path(*Path(found).parts[same:]).as_posix()} does: "
            "write it in that letter case, with forward slashes"
        )


class Format(Struct, frozen=True, kw_only=True):
    """What an entry point in the group `rigidlint.formats` names. Keep it cheap to import."""

    name: str
    # Takes a Path or an accepted object. Yields the scene, then any others that the file holds.
    read: Callable[[Any, Reading], Iterator[Scene]]
    suffixes: tuple[str, ...] = ()
    shared_suffixes: tuple[str, ...] = ()  # also used by other files, so `recognises` decides
    recognises: Callable[[Path], bool] = lambda path: False
    accepts: Callable[[object], bool] = lambda source: False  # objects in memory
    companion_suffixes: tuple[str, ...] = ()  # of files that scenes name, such as meshes
    has_unsaved_edits: Callable[[], bool] = lambda: False  # to files that this process has open
    variables: tuple[str, ...] = ()  # prefixes of the environment variables that its library reads
    thread_variable: str | None = None  # the one that limits that library's threads
    # Gives the path and the content of a file that lies over an asset, and so far changes nothing.
    overlay: Callable[[str], tuple[str, bytes]] | None = None
