"""What a rule yields: a `Fault` about an entity, which the builder makes into a `Finding`."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from msgspec import Struct

from rigidlint.findings.records import Severity
from rigidlint.scene import Engines, Entity, Repair, Value


class Fault(Struct, eq=False):
    entity: Entity
    message: str
    hint: str
    about: Value[Any] | str | None = None  # the value or field at fault
    severity: Severity | None = None  # where it is not the rule's own
    related: tuple[Entity, ...] = ()
    incomplete: bool = False  # something could not be checked
    yields_to: tuple[str, ...] | None = None  # where they are not the rule's own
    # What must be in doubt for it to follow from another fault. If it is not given, that is its
    # entity, the related ones, and the bodies and colliders that those are made of.
    rests_on: tuple[Entity, ...] | None = None
    within: Entity | None = None  # the body of which a part is at fault, if that is no collider
    unread: bool = False  # some of the file could not be read, be it a layer or one value
    crashed: bool = False  # it only says that its rule could not run
    engines: Engines = ()  # those that it holds for, if not all
    breaks: bool = False  # it is an error for those, whatever its severity is otherwise
    shared_cause: str | None = None  # a rule's faults that have one are reported together
    is_said_once: bool = False  # its entity is only the scene's first example, and not its copies
    explained_by: str | None = None  # for a trial: the rule of `check` that finds the cause
    repair: Repair | None = None  # one without edits is as good as none

    @property
    def field(self) -> str | None:
        return (self.about.field if isinstance(self.about, Value) else self.about) or None


Faults: TypeAlias = Iterator[Fault]
