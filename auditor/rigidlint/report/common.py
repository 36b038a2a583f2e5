"""What the output formats share."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from rigidlint.findings.builder import file_finding
from rigidlint.findings.records import SEVERITIES, Finding, Severity
from rigidlint.findings.wording import names_of, plural
from rigidlint.inspect.records import UnexaminedLine
from rigidlint.results.reports import UNCHECKED, DiffReport, Entry, FileResult, PairResult, Summary
from rigidlint.scene.engines import ENGINES

# Control characters, direction overrides, and what is not valid Unicode or XML.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
WORKFLOW_COMMAND = re.compile(r"^((?:[^\S\n]|\x1b\[[\d;]*m)*)::", re.MULTILINE)
NAMED_UNEXAMINED = 3
STATUS_ORDER = (
    *("unreadable", "incomplete", "failed", "different", "unpaired"),
    *("passed", "equivalent", "no-physics", "part"),
)


def escape_controls(text: str) -> str:
    """Text from a scene, made unable to move a cursor, start a line or give CI a `##[command]`."""
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text).replace("##[", "##\\[")


def without_commands(lines: str) -> str:
    """GitHub Actions obeys a line that starts with `::`, as one with a file's name may."""
    return WORKFLOW_COMMAND.sub(r"\1\\::", lines)


def place(file: str | None, line: int | None) -> str:
    return f"{file}:{line}" if file and line else file or ""


def portable_path(path: str) -> str:
    """Relative to the working directory, which in CI is the root of the checkout."""
    return Path(os.path.relpath(path)).as_posix()


def subject(finding: Finding) -> str:
    variant = f" in variant {finding.variant}" if finding.variant else ""
    copies = f" ({finding.count:,} times)" if finding.count > 1 else ""
    cause = f", cause {finding.cause}" if finding.cause else ""
    return f"{finding.object}{variant}{copies}{cause}"


def engine_names(keys: Iterable[str]) -> str:
    return names_of(tuple(ENGINES[key] for key in keys))


def verdict_by_engine(pair: PairResult) -> str:
    """Such as "equivalent in Newton and MuJoCo; differs in PhysX". Empty where all agree."""
    words = {"equivalent": "equivalent", "incomplete": "incomplete", "different": "differs"}
    engines = {status: [e for e, own in pair.engines.items() if own == status] for status in words}
    parts = [f"{words[status]} in {engine_names(own)}" for status, own in engines.items() if own]
    return "; ".join(parts) if len(parts) > 1 else ""


def engine_note(result: FileResult) -> str:
    """Such as " in MuJoCo, rebuilt without restitution (load, drop)". Empty if none ran it."""
    if not result.engine:
        return ""
    without = f" without {', '.join(result.left_out)}" * bool(result.left_out)
    how = f", rebuilt{without}" if result.rebuilt else without
    return f" in {engine_names([result.engine])}{how} ({', '.join(result.trials)})"


def pair_notes(pair: PairResult) -> list[str]:
    return [*([f"a guess: paired by {pair.paired_by}"] if pair.paired_by else []), *pair.tolerated]


def full_text(finding: Finding) -> str:
    """For formats that have one field for everything."""
    return escape_controls(f"{subject(finding)}: {finding.message} Hint: {finding.hint}")


def is_unchecked(entry: Entry) -> bool:
    """Whether it was not read, not checked in full or not paired."""
    return entry.status in (*UNCHECKED, "unpaired")


def all_findings(entry: Entry) -> list[Finding]:
    """With one more for a file that was not read or not paired, so that no format shows a pass."""
    said = any(finding.incomplete for finding in entry.findings)
    if said or entry.baselined or not is_unchecked(entry):
        return entry.findings
    spare = entry.status == "unpaired" and not getattr(entry, "source", None)
    severity: Severity = "info" if spare else "error"
    return [file_finding(entry.status, severity, entry.title, entry.path, str(entry.reason))]


def tally(report: Summary, attribute: str) -> Counter[str]:
    counts: Counter[str] = Counter()
    for finding in report.findings:
        counts[getattr(finding, attribute)] += finding.count
    return counts


def statuses(report: Summary) -> dict[str, int]:
    counts = Counter(str(entry.status) for entry in report.entries)
    return {status: counts[status] for status in STATUS_ORDER if counts[status]}


def unexamined_line(lines: Iterable[UnexaminedLine]) -> str:
    """Names the commonest of what was not examined. Empty if there is nothing."""
    counts: Counter[str] = Counter()
    for line in lines:
        counts[line.name] += line.count
    named = [f"{name} ({count:,})" for name, count in counts.most_common(NAMED_UNEXAMINED)]
    more = f" and {plural(len(counts) - len(named), 'other name')}" * (len(counts) > len(named))
    return escape_controls(f"Not examined: {', '.join(named)}{more}.") if counts else ""


def report_unexamined(report: Summary) -> str:
    files = (entry for entry in report.entries if isinstance(entry, FileResult))
    return unexamined_line(line for file in files for line in file.unexamined)


def summary_line(report: Summary) -> str:
    total = plural(len(report.entries), "pair" if isinstance(report, DiffReport) else "file")
    states = ", ".join(f"{count:,} {status}" for status, count in statuses(report).items())
    severities = tally(report, "severity")
    found = ", ".join(plural(severities[severity], severity) for severity in SEVERITIES)
    hidden = {"waived": report.waived, "in the baseline": report.baselined}
    note = ", ".join(f"{count:,} {how}" for how, count in hidden.items() if count)
    skipped = f"; {len(report.skipped):,} more skipped" * bool(report.skipped)
    return f"{total}: {states}{skipped}. {found}." + (f" Hidden: {note}." if note else "")
