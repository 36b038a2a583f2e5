"""Mistakes with names and with a prototype's fields, which players pass over."""

from collections.abc import Iterator, Mapping

from rigidlint.scene import Edit, Entity, ReadIssue, ReadIssueKind, Repair
from rigidlint.scene.spelling import evident, nearest
from rigidlint_adapters.x3d.model import PAGE_ATTRIBUTES, PHYSICS_NODES, declarations
from rigidlint_adapters.x3d.nodes import Node, Site
from rigidlint_adapters.x3d.prototypes import EVENTS, Argument
from rigidlint_adapters.x3d.tree import Element, encoding_of

ON_ANY_NODE = ("metadata", "class", "id", "style")
Interface = Mapping[str, Element]  # a prototype's fields, by name


def guess_among(name: str, known: Interface) -> str:
    return f"did you mean {guess}?" if (guess := nearest(name, known)) else "remove it."


def repeated_name(earlier: Node, node: Node) -> Iterator[ReadIssue]:
    is_physical = not PHYSICS_NODES.isdisjoint((earlier.kind, node.kind))
    if is_physical and encoding_of(node.element) != "classic":
        name = node.element.get("DEF")
        detail = (
            f"The {earlier.kind} on line {earlier.element.sourceline} is named {name} too. A USE "
            "takes the last before it, and a ROUTE may take either."
        )
        entity, remedy = Entity(path=str(node.name), origin=node), "give each a name of its own."
        yield ReadIssue(ReadIssueKind.REPEATED_NAME, entity, detail, remedy, "DEF")


def repeated_fields(node: Node) -> Iterator[ReadIssue]:
    for name in dict.fromkeys(getattr(node.element, "repeated_fields", ())):
        detail = f"{name} is written more than once, so players drop all but its last nodes."
        remedy, entity = "list them all in one pair of brackets.", Entity(path="", origin=node)
        yield ReadIssue(ReadIssueKind.MISPLACED_NODE, entity, detail, remedy, name)


def refused_link(
    node: Node, field: str, source: str, interface: Interface, site: Site
) -> ReadIssue | None:
    """Why `field IS source` carries nothing, if so."""
    own_type = declarations(node.kind).get(field, (None,))[0]
    if source not in interface:
        flaw, remedy = "which its prototype does not declare", guess_among(source, interface)
    elif own_type not in (None, declared_type := interface[source].get("type")):
        flaw, remedy = f"which is an {declared_type}", f"declare {source} as an {own_type}."
    else:
        return None
    detail = f"{field} IS {source}, {flaw}, so players ignore that or stop."
    return ReadIssue(
        ReadIssueKind.UNKNOWN_FIELD, Entity(path="", origin=site), detail, remedy, field
    )


def argument_flaw(name: str, argument: Argument, interface: Interface) -> tuple[str, str] | None:
    """What is wrong with an instance's argument, and the remedy."""
    if name not in interface:
        return f"is declared without a field {name}", guess_among(name, interface)
    if interface[name].get("accessType") in EVENTS:
        return f"has {name} only as an event", "declare it as inputOutput."
    if argument.site.element.tag == "ProtoInstance" and not argument.links:
        return f"takes {name} only in a fieldValue", f'write <fieldValue name="{name}" value=…/>.'
    return None


def refused_arguments(
    prototype: str, instance: str, given: Mapping[str, Argument], interface: Interface
) -> dict[str, ReadIssue]:
    refused = {}
    for name, argument in given.items():
        is_common = name in ON_ANY_NODE or name.startswith(PAGE_ATTRIBUTES)
        if not is_common and (found := argument_flaw(name, argument, interface)):
            detail = f"The prototype {prototype} {found[0]}, so players ignore the value or stop."
            entity = Entity(path=instance, origin=argument.site)
            refused[name] = ReadIssue(ReadIssueKind.UNKNOWN_FIELD, entity, detail, found[1], name)
            if (meant := evident(name, interface)) and meant not in given:
                is_own_node = argument.site.element.tag == "fieldValue"
                edit = (
                    Edit(entity, "name", meant, name)
                    if is_own_node
                    else Edit(entity, name, meant, name, "rename")
                )
                refused[name].repair = Repair([edit])
    return refused
