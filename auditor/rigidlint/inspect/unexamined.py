"""The list of what a file authors and rigidlint does not examine."""

from collections import defaultdict

from msgspec.structs import replace

from rigidlint.inspect.records import UnexaminedLine
from rigidlint.scene import Scene
from rigidlint.scene.repeats import RepeatIndex


class UnexaminedTally:
    """Counts each name over a file's variants. An object that several have counts once."""

    def __init__(self) -> None:
        self.first: dict[str, UnexaminedLine] = {}
        self.objects: dict[str, set[str]] = defaultdict(set)

    def add(self, scene: Scene) -> None:
        repeats = RepeatIndex(scene.repeats)
        for item in scene.unexamined:
            path = item.entity.path
            self.objects[item.name].update(
                [path], (r.own_path(path) for r in repeats.of(item.entity))
            )
            if item.name not in self.first:
                where = scene.locate(item.entity, item.name)
                self.first[item.name] = UnexaminedLine(
                    item.name,
                    1,
                    item.value,
                    item.entity.path,
                    where.file,
                    where.line,
                    scene.variant,
                )

    def lines(self) -> list[UnexaminedLine]:
        """The commonest first."""
        lines = (replace(line, count=len(self.objects[name])) for name, line in self.first.items())
        return sorted(lines, key=lambda line: (-line.count, line.name))
