"""Runs rules on a scene and its variants."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.findings.builder import Raised, SharedCause, findings_by_origin
from rigidlint.findings.faults import Fault
from rigidlint.findings.records import SEVERITIES, Finding, Severity
from rigidlint.findings.repeating import with_repeats
from rigidlint.findings.suppression import only_on, with_causes
from rigidlint.rules.rule import Rule
from rigidlint.rules.settings import RuleSettings
from rigidlint.scene import Edit, Engine, Engines, Entity, Scene, Value

if TYPE_CHECKING:
    from rigidlint.physics import Physics

# These say what could not be read. They always run: `--select` must not turn that into a pass.
READING_RULES = ("reference-unresolved", "field-invalid")
# These too find values that no answer can rest on: those that are not finite.
NUMBER_RULES = ("mass-invalid", "inertia-invalid")
DRIVEN_NOTE = " This changes at run time, so it is only a starting value."


def well_formed(fault: Fault) -> Fault:
    """An extension's slip should be blamed on its rule, not fail somewhere later."""
    texts = all(isinstance(text, str) for text in (fault.message, fault.hint))
    if not (texts and isinstance(fault.entity, Entity) and fault.severity in (None, *SEVERITIES)):
        raise TypeError("a Fault takes an entity, a message, a hint and a known severity")
    if fault.repair and not all(isinstance(edit, Edit) for edit in fault.repair.edits):
        raise TypeError("a Repair takes a list of edits")
    return fault


def is_among(readers: Engines, engines: Engines) -> bool:
    """A format whose readers are not listed has more than any fault names."""
    return bool(readers) and set(readers) <= set(engines)


def severity_among(
    fault: Fault, own: Severity, readers: Engines, profile: Engine | None
) -> Severity:
    """For a fault in only some engines. `readers` are all those that read the format."""
    if profile and profile not in fault.engines:
        return "info"
    if fault.breaks and (profile or is_among(readers, fault.engines)):
        return "error"
    return "warning" if own == "error" else own


def raised_by(rule: Rule, fault: Fault, scene: Scene, profile: Engine | None) -> Raised:
    """A fault in something that changes at run time is at most a warning."""
    severity = fault.severity or rule.severity
    if fault.engines:
        severity = severity_among(fault, severity, scene.engines, profile)
        is_all = bool(scene.dialect.engines) and is_among(scene.engines, fault.engines)
        fault = replace(
            fault, engines=() if is_all and profile in (None, *scene.engines) else fault.engines
        )
    subject = fault.about if isinstance(fault.about, Value) else fault.entity
    if subject.driven and rule.family not in ("file", "simulation"):
        fault = replace(fault, message=fault.message + DRIVEN_NOTE)
        severity = "warning" if severity == "error" else severity
    return Raised(rule.name, severity, fault)


def run_rule(rule: Rule, physics: "Physics", settings: RuleSettings) -> list[Raised]:
    try:
        faults = rule.check(physics.scene, physics, **settings.arguments(rule.name))
        return [raised_by(rule, well_formed(f), physics.scene, settings.engine) for f in faults]
    except (Exception, SystemExit) as error:
        message = f"Could not check: the rule raised {type(error).__name__}: {error}"
        hint = "report this to the rule's authors; --ignore skips the rule."
        fault = Fault(physics.scene, message, hint, incomplete=True, crashed=True)
        return [Raised(rule.name, "error", fault)]


def faults_of(
    physics: "Physics", rules: Mapping[str, Rule], settings: RuleSettings
) -> Iterator[Raised]:
    """Each with those that it may follow from, which are left out only if they are shown."""
    wanted = {name for name in rules if settings.wants(name)}
    needed = wanted | (set(READING_RULES) - set(settings.ignored))
    yields_to = {name: rule.yields_to for name, rule in rules.items() if name in needed}
    with physics.quiet():
        faults = [
            raised
            for name in yields_to
            for raised in run_rule(rules[name], physics, settings)
            if name in wanted or raised.fault.unread or raised.fault.crashed
        ]
    return with_causes(physics.scene, faults, yields_to, settings.severities)


def unread_faults(
    physics: "Physics", rules: Mapping[str, Rule], settings: RuleSettings
) -> list[Raised]:
    """What could not be read, for a command whose answer rests on it and so is incomplete."""
    faults = faults_of(physics, rules, replace(settings, selected=(*READING_RULES, *NUMBER_RULES)))
    return [
        raised._replace(fault=replace(raised.fault, incomplete=True))
        for raised in faults
        if raised.fault.unread or raised.fault.crashed
    ]


def judged(physics: "Physics", rules: Mapping[str, Rule], settings: RuleSettings) -> list[Raised]:
    """The faults of a scene. Of one that is not meant to run, only its invalid values count."""
    faults = with_repeats(physics.scene, faults_of(physics, rules, settings))
    return [raised for raised in faults if raised.holds_anywhere or not physics.scene.is_fragment]


def check(
    variants: Iterable["Physics"], rules: Mapping[str, Rule], settings: RuleSettings
) -> list[Finding]:
    return findings_of(((p.scene, judged(p, rules, settings)) for p in variants), settings)


def findings_of(
    variants: Iterable[tuple[Scene, Iterable[Raised]]], settings: RuleSettings
) -> list[Finding]:
    """The findings of a scene, then those that only its other variants have."""
    findings: dict[Hashable, Finding] = {}
    reported: set[Hashable] = set()
    for scene, faults in variants:
        for key, finding in findings_by_origin(scene, faults, settings.severities).items():
            if isinstance(key, SharedCause):  # a later variant may have it on more objects
                new = [c for c in finding.instances if (key, c.object, c.related) not in reported]
                reported.update((key, c.object, c.related) for c in new)
                if new:
                    findings[key, len(findings)] = only_on(finding, new)
            # What only follows from another fault in one variant may stand alone in the next.
            elif key not in findings or (findings[key].follows and not finding.follows):
                findings[key] = finding
    return list(findings.values())
