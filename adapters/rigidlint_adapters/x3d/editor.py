"""Writing edits into X3D, in each of its text encodings."""

import gzip
import json
import os
import re
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from rigidlint.scene import Array, Body, Collider, Edit, Editor, Entity, Reading, Vector, set_value
from rigidlint.scene.edits import CannotEditError, Change, Scope
from rigidlint_adapters.common.splices import Splice, Text, figures
from rigidlint_adapters.common.tags import Markup
from rigidlint_adapters.x3d.documents import Document
from rigidlint_adapters.x3d.nodes import Node, Site
from rigidlint_adapters.x3d.sniffing import GZIP, unpacked
from rigidlint_adapters.x3d.tree import Element, Parsed, encoding_of

GAP = r"(?:[\s,]|#[^\r\n]*)*"
NUMBER = r"[-+]?(?:[\d.][\w.+-]*|NaN|nan|Infinity|inf)"
CLASSIC_VALUE = re.compile(
    rf"""{GAP}(\[(?:"(?:[^"\\]|\\.)*"|[^\]])*\]|"(?:[^"\\]|\\.)*"|(?i:TRUE|FALSE)|{NUMBER}(?:{GAP}{NUMBER})*)"""
)
STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|#[^\r\n]*')
JSON_KEY = re.compile(r'[\s,]*("(?:[^"\\]|\\.)*")\s*:\s*')


def in_order(element: Element) -> Iterator[Element]:
    if element.sourceline:  # or else it was made up
        yield element
        for child in element:
            yield from in_order(child)


def plain_text(value: object) -> str:
    """As XML and Classic VRML have it."""
    return figures([f'"{word}"' for word in value] if isinstance(value, list) else value)


def classic_splices(text: Text, node: Parsed, edit: Edit) -> list[Splice]:
    name = node.field_names.get(edit.field)
    if edit.action == "rename":
        start = name.start_pos if name else node.offset
        return [Splice(start, start + len(edit.old), edit.new)]
    new = plain_text(edit.new).upper() if isinstance(edit.new, bool) else plain_text(edit.new)
    new = f"[ {new} ]" if isinstance(edit.new, list) else new
    if not name:
        start = text.text.index("{", node.offset) + 1
        while text.text[start].isspace():
            start += 1
        return [Splice(start, start, f"{edit.field} {new}{text.gap_before(start)}")]
    if not (old := CLASSIC_VALUE.match(text.text, name.end_pos)):
        raise CannotEditError(f"{edit.field} is not written as a plain value")
    return text.replacement(*old.span(1), edit.new, new)


def json_splices(text: Text, node: Parsed, edit: Edit) -> list[Splice]:
    if not edit.field:  # its type is the key just before it
        start = text.text.rindex(f'"{edit.old}"', 0, node.offset) + 1
        return [Splice(start, start + len(edit.old), edit.new)]
    new = figures(edit.new, ", ") if isinstance(edit.new, tuple | float) else json.dumps(edit.new)
    new = f"[{new}]" if isinstance(edit.new, tuple) else new
    position = node.offset + 1
    while key := JSON_KEY.match(text.text, position):
        _, position = json.JSONDecoder(strict=False).raw_decode(text.text, key.end())
        if key[1][2:-1] == edit.field and edit.action == "rename":
            return [Splice(key.start(1) + 2, key.end(1) - 1, edit.new)]  # after its @ or -
        if key[1] == f'"@{edit.field}"':
            return text.replacement(key.end(), position, edit.new, new)
    if first := JSON_KEY.match(text.text, node.offset + 1):
        start = first.start(1)
        return [Splice(start, start, f'"@{edit.field}": {new},{text.gap_before(start)}')]
    return [Splice(position, position, f'"@{edit.field}": {new}')]


def parent_of(document: Document, element: Element) -> Element:
    for parent in (parents := [document.root]):
        if any(child is element for child in parent):
            return parent
        parents += parent
    raise CannotEditError("its node is not written out in the file")


class SceneEditor(Editor):
    def __init__(self, reading: Reading) -> None:
        self.reading = reading

    def mass(
        self,
        owner: Body | Collider,
        mass: float | None = None,
        center: Vector | None = None,
        inertia: Array | None = None,
    ) -> list[Edit]:
        if not (stated := owner.inertial):
            return []
        entries = None if inertia is None else np.ravel(inertia).tolist()
        amounts = (stated.mass, mass), (stated.center, center), (stated.inertia, entries)
        return [set_value(owner, value, new) for value, new in amounts if value and new is not None]

    def removal(self, entity: Entity) -> list[Edit]:
        """Others may USE the node, so it stays."""
        return [Edit(entity, "enabled", False)] * isinstance(entity, Collider)

    def place(self, edit: Edit, scope: Scope) -> Change:
        origin = edit.entity.origin
        site = Site(origin.document, origin.element)
        if isinstance(origin, Node) and origin.sites and edit.field in origin.sites:
            site = origin.sites[edit.field]  # an argument of an instance, or a prototype's default
            edit = replace(edit, field=site.field)
            if len(site.document.linked[site.element, site.field]) > 1:
                raise CannotEditError("its prototype gives that value to another field too")
        if edit.field == "containerField" and encoding_of(site.element) != "markup":
            # There the parent names the field, for all the nodes in it.
            site = Site(site.document, parent_of(site.document, site.element))
            edit = Edit(edit.entity, edit.old, edit.new, edit.old, "rename")
            if any(child.get("containerField") == edit.new for child in site.element):
                raise CannotEditError("in this encoding, the node has to be moved to that field")
        if scope.is_shared:
            raise CannotEditError("other objects have that value from the same place")
        if not site.document.path:
            raise CannotEditError("it is in no file")
        if reason := scope.may_write(site.document.path):
            raise CannotEditError(reason)
        return Change(os.path.realpath(site.document.path), site.element, site, edit)

    def rewritten(self, file: str, changes: Sequence[Change]) -> bytes:
        stored, root = self.reading.read_bytes(file), changes[0].target.document.root
        data, encoding = unpacked(stored), encoding_of(root)
        if encoding == "markup":
            text: Text = (markup := Markup(data, in_order(root)))
            splices = [
                splice
                for change, edit in ((change, change.edit) for change in changes)
                for splice in markup.splices(
                    change.target.element,
                    edit.field,
                    edit
                    if isinstance(edit.new, tuple)
                    else replace(edit, new=plain_text(edit.new)),
                )
            ]
        else:
            text, splices_of = (
                Text(data),
                classic_splices if encoding == "classic" else json_splices,
            )
            text.blank_out(STRING_OR_COMMENT, lambda token: token.startswith("#"))
            splices = [s for c in changes for s in splices_of(text, c.target.element, c.edit)]
        data = text.spliced(splices)
        return gzip.compress(data, mtime=0) if stored.startswith(GZIP) else data
