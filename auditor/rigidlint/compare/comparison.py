"""Runs every comparison on two scenes, and turns what differs into findings."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from msgspec.structs import replace

from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.compare.checks.bodies import compare_kinds, compare_placement, compare_presence
from rigidlint.compare.checks.colliders import compare_colliders
from rigidlint.compare.checks.contacts import compare_contacts
from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.checks.freedoms import key_of
from rigidlint.compare.checks.joints import compare_joints
from rigidlint.compare.checks.masses import compare_masses
from rigidlint.compare.checks.worlds import compare_worlds
from rigidlint.compare.differences import HINTS, Difference
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.builder import Raised, build_finding, findings_by_origin, place_of
from rigidlint.findings.faults import Fault
from rigidlint.findings.records import Copy, Finding
from rigidlint.findings.wording import plural
from rigidlint.rules import Rule
from rigidlint.rules.engine import faults_of
from rigidlint.rules.settings import RuleSettings
from rigidlint.scene import Body, Collider, Joint, ReadIssueKind

UNREAD = "reference-unresolved"


def to_finding(pairing: Pairing, difference: Difference, settings: RuleSettings) -> Finding:
    """It stands in the converted scene, unless it is about something that only the source has."""
    entities, fields = (difference.source, difference.converted), difference.fields
    side = 1 if difference.converted else 0
    subject = entities[side]
    assert subject
    fault = Fault(subject, difference.message, HINTS[difference.cause], fields[side])
    severity = difference.severity or DIFF_RULES[difference.rule].severity
    raised = Raised(difference.rule, severity, fault)
    finding = build_finding(pairing.scenes[side].scene, raised, settings.severities)
    finding.field, finding.cause = (
        difference.what if difference.values else fields[1],
        difference.cause,
    )
    if difference.source:
        finding.source = place_of(pairing.source.scene, difference.source, fields[0])
    if difference.values:
        (finding.source_value, finding.converted_value), finding.note = (
            difference.values,
            difference.note,
        )
    return finding


def find_differences(pairing: Pairing) -> list[Difference]:
    """Geometry and kinds come first, since the later checks leave out what those explain."""
    geometry = list(compare_colliders(pairing))
    explained = Explained.by_geometry(pairing, geometry)
    kinds = list(compare_kinds(pairing, explained))
    explained = explained.with_kinds(pairing, kinds)
    return [
        *compare_placement(pairing),
        *compare_presence(pairing),
        *geometry,
        *kinds,
        *compare_masses(pairing, explained),
        *compare_joints(pairing, explained),
        *compare_contacts(pairing),
        *compare_worlds(pairing),
    ]


def differences(pairing: Pairing, settings: RuleSettings) -> list[Finding]:
    findings: dict[Hashable, Finding] = {}
    for found in (d for d in find_differences(pairing) if settings.wants(d.rule)):
        key = (found.rule, found.what, found.cause or found.values) if found.once else found
        if key not in findings:
            findings[key] = to_finding(pairing, found, settings)
        elif subject := found.converted or found.source:
            findings[key].repeat(Copy(subject.path))
    return list(findings.values())


def subject_of(pairing: Pairing, raised: Raised) -> Hashable:
    """The rule, with what the fault is about in terms that both scenes share."""
    entity = raised.fault.entity
    if isinstance(entity, Joint):
        return raised.rule, key_of(pairing, entity)
    if isinstance(entity, Body | Collider):
        return raised.rule, pairing.number[entity if isinstance(entity, Body) else entity.body]
    return raised.rule, type(entity)


def introduced_faults(
    pairing: Pairing, rules: Mapping[str, Rule], settings: RuleSettings
) -> Iterator[Finding]:
    """Only rules that can give an error run, and on the source only those that did."""
    severe = {
        n for n, rule in rules.items() if settings.severities.get(n, rule.severity) == "error"
    }
    checks = replace(settings, selected=(*severe, "mass-ignored", "gravity-implausible"))
    errors = [
        raised
        for raised in faults_of(pairing.converted.physics, rules, checks)
        if settings.severities.get(raised.rule, raised.severity) == "error"
        if not (raised.fault.incomplete and raised.rule == UNREAD)
    ]
    if errors:
        checks = replace(settings, selected=tuple({raised.rule for raised in errors}))
        known = {
            subject_of(pairing, found) for found in faults_of(pairing.source.physics, rules, checks)
        }
        new = [found for found in errors if subject_of(pairing, found) not in known]
        for finding in findings_by_origin(
            pairing.converted.scene, new, settings.severities
        ).values():
            yield replace(
                finding,
                rule="fault-introduced",
                severity=settings.severities.get("fault-introduced", finding.severity),
                message=f"{finding.rule}, which the source does not have: {finding.message}",
                field=finding.rule,
            )


def unread(
    pairing: Pairing, rules: Mapping[str, Rule], settings: RuleSettings
) -> tuple[list[Finding], int]:
    """What only one side could not open, and how much both could not."""
    texts = [
        Counter(p.detail for p in s.scene.read_issues if p.kind is ReadIssueKind.UNOPENED)
        for s in pairing.scenes
    ]
    shared = texts[0] & texts[1]
    findings: list[Finding] = []
    for side in pairing.scenes if texts[0] != texts[1] else ():
        faults = faults_of(side.physics, rules, replace(settings, selected=()))
        own = (found for found in faults if found.fault.message not in shared)
        findings += findings_by_origin(side.scene, own, settings.severities).values()
    return findings, shared.total()


def renames(pairing: Pairing) -> dict[str, str]:
    """By path, the bodies that have no namesake in their partner."""
    return {
        ours[0].path: theirs[0].path
        for ours, theirs in zip(*pairing.members)
        if {body.name for body in ours}.isdisjoint(body.name for body in theirs)
    }


def tolerated(pairing: Pairing, renamed: int, unopened: int) -> list[str]:
    source, converted = (side.scene for side in pairing.scenes)
    merged = sum(len(ours) - len(theirs) for ours, theirs in zip(*pairing.members))
    notes = {
        f"{plural(renamed, 'body')} renamed": renamed,
        f"{plural(abs(merged), 'welded link')} {'merged' if merged > 0 else 'split off'}": merged,
        "another unit of length": source.length_unit.si != converted.length_unit.si,
        "another up axis": pairing.source.down @ pairing.converted.down < 0.5,
        f"{plural(unopened, 'reference')} unread on both sides": unopened,
    }
    return [note for note, holds in notes.items() if holds]


def compare(
    pairing: Pairing, rules: Mapping[str, Rule], settings: RuleSettings
) -> tuple[list[Finding], dict[str, str], list[str]]:
    """The findings, the renamed bodies, and the harmless changes."""
    findings, unopened = unread(pairing, rules, settings)
    findings += differences(pairing, settings)
    if settings.wants("fault-introduced"):
        findings += introduced_faults(pairing, rules, settings)
    renamed = renames(pairing)
    return findings, renamed, tolerated(pairing, len(renamed), unopened)
