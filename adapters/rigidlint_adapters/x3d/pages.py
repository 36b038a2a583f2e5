"""X3D inside HTML, where names have lost their case."""

import json
from functools import cache
from typing import Any

from lxml import etree

from rigidlint.scene import UnreadableError
from rigidlint_adapters.x3d.model import declarations, node_names
from rigidlint_adapters.x3d.tree import Element, Parsed

STATEMENT_FIELDS = (
    *("DEF", "USE", "containerField", "accessType", "conversionFactor", "nodeField", "protoField"),
    *("fromNode", "fromField", "toNode", "toField", "inlineDEF", "importedDEF", "localDEF", "AS"),
)


@cache
def proper_names(tag: str | None) -> dict[str, str]:
    """Of all nodes and statements, or of the fields of one."""
    names = node_names() if tag is None else (*STATEMENT_FIELDS, *declarations(tag))
    return {name.lower(): name for name in names}


def restore_case(element: Any) -> Parsed:
    written = element.tag.rpartition(":")[2]
    tag = proper_names(None).get(written.lower(), written)
    fields = proper_names(tag)
    return Parsed(
        tag,
        {fields.get(name.lower(), name): value for name, value in element.items()},
        [restore_case(child) for child in element if isinstance(child.tag, str)],
        element.sourceline,
        encoding="markup",
    )


def parse_page(data: bytes) -> list[Element]:
    declared = b"charset" in data[:1024].lower() or json.detect_encoding(data) != "utf-8"
    parser = etree.HTMLParser(huge_tree=True, encoding=None if declared else "utf-8")
    page = etree.fromstring(data, parser)
    elements = () if page is None else page.iter("*")
    roots = [restore_case(e) for e in elements if e.tag.rpartition(":")[2] == "x3d"]
    if not roots:
        raise UnreadableError("the page has no <X3D> element")
    for root in roots:
        # An HTML parser drops the tags of a second <head>, and keeps what is in it.
        root.children.append(
            Parsed("head", {}, [c for c in root.children if c.tag in ("unit", "component")])
        )
    return list(roots)
