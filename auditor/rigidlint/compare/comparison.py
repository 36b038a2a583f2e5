"""Runs every check on two scenes, and turns what differs into findings."""

from collections.abc import Collection, Hashable, Iterable, Mapping

from msgspec.structs import replace

from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.compare.checks.articulations import compare_articulations
from rigidlint.compare.checks.bodies import compare_kinds, compare_placement, compare_presence
from rigidlint.compare.checks.colliders import compare_colliders
from rigidlint.compare.checks.contacts import compare_contacts
from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.checks.faults import introduced_faults, unread_content
from rigidlint.compare.checks.forces import compare_body_forces
from rigidlint.compare.checks.joints import JointComparison
from rigidlint.compare.checks.masses import compare_masses
from rigidlint.compare.checks.touching import TouchComparison
from rigidlint.compare.checks.unexamined import compare_unexamined
from rigidlint.compare.checks.variants import compare_variant_sets
from rigidlint.compare.checks.worlds import compare_worlds
from rigidlint.compare.differences import HINTS, Difference
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.builder import Raised, build_finding, place_of
from rigidlint.findings.faults import Fault
from rigidlint.findings.records import Cause, Copy, Finding
from rigidlint.rules import Rule
from rigidlint.rules.settings import RuleSettings
from rigidlint.scene import path_of


class Comparison:
    """Of one reading of each scene."""

    def __init__(self, pairing: Pairing) -> None:
        """Geometry and kinds come first: what later checks find may only follow from those."""
        self.pairing = pairing
        geometry = list(compare_colliders(pairing))
        explained = Explained.by_geometry(pairing, geometry)
        kinds = list(compare_kinds(pairing, explained))
        explained = explained.with_kinds(pairing, kinds)
        joints = JointComparison(pairing, explained)
        of_joints = list(joints.run())
        touching = TouchComparison(pairing, explained.with_joints(pairing, of_joints))
        examined = [
            *compare_placement(pairing),
            *compare_presence(pairing),
            *geometry,
            *kinds,
            *compare_masses(pairing, explained),
            *of_joints,
            *compare_contacts(pairing, touching),
            *compare_worlds(pairing),
            *compare_articulations(pairing),
            *compare_body_forces(pairing),
        ]
        self.differences = [*examined, *compare_unexamined(pairing, examined)]
        self.attachments, self.contact_changes = joints.attachments, touching.listed

    def findings(
        self, rules: Mapping[str, Rule], settings: RuleSettings, chosen_sets: Collection[str]
    ) -> list[Finding]:
        """`rules` are those of `check`, which say what was not read and which faults are new."""
        pairing = self.pairing
        differences = [*self.differences, *compare_variant_sets(pairing, chosen_sets)]
        wanted = (found for found in differences if settings.wants(found.rule))
        findings = [*unread_content(pairing, rules, settings), *merged(pairing, wanted, settings)]
        if settings.wants("fault-introduced"):
            findings += introduced_faults(pairing, rules, settings)
        variant = pairing.converted.scene.variant or pairing.source.scene.variant
        return [replace(finding, variant=finding.variant or variant) for finding in findings]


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
    if difference.related:
        finding.related = (place_of(pairing.converted.scene, difference.related),)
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
        likeness = found.rule, found.key, found.severity, found.cause or found.values or found.note
        key = likeness if found.once else found
        if key not in findings:
            findings[key] = to_finding(pairing, found, settings)
        else:
            findings[key].repeat(
                Copy(found.subject.path, path_of(found.related), causes_of(found, settings))
            )
    return list(findings.values())
