"""Naming the physics nodes of a scene, and recording what went wrong in them."""

from collections import Counter
from typing import Any

from rigidlint.scene import Entity, ReadIssueKind, Scene
from rigidlint_adapters.common.issues import PendingIssues
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.nodes import Node
from rigidlint_adapters.x3d.unexamined import unexamined_of

STRUCTURE = ("position", "orientation", "enabled", "geometry", "body1", "body2", "anchorPoint")


class Recorder:
    def __init__(self, scene: Scene, nodes: dict[str, list[Node]]) -> None:
        self.scene, self.nodes = scene, nodes
        self.known_issues = set(scene.read_issues)
        self.paths: Counter[str] = Counter()

    def each(self, kind: str) -> list[Node]:
        return [node for node in self.nodes[kind] if not node.absence]

    def identity(self, node: Node, within: str = "") -> dict[str, Any]:
        """A node without a name is numbered, and so is a name that comes again."""
        name = node.name or node.kind
        path = f"{within}/{name.rpartition('/')[2]}" if within else name
        self.paths[path] += 1
        driven = not node.driven.isdisjoint(STRUCTURE)
        if not node.name or self.paths[path] > 1:
            path = f"{path}[{self.paths[path]}]"
        return {"path": path, "name": path.rpartition("/")[2], "origin": node, "driven": driven}

    def blame(self, entity: Entity, issues: PendingIssues) -> None:
        self.scene.read_issues += issues.blamed_on(entity)
        # A dangling name or a lost prototype has an identity of its own.
        for issue in (issue for issue in issues if issue.entity.path):
            issue.affects += (entity,)
            if issue.kind is ReadIssueKind.UNOPENED_DECORATION:
                issue.kind = ReadIssueKind.UNOPENED
            if issue not in self.known_issues:
                self.known_issues.add(issue)
                self.scene.read_issues.append(issue)

    def finish(self, entity: Entity, fields: Fields) -> None:
        """Record what went wrong in a node, and what is left of it."""
        self.blame(entity, fields.issues)
        self.scene.unexamined += unexamined_of(fields, entity)
