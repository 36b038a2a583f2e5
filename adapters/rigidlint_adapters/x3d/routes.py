"""Routes from or to physics nodes that carry nothing."""

from collections.abc import Iterable, Iterator
from functools import cache

from rigidlint.scene import Entity, ReadIssue, ReadIssueKind
from rigidlint.scene.spelling import nearest
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.nodes import Node, Route

ENDS = ("from", "to")
Flaw = tuple[str, str]  # with its remedy


@cache
def fields_of(kind: str, end: str) -> list[str]:
    events = (model.OUTPUTS if end == "from" else model.INPUTS).get(kind, ())
    declared = model.declarations(kind)
    return [*declared, *events, *(old for old, new in model.OLD_NAMES.items() if new in declared)]


def plain(field: str, end: str) -> str:
    return field.removesuffix("_changed") if end == "from" else field.removeprefix("set_")


def flaw_at(node: Node, field: str, end: str) -> Flaw | None:
    is_instance = node.interface is not None
    known = list(node.interface or ()) if is_instance else fields_of(node.kind, end)
    if field not in known and plain(field, end) not in known:
        guess = nearest(plain(field, end), known, cutoff=0.5)
        remedy = f"did you mean {guess}?" if guess else "name one that it has."
        return f"{node.name} has no {'output' if end == 'from' else 'input'} {field}", remedy
    if node.kind in model.JOINT_KINDS and not is_instance and field in model.OUTPUTS[node.kind]:
        is_on = not {"ALL", field}.isdisjoint(Fields(node)["forceOutput"])
        if not (is_on or "forceOutput" in node.driven):
            return f"{node.name} does not send {field}", f'name "{field}" in its forceOutput.'
    return None


def is_physical(node: Node | None, field: str, end: str) -> bool:
    """Of a node that is missing, only the field can tell."""
    kinds = model.PHYSICS_NODES & {node.kind} if node else ("RigidBody", *model.OUTPUTS)
    return any(node or plain(field, end) in fields_of(kind, end) for kind in kinds)


def route_issues(routes: Iterable[Route]) -> Iterator[ReadIssue]:
    for site, nodes in routes:
        names, fields = (
            [str(site.element.get(end + part)) for end in ENDS] for part in ("Node", "Field")
        )
        physical = list(map(is_physical, nodes, fields, ENDS))
        for node, name, field, end, is_own in zip(nodes, names, fields, ENDS, physical):
            if not node and any(physical):
                found: Flaw | None = f"No node is named {name}", "correct the name."
            else:
                found = flaw_at(node, field, end) if node and is_own else None
            if found:
                entity = Entity(
                    path=f"ROUTE {names[0]}.{fields[0]} TO {names[1]}.{fields[1]}", origin=site
                )
                detail, at = (
                    f"{found[0]}, so this route carries nothing.",
                    "Field" if node else "Node",
                )
                yield ReadIssue(ReadIssueKind.BROKEN_ROUTE, entity, detail, found[1], end + at)
