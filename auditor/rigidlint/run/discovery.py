"""Finding the scene files under the paths that a user gives."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rigidlint.config.lookup import Configs
from rigidlint.config.plugins import formats
from rigidlint.errors import UsageError
from rigidlint.run.sources import format_of
from rigidlint.scene.formats import LFS_POINTER

NEVER_ASSETS = ("__MACOSX", "__pycache__", "node_modules")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Target(NamedTuple):
    path: str  # as the user would write it
    real: str
    named: bool


def require_existing(path: str) -> None:
    if not os.path.lexists(path):
        raise UsageError(f"{path} does not exist")


def may_be_a_scene_in_lfs(entry: os.DirEntry[str]) -> bool:
    if any(entry.name.lower().endswith(found.shared_suffixes) for found in formats()):
        with suppress(OSError):
            return (
                entry.is_file()
                and entry.stat().st_size < 1024
                and Path(entry).read_bytes().startswith(LFS_POINTER)
            )
    return False


def walk(top: str, configs: Configs) -> Iterator[str]:
    """Scene files, and folders that cannot be listed, so that they are reported."""
    seen, folders, linked = set(), [top], list[str]()
    while folders or linked:
        folder = (folders or linked).pop()  # a real path is preferred to a link to it
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        try:
            entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
        except OSError:
            yield folder
            continue
        if folder != top and any(entry.name in ENVIRONMENT_MARKS for entry in entries):
            continue
        config = configs.for_folder(folder)
        for entry in entries:
            is_folder = os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()
            if entry.name.startswith(".") or entry.name in NEVER_ASSETS:
                continue
            if config.excludes(entry.path, is_folder=is_folder):
                continue
            if is_folder:
                (linked if entry.is_symlink() else folders).append(entry.path)
            elif format_of(entry.path) or may_be_a_scene_in_lfs(entry):
                yield entry.path


def discover(paths: Iterable[str], configs: Configs) -> list[Target]:
    """Each file once, however many ways lead to it."""
    targets: dict[str, Target] = {}
    for path in paths:
        require_existing(path)
        named = not os.path.isdir(path)
        for found in [path] if named else sorted(walk(path, configs), key=os.path.islink):
            real = os.path.realpath(found)
            if named or real not in targets:
                targets[real] = Target(found.removeprefix(f".{os.sep}"), real, named)
    return sorted(targets.values())
