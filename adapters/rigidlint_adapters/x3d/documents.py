"""X3D files, each with its own version and units, and the addresses between them."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from rigidlint.scene import Reading, UnreadableError
from rigidlint_adapters.common.parameters import is_unit
from rigidlint_adapters.x3d.encodings import parse
from rigidlint_adapters.x3d.sniffing import PAGES, NotX3DError, read_bytes
from rigidlint_adapters.x3d.tree import Element, children_named, grandchildren
from rigidlint_adapters.x3d.values import strings

CATEGORIES = ("angle", "length", "mass", "force")
OTHER_MODELS = (".gltf", ".glb", ".obj", ".stl", ".ply", ".svg", ".wrl", ".wrz", ".vrm")


class Document(Struct, eq=False):
    path: str | None
    root: Element
    statements: list[Element]
    units: dict[str, float]
    before_4: bool


def read_units(root: Element) -> dict[str, float]:
    units = {}
    for unit in grandchildren(root, "head"):
        if unit.tag == "unit":
            category, text = str(unit.get("category")).lower(), unit.get("conversionFactor", 1)
            try:
                units[category] = float(text)
            except (ValueError, TypeError, OverflowError):
                units[category] = 0
            if category not in CATEGORIES or not is_unit(units[category]):
                raise UnreadableError(
                    f"its UNIT statement ({category}, {str(text).strip()}) needs one of "
                    f"{', '.join(CATEGORIES)}, and a factor above 0"
                )
    return units


def documents_in(data: bytes, path: str | None) -> list[Document]:
    roots = parse(data, page=bool(path and path.lower().endswith(PAGES)))
    if not any(children_named(root, "Scene") for root in roots):
        raise UnreadableError("its X3D element has no Scene")
    return [
        Document(
            path,
            root,
            grandchildren(root, "Scene"),
            read_units(root),
            str(root.get("version", "")).strip().startswith("3"),
        )
        for root in roots
    ]


class Library:
    """Reads each file once, however often it is used."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.required: set[str] = set()
        self.files: dict[str, list[Document] | UnreadableError] = {}

    def open(self, path: str) -> list[Document]:
        if path not in self.files:
            try:
                self.files[path] = documents_in(read_bytes(Path(path)), path)
            except UnreadableError as error:
                self.files[path] = error
        if isinstance(found := self.files[path], UnreadableError):
            raise found
        return found

    def follow(self, url: Any, base: Document) -> tuple[list[Document], str]:
        """The first address of a list that can be read, and the name after its `#`."""
        reasons = []
        for address in strings(url):
            try:
                target = urlsplit(address.replace("\\", "/"))
                if target.scheme not in ("", "file") or target.netloc not in ("", "localhost"):
                    raise UnreadableError("it is remote, and nothing is fetched")
                folder = os.path.dirname(base.path or "")
                path = os.path.abspath(os.path.join(folder, unquote(target.path)))
                path = path if target.path else base.path or path
                if path not in self.required:
                    self.reading.require(path, part=True)
                    self.required.add(path)
                return self.open(path), unquote(target.fragment)
            except (UnreadableError, ValueError) as error:
                if isinstance(error, NotX3DError) and path.lower().endswith(OTHER_MODELS):
                    return [], ""
                reasons.append(f"{address[:200]}: {error}")
        raise UnreadableError("; ".join(reasons[:2]) or "it has no address")
