"""Finding the layer, and the line, that authored something."""

from pathlib import Path
from typing import Any

from pxr import Sdf

from rigidlint.scene import Entity, Location, Reading
from rigidlint_adapters.usd.layers import TEXT_MARK, head_of, is_edited, surveyed
from rigidlint_adapters.usd.outline import Outline


def file_of(layer: Any) -> str | None:
    return layer.realPath or None


def authoring_spec(prim: Any, field: str | None) -> Any:
    """That of a property's value, or else the one that makes the prim what it is.

    Copies of an asset share it.
    """
    is_property = field and Sdf.Path.IsValidNamespacedIdentifier(field) and prim.HasProperty(field)
    if is_property and (specs := prim.GetProperty(field).GetPropertyStack()):
        return max(specs, key=lambda spec: spec.HasInfo("default"))
    stack = [
        spec for spec in prim.GetPrimStack() if not spec.layer.anonymous
    ] or prim.GetPrimStack()
    return max(stack, key=lambda spec: (spec.HasInfo("apiSchemas"), bool(spec.typeName)))


def outline_of(data: bytes) -> Outline:
    return Outline(data.decode(errors="replace"))


def stored_outline(layer: Any) -> Outline:
    return outline_of(Path(layer.realPath).read_bytes())


class Locator:
    def __init__(self, stage: Any, reading: Reading) -> None:
        self.stage, self.reading = stage, reading
        self.outlines: dict[str, Outline | None] = {}
        self.known: dict[tuple[Entity, str | None], Location] = {}

    def __call__(self, entity: Entity, field: str | None) -> Location:
        if (entity, field) not in self.known:
            self.known[entity, field] = self.find(entity, field)
        return self.known[entity, field]

    def find(self, entity: Entity, field: str | None) -> Location:
        prim = entity.origin
        if not prim or prim.IsPseudoRoot():
            root = self.stage.GetRootLayer()
            return Location(file_of(root), 1 if self.outline(root) else None, entity.path)
        return self.place(authoring_spec(prim, field and field.removesuffix(".timeSamples")))

    def place(self, spec: Any) -> Location:
        path, outline = str(spec.path), self.outline(spec.layer)
        return Location(file_of(spec.layer), outline.line_of(path) if outline else None, path)

    def outline(self, layer: Any) -> Outline | None:
        """None for a layer that is not the text in its file."""
        name = file_of(layer)
        if name and name not in self.outlines:
            self.outlines[name] = self.read_outline(layer, name)
        return self.outlines.get(name or "")

    def read_outline(self, layer: Any, name: str) -> Outline | None:
        if draft := self.reading.draft_of(name):
            return outline_of(draft) if draft.startswith(TEXT_MARK) else None
        is_text = (
            not is_edited(layer) and Path(name).is_file() and head_of(name).startswith(TEXT_MARK)
        )
        return surveyed(layer, stored_outline) if is_text else None
