"""Prototype declarations, local and external."""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any, NamedTuple

from rigidlint.scene import UnreadableError
from rigidlint_adapters.x3d.documents import Document, Library
from rigidlint_adapters.x3d.nodes import Link, Site
from rigidlint_adapters.x3d.tree import MAX_DEPTH, Element, children_named, grandchildren

EVENTS = ("inputOnly", "outputOnly", "eventIn", "eventOut")


class Prototype(NamedTuple):
    element: Element
    document: Document
    visible: Mapping[str, "Prototype"]  # the prototypes that its body can use


class Argument(NamedTuple):
    """What an instance gives one field of its prototype."""

    value: Any
    links: list[Link]
    site: Site
    forward: list[Link]  # where to file a copy of a link whose USE is still to be resolved


def interface_of(prototype: Prototype) -> dict[str, Element]:
    """Its fields by name. An external declaration lists them itself."""
    element = prototype.element
    fields = (*grandchildren(element, "ProtoInterface"), *children_named(element, "field"))
    return {str(field.get("name")): field for field in fields}


def declare(element: Element, document: Document, known: dict[str, Prototype]) -> None:
    """Its body sees a name as it stands here, so a new declaration can wrap the old one."""
    known[str(element.get("name"))] = Prototype(element, document, ChainMap(dict(known), known))


def find_prototype(declared: Prototype | None, library: Library) -> Prototype:
    """Follow external declarations to the one that has a body."""
    for _ in range(MAX_DEPTH):
        if declared is None:
            raise UnreadableError("it is not declared")
        if declared.element.tag == "ProtoDeclare":
            return declared
        url = declared.element.get("url", "")
        documents, name = library.follow(url, declared.document)
        known: dict[str, Prototype] = {}
        for document in documents:
            for element in document.statements:
                if element.tag in ("ProtoDeclare", "ExternProtoDeclare"):
                    declare(element, document, known)
        local = (found for found in known.values() if found.element.tag == "ProtoDeclare")
        declared = known.get(name) if name else next(local, None)
    raise UnreadableError("its external declarations form a cycle")
