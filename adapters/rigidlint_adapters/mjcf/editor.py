"""Writing edits into MJCF. A value goes on the element itself, so no default class changes."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from rigidlint.scene import Array, Axis, Body, Collider, Edit, Editor, Entity, Joint, Vector
from rigidlint.scene.edits import CannotEditError, Change, Scope, rounded
from rigidlint.scene.poses import principal_axes
from rigidlint_adapters.common.tags import Markup
from rigidlint_adapters.mjcf.sources import LISTS, Sources

ORIENTATIONS = ("euler", "axisangle", "xyaxes", "zaxis")
INERTIAL = "inertial/"


class ModelEditor(Editor):
    def __init__(self, sources: Sources, spec: Any) -> None:
        self.sources, self.spec = sources, spec

    @cached_property
    def elements(self) -> dict[tuple[str, str | int], list[tuple[str, Any]]]:
        """By their tag, with their name or their line. Each has its file."""
        found: dict[tuple[str, str | int], list[tuple[str, Any]]] = {}
        for file, root in self.sources.roots.items():
            for element in root.xpath("//*[not(ancestor::default)]"):
                for mark in (element.get("name", ""), element.sourceline):
                    found.setdefault((element.tag, mark), []).append((file, element))
        return found

    def element_of(self, entity: Entity, field: str) -> tuple[str, Any]:
        tag, name, index = entity.origin
        if tag == "option":  # of several, the last that has the attribute counts
            options = self.elements.get((tag, ""), [])
            found = ([own for own in options if field in own[1].attrib] or options)[-1:]
        elif name:
            found = self.elements.get((tag, name), [])
        else:
            line = self.sources.line_of(self.spec, tag, index)
            alike = [e.id for e in getattr(self.spec, LISTS[tag]) if e.info == f"line {line}"]
            found = self.elements.get((tag, line or -1), [])
            found = [found[sorted(alike).index(index)]] if len(found) == len(alike) > 0 else []
        if len(found) != 1:
            raise CannotEditError(
                "no one element stands for it: give it a name, or expand the model"
            )
        return found[0]

    def mass(
        self,
        owner: Body | Collider,
        mass: float | None = None,
        center: Vector | None = None,
        inertia: Array | None = None,
    ) -> list[Edit]:
        try:
            inertial = self.element_of(owner, "")[1].find("inertial")
        except CannotEditError:
            return []
        if inertial is None:
            return []
        amounts: dict[str, Any] = {"mass": mass, "pos": center}
        if inertia is not None and "fullinertia" in inertial.attrib:
            amounts["fullinertia"] = inertia[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
        elif inertia is not None:
            amounts["diaginertia"], turn = principal_axes(inertia)
            amounts["quat"] = turn if turn[0] != 1 or "quat" in inertial.attrib else None
        edits = [
            Edit(owner, INERTIAL + name, rounded(new), inertial.get(name))
            for name, new in amounts.items()
            if new is not None
        ]
        unused = (name for name in ORIENTATIONS if name in inertial.attrib and "quat" in amounts)
        return edits + [
            Edit(owner, INERTIAL + name, None, inertial.get(name), "remove") for name in unused
        ]

    def removal(self, entity: Entity) -> list[Edit]:
        return [Edit(entity, "", action="remove")] * isinstance(entity, Collider)

    def limits(self, joint: Joint, axis: Axis, lower: float, upper: float) -> list[Edit]:
        """Both are one attribute, which counts from the joint's zero."""
        if joint.kind == "ball" or not (axis.lower and axis.upper):
            return []
        old, new = (
            rounded([(end + axis.zero) / axis.lower.unit for end in ends])
            for ends in ((axis.lower.si, axis.upper.si), (lower, upper))
        )
        return [Edit(joint, "range", new, old)]

    def place(self, edit: Edit, scope: Scope) -> Change:
        file, element = self.element_of(edit.entity, edit.field)
        if reason := scope.may_write(file):
            raise CannotEditError(reason)
        target = element.find("inertial") if edit.field.startswith(INERTIAL) else element
        return Change(os.path.realpath(file), element, target, edit)

    def rewritten(self, file: str, changes: Sequence[Change]) -> bytes:
        root = changes[0].target.getroottree().getroot()
        markup = Markup(self.sources.reading.read_bytes(file), root.iter("*"))
        return markup.spliced(
            splice
            for change in changes
            for splice in markup.splices(
                change.target, change.edit.field.removeprefix(INERTIAL), change.edit
            )
        )
