"""The faults of an original, said of each copy that was left unread."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from rigidlint.findings.builder import Raised
from rigidlint.scene import Entity, Scene
from rigidlint.scene.repeats import Repeat, RepeatIndex


class Mirror:
    """Turns what is said of an original into what is said of one repeat."""

    def __init__(self, repeat: Repeat) -> None:
        self.repeat = repeat
        self.inside = (f"{repeat.original}/", f"{repeat.original}[")
        self.twins: dict[Entity, Entity] = {}

    def path(self, path: str) -> str:
        return self.repeat.own_path(path) if f"{path}/".startswith(self.inside) else path

    def entity(self, entity: Entity) -> Entity:
        """Below its top, a copy is authored where its original is."""
        if entity not in self.twins:
            top = self.repeat if entity.path == self.repeat.original else entity
            path = self.path(entity.path)
            twin = Entity(path=path, name=top.name, origin=top.origin)
            self.twins[entity] = entity if path == entity.path else twin
        return self.twins[entity]

    def text(self, text: str, names_top: bool) -> str:
        original = self.repeat.original
        old, new = (original.rpartition("/")[2], self.repeat.name) if names_top else ("", "")
        if original in text:
            text = re.sub(rf"{re.escape(original)}\b", self.repeat.path, text)
        return re.sub(rf"(?<= ){re.escape(old)}\b", new, text) if names_top else text

    def raised(self, raised: Raised) -> Raised:
        fault, repair = raised.fault, raised.fault.repair
        names_top = any(other.path == self.repeat.original for other in fault.related)
        if repair:
            edits = [replace(edit, entity=self.entity(edit.entity)) for edit in repair.edits]
            repair = replace(repair, edits=edits)
        mirrored = replace(
            fault,
            entity=self.entity(fault.entity),
            related=tuple(map(self.entity, fault.related)),
            message=self.text(fault.message, names_top),
            hint=self.text(fault.hint, names_top),
            shared_cause=fault.shared_cause and self.text(fault.shared_cause, names_top=False),
            repair=repair,
        )
        follows = tuple(replace(cause, object=self.path(cause.object)) for cause in raised.follows)
        return raised._replace(fault=mirrored, follows=follows)


def with_repeats(scene: Scene, faults: Iterable[Raised]) -> Iterator[Raised]:
    index = RepeatIndex(scene.repeats)
    by_original: dict[str | None, list[Raised]] = {original: [] for original in index.by_original}
    for raised in faults:
        yield raised
        if not raised.fault.is_said_once:
            by_original.get(index.original_of(raised.fault.entity.path), []).append(raised)
    for repeat in scene.repeats:
        yield from map(Mirror(repeat).raised, by_original[repeat.original])
