"""Waiting until something changes that a run rests on."""

import os
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

import watchfiles

from rigidlint.config.options import FILE_NAMES
from rigidlint.paths import absolute, lies_in
from rigidlint.run.sources import format_of
from rigidlint.scene.spelling import is_utf8

QUIET_MILLISECONDS = 25  # an editor saves in several steps, which are taken as one
Events = Generator[set[tuple[watchfiles.Change, str]], None, None]


def folders_above(paths: Iterable[str]) -> set[str]:
    return {
        str(above)
        for folder in set(map(os.path.dirname, paths))
        for above in Path(folder, "_").parents
    }


def both_ends(paths: Iterable[str]) -> set[str]:
    """A change behind a link may be announced by either name."""
    return {end for path in paths for end in (absolute(path), os.path.realpath(path))}


class Watch:
    """Folders are watched one by one, since those that a run leaves out may be huge."""

    def __init__(self, paths: Sequence[str]) -> None:
        self.paths = paths
        self.files: set[str] = set()  # whether they exist or not
        self.folders: set[str] = set()
        self.unwatched: set[str] = set()  # watchfiles takes only names that are UTF-8
        self.events: Events | None = None

    def rest_on(self, files: Iterable[str]) -> None:
        self.files |= both_ends(files)

    def extend(self, searched: Iterable[str]) -> bool:
        """Also watch these folders, and those of the files. Gives whether any is new."""
        self.rest_on(self.paths)
        wanted = both_ends(searched) | folders_above([*self.files, absolute("_")])
        existing = set(filter(os.path.isdir, wanted))
        folders = set(filter(is_utf8, existing))
        self.unwatched = existing - folders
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
        leading, given = folders_above(self.files), both_ends(self.paths)
        try:
            for events in self.events or ():
                self.folders -= {path for kind, path in events if kind is watchfiles.Change.deleted}
                if any(path in leading or self.matters(path, given) for _, path in events):
                    return
        except RuntimeError:  # watchfiles stops at a name that is not UTF-8, so it must start again
            self.folders.clear()

    def matters(self, path: str, given: set[str]) -> bool:
        name = os.path.basename(path)
        if path in self.files or name in FILE_NAMES:
            return True
        is_searched = not name.startswith(".") and any(lies_in(path, top) for top in given)
        return is_searched and bool(format_of(path) or os.path.isdir(path))

    def close(self) -> None:
        if self.events:
            self.events.close()
