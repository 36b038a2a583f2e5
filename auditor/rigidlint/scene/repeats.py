"""Copies of an asset that a scene leaves out, since all that holds for one holds for each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rigidlint.scene.values import Entity, Pose


class Repeat(Entity, kw_only=True):
    """It differs from its original only in where it stands, and in its turn about the up axis."""

    original: str  # the path of the copy that was read
    shift: Pose  # from where that stands to where this does

    def own_path(self, path: str) -> str:
        """What a path in the original is in this copy."""
        return self.path + path.removeprefix(self.original)


def paths_above(path: str) -> Iterator[str]:
    """From the path itself up. `/a/b[2]/c`, a copy that `/a/b` makes, starts at `/a/b`."""
    path = path.partition("[")[0]
    while path:
        yield path
        path = path.rpartition("/")[0]


class RepeatIndex:
    def __init__(self, repeats: Sequence[Repeat]) -> None:
        self.by_original: dict[str, list[Repeat]] = defaultdict(list)
        for repeat in repeats:
            self.by_original[repeat.original].append(repeat)

    def original_of(self, path: str) -> str | None:
        """The one that holds this path, if any does."""
        above = paths_above(path) if self.by_original else ()
        return next((own for own in above if own in self.by_original), None)

    def of(self, entity: Entity) -> list[Repeat]:
        """Those that have a copy of it."""
        return self.by_original.get(self.original_of(entity.path) or "", [])
