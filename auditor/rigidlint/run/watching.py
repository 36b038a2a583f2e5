"""Waiting until something changes that a run rests on."""

import os
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

import watchfiles

from rigidlint.config.options import FILE_NAMES
from rigidlint.paths import absolute, lies_in
from rigidlint.run.sources import format_of

QUIET_MILLISECONDS = 25  # an editor saves in several steps, which are taken as one
Events = Generator[set[tuple[watchfiles.Change, str]], None, None]


def folders_above(paths: Iterable[str]) -> set[str]:
    return {
        str(above)
        for folder in set(map(os.path.dirname, paths))
        for above in Path(folder, "_").parents
    }


class Watch:
    """Folders are watched one by one, since those that a run leaves out may be huge."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.given = list(map(absolute, paths))
        self.files = set(self.given)  # whether they exist or not
        self.folders: set[str] = set()
        self.events: Events | None = None

    def rest_on(self, files: Iterable[str]) -> None:
        """A link is watched at both of its ends."""
        for file in {absolute(file) for file in files} - self.files:
            self.files |= {file, os.path.realpath(file)}

    def extend(self, searched: Iterable[str]) -> bool:
        """Also watch these folders, and those of the files. Gives whether any is new."""
        wanted = {*map(absolute, searched), *folders_above([*self.files, absolute("_")])}
        folders = set(filter(os.path.isdir, wanted))
        is_new, self.folders = not folders <= self.folders, folders
        if is_new:
            self.close()
            self.events = watchfiles.watch(
                *folders,
                watch_filter=None,
                recursive=False,
                step=QUIET_MILLISECONDS,
                rust_timeout=4 * QUIET_MILLISECONDS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            next(self.events)  # only this starts it
        return is_new

    def wait(self) -> None:
        leading = folders_above(self.files)
        for events in self.events or ():
            self.folders -= {path for kind, path in events if kind is watchfiles.Change.deleted}
            if any(path in leading or self.matters(path) for _, path in events):
                return

    def matters(self, path: str) -> bool:
        name = os.path.basename(path)
        if path in self.files or name in FILE_NAMES:
            return True
        is_searched = not name.startswith(".") and any(lies_in(path, top) for top in self.given)
        return is_searched and bool(format_of(path) or os.path.isdir(path))

    def close(self) -> None:
        if self.events:
            self.events.close()
