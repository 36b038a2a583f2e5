"""What a rule yields: a `Fault` about an entity, which the builder makes into a `Finding`."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from msgspec import Struct

from rigidlint.findings.records import Severity
from rigidlint.scene import Entity, Value


class Fault(Struct, eq=False):
    entity: Entity
    message: str
    hint: str
    about: Value[Any] | str | None = None  # the value or field at fault
    severity: Severity | None = None  # where it is not the rule's own
    related: tuple[Entity, ...] = ()
    incomplete: bool = False  # something could not be checked
    unread: bool = False  # some of the file could not be read, be it a layer or one value
    crashed: bool = False  # it only says that its rule could not run

    @property
    def field(self) -> str | None:
        return (self.about.field if isinstance(self.about, Value) else self.about) or None


Faults: TypeAlias = Iterator[Fault]
