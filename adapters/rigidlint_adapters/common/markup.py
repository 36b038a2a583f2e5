"""XML, for every format that is written in it."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from rigidlint.scene import UnreadableError

HEAD_BYTES = 1 << 16
# Passes over comments and entities, and captures the name in a start tag.
FIRST_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<!ENTITY\s[^\"']*(?:\"[^\"]*\"|'[^']*')|<([A-Za-z_][\w:.-]*)[\s/>]",
    re.DOTALL,
)
COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
CONFLICT = re.compile(rb"^<{7} ", re.MULTILINE)
ODD_DECLARATIONS = ("ERR_UNKNOWN_VERSION", "ERR_RESERVED_XML_NAME")  # version 0.0; not at the start
MAX_TAG_LINES = 100_000  # a mesh may have a point on each


def decode(data: bytes) -> str:
    return data.decode(json.detect_encoding(data), errors="replace")


def root_tag(path: Path) -> str | None:
    """The name of an XML file's first element, whatever is wrong before it or after it."""
    with path.open("rb") as file:
        for size in (HEAD_BYTES, -1):
            file.seek(0)
            for found in FIRST_TAG.finditer(decode(file.read(size))):
                if found[1]:
                    return found[1].rpartition(":")[2]
    return None


def as_robots_read_it(data: bytes) -> bytes:
    """Without what TinyXML passes over and XML forbids: any text in a comment, and final NULs."""
    if b"\0" in data[:4]:  # UTF-16
        return data
    return COMMENT.sub(lambda found: b"\n" * found[0].count(b"\n"), data.rstrip(b"\0"))


def parse_xml(data: bytes, *, lenient: bool = False) -> Any:
    """No DTD is loaded, no external entity is read, and the network is not touched.

    With `lenient`, it accepts what PyBullet and MuJoCo do. A file that is cut short never passes.
    """
    from lxml import etree

    parser = etree.XMLParser(huge_tree=True, remove_comments=True, remove_pis=True, recover=True)
    with suppress(etree.XMLSyntaxError):
        root = etree.fromstring(as_robots_read_it(data) if lenient else data, parser)
    for error in parser.error_log.filter_from_errors():
        # Old Gazebo tags use prefixes that they never declare, and robots' parsers accept that.
        if error.domain_name != "NAMESPACE" and not (
            lenient and error.type_name in ODD_DECLARATIONS
        ):
            cause = (
                "it has the markers of a merge conflict"
                if CONFLICT.search(data)
                else f"it is not well-formed XML: {error.message.strip()}"
            )
            raise UnreadableError(f"{cause}, line {error.line}")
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
