"""Writing edits into MJCF. A value goes on the element itself, so no default class changes."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from math import isnan
from typing import Any

from rigidlint.scene import (
    Array,
    Axis,
    Body,
    Collider,
    Edit,
    Editor,
    Entity,
    Joint,
    Material,
    Setting,
    Vector,
)
from rigidlint.scene.edits import CannotEditError, Change, Scope, rounded
from rigidlint.scene.poses import principal_axes
from rigidlint_adapters.common.tags import Markup
from rigidlint_adapters.mjcf.compiled import identity
from rigidlint_adapters.mjcf.sources import Sources

ORIENTATIONS = ("euler", "axisangle", "xyaxes", "zaxis")
INERTIAL = "inertial/"


class ModelEditor(Editor):
    def __init__(self, sources: Sources, model: Any, spec: Any, colliders: list[Collider]) -> None:
        self.sources, self.model, self.spec, self.colliders = sources, model, spec, colliders

    def children(self, parent: Any, *through: str) -> Iterator[Any]:
        """With those of includes and frames in their place, and of the elements named `through`."""
        for child in parent.iterchildren("*"):
            if child.tag == "include":
                yield from self.children(self.sources.included_root(child), *through)
            elif child.tag in ("frame", *through):
                yield from self.children(child, *through)
            else:
                yield child

    @cached_property
    def elements(self) -> dict[str, list[Any]]:
        """By tag, in the order of the model's indices, unless the compiler has made more."""
        root, found = self.sources.roots[self.sources.path], defaultdict[str, list[Any]](list)

        def walk(body: Any, children: list[Any]) -> None:
            found["body"].append(body)
            for child in children:
                found["joint" if child.tag == "freejoint" else child.tag] += [child] * (
                    child.tag != "body"
                )
            for child in (child for child in children if child.tag == "body"):
                walk(child, list(self.children(child)))

        walk(root, list(self.children(root, "worldbody")))
        counts = {"body": self.model.nbody, "joint": self.model.njnt, "geom": self.model.ngeom}
        return {tag: found[tag] for tag, count in counts.items() if len(found[tag]) == count}

    def element_of(self, entity: Entity, field: str) -> Any:
        tag, name, index = entity.origin
        roots = self.sources.roots.values()
        if tag == "option":  # of several, the last that has the attribute counts
            options = [option for root in roots for option in root.iter(tag)]
            found = ([option for option in options if field in option.attrib] or options)[-1:]
        elif name and tag not in self.elements:
            found = [e for root in roots for e in root.iter(tag) if e.get("name") == name]
        else:
            found = self.elements.get(tag, [])[index : index + 1]
        if len(found) != 1 or found[0].get("name", name) != name:
            raise CannotEditError("no one element stands for it: name it, or expand the model")
        return found[0]

    def setting(self, entity: Entity, setting: Setting, amount: Any) -> list[Edit]:
        """A material stands for all the geoms that have its three frictions."""
        if not isinstance(entity, Material):
            return super().setting(entity, setting, amount)
        old = tuple(own.value.si for own in entity.settings)
        new = tuple(amount if own is setting else own.value.si for own in entity.settings)
        return [Edit(c, "friction", new, old) for c in self.colliders if c.material is entity]

    def geom_masses(self, body: Entity, mass: float) -> list[Edit]:
        """Scales those that are written."""
        row = body.origin[2]
        geoms = (geom for geom in self.spec.geoms if self.model.geom_bodyid[geom.id] == row)
        factor = mass / self.model.body_mass[row]
        return [
            Edit(Entity(**identity("geom", g.name, g.id)), "mass", rounded(g.mass * factor), g.mass)
            for g in geoms
            if g.mass > 0
        ]

    def mass(
        self,
        owner: Body | Collider,
        mass: float | None = None,
        center: Vector | None = None,
        inertia: Array | None = None,
    ) -> list[Edit]:
        try:
            inertial = self.element_of(owner, "").find("inertial")
        except CannotEditError:
            return []
        if self.spec.compiler.settotalmass > 0:  # it would scale what is written
            return []
        if inertial is None:
            is_only_mass = (
                mass
                and center is None
                and inertia is None
                and self.model.body_mass[owner.origin[2]]
            )
            return self.geom_masses(owner, mass) if mass and is_only_mass else []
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
        """The geom stays, with its looks and with a mass that it states."""
        if not isinstance(entity, Collider):
            return []
        is_derived = isnan(next(g.mass for g in self.spec.geoms if g.id == entity.origin[2]))
        return [
            Edit(entity, name, 0) for name in ("contype", "conaffinity", *["mass"] * is_derived)
        ]

    def limits(self, joint: Joint, axis: Axis, lower: float, upper: float) -> list[Edit]:
        """Both are one attribute, which counts from the joint's zero."""
        if not (axis.lower and axis.upper):
            return []
        old, new = (
            rounded([(end + axis.zero) / axis.lower.unit for end in ends])
            for ends in ((axis.lower.si, axis.upper.si), (lower, upper))
        )
        if joint.kind == "ball":  # it has one angle, after a 0
            old, new = (0.0, old[1]), (0.0, new[1])
        return [Edit(joint, "range", new, old)]

    def place(self, edit: Edit, scope: Scope) -> Change:
        element = self.element_of(edit.entity, edit.field)
        file = self.sources.file_of(element)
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
