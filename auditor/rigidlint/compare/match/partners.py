"""Pairing what hangs on bodies that are already matched: joints, tendons, actuators."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import TypeVar

from rigidlint.scene import Entity, Joint

T = TypeVar("T", bound=Entity)
# By source joint: its partner, and -1 if that is flipped.
Partners = dict[Joint, tuple[Joint, float]]


def given_name(entity: Entity) -> str | None:
    """None where a number stands in for it."""
    return None if entity.name.endswith("]") else entity.name


def paired(
    both: Sequence[Sequence[T]], key: Callable[[T, int], Hashable]
) -> list[tuple[T | None, T | None]]:
    """The source's entities in their order, each with its partner; then the unpaired converted.

    `key` takes an entity and its side. Entities pair by key and name, then by key in their order,
    and then by name.
    """
    evidence: list[Callable[[T, int], Hashable]] = [
        lambda entity, side: given_name(entity) and (entity.name, key(entity, side)),
        lambda entity, side: (key(entity, side),),
        lambda entity, side: given_name(entity),
    ]
    partner: dict[T, T] = {}
    left = dict.fromkeys(both[1])
    for mark_of in evidence:
        waiting: dict[Hashable, deque[T]] = defaultdict(deque)
        for entity in left:
            waiting[mark_of(entity, 1)].append(entity)
        for entity in (entity for entity in both[0] if entity not in partner):
            if (mark := mark_of(entity, 0)) and waiting[mark]:
                partner[entity] = waiting[mark].popleft()
                del left[partner[entity]]
    return [*((entity, partner.get(entity)) for entity in both[0]), *((None, e) for e in left)]
