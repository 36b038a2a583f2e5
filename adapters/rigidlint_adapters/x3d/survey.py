"""Finding the physics nodes of a linked scene."""

from collections import defaultdict
from functools import cache

from rigidlint.scene import UnreadableError
from rigidlint.scene.spelling import nearest
from rigidlint_adapters.x3d.model import PHYSICS_NODES, declarations
from rigidlint_adapters.x3d.nodes import Link, Node

# What these hold is data for scripts and editors: it does not run, and may point back upward.
INERT = ("Metadata", "field", "Script")


@cache
def meant_node(kind: str) -> str | None:
    """The physics node of which this is a misspelling, if X3D has no such node."""
    return None if declarations(kind) else nearest(kind, PHYSICS_NODES, cutoff=0.85)


def physics_nodes(roots: list[Link]) -> dict[str, list[Node]]:
    """Each once, by kind, in the order of the document. Every Switch and LOD branch counts.

    Misspelt ones are among them, under the kind as it is written.
    """
    found: dict[str, list[Node]] = defaultdict(list)
    finished: dict[Node, bool] = {}
    stack: list[tuple[Node | None, list[Link]]] = [(None, roots[::-1])]
    while stack:
        parent, links = stack[-1]
        if not links:
            stack.pop()
            if parent:
                finished[parent] = True
            continue
        node = links.pop().node
        if node in finished:
            if not finished[node]:
                raise UnreadableError(
                    f"its node {node.name} contains itself through USE, in a cycle"
                )
        elif not node.kind.startswith(INERT):
            finished[node] = not node.links
            if node.kind in PHYSICS_NODES or meant_node(node.kind):
                found[node.kind].append(node)
            if node.links:
                stack.append((node, node.links[::-1]))
    return found
