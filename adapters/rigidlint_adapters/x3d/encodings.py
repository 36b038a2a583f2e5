"""From bytes to the node tree, whichever encoding they turn out to be in."""

import re

from rigidlint.scene import UnreadableError
from rigidlint_adapters.common.markup import HEAD_BYTES, decode, parse_xml
from rigidlint_adapters.x3d.sniffing import PAGES, NotX3DError
from rigidlint_adapters.x3d.tree import TOO_DEEP, Element, Parsed

# VRML has no physics of its own, but its header may be a slip, or it may inline X3D.
MAY_LEAD_TO_PHYSICS = re.compile(rb"RigidBody|(?i:Inline\s*\{[^}]*\.x3d)")
CLASSIC = (".x3dv", ".x3dvz", ".x3dv.gz")  # players read these without a header
FAST_INFOSET = b"\xe0\x00\x00\x01"


def parse(data: bytes, name: str = "") -> list[Element]:
    """The X3D elements in a file. Only a web page can hold more than one."""
    page, is_classic = name.lower().endswith(PAGES), name.lower().endswith(CLASSIC)
    head = decode(data[:HEAD_BYTES]).lstrip()
    try:
        if FAST_INFOSET in data[:64] and not page:
            raise UnreadableError("compressed binary X3D is not supported: save it as .x3d")
        if page or re.match(r"(?i)<!doctype html|<html", head):
            from rigidlint_adapters.x3d.pages import parse_page

            return parse_page(data)
        if head.startswith("<"):
            return [parse_document(data)]
        if head.startswith("{"):
            from rigidlint_adapters.x3d.json_encoding import parse_json

            return [parse_json(decode(data))]
        if head.startswith("#VRML") and not MAY_LEAD_TO_PHYSICS.search(data):
            return [Parsed("X3D", {}, [Parsed("Scene")])]
        if head.startswith(("#X3D", "#VRML")) or is_classic:
            from rigidlint_adapters.x3d.classic import parse_classic

            return [parse_classic(decode(data))]
    except RecursionError:
        raise UnreadableError(TOO_DEEP) from None
    raise NotX3DError("it is not X3D in XML, Classic VRML or JSON")


def parse_document(data: bytes) -> Element:
    root = parse_xml(data)
    if root.tag.startswith("{"):
        for element in root.iter("{*}*"):
            element.tag = element.tag.rpartition("}")[2]
    if root.tag == "X3D":
        return root
    if root.tag.lower() != "x3d":
        raise NotX3DError(f"its root element is <{root.tag}>, not <X3D>")
    from rigidlint_adapters.x3d.pages import restore_case

    return restore_case(root)
