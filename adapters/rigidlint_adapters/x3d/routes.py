"""Routes from or to physics nodes that carry nothing."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from rigidlint.scene import Entity, ReadIssue, ReadIssueKind
from rigidlint.scene.spelling import nearest
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.nodes import Node, Route

ENDS = ("from", "to")
Flaw = tuple[str, str]  # with its remedy


EVENTS = {"from": model.OUTPUTS | model.OTHER_OUTPUTS, "to": model.INPUTS | model.OTHER_INPUTS}


class End(NamedTuple):
    node: Node | None
    name: str
    field: str
    side: str  # one of `ENDS`

    @property
    def plain_field(self) -> str:
        return (
            self.field.removesuffix("_changed")
            if self.side == "from"
            else self.field.removeprefix("set_")
        )

    @property
    def field_type(self) -> str | None:
        """None where it is not known."""
        is_plain = self.node and self.node.interface is None
        declared = model.declarations(self.node.kind) if self.node and is_plain else {}
        return declared.get(self.plain_field, (None,))[0]


@cache
def fields_of(kind: str, side: str) -> list[str]:
    declared = model.declarations(kind)
    fields = [*declared, *(old for old, new in model.OLD_NAMES.items() if new in declared)]
    routable = (f for f in fields if model.is_routable(kind, model.OLD_NAMES.get(f, f)))
    return [*routable, *EVENTS[side].get(kind, ())]


def flaw_at(end: End, other: End) -> Flaw | None:
    if not (node := end.node):
        return f"No node is named {end.name}", "correct the name."
    # Inside its prototype, the first node is itself. Outside, it stands for the instance.
    is_instance = node.interface is not None and end.name != node.element.get("DEF")
    if not (is_instance or node.kind in model.PHYSICS_NODES or node.kind in EVENTS[end.side]):
        return None
    known = list(node.interface or ()) if is_instance else fields_of(node.kind, end.side)
    is_output = not is_instance and end.plain_field in model.OUTPUTS.get(node.kind, ())
    if end.field not in known and (is_output or end.plain_field not in known):
        wanted = other.field_type
        fitting = [
            f for f in known if not wanted or end._replace(field=f).field_type in (None, wanted)
        ]
        guess = nearest(end.plain_field, fitting, cutoff=0.4 if wanted else 0.5)
        remedy = f"did you mean {guess}?" if guess else "name one that it has."
        return (
            f"{end.name} has no {'output' if end.side == 'from' else 'input'} {end.field}",
            remedy,
        )
    if is_output and node.kind in model.JOINT_KINDS:
        is_on = not {"ALL", end.field}.isdisjoint(Fields(node)["forceOutput"])
        if not (is_on or "forceOutput" in node.driven):
            return (
                f"{end.name} does not send {end.field}",
                f'name "{end.field}" in its forceOutput.',
            )
    if end.side == "to" and len({end.field_type, other.field_type} - {None}) == 2:
        flaw = f"{end.field} is an {end.field_type}, and {other.field} an {other.field_type}"
        return flaw, "join fields of one type."
    return None


def is_physical(end: End) -> bool:
    """Of a node that is missing, only the field can tell."""
    if end.node:
        return end.node.kind in model.PHYSICS_NODES
    return any(end.plain_field in fields_of(k, end.side) for k in ("RigidBody", *model.OUTPUTS))


def route_issues(routes: Iterable[Route]) -> Iterator[ReadIssue]:
    for site, nodes in routes:
        start, goal = ends = [
            End(
                node,
                str(site.element.get(f"{side}Node")),
                str(site.element.get(f"{side}Field")),
                side,
            )
            for node, side in zip(nodes, ENDS)
        ]
        for end, other in (ends, ends[::-1]) if any(map(is_physical, ends)) else ():
            if found := flaw_at(end, other):
                path = f"ROUTE {start.name}.{start.field} TO {goal.name}.{goal.field}"
                detail = f"{found[0]}, so this route carries nothing."
                field = end.side + ("Field" if end.node else "Node")
                yield ReadIssue(
                    ReadIssueKind.BROKEN_ROUTE,
                    Entity(path=path, origin=site),
                    detail,
                    found[1],
                    field,
                )
