"""The one place where findings are made: their severity, their place, and which are copies."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from typing import NamedTuple

from rigidlint.findings.faults import Fault
from rigidlint.findings.records import Cause, Copy, EditLine, Finding, Fix, Place, Severity
from rigidlint.findings.wording import number
from rigidlint.scene import Edit, Entity, Repair, Scene
from rigidlint.scene.edits import DIGITS

MAX_RELATED = 8


class Raised(NamedTuple):
    """A fault, with the rule that raised it and the severity that the rule gives it."""

    rule: str
    severity: Severity
    fault: Fault
    follows: tuple[Cause, ...] = ()
    holds_anywhere: bool = False


def place_of(scene: Scene, entity: Entity, field: str | None = None) -> Place:
    where = scene.locate(entity, field)
    return Place(entity.path, where.file, where.line)


def shown_related(fault: Fault) -> list[Entity]:
    return [entity for entity in fault.related[:MAX_RELATED] if entity is not fault.entity]


def figures_text(value: object) -> str:
    parts = value if isinstance(value, tuple | list) else [value]
    return " ".join(number(part, DIGITS) for part in parts)


def edit_line(scene: Scene, edit: Edit) -> EditLine:
    old, new = (None if value is None else figures_text(value) for value in (edit.old, edit.new))
    if edit.action == "remove":
        old = old or edit.entity.name
    return EditLine(
        scene.locate(edit.entity, edit.field).file, edit.entity.path, edit.field, old, new
    )


def add_repair(finding: Finding, scene: Scene, repair: Repair | None) -> None:
    if repair and repair.edits:
        fix = finding.fix = finding.fix or Fix(True, None, [])
        fix.assumption = fix.assumption or repair.assumption
        fix.safe = not fix.assumption
        fix.edits += (edit_line(scene, edit) for edit in repair.edits)


def build_finding(scene: Scene, raised: Raised, severities: Mapping[str, Severity]) -> Finding:
    """`severities` are those that the user has set, by rule."""
    rule, severity, fault, follows, holds_anywhere = raised
    where = scene.locate(fault.entity, fault.field)
    return Finding(
        rule=rule,
        severity=severities.get(rule, severity),
        message=fault.message,
        object=fault.entity.path,
        file=where.file,
        line=where.line,
        hint=fault.hint,
        field=fault.field,
        key=fault.field,
        variant=scene.variant,
        engines=tuple(engine.key for engine in fault.engines) or None,
        related=tuple(place_of(scene, entity) for entity in shown_related(fault)),
        incomplete=fault.incomplete,
        crashed=fault.crashed,
        follows=follows,
        site="" if where.line else where.site,
        holds_anywhere=holds_anywhere,
        explained_by=fault.explained_by,
    )


class SharedCause(NamedTuple):
    """Stands in for the origin of faults that are reported together."""

    rule: str
    severity: Severity
    cause: str


def findings_by_origin(
    scene: Scene, faults: Iterable[Raised], severities: Mapping[str, Severity]
) -> dict[Hashable, Finding]:
    """Findings keyed by where they were authored, so that copies of one part fall together."""
    findings: dict[Hashable, Finding] = {}
    ordinals: Counter[Hashable] = Counter()
    for raised in faults:
        rule, severity, fault, follows, _ = raised
        ordinals[subject := (rule, fault.entity, fault.field)] += 1
        related = shown_related(fault)
        key: Hashable
        if fault.shared_cause:
            key = SharedCause(rule, severity, fault.shared_cause)
        else:
            sites = [scene.locate(entity, None) for entity in (fault.entity, *related)]
            sites.append(scene.locate(fault.entity, fault.field))
            key = (rule, severity, fault.field, ordinals[subject], *sites)
        if key in findings:
            findings[key].repeat(
                Copy(fault.entity.path, related[0].path if related else None, follows)
            )
        else:
            findings[key] = build_finding(scene, raised, severities)
        add_repair(findings[key], scene, fault.repair)
    return findings


def file_finding(status: str, severity: Severity, title: str, path: str, reason: str) -> Finding:
    """Says that a whole file was not checked. Its rule is the file's status."""
    return Finding(
        rule=status,
        severity=severity,
        message=f"Not checked: {reason}.",
        object=title,
        file=path,
        line=None,
        hint="correct the file, or exclude it in the configuration.",
        incomplete=status != "unpaired",
    )
