"""Where the elements and attributes of XML stand in its text, and how to change them there."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any
from xml.sax.saxutils import escape

from msgspec import Struct

from rigidlint.scene.edits import CannotEditError, Edit
from rigidlint_adapters.common.splices import FIGURE, Splice, Text, figures

MARKUP = re.compile(
    r"""<!--.*?--> | <!\[CDATA\[.*?\]\]> | <\?.*?\?> | <!ENTITY(?:[^"'>]++|"[^"]*+"|'[^']*+')*+>
    | <(?P<closes>/?)(?:[\w.-]+:)?(?P<name>[^\W\d][\w.-]*+)
       (?P<rest>(?:[^"'>]++|"[^"]*+"|'[^']*+')*+)>""",
    re.VERBOSE | re.DOTALL,
)
ATTRIBUTE = re.compile(r"""([^\s=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL)


class Tag(Struct, eq=False):
    opening: re.Match[str]
    closing: re.Match[str] | None = None


def local_name(element: Any) -> str:
    return re.split("[}:]", element.tag)[-1].lower()


class Markup(Text):
    def __init__(self, data: bytes, elements: Iterable[Any]) -> None:
        """`elements` are all that were parsed from it, in their order."""
        super().__init__(data)
        by_name: dict[str, list[Tag]] = defaultdict(list)
        unclosed: dict[str, list[Tag]] = defaultdict(list)
        for found in (found for found in MARKUP.finditer(self.text) if found["name"]):
            name = found["name"].lower()
            if not found["closes"]:
                by_name[name].append(tag := Tag(found))
                unclosed[name] += [tag] * (not found["rest"].endswith("/"))
            elif unclosed[name]:
                unclosed[name].pop().closing = found
        waiting = {name: iter(tags) for name, tags in by_name.items()}
        self.tags = {e: next(waiting.get(local_name(e), iter(())), None) for e in elements}

    def tag_of(self, element: Any) -> Tag:
        if not (tag := self.tags.get(element)):
            raise CannotEditError("its element is not written out in the file")
        return tag

    def attributes(self, tag: Tag) -> list[re.Match[str]]:
        return list(ATTRIBUTE.finditer(self.text, *tag.opening.span("rest")))

    def splices(self, element: Any, name: str, edit: Edit) -> list[Splice]:
        """For an edit of one attribute, or of the element itself if `name` is empty."""
        tag = self.tag_of(element)
        if not name and edit.action == "remove":
            return [self.removal(tag.opening.start(), (tag.closing or tag.opening).end())]
        if not name:
            return [
                Splice(*end.span("name"), edit.new) for end in (tag.opening, tag.closing) if end
            ]
        attributes = self.attributes(tag)
        found = next((a for a in attributes if a[1].lower() == name.lower()), None)
        if edit.action != "set":
            if not found:
                return []
            is_renamed = edit.action == "rename"
            return [Splice(*found.span(1), edit.new) if is_renamed else self.removal(*found.span())]
        text, last = escape(figures(edit.new)), attributes[-1] if attributes else None
        quote = model[2] if (model := found or last) else '"'
        if found and quote not in text:
            words = found[3].split()
            is_plain = all(map(FIGURE.fullmatch, words)) and len(words) == len(text.split())
            return self.replacement(*found.span(3), is_plain and edit.new, text)
        quote = "'" if '"' in text else quote
        if found:
            return [Splice(found.start(2), found.end(), f"{quote}{text}{quote}")]
        end, gap = (
            (last.end(), self.gap_before(last.start())) if last else (tag.opening.end("name"), " ")
        )
        return [Splice(end, end, f"{gap}{name}={quote}{text}{quote}")]

    def insertion(self, parent: Any, lines: list[str]) -> Splice:
        """Of markup, as the first thing in an element."""
        tag = self.tag_of(parent)
        end, indent = tag.opening.end(), self.indent_at(tag.opening.start())
        inner = re.compile(r"[ \t]*\r?\n\s*").match(self.text, end) if tag.closing else None
        if inner and tag.closing and inner.end() < tag.closing.start():
            gap = self.gap_before(inner.end())
        else:
            gap = (
                "" if indent is None or (tag.closing and not inner) else f"{self.newline}{indent}  "
            )
        text = "".join(gap + (line if gap else line.strip()) for line in lines)
        if tag.closing:
            return Splice(end, end, text)
        return Splice(end - 2, end, f">{text}{gap[:-2]}</{tag.opening['name']}>")
