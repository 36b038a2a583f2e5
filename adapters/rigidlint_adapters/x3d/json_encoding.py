"""The JSON encoding."""

import json
import re
from collections.abc import Iterator
from typing import Any

from rigidlint.scene import UnreadableError
from rigidlint_adapters.x3d.sniffing import NotX3DError
from rigidlint_adapters.x3d.tree import Parsed

BRACES = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[{}]')
PLACE = object()  # a key that no JSON text can hold


def object_places(text: str) -> Iterator[tuple[int, int]]:
    """The line and the offset at which each object opens, in the order in which they close."""
    opened, line, counted = [], 1, 0
    for token in BRACES.finditer(text):
        if token[0] == "{":
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            opened.append((line, counted))
        elif token[0] == "}":
            yield opened.pop()


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def element(tag: str, content: Any) -> Parsed:
    """`@name` holds a value, `-name` holds nodes, and a bare name holds statements."""
    if not isinstance(content, dict):
        raise UnreadableError(f'its "{tag}" is not a JSON object')
    line, offset = content[PLACE]
    parsed = Parsed(tag, sourceline=line, offset=offset, encoding="json")
    for key, value in content.items():
        if key is PLACE or key.startswith("#") or value is None:
            continue
        if key.startswith("@"):
            parsed.attributes[key[1:]] = value
        elif key.startswith("-"):
            for entry in filter(None, listed(value)):
                for node in element(key, entry).children:
                    node.attributes["containerField"] = key[1:]
                    parsed.children.append(node)
        elif isinstance(value, dict | list):
            parsed.children += [
                element(key, item) for item in listed(value) if isinstance(item, dict)
            ]
        else:
            parsed.attributes[key] = value
    return parsed


def parse_json(text: str) -> Parsed:
    places = object_places(text)
    try:
        document = json.loads(text, strict=False, object_hook=lambda o: {PLACE: next(places), **o})
    except ValueError as error:
        raise UnreadableError(f"it is not valid JSON: {error}") from None
    if "X3D" not in document:
        raise NotX3DError('it is JSON without an "X3D" object')
    return element("X3D", document["X3D"])
