"""Runs every check on two scenes, and turns what differs into findings."""

from collections.abc import Collection, Hashable, Iterable, Mapping

from msgspec.structs import replace

from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.compare.checks.bodies import compare_kinds, compare_placement, compare_presence
from rigidlint.compare.checks.colliders import compare_colliders
from rigidlint.compare.checks.contacts import compare_contacts
from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.checks.faults import introduced_faults, unread_content
from rigidlint.compare.checks.joints import compare_joints
from rigidlint.compare.checks.masses import compare_masses
from rigidlint.compare.checks.unexamined import compare_unexamined
from rigidlint.compare.checks.variants import compare_variant_sets
from rigidlint.compare.checks.worlds import compare_worlds
from rigidlint.compare.differences import HINTS, Difference
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.builder import Raised, build_finding, place_of
from rigidlint.findings.faults import Fault
from rigidlint.findings.records import Cause, Copy, Finding
from rigidlint.findings.wording import plural
from rigidlint.rules import Rule
from rigidlint.rules.settings import RuleSettings


def find_differences(pairing: Pairing) -> list[Difference]:
    """Geometry and kinds come first, since what later checks find may only follow from those."""
    geometry = list(compare_colliders(pairing))
    explained = Explained.by_geometry(pairing, geometry)
    kinds = list(compare_kinds(pairing, explained))
    explained = explained.with_kinds(pairing, kinds)
    examined = [
        *compare_placement(pairing),
        *compare_presence(pairing),
        *geometry,
        *kinds,
        *compare_masses(pairing, explained),
        *compare_joints(pairing, explained),
        *compare_contacts(pairing),
        *compare_worlds(pairing),
    ]
    return [*examined, *compare_unexamined(pairing, examined)]


def causes_of(difference: Difference, settings: RuleSettings) -> tuple[Cause, ...]:
    """One whose severity the user has lowered is no cause: it would lower this one's too."""
    causes = (c for c in difference.follows if settings.severities.get(c.rule, "error") == "error")
    return tuple(Cause(c.rule, c.subject.path, str(c.key)) for c in causes)


def to_finding(pairing: Pairing, difference: Difference, settings: RuleSettings) -> Finding:
    """It stands in the converted scene, unless it is about something that only the source has."""
    side = 1 if difference.converted else 0
    subject, field = difference.subject, difference.fields[side]
    hint = difference.hint or HINTS[difference.cause]
    fault = Fault(subject, difference.message, hint, field, incomplete=difference.incomplete)
    raised = Raised(
        difference.rule,
        difference.severity or DIFF_RULES[difference.rule].severity,
        fault,
        causes_of(difference, settings),
    )
    finding = build_finding(pairing.scenes[side].scene, raised, settings.severities)
    finding.key, finding.cause = str(difference.key), difference.cause
    if difference.source:
        finding.source = place_of(pairing.source.scene, difference.source, difference.fields[0])
    if difference.values:
        finding.field, finding.note = difference.shown_as, difference.note
        finding.source_value, finding.converted_value = difference.values
    return finding


def merged(
    pairing: Pairing, differences: Iterable[Difference], settings: RuleSettings
) -> list[Finding]:
    """A finding for each difference, or for all that are alike and to be said `once`."""
    findings: dict[Hashable, Finding] = {}
    for found in differences:
        likeness = found.rule, found.key, found.cause or found.values or found.note
        key = likeness if found.once else found
        if key not in findings:
            findings[key] = to_finding(pairing, found, settings)
        else:
            findings[key].repeat(Copy(found.subject.path, None, causes_of(found, settings)))
    return list(findings.values())


def compare(
    pairing: Pairing,
    rules: Mapping[str, Rule],
    settings: RuleSettings,
    chosen_sets: Collection[str],
) -> list[Finding]:
    """`rules` are those of `check`, which say what was not read and which faults are new."""
    differences = [*find_differences(pairing), *compare_variant_sets(pairing, chosen_sets)]
    wanted = (found for found in differences if settings.wants(found.rule))
    findings = [*unread_content(pairing, rules, settings), *merged(pairing, wanted, settings)]
    if settings.wants("fault-introduced"):
        findings += introduced_faults(pairing, rules, settings)
    variant = pairing.converted.scene.variant or pairing.source.scene.variant
    return [replace(finding, variant=finding.variant or variant) for finding in findings]


def renames(pairing: Pairing) -> dict[str, str]:
    """By path, the bodies that have no namesake in their partner."""
    return {
        ours[0].path: theirs[0].path
        for ours, theirs in zip(*pairing.members)
        if {body.name for body in ours}.isdisjoint(body.name for body in theirs)
    }


def tolerated(pairing: Pairing, renamed: int) -> list[str]:
    source, converted = (side.scene for side in pairing.scenes)
    merged = sum(len(ours) - len(theirs) for ours, theirs in zip(*pairing.members))
    notes = {
        f"{plural(renamed, 'body')} renamed": renamed,
        f"{plural(abs(merged), 'welded link')} {'merged' if merged > 0 else 'split off'}": merged,
        "another unit of length": source.length_unit.si != converted.length_unit.si,
        "another up axis": pairing.source.down @ pairing.converted.down < 0.5,
    }
    return [note for note, holds in notes.items() if holds]
