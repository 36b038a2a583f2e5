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


class Copy(Struct, frozen=True, gc=False):
    """One object that a finding is about, with the first one that it relates to."""

    object: str
    related: str | None = None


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
    count: int = 1  # copies of one authored part are reported once
    copies: list[Copy] = []  # those after the first
    related: tuple[Place, ...] = ()
    incomplete: bool = False  # something could not be checked
    crashed: bool = False  # it only says that its rule could not run
    # Only in a diff:
    cause: str | None = None
    source: Place | None = None
    source_value: str | None = None
    converted_value: str | None = None
    note: str = ""  # what the message says beyond the two values

    @property
    def instances(self) -> list[Copy]:
        return [Copy(self.object, self.related[0].object if self.related else None), *self.copies]

    def repeat(self, copy: Copy) -> None:
        self.copies.append(copy)
        self.count += 1
