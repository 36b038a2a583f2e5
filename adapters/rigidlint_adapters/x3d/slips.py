"""Mistakes with names, which players pass over."""

from collections.abc import Collection, Iterator, Mapping

from rigidlint.scene import Entity, ReadIssue, ReadIssueKind
from rigidlint.scene.spelling import nearest
from rigidlint_adapters.x3d.model import PAGE_ATTRIBUTES, PHYSICS_NODES
from rigidlint_adapters.x3d.nodes import Node
from rigidlint_adapters.x3d.prototypes import Argument
from rigidlint_adapters.x3d.tree import is_markup

ON_ANY_NODE = ("metadata", "class", "id", "style")


def repeated_name(earlier: Node, node: Node) -> Iterator[ReadIssue]:
    if is_markup(node.element) and not PHYSICS_NODES.isdisjoint((earlier.kind, node.kind)):
        name = node.element.get("DEF")
        detail = (
            f"The {earlier.kind} on line {earlier.element.sourceline} is named {name} too. A USE "
            "takes the last before it, and a ROUTE may take either."
        )
        entity, remedy = Entity(path=str(node.name), origin=node), "give each a name of its own."
        yield ReadIssue(ReadIssueKind.REPEATED_NAME, entity, detail, remedy, "DEF")


def unknown_arguments(
    prototype: str, instance: str, given: Mapping[str, Argument], fields: Collection[str]
) -> Iterator[ReadIssue]:
    for name, argument in given.items():
        if name not in (*fields, *ON_ANY_NODE) and not name.startswith(PAGE_ATTRIBUTES):
            detail = f"The prototype {prototype} has no field {name}, so players ignore it or stop."
            remedy = f"did you mean {guess}?" if (guess := nearest(name, fields)) else "remove it."
            entity = Entity(path=instance, origin=argument.site)
            yield ReadIssue(ReadIssueKind.UNKNOWN_FIELD, entity, detail, remedy, name)
