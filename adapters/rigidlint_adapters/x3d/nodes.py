"""A node of the running scene, after USE, prototypes and Inlines have been resolved."""

from typing import Any, NamedTuple

from msgspec import Struct

from rigidlint.scene import Entity, Location, Reading, ReadIssue
from rigidlint_adapters.common.markup import decode, line_within_tag
from rigidlint_adapters.x3d.documents import Document
from rigidlint_adapters.x3d.sniffing import unpacked
from rigidlint_adapters.x3d.tree import Element, Parsed


class Site(NamedTuple):
    document: Document
    element: Element
    field: str = "value"  # of an argument, where the instance has it as a field of its own


class Node(Struct, eq=False):
    kind: str
    name: str | None  # with the Inlines and instances that it lies in
    values: dict[str, Any]  # as written
    links: list["Link"]
    document: Document
    element: Element
    sites: dict[str, Site] | None = None  # of the values that came through IS
    driven: frozenset[str] = frozenset()
    senders: tuple[tuple["Node", str], ...] = ()  # those with a route into it, and their outputs
    interface: dict[str, list[tuple["Node", str]]] | None = None  # where an instance's fields lead
    absence: ReadIssue | None = None  # why this is only a stand-in
    slips: tuple[ReadIssue, ...] = ()  # in how it is written, or in the instance that it stands for


class Link(Struct, eq=False):
    """A child, with the containerField that was written for it."""

    container: str | None
    node: Node
    element: Element


class Route(NamedTuple):
    site: Site
    nodes: tuple[Node | None, Node | None]  # where it comes from, and where it goes


class Locator:
    def __init__(self, reading: Reading) -> None:
        self.reading = reading
        self.lines: dict[str, list[str]] = {}
        self.ordinals: dict[Document, dict[Element, int]] = {}

    def ordinal(self, document: Document, element: Element) -> int | None:
        """Tells elements apart, alike in every run."""
        if document not in self.ordinals:
            elements = [document.root]
            for parent in elements:
                elements.extend(parent)
            self.ordinals[document] = {found: number for number, found in enumerate(elements)}
        return self.ordinals[document].get(element)

    def __call__(self, entity: Entity, field: str | None) -> Location:
        origin = entity.origin
        if isinstance(origin, Node) and origin.sites and field in origin.sites:
            origin = origin.sites[field]
            field = origin.field
        path, element = origin.document.path, origin.element
        line = element.sourceline
        if isinstance(element, Parsed) and element.encoding != "markup":
            line = element.field_names[field].line if field in element.field_names else line
        elif path and line:
            if path not in self.lines:
                self.lines[path] = decode(unpacked(self.reading.read_bytes(path))).split("\n")
            line = line_within_tag(self.lines[path], line, element.tag, field)
        # Instances of one prototype share its elements, and so do Inlines of one file.
        return Location(path, line, str(self.ordinal(origin.document, element)))
