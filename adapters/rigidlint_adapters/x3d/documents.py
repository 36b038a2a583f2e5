"""X3D files, each with its own version and units, and the addresses between them."""

import os
import re
from functools import cached_property
from typing import Any
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from rigidlint.scene import Reading, UnreadableError
from rigidlint_adapters.common.parameters import is_unit
from rigidlint_adapters.x3d.encodings import parse
from rigidlint_adapters.x3d.sniffing import SUFFIXES, NotX3DError, unpacked
from rigidlint_adapters.x3d.tree import Element, children_named, grandchildren
from rigidlint_adapters.x3d.values import strings

COMPONENT = "RigidBodyPhysics"
FIRST_WITH_PHYSICS = 3.2


class Document(Struct, eq=False, dict=True):
    path: str | None
    root: Element
    statements: list[Element]
    units: dict[str, float]
    version: float
    folder: str = ""  # from which its addresses count
    # For each value that prototypes pass on, the kinds of node and the fields that take it.
    linked: dict[tuple[Element, str | None], set[tuple[str, str]]] = {}

    @property
    def before_4(self) -> bool:
        return self.version < 4

    @property
    def components(self) -> list[str]:
        listed = (item for item in grandchildren(self.root, "head") if item.tag == "component")
        return [str(component.get("name")).strip().lower() for component in listed]

    @cached_property
    def asks_for_physics(self) -> bool:
        """With no profile at all, players provide every node."""
        profile = str(self.root.get("profile", "")).strip().lower()
        return profile in ("", "full") or COMPONENT.lower() in self.components


def read_version(root: Element) -> float:
    written = re.match(r"\s*(\d\.\d)", str(root.get("version", "")))
    return float(written[1]) if written else 4.0


def read_units(root: Element) -> dict[str, float]:
    units = {}
    for unit in grandchildren(root, "head"):
        if unit.tag == "unit":
            category, text = str(unit.get("category")).lower(), unit.get("conversionFactor", 1)
            try:
                units[category] = float(text)
            except (ValueError, TypeError, OverflowError):
                units[category] = 0
            if not is_unit(units[category]):
                raise UnreadableError(
                    f"its UNIT statement ({category}, {str(text).strip()}) needs a factor above 0"
                )
    return units


def documents_in(data: bytes, path: str | None) -> list[Document]:
    roots = parse(data, path or "")
    if not any(children_named(root, "Scene") for root in roots):
        raise UnreadableError("its X3D element has no Scene")
    folder = os.path.dirname(path or "")
    return [
        Document(
            path, root, grandchildren(root, "Scene"), read_units(root), read_version(root), folder
        )
        for root in roots
    ]


def documents_at(address: str, base: Document) -> list[Document]:
    """Those that a `data:` address holds itself."""
    from urllib.request import DataHandler, Request  # slow to import

    data = DataHandler().data_open(Request(address.replace("#", "%23"))).read()
    documents = documents_in(data, None)
    for document in documents:
        document.folder = base.folder
    return documents


class Library:
    """Reads each file once, however often it is used."""

    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.required: set[str] = set()
        self.files: dict[str, list[Document] | UnreadableError] = {}

    def open(self, path: str) -> list[Document]:
        if path not in self.files:
            try:
                self.files[path] = documents_in(unpacked(self.reading.read_bytes(path)), path)
            except UnreadableError as error:
                self.files[path] = error
        if isinstance(found := self.files[path], UnreadableError):
            raise found
        return found

    def fetch(self, address: str, base: Document) -> tuple[list[Document], str]:
        """What one address leads to, and the name after its `#`."""
        if address.lstrip().lower().startswith("data:"):
            return documents_at(address.lstrip(), base), ""
        target = urlsplit(address.replace("\\", "/"))
        if target.scheme not in ("", "file") or target.netloc not in ("", "localhost"):
            raise UnreadableError("it is remote, and nothing is fetched")
        path = os.path.abspath(os.path.join(base.folder, unquote(target.path)))
        path = path if target.path else base.path or path
        if path not in self.required:
            self.reading.require(path, part=True)
            self.required.add(path)
        return self.open(path), unquote(target.fragment)

    def follow(self, url: Any, base: Document) -> tuple[list[Document], str]:
        """The first address of a list that can be read. Other kinds of content hold no physics."""
        reasons = []
        for address in strings(url):
            try:
                return self.fetch(address, base)
            except (UnreadableError, ValueError) as error:
                is_named_x3d = address.partition("#")[0].lower().endswith(SUFFIXES)
                if isinstance(error, NotX3DError) and not is_named_x3d:
                    return [], ""
                reasons.append(f"{address[:200]}: {error}")
        raise UnreadableError("; ".join(reasons[:2]) or "it has no address")
