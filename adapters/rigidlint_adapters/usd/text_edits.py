"""Showing edits in the text of a layer that is not laid out as USD would write it."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pxr import Sdf

from rigidlint.scene import Edit
from rigidlint.scene.edits import CannotEditError, Change
from rigidlint_adapters.common.splices import Splice, Text, figures
from rigidlint_adapters.usd.outline import TOKEN, Outline
from rigidlint_adapters.usd.spec_edits import SCHEMAS, Target, schema_lists

VALUE = re.compile(r"""\s*=\s*(\([^)]*\)|\[[^\]]*\]|<[^>]*>|"[^"]*"|'[^']*'|[\w.+-]+)""")
TYPE_BEFORE = re.compile(r"(\w+(?:\[\])?)\s+\Z")
PRIM_TYPE = re.compile(r"\w+\s+(\w+)")
SCHEMA_LIST = re.compile(rf"(?:\b(prepend|append|add|delete)\s+)?{SCHEMAS}\s*=\s*(\[[^\]]*\])")
NAME = re.compile(r"""(["'])([^"']*)\1""")
COMMA = re.compile(r"[ \t]*,")
STEP = "    "


def is_prose(token: str) -> bool:
    """Whether it is a comment, or a string that could be taken for a statement."""
    return token.startswith(("#", "//", "/*")) or (token[0] in "\"'" and "=" in token)


def value_text(target: Target, edit: Edit) -> str:
    if target.type_name is None:
        return f"<{target.value}>" if target.value else "None"
    if isinstance(edit.new, str):
        return json.dumps(edit.new)
    if not isinstance(edit.new, tuple):
        return figures(edit.new)
    return (
        f"[{figures(edit.new, ', ')}]"
        if target.type_name.isArray
        else f"({figures(edit.new, ', ')})"
    )


class LayerText(Text):
    def __init__(self, data: bytes, edited: Any) -> None:
        """`edited` is the layer as it is to become."""
        super().__init__(data)
        self.outline, self.edited = Outline(self.text), edited
        self.blank_out(TOKEN, is_prose)

    def statement_in(self, opening: int, closing: int, statement: str) -> Splice:
        """Between two brackets: as the first thing there."""
        inner = self.text[opening + 1 : closing]
        if "\n" not in inner:
            return Splice(opening + 1, opening + 1, f" {statement};")
        first = opening + 1 + len(inner) - len(inner.lstrip())
        if (indent := self.indent_at(first)) is None:
            return Splice(first, first, f"{statement}{self.newline}")
        start = self.line_start(first)
        return Splice(start, start, f"{indent}{STEP * (first == closing)}{statement}{self.newline}")

    def metadata_splice(self, path: str, statement: str) -> Splice:
        if path in self.outline.metadata:
            return self.statement_in(*self.outline.metadata[path], statement)
        if not path:
            end = len(self.text.partition(self.newline)[0])
            return Splice(end, end, self.newline.join(["", "(", STEP + statement, ")"]))
        name = NAME.search(self.text, self.outline.starts[path])
        assert name
        return Splice(name.end(), name.end(), f" ({statement})")

    def layer_splice(self, edit: Edit) -> Splice:
        span, key = (
            self.outline.metadata.get("", (0, 0)),
            re.compile(rf"\b{edit.field}{VALUE.pattern}"),
        )
        if found := key.search(self.code, *span):
            return Splice(*found.span(1), figures(edit.new))
        return self.metadata_splice("", f"{edit.field} = {figures(edit.new)}")

    def item_removal(self, item: re.Match[str], end: int) -> Splice:
        """With its comma, or with the one before it if it is the last."""
        if comma := COMMA.match(self.code, item.end(), end):
            return self.removal(item.start(), comma.end())
        before = self.code[: item.start()].rstrip()
        is_inline = self.indent_at(item.start()) is None and before.endswith(",")
        return Splice(len(before) - 1, item.end(), "") if is_inline else self.removal(*item.span())

    def list_splices(self, found: re.Match[str], names: list[str]) -> Iterator[Splice]:
        written = list(NAME.finditer(self.code, *found.span(2)))
        if not names and found[1]:  # only an explicit list may be empty
            end = re.compile(r"[ \t]*;|").match(self.code, found.end())
            yield self.removal(found.start(), end.end() if end else found.end())
        elif not (written and names):
            yield Splice(*found.span(2), json.dumps(names))
        elif len(names) < len(written):
            yield from (
                self.item_removal(old, found.end()) for old in written if old[2] not in names
            )
        else:
            yield from (
                Splice(*old.span(2), new) for old, new in zip(written, names) if old[2] != new
            )
            last, gap = written[-1], self.gap_before(written[-1].start())
            added = (f",{gap}{last[1]}{name}{last[1]}" for name in names[len(written) :])
            yield Splice(last.end(), last.end(), "".join(added))

    def schema_splices(self, path: str) -> Iterator[Splice]:
        wanted = schema_lists(self.edited.GetPrimAtPath(path))
        for found in SCHEMA_LIST.finditer(self.code, *self.outline.metadata.get(path, (0, 0))):
            yield from self.list_splices(found, wanted.pop(found[1] or "", []))
        if wanted:
            lists = (f"{word} {SCHEMAS} = {json.dumps(names)}" for word, names in wanted.items())
            yield self.metadata_splice(path, "; ".join(map(str.strip, lists)))

    def property_splices(self, path: str, target: Target, edit: Edit) -> list[Splice]:
        start = self.outline.starts.get(f"{path}.{edit.field}")
        if start is None:
            kind = (
                "rel"
                if target.type_name is None
                else "uniform " * target.is_uniform + str(target.type_name)
            )
            statement = f"{kind} {edit.field} = {value_text(target, edit)}"
            return [self.statement_in(*self.outline.braces[path], statement)]
        end = start + len(edit.field)
        if edit.action == "rename":
            return [Splice(start, end, edit.new)]
        if edit.action == "retype" and (
            old := TYPE_BEFORE.search(self.text, self.line_start(start), start)
        ):
            return [Splice(*old.span(1), edit.new)]
        if old := VALUE.match(self.code, end):
            return self.replacement(*old.span(1), edit.new, value_text(target, edit))
        return [Splice(end, end, f" = {value_text(target, edit)}")]

    def new_prim_splice(self, path: Any) -> Splice:
        """For the highest spec above a path that the text lacks, with all that is below it."""
        top = next(above for above in path.GetPrefixes() if str(above) not in self.outline.braces)
        if top.IsPrimVariantSelectionPath():
            raise CannotEditError("it needs an override in a variant that this file does not have")
        scratch = Sdf.Layer.CreateAnonymous(".usda")
        Sdf.CopySpec(self.edited, top, scratch, f"/{top.name}")
        lines = scratch.ExportToString().strip().split("\n")[2:]
        if top.IsRootPrimPath():
            return Splice(len(self.text), len(self.text), self.newline.join(["", *lines, ""]))
        closing = self.outline.braces[str(top.GetParentPath())][1]
        indent = self.indent_at(closing)
        start = closing if indent is None else self.line_start(closing)
        block = "".join(f"{indent or ''}{STEP}{line}".rstrip() + self.newline for line in lines)
        return Splice(start, start, self.newline * (indent is None) + block)

    def splices(self, target: Target, edit: Edit) -> Iterator[Splice]:
        path = str(target.path)
        if path == "/":
            yield self.layer_splice(edit)
        elif path not in self.outline.braces:
            yield self.new_prim_splice(target.path)
        elif edit.field == SCHEMAS:
            yield from self.schema_splices(path)
        elif edit.field:
            yield from self.property_splices(path, target, edit)
        elif old := PRIM_TYPE.match(self.text, self.outline.starts[path]):
            yield Splice(*old.span(1), edit.new)

    def changed(self, changes: Sequence[Change]) -> bytes:
        return self.spliced(
            s for change in changes for s in self.splices(change.target, change.edit)
        )
