"""A node of the running scene, after USE, prototypes and Inlines have been resolved."""

from typing import Any, NamedTuple

from msgspec import Struct

from rigidlint.scene import Entity, Location, Problem
from rigidlint_adapters.x3d.documents import Document
from rigidlint_adapters.x3d.tree import Element


class Site(NamedTuple):
    document: Document
    element: Element


class Node(Struct, eq=False):
    kind: str
    name: str | None  # with the Inlines and instances that it lies in
    values: dict[str, Any]  # as written
    links: list["Link"]
    document: Document
    element: Element
    sites: dict[str, Site] | None = None  # of the values that came through IS
    driven: frozenset[str] = frozenset()
    interface: dict[str, list[tuple["Node", str]]] | None = None  # where an instance's fields lead
    absence: Problem | None = None  # why this is only a stand-in


class Link(Struct, eq=False):
    """A child, with the containerField that was written for it."""

    container: str | None
    node: Node
    element: Element


def locate(entity: Entity, field: str | None) -> Location:
    origin = entity.origin
    if isinstance(origin, Node) and origin.sites and field in origin.sites:
        origin = origin.sites[field]
    # Instances of one prototype share its elements, and so do Inlines of one file.
    return Location(origin.document.path, origin.element.sourceline, str(id(origin.element)))
