"""One cause gives one finding: a fault that only follows from another is suppressed."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence

from rigidlint.findings.builder import Raised
from rigidlint.findings.faults import Fault
from rigidlint.scene import Body, Collider, Entity, Joint, Scene

# A fault of these rules suppresses others on its related entities too, not only on its own.
SUPPRESS_ON_RELATED = (
    "reference-unresolved", "field-invalid", "units-mismatch", "mass-ignored", "node-misplaced",
)  # fmt: skip


def suppresses_on(rule: str, fault: Fault) -> Iterator[Hashable]:
    """The subjects that this fault puts in doubt. A collider's reaches its body, not siblings."""
    for entity in (fault.entity, *(fault.related if rule in SUPPRESS_ON_RELATED else ())):
        yield entity
        if isinstance(entity, Collider):
            yield ("part of", entity.body)


def suppressed_through(entity: Entity) -> Iterator[Hashable]:
    """The subjects that a fault about this entity rests on."""
    yield entity
    if isinstance(entity, Body):
        yield ("part of", entity)
    elif isinstance(entity, Collider):
        yield entity.body
    elif isinstance(entity, Joint):
        for body in entity.bodies:
            yield from suppressed_through(body)


def without_consequences(
    scene: Scene, faults: Sequence[Raised], yields_to: Mapping[str, Sequence[str]]
) -> Iterator[Raised]:
    """The faults that do not follow from another.

    A fault follows from an error or warning of a rule that its own rule yields to, if that puts
    in doubt something that it rests on. It also follows from its own field being unreadable.
    """
    doubted_by_rule: dict[str, set[Hashable]] = defaultdict(set)
    for rule, severity, fault in faults:
        if severity != "info" and not fault.crashed:
            doubted_by_rule[rule].update(suppresses_on(rule, fault))
    unreadable = {
        (fault.entity, fault.field) for rule, _, fault in faults if rule == "field-invalid"
    }
    for raised in faults:
        rule, _, fault = raised
        if rule != "field-invalid" and (fault.entity, fault.field) in unreadable:
            continue
        subjects = {
            subject
            for entity in (scene, fault.entity, *fault.related)
            for subject in suppressed_through(entity)
        }
        follows = any(not subjects.isdisjoint(doubted_by_rule[other]) for other in yields_to[rule])
        if fault.incomplete or not follows:
            yield raised
