"""Changing some characters of a text file, and no other byte."""

import codecs
import json
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from rigidlint.scene.edits import CannotEditError

FIGURE = re.compile(r"(?i)[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|inf(?:inity)?|nan)")


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def figures(value: Any, between: str = " ") -> str:
    """A flag, a number, a word or a list of them, as short as it can be without loss."""
    if isinstance(value, tuple | list):
        return between.join(map(figures, value))
    return json.dumps(value).removesuffix(".0") if isinstance(value, bool | float) else str(value)


class Text:
    def __init__(self, data: bytes) -> None:
        """Bytes that are not valid in its encoding are kept as they are."""
        self.mark, self.codec = b"", json.detect_encoding(data)
        if data.startswith(codecs.BOM_UTF16_BE):  # Python would write it back the other way round
            self.mark, self.codec = codecs.BOM_UTF16_BE, "utf-16-be"
        self.text = data[len(self.mark) :].decode(self.codec, "surrogateescape")
        self.code = self.text  # the same, with blanks for its comments where its reader knows them
        self.newline = "\r\n" if "\r\n" in self.text else "\n"

    def blank_out(self, tokens: re.Pattern[str], is_comment: Callable[[str], bool]) -> None:
        self.code = tokens.sub(lambda t: " " * len(t[0]) if is_comment(t[0]) else t[0], self.text)

    def line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def indent_at(self, position: int) -> str | None:
        """What stands before a position on its line, or None unless that is only white space."""
        before = self.text[self.line_start(position) : position]
        return None if before.strip() else before

    def gap_before(self, position: int) -> str:
        """What would set something apart from what stands at a position, as that is set apart."""
        indent = self.indent_at(position)
        return " " if indent is None else self.newline + indent

    def removal(self, start: int, end: int) -> Splice:
        """With its whole lines, if it has them to itself."""
        rest = re.compile(r"[ \t]*\r?\n").match(self.text, end)
        if rest and self.indent_at(start) is not None:
            return Splice(self.line_start(start), rest.end(), "")
        return Splice(start - (self.text[start - 1] == " "), end, "")

    def replacement(self, start: int, end: int, new: Any, text: str) -> list[Splice]:
        """Of a value by `text`. Where it has as many figures, only those that differ change."""
        old = list(FIGURE.finditer(self.code, start, end))
        if not (isinstance(new, tuple) and len(old) == len(new)):
            return [Splice(start, end, text)]
        return [Splice(*a.span(), figures(b)) for a, b in zip(old, new) if float(a[0]) != b]

    def spliced(self, splices: Iterable[Splice]) -> bytes:
        parts, done = list[str](), 0
        for start, end, text in sorted(dict.fromkeys(splices), key=lambda splice: splice[:2]):
            if start < done:
                raise CannotEditError("two of its changes fall on the same text")
            parts += self.text[done:start], text
            done = end
        return self.mark + "".join([*parts, self.text[done:]]).encode(self.codec, "surrogateescape")
