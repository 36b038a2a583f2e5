"""Text for people. Styles are ANSI codes, which are stripped where there is no terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from click import style
from msgspec.structs import replace

from rigidlint.findings.wording import plural
from rigidlint.report.common import (
    escape_controls,
    report_unexamined,
    summary_line,
    without_commands,
)
from rigidlint.report.listing import entry_lines
from rigidlint.report.repairs import next_step, repair_lines, unrepaired
from rigidlint.report.triage import advice_lines, triage_lines
from rigidlint.results.reports import DiffReport, Entry, FileResult, FixReport, Summary

LONGEST_LISTING = 150  # lines. That is about three screens, and about the length of a triage


def without_repaired(entry: Entry) -> Entry:
    if isinstance(entry, FileResult) and entry.repaired:
        return replace(entry, findings=unrepaired(entry.findings, entry.repaired))
    return entry


def fails_on_infos(entry: Entry, report: Summary) -> bool:
    return entry.title in report.failing and all(f.severity == "info" for f in entry.findings)


def cause_lines(report: DiffReport) -> Iterator[str]:
    pairs: Counter[str] = Counter()
    for pair in report.pairs:
        pairs.update(
            {
                f.cause or f"{f.rule} (no known cause)": 1
                for f in pair.findings
                if f.severity != "info" and not f.incomplete
            }
        )
    if pairs and len(report.pairs) > 1:
        yield "By cause:"
        yield from (
            f"  {plural(count, 'pair'):>9}  {cause}" for cause, count in pairs.most_common()
        )


def listing_lines(
    entries: Sequence[Entry], with_infos: set[str], *, verbose: bool
) -> Iterator[str]:
    for entry in entries:
        yield from entry_lines(entry, verbose=verbose, infos=entry.title in with_infos)


def render(report: Summary, *, verbose: bool = False, infos: bool = False) -> str:
    """A run over several files that would be too long to read is triaged, unless `verbose`."""
    entries = [without_repaired(entry) for entry in report.entries]
    with_infos = {e.title for e in report.entries if infos or fails_on_infos(e, report)}
    most = None if verbose or len(entries) == 1 else LONGEST_LISTING + 1
    listing = list(islice(listing_lines(entries, with_infos, verbose=verbose), most))
    is_triaged = len(listing) == most

    lines = list(repair_lines(report)) if isinstance(report, FixReport) else []
    lines += triage_lines(entries, with_infos) if is_triaged else listing
    if isinstance(report, DiffReport):
        lines += [""] * bool(lines and lines[-1]) + list(cause_lines(report))
    if verbose:
        lines += [escape_controls(f"{s.path}: skipped: {s.reason}") for s in report.skipped]
    lines += [
        f"This waiver matches nothing: {escape_controls(waiver)}"
        for waiver in report.unused_waivers
    ]
    if unexamined := report_unexamined(report):
        lines.append(f"{unexamined} --format json lists them all.")
    lines += filter(None, [next_step(report)])
    lines += advice_lines(report) if is_triaged else []
    has_infos = any(finding.severity == "info" for finding in report.findings)
    unlisted = has_infos and not (verbose or infos or is_triaged)
    lines.append(style(summary_line(report), bold=True) + " --verbose lists the infos." * unlisted)
    return without_commands("\n".join(lines) + "\n")
