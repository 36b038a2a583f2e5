"""A finding, as reports show it and as the cache keeps it."""

from typing import Literal, TypeAlias

from msgspec import Struct

Severity: TypeAlias = Literal["error", "warning", "info"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
RANK: dict[str, int] = {"info": 1, "warning": 2, "error": 3, "never": 4}


class Place(Struct, frozen=True):
    object: str
    file: str | None
    line: int | None


class Cause(Struct, frozen=True, gc=False):
    """One instance of a finding, as another that may only follow from it refers to it."""

    rule: str
    object: str
    key: str | None


class Copy(Struct, frozen=True, gc=False):
    """One object that a finding is about, with the first one that it relates to."""

    object: str
    related: str | None = None
    follows: tuple[Cause, ...] = ()  # it is left out while one of these is shown


class EditLine(Struct, frozen=True):
    """Values are in the file's own units. None stands for one that is not written."""

    file: str | None
    object: str
    field: str
    old: str | None
    new: str | None


class Fix(Struct):
    """A finding's repair, for all of its instances that have one."""

    safe: bool
    assumption: str | None
    edits: list[EditLine]
    refusal: str | None = None  # why `fix` tried it and did not keep it


class Finding(Struct, kw_only=True, gc=False):
    rule: str
    severity: Severity
    message: str
    object: str
    file: str | None
    line: int | None
    hint: str
    field: str | None = None
    key: str | None = None  # what a baseline knows it by: its field, or in a diff what differs
    variant: str | None = None
    engines: tuple[str, ...] | None = None  # those that it holds for, where that is not all
    count: int = 1  # copies of one authored part are reported once
    copies: list[Copy] = []  # those after the first
    related: tuple[Place, ...] = ()
    incomplete: bool = False  # something could not be checked
    crashed: bool = False  # it only says that its rule could not run
    follows: tuple[Cause, ...] = ()  # those of its first instance
    site: str = ""  # where it is authored within its file, for a file without lines
    holds_anywhere: bool = False  # no file that adds to this one could put it right
    fix: Fix | None = None
    explained_by: str | None = None  # in `simulate`: the rule of `check` that finds the cause
    # Only in a diff:
    cause: str | None = None
    source: Place | None = None
    source_value: str | None = None
    converted_value: str | None = None
    note: str = ""  # what the message says beyond the two values

    @property
    def instances(self) -> list[Copy]:
        related = self.related[0].object if self.related else None
        return [Copy(self.object, related, self.follows), *self.copies]

    def repeat(self, copy: Copy) -> None:
        self.copies.append(copy)
        self.count += 1
