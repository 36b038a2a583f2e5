"""Resolving names: DEF and USE, prototypes, Inlines and routes."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from rigidlint.scene import Entity, ReadIssue, ReadIssueKind, UnreadableError
from rigidlint_adapters.x3d.documents import Document, Library
from rigidlint_adapters.x3d.model import PHYSICS_NODES, declarations
from rigidlint_adapters.x3d.nodes import Link, Node, Route, Site
from rigidlint_adapters.x3d.prototypes import (
    EVENTS,
    Argument,
    Prototype,
    declare,
    find_prototype,
    interface_of,
)
from rigidlint_adapters.x3d.slips import (
    refused_arguments,
    refused_link,
    repeated_fields,
    repeated_name,
)
from rigidlint_adapters.x3d.tree import MAX_DEPTH, TOO_DEEP, Element, children_named, grandchildren
from rigidlint_adapters.x3d.values import empty_value, strings

MAX_COPIED_NODES = 1_000_000  # made by prototypes, and by Inlines of a file that was used before
MAX_EXPANSIONS = 200_000  # of prototypes and Inlines
DECLARATIONS = ("ProtoDeclare", "ExternProtoDeclare")
LOOKS = re.compile("(?i)appearance|material|texture|shader|metadata|value")
WIRING = ("ROUTE", "IMPORT", "EXPORT")


class Scope(Struct, eq=False):
    """One file or one prototype instance, with names of its own."""

    document: Document
    prefix: str
    within: tuple[Any, ...]  # the files and prototypes being expanded, to notice a cycle
    prototypes: dict[str, Prototype] = {}
    fields: dict[str, Element] = {}  # that its prototype declares
    arguments: dict[str, Argument] = {}
    is_copy: bool = False
    names: dict[str, Node] = {}
    exports: dict[str, Node] = {}
    inlines: "dict[Node, list[Scope]]" = {}
    interface: dict[str, list[tuple[Node, str]]] = {}
    forward: list[Link] = []
    wiring: list[Element] = []


def drive(node: Node, field: str, sender: tuple[Node, str] | None) -> None:
    node.senders += (sender,) if sender else ()
    for name in {field, field.removeprefix("set_")}:
        node.driven |= {name}
        for inner, inner_field in (node.interface or {}).get(name, ()):
            if inner is node:
                node.driven |= {inner_field.removeprefix("set_")}
            elif inner_field not in inner.driven:
                drive(inner, inner_field, sender)


def is_built_in(kind: str, scope: Scope) -> bool:
    """A prototype does not take the place of a node that the file's header provides."""
    return bool(declarations(kind)) and (
        kind not in PHYSICS_NODES or scope.document.asks_for_physics
    )


class Linker:
    def __init__(self, library: Library) -> None:
        self.library = library
        self.roots: list[Link] = []
        self.issues: list[ReadIssue] = []
        self.missing: dict[Element, ReadIssue] = {}  # by the declaration that could not be read
        self.dangling: list[ReadIssue] = []
        self.routes: list[Route] = []
        self.inlines: dict[Node, str] = {}  # those that were read, with their labels
        self.physics_count = 0  # of the physics nodes so far
        self.linked: set[Document] = set()
        self.unnamed: Counter[str] = Counter()
        self.copied = self.expansions = 0

    def link_file(
        self, document: Document, prefix: str = "", outer: Scope | None = None, depth: int = 0
    ) -> Scope:
        within = (*(outer.within if outer else ()), document)
        scope = Scope(document, prefix, within, is_copy=document in self.linked)
        self.linked.add(document)
        self.roots += self.link_scope(document.statements, scope, depth)
        return scope

    def link_scope(self, statements: Iterable[Element], scope: Scope, depth: int) -> list[Link]:
        self.expansions += 1
        if self.expansions > MAX_EXPANSIONS:
            raise UnreadableError(f"it expands over {MAX_EXPANSIONS:,} prototypes and Inlines")
        links = self.link_all(statements, None, scope, depth)
        imported = set()
        for item in (item for item in scope.wiring if item.tag == "IMPORT"):
            name = str(item.get("importedDEF") or item.get("exportedDEF"))
            imported.add(str(item.get("AS") or name))
            inline = scope.names.get(str(item.get("inlineDEF")))
            for inner in scope.inlines.get(inline, ()) if inline else ():
                if name in inner.exports:
                    scope.names[str(item.get("AS") or name)] = inner.exports[name]
        for link in scope.forward:
            link.node = scope.names.get(str(link.element.get("USE")), link.node)
            absence, looks = link.node.absence, LOOKS.search(f"{link.element.tag} {link.container}")
            if absence and absence.kind is ReadIssueKind.DANGLING_NAME and not looks:
                self.dangling += [absence] * (link.element is link.node.element)
        for item in scope.wiring:
            if item.tag == "EXPORT" and (node := scope.names.get(str(item.get("localDEF")))):
                scope.exports[str(item.get("AS") or item.get("localDEF"))] = node
            elif item.tag == "ROUTE":
                self.add_route(item, scope, imported)
        return links

    def add_route(self, element: Element, scope: Scope, imported: set[str]) -> None:
        names = [str(element.get(end)) for end in ("fromNode", "toNode")]
        sender, receiver = map(scope.names.get, names)
        if receiver:
            output = str(element.get("fromField"))
            drive(receiver, str(element.get("toField")), (sender, output) if sender else None)
        if (sender and receiver) or imported.isdisjoint(names):  # or its Inline was not read
            self.routes.append(Route(Site(scope.document, element), (sender, receiver)))

    def link_all(
        self, elements: Iterable[Element], parent: Node | None, scope: Scope, depth: int
    ) -> list[Link]:
        if depth > MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)
        links: list[Link] = []
        for element in elements:
            tag = element.tag
            if tag in WIRING:
                scope.wiring.append(element)
            elif tag in DECLARATIONS:
                declare(element, scope.document, scope.prototypes)
            elif tag == "IS":
                links += self.connect(element, parent, scope) if parent else ()
            else:
                links.append(self.link(element, scope, depth))
        return links

    def link(self, element: Element, scope: Scope, depth: int) -> Link:
        if scope.is_copy:
            self.copied += 1
            if self.copied > MAX_COPIED_NODES:
                raise UnreadableError(
                    f"its prototypes and Inlines expand to over {MAX_COPIED_NODES:,} nodes"
                )
        values, tag = dict(element.items()), element.tag
        container, name = values.pop("containerField", None), values.pop("DEF", None)
        container, name = container and str(container), name and str(name)
        if used := values.get("USE"):
            return self.use(str(used), container, element, scope)
        node = Node(tag, name and scope.prefix + name, values, [], scope.document, element)
        if tag in PHYSICS_NODES:
            self.physics_count += 1
            node.slips = tuple(repeated_fields(node))
        if name:
            if name in scope.names:
                self.issues += repeated_name(scope.names[name], node)
            scope.names[name] = node
        if len(element):
            node.links = self.link_all(element, node, scope, depth + 1)
        if tag == "ProtoInstance" or (tag in scope.prototypes and not is_built_in(tag, scope)):
            node = self.instantiate(node, scope, depth + 1)
            if name:
                scope.names[name] = node
        elif tag == "Inline":
            self.inline(node, scope, depth + 1)
        return Link(container, node, element)

    def use(self, name: str, container: str | None, element: Element, scope: Scope) -> Link:
        if node := scope.names.get(name):
            return Link(container, node, element)
        node = Node(element.tag, name, {}, [], scope.document, element)
        detail = f"USE names {name}, which is defined nowhere in this file or prototype."
        entity = Entity(path=scope.prefix + name, origin=node)
        node.absence = ReadIssue(ReadIssueKind.DANGLING_NAME, entity, detail, "correct the name.")
        scope.forward.append(link := Link(container, node, element))
        return link

    def connect(self, element: Element, node: Node, scope: Scope) -> list[Link]:
        """IS gives a node's fields the values of the instance that it lies in."""
        links = []
        for connect in children_named(element, "connect"):
            field, source = str(connect.get("nodeField")), str(connect.get("protoField"))
            site = Site(scope.document, connect)
            if slip := refused_link(node, field, source, scope.fields, site):
                node.slips += (slip,)
                continue
            scope.interface[source].append((node, field))
            if argument := scope.arguments.get(source):
                for link in argument.links:
                    links.append(bound := Link(field, link.node, link.element))
                    if link.node.absence:
                        argument.forward.append(bound)
                if argument.value is not None and not argument.links:
                    node.values[field] = argument.value
                    node.sites = {**(node.sites or {}), field: argument.site}
                    document, element, name = argument.site
                    takers = document.linked.setdefault((element, name), set())
                    takers.update([(node.kind, field)] if declarations(node.kind) else ())
        return links

    def label(self, node: Node, kind: str, scope: Scope) -> str:
        if node.name:
            return node.name
        self.unnamed[scope.prefix + kind] += 1
        return f"{scope.prefix}{kind}[{self.unnamed[scope.prefix + kind]}]"

    def unopened(self, kind: ReadIssueKind, node: Node, label: str, detail: str) -> ReadIssue:
        entity = Entity(path=label, origin=Site(node.document, node.element))
        remedy = (
            "restore the file or correct the address; waive this finding if it holds no physics."
        )
        self.issues.append(issue := ReadIssue(kind, entity, f"{detail}.", remedy))
        return issue

    def inline(self, node: Node, scope: Scope, depth: int) -> None:
        label, url = self.label(node, "Inline", scope), node.values.get("url", "")
        if not any(strings(url)):
            return
        base = node.sites["url"].document if node.sites and "url" in node.sites else scope.document
        try:
            documents, _ = self.library.follow(url, base)
        except UnreadableError as error:
            self.unopened(
                ReadIssueKind.UNOPENED, node, label, f"This Inline was not read ({error})"
            )
            return
        if any(document in scope.within for document in documents):
            self.unopened(
                ReadIssueKind.UNOPENED,
                node,
                label,
                "This Inline leads back to its own file, in a cycle",
            )
        else:
            scope.inlines[node] = [self.link_file(d, f"{label}/", scope, depth) for d in documents]
            self.inlines[node] = label

    def instantiate(self, node: Node, scope: Scope, depth: int) -> Node:
        """The instance becomes the first node of its prototype's body. The others still run."""
        name = str(node.values.pop("name", "")) if node.kind == "ProtoInstance" else node.kind
        label, declared = self.label(node, name, scope), scope.prototypes.get(name)
        try:
            prototype = find_prototype(declared, self.library)
        except UnreadableError as error:
            key = declared.element if declared else node.element
            if key not in self.missing:
                detail = f"The prototype {name} was not read ({error})"
                self.missing[key] = self.unopened(
                    ReadIssueKind.UNOPENED_DECORATION, node, name, detail
                )
            node.kind, node.absence = "", self.missing[key]
            return node
        assert declared
        if prototype.element in scope.within:
            raise UnreadableError(f"its prototype {name} contains itself, in a cycle")
        within = (*scope.within, prototype.element)
        inner = Scope(
            prototype.document, f"{label}/", within, dict(prototype.visible), is_copy=True
        )
        inner.fields, physics_before = interface_of(prototype), self.physics_count
        inner.interface = {field: [] for field in inner.fields}
        given = self.given_arguments(node, scope)
        known = {
            field: inner.fields[field] for field in interface_of(declared) if field in inner.fields
        }
        slips = refused_arguments(name, label, given, known)
        inner.arguments = {field: given[field] for field in given.keys() - slips.keys()}
        self.add_default_arguments(inner, depth)
        links = self.link_scope(grandchildren(prototype.element, "ProtoBody"), inner, depth)
        self.roots += links[1:]
        first = links[0].node if links else node
        first.name, first.interface = label, inner.interface
        if self.physics_count > physics_before:
            self.issues += slips.values()
        else:  # they matter only if a physics node uses it
            first.slips += tuple(slips.values())
        return first

    @staticmethod
    def given_arguments(node: Node, scope: Scope) -> dict[str, Argument]:
        given: dict[str, Argument] = {}
        for name, value in node.values.items():
            site = (node.sites or {}).get(name, Site(node.document, node.element, name))
            given[name] = Argument(value, [], site, scope.forward)
        for link in node.links:
            child, site = link.node, Site(node.document, link.element)
            if child.kind == "fieldValue":
                value = child.values.get("value")
                given[str(child.values.get("name"))] = Argument(
                    value, child.links, site, scope.forward
                )
            elif link.container:
                given.setdefault(
                    link.container, Argument(None, [], site, scope.forward)
                ).links.append(link)
        return given

    def add_default_arguments(self, inner: Scope, depth: int) -> None:
        for name, field in inner.fields.items():
            if name not in inner.arguments:
                value = field.get("value", empty_value(str(field.get("type"))))
                links, site = (
                    self.link_all(field, None, inner, depth + 1),
                    Site(inner.document, field),
                )
                is_event = field.get("accessType") in EVENTS
                inner.arguments[name] = Argument(
                    None if is_event else value, links, site, inner.forward
                )
