"""Which file of a converted folder goes with which source."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import product
from pathlib import PurePath

from rigidlint.results.reports import FileResult

Keys = Callable[[PurePath], Iterable[Hashable]]


def without_suffix(path: PurePath) -> PurePath:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")


def folder_names(path: PurePath) -> Iterable[Hashable]:
    """Converters turn `arm.urdf` into `arm/anything.usda`, so the stem counts as a folder."""
    return [re.sub(r"\W", "_", part).casefold() for part in without_suffix(path).parts]


class Folder:
    """One side's files, and which of them have found a partner."""

    def __init__(self, folder: str, files: list[FileResult]) -> None:
        self.files = files
        self.relative = {file.path: PurePath(os.path.relpath(file.path, folder)) for file in files}
        self.paired: set[str] = set()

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
    keys_of: Keys,
    among: Callable[[Folder], list[FileResult]] = Folder.unpaired,
    *,
    several: bool = False,
) -> Iterator[tuple[str, str]]:
    """Pair the files that share a key. Unless `several`, no other file may have that key."""
    ours, theirs = (folder.grouped(among(folder), keys_of) for folder in (source, converted))
    for key in (key for key in ours if key in theirs):
        candidates = list(product(ours[key], theirs[key]))
        first, second = candidates[0]
        is_free = first.path not in source.paired and second.path not in converted.paired
        for first, second in candidates if several or (len(candidates) == 1 and is_free) else ():
            # A part may pair with an asset, since a scene can include a whole robot.
            if first.status != "part" or second.status != "part":
                source.paired.add(first.path)
                converted.paired.add(second.path)
                yield first.path, second.path


def pair_files(folders: list[str], files: list[list[FileResult]]) -> list[tuple[str, str]]:
    """Source and converted paths, paired by the strongest evidence that is left."""
    source, converted = map(Folder, folders, files)
    return [
        *pairs_by(source, converted, lambda path: [path]),
        # One scene may have been written in several forms.
        *pairs_by(source, converted, lambda path: [without_suffix(path)], several=True),
        *pairs_by(source, converted, lambda path: [str(without_suffix(path)).casefold()]),
        *pairs_by(source, converted, lambda path: [without_suffix(path).name.casefold()]),
        # A folder's name counts only if no other asset has it, paired or not.
        *pairs_by(source, converted, folder_names, Folder.assets),
    ]
