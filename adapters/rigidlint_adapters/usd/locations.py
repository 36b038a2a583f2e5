"""Finding the layer, and the line, that authored something."""

import re
from pathlib import Path
from typing import Any

from pxr import Sdf

from rigidlint.scene import Entity, Location
from rigidlint_adapters.usd.layers import is_edited

TOKEN = re.compile(
    r"""
      \[[^\]"'@<\#]*\]                                  # an array of numbers, skipped in one step
    | \#[^\n]* | //[^\n]* | /\*.*?\*/
    | @@@.*?@@@ | @[^@\n]*@ | <[^>\n]*>
    | \b(?:def|over|class)\s+(?:[\w:.]+\s+)?["'](?P<prim>[^"'\n]*)["']
    | \bvariantSet\s+["'](?P<set>[^"'\n]*)["']
    | \"\"\".*?\"\"\" | '''.*?'''
    | (?P<text>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')
    | (?P<name>[^\W\d][\w:]*)
    | (?P<mark>[(){}])
    """,
    re.VERBOSE | re.DOTALL,
)


def index_lines(text: str) -> dict[str, int]:
    """The line of each spec in a text layer, by its path. USD keeps none."""
    lines: dict[str, int] = {}
    scopes: list[tuple[str, str | None]] = [("", None)]  # a path, and the variant set it opens
    pending, parentheses, line, counted = None, 0, 1, 0
    for token in TOKEN.finditer(text):
        kind, (path, variant_set) = token.lastgroup, scopes[-1]
        if kind is None:
            continue
        word = token[kind]
        if kind == "mark" and word in "()":
            parentheses += 1 if word == "(" else -1
        elif parentheses:
            continue
        elif kind == "mark":
            if word == "{":
                scopes.append(pending or (path, None))
            elif len(scopes) > 1:
                scopes.pop()
            pending = None
        elif kind == "set":
            pending = (path, word)
        elif kind != "text" or variant_set:
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            if kind == "name":
                lines.setdefault(f"{path}.{word}", line)
                continue
            step = f"{{{variant_set}={word[1:-1]}}}" if kind == "text" else f"/{word}"
            pending = (path + (step.removeprefix("/") if path.endswith("}") else step), None)
            lines.setdefault(pending[0], line)
    return lines


def file_of(layer: Any) -> str | None:
    return layer.realPath or None


class Locator:
    def __init__(self, stage: Any) -> None:
        self.stage = stage
        self.indexes: dict[str, dict[str, int]] = {}
        self.known: dict[tuple[Entity, str | None], Location] = {}

    def __call__(self, entity: Entity, field: str | None) -> Location:
        if (entity, field) not in self.known:
            self.known[entity, field] = self.find(entity, field)
        return self.known[entity, field]

    def find(self, entity: Entity, field: str | None) -> Location:
        prim = entity.origin
        if not prim or prim.IsPseudoRoot():
            root = self.stage.GetRootLayer()
            return Location(file_of(root), 1 if self.lines(root) else None, entity.path)
        field = field and field.removesuffix(".timeSamples")
        if field and Sdf.Path.IsValidNamespacedIdentifier(field) and prim.HasProperty(field):
            specs = prim.GetProperty(field).GetPropertyStack()
            if specs:
                return self.place(max(specs, key=lambda spec: spec.HasInfo("default")))
        # Copies of an asset share the spec that makes the prim what it is.
        stack = [
            spec for spec in prim.GetPrimStack() if not spec.layer.anonymous
        ] or prim.GetPrimStack()
        return self.place(
            max(stack, key=lambda spec: (spec.HasInfo("apiSchemas"), bool(spec.typeName)))
        )

    def place(self, spec: Any) -> Location:
        path = str(spec.path)
        return Location(file_of(spec.layer), self.lines(spec.layer).get(path), path)

    def lines(self, layer: Any) -> dict[str, int]:
        name = layer.realPath
        if name not in self.indexes:
            self.indexes[name] = {}
            if name and not is_edited(layer) and Path(name).is_file():
                with open(name, encoding="utf-8", errors="replace") as file:
                    if file.read(5) == "#usda":
                        self.indexes[name] = index_lines("#" + file.read())
        return self.indexes[name]
