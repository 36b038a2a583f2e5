"""What the rules of `check` add to a diff: content that was not read, and new faults."""

from collections.abc import Hashable, Iterator, Mapping

from msgspec.structs import replace

from rigidlint.compare.checks.freedoms import key_of
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.builder import Raised, findings_by_origin
from rigidlint.findings.records import Cause, Finding
from rigidlint.rules import Rule
from rigidlint.rules.engine import READING_RULES, faults_of, unread_faults
from rigidlint.rules.settings import RuleSettings
from rigidlint.scene import Body, Collider, Joint

# Their own severity is lower, but they can give errors too.
SOMETIMES_ERRORS = (
    *("mass-ignored", "gravity-implausible", "joint-immobile", "not-simulated"),
    *("drive-too-stiff", "file-refused", "joints-parallel", "joint-reversed", "units-unsupported"),
    "player-differs",
)
# Between two formats, what these say of the converted scene shows as a difference if it matters.
COMPARED_DIRECTLY = ("mass-unresolvable", "joints-parallel", "joint-body-missing")


def unread_content(
    pairing: Pairing, rules: Mapping[str, Rule], settings: RuleSettings
) -> Iterator[Finding]:
    """What was not read cannot be called equal, even if neither side's could be."""
    for side, file in zip(pairing.scenes, ("source", "converted")):
        faults = unread_faults(side.physics, rules, settings)
        for finding in findings_by_origin(side.scene, faults, settings.severities).values():
            yield replace(finding, message=f"In the {file} file: {finding.message}", fix=None)


def subject_of(pairing: Pairing, raised: Raised) -> Hashable:
    """The rule, with what the fault is about in terms that both scenes share."""
    entity = raised.fault.entity
    if isinstance(entity, Joint):
        return raised.rule, key_of(pairing, entity)
    if isinstance(entity, Body | Collider):
        return raised.rule, pairing.number[entity if isinstance(entity, Body) else entity.body]
    return raised.rule, type(entity)


def as_introduced(cause: Cause) -> Cause:
    """How a diff shows a finding of `check`."""
    return (
        cause
        if cause.rule in READING_RULES
        else Cause("fault-introduced", cause.object, cause.rule)
    )


def as_error_if_breaking(raised: Raised) -> Raised:
    """Within one format, two files are not equivalent if an engine runs only one of them."""
    is_breaking = raised.fault.breaks and raised.severity == "warning"
    return raised._replace(severity="error") if is_breaking else raised


def introduced_faults(
    pairing: Pairing, rules: Mapping[str, Rule], settings: RuleSettings
) -> Iterator[Finding]:
    """Only rules that can give an error run, and on the source only those that did."""
    source, converted, severities = *pairing.scenes, settings.severities
    severe = [
        name for name, rule in rules.items() if severities.get(name, rule.severity) == "error"
    ]
    checks = replace(settings, selected=(*severe, *SOMETIMES_ERRORS))
    found = faults_of(converted.physics, rules, checks)
    errors = [
        raised
        for raised in (map(as_error_if_breaking, found) if pairing.same_format else found)
        if severities.get(raised.rule, raised.severity) == "error" and not raised.fault.unread
        if pairing.same_format or raised.rule not in COMPARED_DIRECTLY
    ]
    if not errors:
        return
    checks = replace(settings, selected=tuple({raised.rule for raised in errors}))
    known = {subject_of(pairing, raised) for raised in faults_of(source.physics, rules, checks)}
    new = [
        raised._replace(follows=tuple(map(as_introduced, raised.follows)))
        for raised in errors
        if subject_of(pairing, raised) not in known
    ]
    for finding in findings_by_origin(converted.scene, new, severities).values():
        yield replace(
            finding,
            rule="fault-introduced",
            severity=severities.get("fault-introduced", finding.severity),
            message=f"{finding.rule}, which the source does not have: {finding.message}",
            field=finding.rule,
            key=finding.rule,
            fix=None,
        )
