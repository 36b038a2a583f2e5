"""Where each spec stands in the text of a layer. USD keeps no such places."""

import re
from bisect import bisect
from functools import cached_property

TOKEN = re.compile(
    r"""
      \[[^\]"'@<\#/]*\]                                 # an array of numbers, skipped in one step
    | \#[^\n]* | //[^\n]* | /\*.*?\*/
    | @@@.*?@@@ | @[^@\n]*@ | <[^>\n]*>
    | \b(?:def|over|class)\s+(?:[\w:.]+\s+)?["'](?P<prim>[^"'\n]*)["']
    | \bvariantSet\s+["'](?P<set>[^"'\n]*)["']
    | \"\"\".*?\"\"\" | '''.*?'''
    | (?P<text>"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')
    | (?P<name>[^\W\d][\w:]*)
    | (?P<mark>[(){}])
    """,
    re.VERBOSE | re.DOTALL,
)


class Outline:
    """Positions in the text, by the paths of specs. The layer itself has the empty path."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.starts: dict[str, int] = {}  # of a prim's first word, or of a property's name
        self.metadata: dict[str, tuple[int, int]] = {}  # a prim's two parentheses
        self.braces: dict[str, tuple[int, int]] = {}
        self.scan()

    def scan(self) -> None:
        # For each open brace: a path, the variant set that it opens, and its position.
        scopes: list[tuple[str, str | None, int]] = [("", None, 0)]
        pending: tuple[str, str | None] | None = None
        parentheses: list[int] = []
        for token in TOKEN.finditer(self.text):
            kind, (path, variant_set, opened) = token.lastgroup, scopes[-1]
            if kind is None:
                continue
            word, position = token[kind], token.start()
            if kind == "mark" and word == "(":
                parentheses.append(position)
            elif kind == "mark" and word == ")" and parentheses:
                start = parentheses.pop()
                if not parentheses and (pending or not self.starts):
                    self.metadata[pending[0] if pending else ""] = start, position
            elif parentheses:
                continue
            elif kind == "mark":
                if word == "{":
                    scopes.append((*pending, position) if pending else (path, "", position))
                elif len(scopes) > 1 and scopes.pop()[1] is None:
                    self.braces[path] = opened, position
                pending = None
            elif kind == "set":
                pending = (path, word)
            elif kind == "name":
                self.starts.setdefault(f"{path}.{word}", position)
            elif kind != "text" or variant_set:
                step = f"{{{variant_set}={word[1:-1]}}}" if kind == "text" else f"/{word}"
                pending = (path + (step.removeprefix("/") if path.endswith("}") else step), None)
                self.starts.setdefault(pending[0], position)

    @cached_property
    def line_ends(self) -> list[int]:
        return [found.start() for found in re.finditer("\n", self.text)]

    def line_of(self, path: str) -> int | None:
        return bisect(self.line_ends, self.starts[path]) + 1 if path in self.starts else None
