"""Runs rules on a scene. Silencing, severity and placing all happen here, and nowhere else."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from rigidlint.rules.findings import (
    COULD_NOT_CHECK,
    SEVERITIES,
    Copy,
    Fault,
    Finding,
    Place,
    Severity,
)
from rigidlint.rules.rule import Rule
from rigidlint.scene import Body, Collider, Entity, Joint, Scene, Value

if TYPE_CHECKING:
    from rigidlint.physics import Physics

# These always run, since `--select` must not turn "could not check" into a pass.
ALWAYS_RUN = ("reference-unresolved", "field-invalid")
# What these relate to is what they put in doubt.
SPREADING = (*ALWAYS_RUN, "units-mismatch", "mass-ignored", "node-misplaced")
MAX_RELATED = 8


class RuleSettings(Struct, frozen=True):
    """Which rules report, and how. Every name is a rule's own."""

    selected: tuple[str, ...] | None = None  # None for all
    ignored: tuple[str, ...] = ()
    severities: dict[str, Severity] = {}
    options: dict[str, dict[str, float]] = {}

    def wants(self, name: str) -> bool:
        return name not in self.ignored and (self.selected is None or name in self.selected)

    def arguments(self, name: str) -> dict[str, float]:
        return {key.replace("-", "_"): value for key, value in self.options.get(name, {}).items()}


def marks(fault: Fault, *, spreads: bool) -> Iterator[Hashable]:
    """What a fault puts in doubt. One on a collider reaches its body, but not its siblings."""
    for entity in (fault.entity, *(fault.related if spreads else ())):
        yield entity
        if isinstance(entity, Collider):
            yield ("part of", entity.body)


def concerns(entity: Entity) -> Iterator[Hashable]:
    """What a fault about this entity rests on."""
    yield entity
    if isinstance(entity, Body):
        yield ("part of", entity)
    elif isinstance(entity, Collider):
        yield entity.body
    elif isinstance(entity, Joint):
        for body in entity.bodies:
            yield from concerns(body)


def well_formed(fault: Fault) -> Fault:
    """An extension's slip should be blamed on its rule, not fail somewhere later."""
    texts = all(isinstance(text, str) for text in (fault.message, fault.hint))
    if not (texts and isinstance(fault.entity, Entity) and fault.severity in (None, *SEVERITIES)):
        raise TypeError("a Fault takes an entity, a message, a hint and a known severity")
    return fault


def run_rule(rule: Rule, physics: "Physics", options: dict[str, float]) -> list[Fault]:
    try:
        return list(map(well_formed, rule.check(physics.scene, physics, **options)))
    except (Exception, SystemExit) as error:
        message = f"{COULD_NOT_CHECK}: the rule raised {type(error).__name__}: {error}"
        hint = "report this to the rule's authors; --ignore skips the rule."
        return [Fault(physics.scene, message, hint, severity="error", incomplete=True)]


def unsilenced(
    scene: Scene, rules: Mapping[str, Rule], raised: Mapping[str, list[Fault]]
) -> Iterator[tuple[Rule, Fault]]:
    """One cause gives one finding: drop each fault that follows from another."""
    doubted = {
        name: {
            mark
            for fault in faults
            if (fault.severity or rules[name].severity) != "info"
            and not (fault.incomplete and fault.entity is scene)
            for mark in marks(fault, spreads=name in SPREADING)
        }
        for name, faults in raised.items()
    }
    unreadable = {(fault.entity, fault.field) for fault in raised.get("field-invalid", ())}
    for name, faults in raised.items():
        rule = rules[name]
        doubts = set().union(*(doubted.get(other, ()) for other in rule.yields_to))
        for fault in faults:
            if name != "field-invalid" and (fault.entity, fault.field) in unreadable:
                continue
            basis = (
                c for entity in (scene, fault.entity, *fault.related) for c in concerns(entity)
            )
            if fault.incomplete or not doubts or doubts.isdisjoint(basis):
                yield rule, fault


def shown_related(fault: Fault) -> list[Entity]:
    return [entity for entity in fault.related[:MAX_RELATED] if entity is not fault.entity]


def to_finding(scene: Scene, rule: Rule, fault: Fault, settings: RuleSettings) -> Finding:
    severity, message = fault.severity or rule.severity, fault.message
    changeable = fault.about if isinstance(fault.about, Value) else fault.entity
    if changeable.driven and rule.family != "file":
        message += " A route changes this at run time, so it is only a starting value."
        severity = "warning" if severity == "error" else severity
    where = scene.locate(fault.entity, fault.field)
    return Finding(
        rule=rule.name,
        severity=settings.severities.get(rule.name, severity),
        message=message,
        object=fault.entity.path,
        file=where.file,
        line=where.line,
        hint=fault.hint,
        field=fault.field,
        variant=scene.variant,
        related=tuple(place_of(scene, entity) for entity in shown_related(fault)),
        incomplete=fault.incomplete,
    )


def place_of(scene: Scene, entity: Entity, field: str | None = None) -> Place:
    where = scene.locate(entity, field)
    return Place(entity.path, where.file, where.line)


def faults_of(
    physics: "Physics", rules: Mapping[str, Rule], settings: RuleSettings
) -> Iterator[tuple[Rule, Fault]]:
    scene = physics.scene
    wanted = {name for name in rules if settings.wants(name)}
    needed = wanted.union(ALWAYS_RUN, *(rules[name].yields_to for name in wanted))
    with physics.quiet():
        raised = {
            name: run_rule(rule, physics, settings.arguments(name))
            for name, rule in rules.items()
            if name in needed
        }
    for rule, fault in unsilenced(scene, rules, raised):
        if rule.name in wanted or (fault.incomplete and rule.name not in settings.ignored):
            yield rule, fault


def keyed_findings(
    scene: Scene, faults: Iterable[tuple[Rule, Fault]], settings: RuleSettings
) -> dict[Hashable, Finding]:
    """Findings by where they were authored, so that copies of one part fall together."""
    findings: dict[Hashable, Finding] = {}
    ordinals: Counter[Hashable] = Counter()
    for rule, fault in faults:
        ordinals[subject := (rule.name, fault.entity, fault.field)] += 1
        related = shown_related(fault)
        sites = [scene.locate(entity, None) for entity in (fault.entity, *related)]
        sites.append(scene.locate(fault.entity, fault.field))
        key = (rule.name, fault.severity, fault.field, ordinals[subject], *sites)
        if key in findings:
            findings[key].repeat(Copy(fault.entity.path, related[0].path if related else None))
        else:
            findings[key] = to_finding(scene, rule, fault, settings)
    return findings


def check(
    variants: Iterable["Physics"], rules: Mapping[str, Rule], settings: RuleSettings
) -> list[Finding]:
    """The findings of a scene, then those that only its other variants have."""
    findings: dict[Hashable, Finding] = {}
    for physics in variants:
        faults = faults_of(physics, rules, settings)
        for key, finding in keyed_findings(physics.scene, faults, settings).items():
            findings.setdefault(key, finding)
    return list(findings.values())
