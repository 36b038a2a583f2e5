"""Reading one node's fields as SI values, and its children by the field that holds them."""

from contextlib import suppress
from functools import cache
from math import prod
from typing import Any

import numpy as np
from msgspec.structs import replace

from rigidlint.scene import Parameter, ReadIssueKind, Repair, Setting, Value
from rigidlint.scene.spelling import evident, nearest
from rigidlint_adapters.common.issues import PendingIssues, own_repair
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.nodes import Link, Node, Site
from rigidlint_adapters.x3d.values import NOT_ITS_TYPE, describe, parser_for

SIDES = ("body1", "body2")
ON_ANY_USE = {"USE", "containerField"}


@cache
def default_of(kind: str, name: str, before_4: bool) -> Any:
    field_type, default = model.declarations(kind)[name]
    if before_4 and name in model.OLD_ZERO_AXES and kind != "SliderJoint":
        default = (0, 0, 0)
    flat = (
        np.ravel(default).tolist()
        if field_type[0] == "M" or isinstance(default, tuple)
        else default
    )
    return parser_for(field_type)(flat)


@cache
def with_default(parameter: Parameter, kind: str, name: str, before_4: bool) -> Parameter:
    """Defaults differ between nodes and versions, so they come from the object model."""
    default = default_of(kind, name, before_4)
    return replace(parameter, default=() if isinstance(default, np.ndarray) else default)


class Fields:
    """Read issues wait in `issues` until there is an entity to blame."""

    __slots__ = ("consumed", "declared", "issues", "node")

    def __init__(self, node: Node) -> None:
        self.node, self.declared = node, model.declarations(node.kind)
        self.issues = PendingIssues(node.slips)
        self.consumed: set[str] = set()  # the authored fields that have been read
        if not node.values.keys() <= self.declared.keys():
            self.check_names()

    def complain(
        self,
        kind: ReadIssueKind,
        detail: str,
        remedy: str,
        field: str | None = None,
        site: Any = None,
        repair: Repair | None = None,
    ) -> None:
        self.issues.add(kind, detail, remedy, field, site or self.node, repair=repair)

    def check_names(self) -> None:
        node = self.node
        for name in [name for name in node.values if name not in self.declared]:
            if model.OLD_NAMES.get(name) in self.declared:
                node.values.setdefault(model.OLD_NAMES[name], node.values[name])
            elif not name.startswith(model.PAGE_ATTRIBUTES):
                guess = nearest(name, self.declared)
                if guess or node.kind in model.PHYSICS_NODES:
                    detail = f"{node.kind} has no field {name}, so players ignore it or stop."
                    remedy = f"did you mean {guess}?" if guess else "remove it."
                    meant = evident(name, self.declared)
                    repair = (
                        own_repair(name, meant, name, "rename")
                        if meant and meant not in node.values
                        else None
                    )
                    self.complain(ReadIssueKind.UNKNOWN_FIELD, detail, remedy, name, repair=repair)

    def value(self, name: str, units: tuple[str, ...] = ()) -> Value[Any]:
        """Only what is authored takes the file's units; defaults are in SI."""
        node = self.node
        driven = name in node.driven
        if name in node.values:
            field_type = self.declared[name][0]
            self.consumed.add(name)
            try:
                written = parser_for(field_type)(node.values[name])
            except NOT_ITS_TYPE:
                text = str(node.values[name]).strip()[:60]
                detail = f"{name} = {text!r} is not {describe(field_type)}."
                remedy = (
                    "write it with a decimal point and no unit."
                    if "Bool" not in field_type
                    else "correct it."
                )
                self.complain(ReadIssueKind.INVALID_FIELD, detail, remedy, name)
            else:
                if (
                    not (node.document.units or node.sites)
                    or (factor := self.factor(name, units)) == 1
                ):
                    return Value(written, name, None, True, driven)
                si = (
                    tuple(x * factor for x in written)
                    if isinstance(written, tuple)
                    else written * factor
                )
                return Value(si, name, written, True, driven, factor)
        unit = self.factor(name, units) if node.document.units else 1.0
        return Value(
            default_of(node.kind, name, node.document.before_4), name, None, False, driven, unit
        )

    def factor(self, name: str, units: tuple[str, ...]) -> float:
        node = self.node
        document = node.sites[name].document if node.sites and name in node.sites else node.document
        return prod(document.units.get(unit, 1.0) for unit in units) if document.units else 1.0

    def __getitem__(self, name: str) -> Any:
        node = self.node
        return (
            self.value(name).si
            if name in node.values
            else default_of(node.kind, name, node.document.before_4)
        )

    def rotation(self, name: str) -> tuple[float, ...]:
        value = self.value(name)
        return (
            (*value.si[:3], value.si[3] * self.factor(name, model.ANGLE))
            if value.authored
            else value.si
        )

    def setting(self, name: str, field: model.Field) -> Setting:
        value = self.value(name, field.units)
        if isinstance(value.si, np.ndarray):
            total = tuple(value.si.sum(axis=0).tolist())  # forces add up
            value = Value(total, name, None, value.authored, value.driven)
        elif value.written in field.parameter.sentinels:
            value.si = value.written
        node = self.node
        return Setting(
            with_default(field.parameter, node.kind, name, node.document.before_4), value
        )

    def settings(self, table: dict[str, model.Field], *, defaults: bool = False) -> list[Setting]:
        names = table if defaults else [name for name in self.node.values if name in table]
        return [self.setting(name, table[name]) for name in names if name in self.declared]

    def children(self) -> dict[str, list[Node]]:
        """A misplaced child is reported, and put where it was evidently meant to be."""
        node, accepted = self.node, model.NODE_FIELDS.get(self.node.kind, {})
        found: dict[str, list[Node]] = {name: [] for name in accepted}
        misplaced = []
        for link in node.links:
            child = link.node
            container = link.container or model.DEFAULT_CONTAINERS.get(link.element.tag, "children")
            if link.element is not child.element and not child.absence:
                self.check_use(link)
            if child.absence:
                if container in accepted or container not in self.declared:
                    self.issues.append(child.absence)
            elif child.kind in accepted.get(container, ()) and not (
                container in SIDES and found[container]
            ):
                found[container].append(child)
            else:
                misplaced.append((link, container))
        for link, container in misplaced:
            self.place(link, container, found)
        for name in accepted:
            if name in node.values and str(node.values[name] or "").strip() not in ("", "NULL"):
                detail = (
                    f"{name} is written as text, but it holds nodes, so players leave it empty."
                )
                remedy = f'write a child node with USE and containerField="{name}".'
                self.complain(ReadIssueKind.INVALID_FIELD, detail, remedy, name)
        return found

    def check_use(self, link: Link) -> None:
        """Exporters repeat a node's values and children on a USE, to no harm."""
        written = dict(link.element.items())
        if "USE" not in written or (written.keys() <= ON_ANY_USE and not len(link.element)):
            return
        names = [child.tag for child in link.element if not child.tag.startswith("Metadata")]
        if names == [child.tag for child in link.node.element]:
            names = []
        used = Fields(link.node)
        for name, raw in written.items():
            if name in used.declared and name not in (*model.NOT_PHYSICS, "USE", "DEF"):
                with suppress(*NOT_ITS_TYPE):
                    amount = parser_for(used.declared[name][0])(raw)
                    value = used.value(name)
                    if not np.array_equal(
                        amount, value.si if value.written is None else value.written
                    ):
                        names.append(name)
        for name in dict.fromkeys(names):
            detail = f"{name} is written on a USE, so players ignore it."
            remedy = "write it on the DEF, or define a second node."
            site = Site(self.node.document, link.element)
            self.complain(ReadIssueKind.NO_EFFECT, detail, remedy, name, site)

    def place(self, link: Link, container: str, found: dict[str, list[Node]]) -> None:
        kind, accepted = link.node.kind, model.NODE_FIELDS.get(self.node.kind, {})
        fitting = [name for name, kinds in accepted.items() if kind in kinds]
        site = Site(self.node.document, link.element)
        if fitting:
            meant = min(fitting, key=lambda name: len(found[name]))
            found[meant].append(link.node)
            detail = f'Its {kind} goes to the field "{container}", so players drop it.'
            self.complain(
                ReadIssueKind.MISPLACED_NODE,
                detail,
                f'write containerField="{meant}".',
                meant,
                site,
                own_repair("containerField", meant, link.container),
            )
        elif self.node.kind not in model.PHYSICS_NODES or kind.startswith("Metadata"):
            return
        elif not model.declarations(kind) and (guess := nearest(kind, model.PHYSICS_NODES)):
            detail = f"X3D has no node {kind}, so players drop it."
            repair = (
                own_repair("", guess, kind, "rename")
                if evident(kind, model.PHYSICS_NODES)
                else None
            )
            self.complain(
                ReadIssueKind.MISPLACED_NODE,
                detail,
                f"did you mean {guess}?",
                container,
                site,
                repair,
            )
        elif (
            container in (*accepted, "children")
            or kind in model.PHYSICS_NODES | model.GEOMETRY_NODES
        ):
            detail = f"A {self.node.kind} cannot hold a {kind}, so players drop it."
            takes = ", ".join(sorted(set().union(*accepted.values())))
            self.complain(
                ReadIssueKind.MISPLACED_NODE, detail, f"it takes only {takes}.", container, site
            )
