"""Which file of a converted folder goes with which source."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from itertools import product
from pathlib import PurePath
from typing import Any, NamedTuple

from rigidlint.results.reports import FileResult
from rigidlint.run.parts import looks_like_a_layer

Keys = Callable[[PurePath], Iterable[Hashable]]


def without_suffix(path: PurePath) -> PurePath:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")


def folder_names(path: PurePath) -> Iterable[Hashable]:
    """Converters turn `arm.urdf` into `arm/anything.usda`, so the stem counts as a folder."""
    if looks_like_a_layer(str(path), "."):  # all that is left of a conversion that failed
        return []
    return [re.sub(r"\W", "_", part).casefold() for part in without_suffix(path).parts]


def as_file(path: PurePath) -> Iterable[Hashable]:
    return [str(without_suffix(path)).casefold()]


def as_folder(path: PurePath) -> Iterable[Hashable]:
    """`north/lamp/Tall Lamp.usda` has the key that `as_file` gives `north/lamp.xml`."""
    return [str(path.parent).casefold()]


class FilePair(NamedTuple):
    source: Any  # a path, or an object in memory
    converted: Any
    guessed_by: str | None = None

    def real_path(self, side: int) -> str:
        return os.path.realpath(self.converted if side else self.source)


class Folder:
    """One side's files, and which of them have found a partner."""

    def __init__(self, folder: str, files: list[FileResult]) -> None:
        self.files = files
        self.relative = {file.path: PurePath(os.path.relpath(file.path, folder)) for file in files}
        self.paired: set[str] = set()

    def unpaired_assets(self) -> list[FileResult]:
        return [file for file in self.assets() if file.path not in self.paired]

    def unpaired(self) -> list[FileResult]:
        return [file for file in self.files if file.path not in self.paired]

    def assets(self) -> list[FileResult]:
        return [file for file in self.files if file.status != "part"]

    def grouped(self, files: list[FileResult], keys_of: Keys) -> dict[Hashable, list[FileResult]]:
        """The files by key. A part counts only where no asset has its key."""
        groups = defaultdict(list)
        for file in files:
            for key in dict.fromkeys(keys_of(self.relative[file.path])):
                groups[key].append(file)
        return {
            key: [file for file in group if file.status != "part"] or group
            for key, group in groups.items()
        }


def pairs_by(
    source: Folder,
    converted: Folder,
    *keys_of: Keys,
    among: Callable[[Folder], list[FileResult]] = Folder.unpaired,
    several: bool = False,
    guess: str | None = None,
) -> Iterator[FilePair]:
    """Pair the files that share a key. Unless `several`, no other file may have that key.

    `keys_of` has a function for each side, or one for both.
    """
    ours = source.grouped(among(source), keys_of[0])
    theirs = converted.grouped(among(converted), keys_of[-1])
    for key in (key for key in ours if key in theirs):
        candidates = list(product(ours[key], theirs[key]))
        first, second = candidates[0]
        is_free = first.path not in source.paired and second.path not in converted.paired
        for first, second in candidates if several or (len(candidates) == 1 and is_free) else ():
            # A part may pair with an asset, since a scene can include a whole robot.
            if first.status != "part" or second.status != "part":
                source.paired.add(first.path)
                converted.paired.add(second.path)
                yield FilePair(first.path, second.path, guess)


def pairs_in_order(
    folders: list[str], files: list[list[FileResult]], listed: list[FilePair], *, nested: bool
) -> list[FilePair]:
    """By the strongest evidence that is left. With `nested`, that is first a mirrored folder."""
    source, converted = both = list(map(Folder, folders, files))
    for side, folder in enumerate(both):
        taken = {pair.real_path(side) for pair in listed}
        folder.paired = {path for path in folder.relative if os.path.realpath(path) in taken}
    by = partial(pairs_by, source, converted)
    mirrored = partial(by, as_file, as_folder, among=Folder.unpaired_assets)
    return [
        *(mirrored() if nested else ()),
        *by(lambda path: [path]),
        # One scene may have been written in several forms.
        *by(lambda path: [without_suffix(path)], several=True),
        *by(as_file),
        *mirrored(),
        *by(as_folder, as_file, among=Folder.unpaired_assets),
        *by(lambda path: as_folder(path) if path.parent.name else [], among=Folder.assets),
        *by(lambda path: [without_suffix(path).name.casefold()], guess="the file's name alone"),
        # A folder's name counts only if no other asset has it, paired or not.
        *by(folder_names, among=Folder.assets, guess="a folder's name alone"),
    ]


def pair_files(
    folders: list[str], files: list[list[FileResult]], listed: list[FilePair]
) -> list[FilePair]:
    """The `listed` pairs, and the other files in whichever layout explains more of them.

    `arm/hand.usda` can come from `arm/hand.urdf`, or from an `arm.urdf` whose model is `hand`.
    """
    layouts = (pairs_in_order(folders, files, listed, nested=nested) for nested in (False, True))
    return listed + max(layouts, key=lambda pairs: sum(not pair.guessed_by for pair in pairs))
