"""Runs every comparison on two scenes, and turns what differs into findings."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping

from msgspec.structs import replace

from rigidlint.compare.bodies import compare_kinds, compare_placement, compare_presence
from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.compare.colliders import compare_colliders
from rigidlint.compare.contacts import compare_contacts
from rigidlint.compare.differences import HINTS, Difference
from rigidlint.compare.freedoms import key_of
from rigidlint.compare.joints import compare_joints
from rigidlint.compare.masses import compare_masses
from rigidlint.compare.pairing import Pairing
from rigidlint.compare.worlds import compare_worlds
from rigidlint.rules import Fault, Finding, Rule
from rigidlint.rules.engine import RuleSettings, faults_of, keyed_findings, place_of
from rigidlint.rules.findings import Copy
from rigidlint.rules.wording import plural
from rigidlint.scene import Body, Collider, Joint, Trouble

# Geometry comes before mass and joints, which stay silent about what it explains.
COMPARISONS = (
    compare_placement,
    compare_presence,
    compare_colliders,
    compare_kinds,
    compare_masses,
    compare_joints,
    compare_contacts,
    compare_worlds,
)
UNREAD = "reference-unresolved"


def to_finding(pairing: Pairing, difference: Difference, settings: RuleSettings) -> Finding:
    places = [
        entity and place_of(side.scene, entity, field)
        for side, entity, field in zip(
            pairing.sides, (difference.source, difference.converted), difference.fields
        )
    ]
    where = places[1] or places[0]
    assert where
    before, after = difference.values or (None, None)
    message = (
        f"{difference.what[0].upper()}{difference.what[1:]}: {before} → {after}."
        if before
        else difference.what
    )
    severity = difference.severity or DIFF_RULES[difference.rule].severity
    return Finding(
        rule=difference.rule,
        severity=settings.severities.get(difference.rule, severity),
        message=f"{message} {difference.note}".strip(),
        object=where.object,
        file=where.file,
        line=where.line,
        hint=HINTS[difference.cause],
        field=difference.what if before else difference.fields[1],
        cause=difference.cause,
        source=places[0] or None,
        source_value=before,
        converted_value=after,
    )


def differences(pairing: Pairing, settings: RuleSettings) -> list[Finding]:
    findings: dict[Hashable, Finding] = {}
    for compare in COMPARISONS:
        for found in (d for d in compare(pairing) if settings.wants(d.rule)):
            key = (found.rule, found.what, found.cause or found.values) if found.once else found
            if key not in findings:
                findings[key] = to_finding(pairing, found, settings)
            elif subject := found.converted or found.source:
                findings[key].repeat(Copy(subject.path))
    return list(findings.values())


def subject_of(pairing: Pairing, rule: Rule, fault: Fault) -> Hashable:
    entity = fault.entity
    if isinstance(entity, Joint):
        return rule.name, key_of(pairing, entity)
    if isinstance(entity, Body | Collider):
        return rule.name, pairing.number[entity if isinstance(entity, Body) else entity.body]
    return rule.name, type(entity)


def introduced_faults(
    pairing: Pairing, rules: Mapping[str, Rule], settings: RuleSettings
) -> Iterator[Finding]:
    """Only rules that can give an error run, and on the source only those that did."""
    severe = {
        n for n, rule in rules.items() if settings.severities.get(n, rule.severity) == "error"
    }
    checks = replace(settings, selected=(*severe, "mass-ignored", "gravity-implausible"))
    errors = [
        (rule, fault)
        for rule, fault in faults_of(pairing.converted.physics, rules, checks)
        if settings.severities.get(rule.name, fault.severity or rule.severity) == "error"
        if not (fault.incomplete and rule.name == UNREAD)
    ]
    if errors:
        checks = replace(settings, selected=tuple({rule.name for rule, _ in errors}))
        known = {
            subject_of(pairing, *found)
            for found in faults_of(pairing.source.physics, rules, checks)
        }
        new = [found for found in errors if subject_of(pairing, *found) not in known]
        for finding in keyed_findings(pairing.converted.scene, new, settings).values():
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
        Counter(p.detail for p in s.scene.problems if p.trouble is Trouble.UNOPENED)
        for s in pairing.sides
    ]
    shared = texts[0] & texts[1]
    findings: list[Finding] = []
    for side in pairing.sides if texts[0] != texts[1] else ():
        faults = faults_of(side.physics, rules, replace(settings, selected=()))
        own = (found for found in faults if found[1].message not in shared)
        findings += keyed_findings(side.scene, own, settings).values()
    return findings, shared.total()


def renames(pairing: Pairing) -> dict[str, str]:
    """By path, the bodies that have no namesake in their partner."""
    return {
        ours[0].path: theirs[0].path
        for ours, theirs in zip(*pairing.members)
        if {body.name for body in ours}.isdisjoint(body.name for body in theirs)
    }


def tolerated(pairing: Pairing, renamed: int, unopened: int) -> list[str]:
    source, converted = (side.scene for side in pairing.sides)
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
