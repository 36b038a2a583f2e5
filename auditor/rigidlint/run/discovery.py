"""Finding the scene files under the paths that a user gives."""

import os
import re
from collections.abc import Iterable, Iterator
from mimetypes import MimeTypes
from typing import NamedTuple

from rigidlint.config.lookup import Configs
from rigidlint.config.plugins import formats
from rigidlint.errors import UsageError
from rigidlint.run.sources import format_of, is_companion
from rigidlint.scene.formats import is_lfs_pointer

NEVER_ASSETS = ("__MACOSX", "__pycache__", "node_modules")
FILE_SUFFIX = re.compile(r"(?i)\.(md|rst|ya?ml|toml|cfg|log|mtl|mdl|exr|hdr|so[.\d]*)$")
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Target(NamedTuple):
    path: str  # as the user would write it
    real: str
    named: bool


def require_existing(path: str) -> None:
    try:
        os.lstat(path)
    except PermissionError as error:
        raise UsageError(f"{path} cannot be reached: {error.strerror}") from None
    except (OSError, ValueError):
        raise UsageError(f"{path} does not exist") from None


def is_named_as_a_file(name: str) -> bool:
    """A dot alone does not tell: `franka.v2` may be a folder."""
    is_known = MimeTypes().guess_type(name)[0] or FILE_SUFFIX.search(name)
    return bool(is_known) or is_companion(name)


def may_hide_a_scene(entry: os.DirEntry[str]) -> bool:
    """Whether something that is in no known format may be a scene, or a folder of them, unseen."""
    has_shared_suffix = any(entry.name.lower().endswith(f.shared_suffixes) for f in formats())
    if not (has_shared_suffix or entry.is_symlink()):
        return False
    if not os.access(entry, os.R_OK):  # a link that leads nowhere may have led to a folder
        return has_shared_suffix or not is_named_as_a_file(entry.name)
    return has_shared_suffix and is_lfs_pointer(entry.path)


def walk(top: str, configs: Configs) -> Iterator[str]:
    """Scene files, and whatever may be or hold one and cannot be opened, so that it is reported."""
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
            elif format_of(entry.path) or may_hide_a_scene(entry):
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
