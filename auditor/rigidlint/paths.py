"""Paths as users give them, and writing to one."""

import os
import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress


def absolute(path: str) -> str:
    """`abspath` alone would drop `link/..` without following the link."""
    before, dots, after = path.rpartition(f"{os.sep}..{os.sep}")
    return os.path.abspath(os.path.join(os.path.realpath(before + dots), after) if dots else path)


def lies_in(path: str, folder: str) -> bool:
    return path.startswith(os.path.join(folder, ""))


def shown_path(file: str | None, given: Collection[str]) -> str | None:
    """A layer's path in the manner of the paths that the user gave."""
    if file is None or not os.path.isabs(file):
        return file
    for path in given:
        if absolute(path) == file:
            return path
    return file if any(map(os.path.isabs, given)) else os.path.relpath(file)


def same_file(first: str, second: str) -> bool:
    """Through any link, hard or symbolic."""
    with suppress(OSError, ValueError):
        return os.path.samefile(first, second)
    return False


def write_atomically(path: str, data: bytes) -> None:
    """The file is either as it was or whole, and keeps its owner and mode. Raises `OSError`."""
    target = os.path.realpath(path)
    with tempfile.TemporaryDirectory(dir=os.path.dirname(target), prefix=".rigidlint") as folder:
        with open(draft := os.path.join(folder, "draft"), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            status = os.stat(target)
            with suppress(PermissionError, AttributeError):  # not for everyone, nor on Windows
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copymode(target, draft)
        os.replace(draft, target)
