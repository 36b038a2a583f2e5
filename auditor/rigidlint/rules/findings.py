"""What rules produce: a `Fault` about an entity, which the engine makes into a `Finding`."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from rigidlint.scene import Entity, Value

Severity: TypeAlias = Literal["error", "warning", "info"]
COULD_NOT_CHECK = "Could not check"
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "info")
RANK: dict[str, int] = {"info": 1, "warning": 2, "error": 3, "never": 4}


class Fault(Struct, eq=False):
    entity: Entity
    message: str
    hint: str
    about: Value[Any] | str | None = None  # the value or field at fault
    severity: Severity | None = None  # where it is not the rule's own
    related: tuple[Entity, ...] = ()
    incomplete: bool = False  # something could not be checked

    @property
    def field(self) -> str | None:
        return (self.about.field if isinstance(self.about, Value) else self.about) or None


Faults: TypeAlias = Iterator[Fault]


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
    variant: str | None = None
    count: int = 1  # copies of one authored part are reported once
    copies: list[Copy] = []  # those after the first
    related: tuple[Place, ...] = ()
    incomplete: bool = False
    # Only in a diff:
    cause: str | None = None
    source: Place | None = None
    source_value: str | None = None
    converted_value: str | None = None

    @property
    def instances(self) -> list[Copy]:
        return [Copy(self.object, self.related[0].object if self.related else None), *self.copies]

    @property
    def crashed(self) -> bool:
        """Whether it only says that its rule could not run."""
        return self.incomplete and self.message.startswith(COULD_NOT_CHECK)

    def repeat(self, copy: Copy) -> None:
        self.copies.append(copy)
        self.count += 1
