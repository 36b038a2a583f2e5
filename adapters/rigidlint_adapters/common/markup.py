"""XML, for every format that is written in it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.parsers import expat

from rigidlint.scene import UnreadableError

HEAD_BYTES = 1 << 16
MAX_TAG_LINES = 100_000  # a mesh may have a point on each


def root_tag(path: Path) -> str | None:
    """The name of an XML file's root, even if the rest is broken."""
    tags: list[str] = []
    parser = expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attributes: tags.append(tag)
    with suppress(expat.ExpatError, ValueError, LookupError), path.open("rb") as file:
        while not tags and file.tell() < HEAD_BYTES and (chunk := file.read(512)):
            parser.Parse(chunk)
    return tags[0].rpartition(":")[2] if tags else None


def parse_xml(data: bytes) -> Any:
    """No DTD is loaded, no external entity is read, and the network is not touched."""
    from lxml import etree

    # Old Gazebo tags use prefixes that they never declare, and robots' parsers accept that.
    parser = etree.XMLParser(huge_tree=True, remove_comments=True, remove_pis=True, recover=True)
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(data, parser)
    for error in parser.error_log.filter_from_errors():
        if error.domain_name != "NAMESPACE":
            raise UnreadableError(
                f"it is not well-formed XML: {error.message.strip()}, line {error.line}"
            )
    return root


def line_within_tag(lines: list[str], last: int, tag: str, attribute: str | None) -> int:
    """lxml gives the line on which a start tag ends. This finds the attribute's, or the first."""
    opening = re.compile(rf"<(?:\w+:)?{re.escape(tag)}(?!\w)", re.IGNORECASE)
    span = range(min(last, len(lines)), max(last - MAX_TAG_LINES, 0), -1)
    first = next((number for number in span if opening.search(lines[number - 1])), last)
    if first == last:
        return last
    assignment = re.compile(rf"(?<![\w:]){re.escape(attribute or '<')}\s*=", re.IGNORECASE)
    found = (n for n, text in enumerate(lines[first - 1 : last], first) if assignment.search(text))
    return next(found, first)
