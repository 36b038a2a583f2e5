"""Collecting what goes wrong while an entity is read, before there is an entity to blame."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from rigidlint.scene import Edit, Engines, Entity, ReadIssue, ReadIssueKind, Repair
from rigidlint.scene.edits import Action

PENDING = Entity(path="")


def own_repair(
    field: str,
    new: Any = None,
    old: Any = None,
    action: Action = "set",
    *,
    assuming: str | None = None,
) -> Repair:
    """One edit, of whatever entity its issue turns out to be about."""
    return Repair([Edit(PENDING, field, new, old, action)], assuming)


def about(issue: ReadIssue, entity: Entity) -> ReadIssue:
    repair = issue.repair
    if repair:
        edits = [replace(e, entity=entity) if e.entity is PENDING else e for e in repair.edits]
        repair = Repair(edits, repair.assumption)
    return replace(issue, entity=entity, repair=repair)


class PendingIssues(list[ReadIssue]):
    """Each waits on a stand-in entity that has no path, unless it already has a real one."""

    def add(
        self,
        kind: ReadIssueKind,
        detail: str,
        remedy: str,
        field: str | None = None,
        origin: Any = None,
        *,
        engines: Engines = (),
        shared_cause: str | None = None,
        repair: Repair | None = None,
    ) -> None:
        """`origin` is where it was authored, if that may not be the entity's own origin.

        An edit of `repair` that is about `PENDING` is about the entity too.
        """
        waiting = Entity(path="", origin=origin)
        self.append(
            ReadIssue(
                kind,
                waiting,
                detail,
                remedy,
                field,
                engines=engines,
                shared_cause=shared_cause,
                repair=repair,
            )
        )

    def is_invalid(self, field: str) -> bool:
        """Whether this field was found to be unreadable."""
        return any(i.kind is ReadIssueKind.INVALID_FIELD and i.field == field for i in self)

    def blamed_on(self, entity: Entity) -> Iterator[ReadIssue]:
        """Those that were waiting, as issues of this entity."""
        for issue in (issue for issue in self if not issue.entity.path):
            origin = issue.entity.origin
            if origin is None or origin is entity.origin:
                yield about(issue, entity)
            else:  # in something that the entity holds, which has a line of its own
                inner = Entity(path=entity.path, name=entity.name, origin=origin)
                yield replace(about(issue, inner), affects=(entity,))
