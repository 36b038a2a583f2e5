"""The one tree that every encoding is parsed into. It has the shape of the XML encoding."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, Protocol

from msgspec import Struct

MAX_DEPTH = 200
TOO_DEEP = f"its nodes are nested over {MAX_DEPTH} deep"


class Element(Protocol):
    """The part of lxml's elements that is used, so that XML needs no copy."""

    tag: str
    sourceline: int | None

    def get(self, name: str, default: Any = None) -> Any: ...
    def items(self) -> Iterable[tuple[str, Any]]: ...
    def __iter__(self) -> Iterator["Element"]: ...
    def __len__(self) -> int: ...
    def __hash__(self) -> int: ...


class Parsed(Struct, eq=False):
    """An element from another encoding. Values are XML's text, or JSON's numbers and lists."""

    tag: str
    attributes: dict[str, Any] = {}
    children: list["Parsed"] = []
    sourceline: int | None = None
    offset: int = 0  # where it starts in Classic or JSON text
    field_names: dict[str | None, Any] = {}  # in Classic VRML, each as a token with its place
    encoding: Literal["markup", "classic", "json"] = "classic"
    repeated_fields: list[str] = []  # those that hold nodes, and are written more than once

    def get(self, name: str, default: Any = None) -> Any:
        return self.attributes.get(name, default)

    def items(self) -> Iterable[tuple[str, Any]]:
        return self.attributes.items()

    def __iter__(self) -> Iterator["Parsed"]:
        return iter(self.children)

    def __len__(self) -> int:
        return len(self.children)


def encoding_of(element: Element) -> str:
    """XML and HTML are both markup."""
    return element.encoding if isinstance(element, Parsed) else "markup"


def children_named(element: Element, tag: str) -> list[Element]:
    return [child for child in element if child.tag == tag]


def grandchildren(element: Element, tag: str) -> list[Element]:
    return [item for child in children_named(element, tag) for item in child]
