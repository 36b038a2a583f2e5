"""Text for people. Styles are ANSI codes, which are stripped where there is no terminal."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from textwrap import wrap

from click import style
from msgspec.structs import replace

from rigidlint.compare.differences import CONTACT_PAIR, HINTS
from rigidlint.findings.records import Finding
from rigidlint.findings.wording import plural
from rigidlint.report.common import (
    engine_names,
    engine_note,
    escape_controls,
    pair_notes,
    place,
    report_unexamined,
    subject,
    summary_line,
    verdict_by_engine,
    without_commands,
)
from rigidlint.report.repairs import next_step, repair_lines, unrepaired
from rigidlint.results.reports import DiffReport, Entry, FileResult, FixReport, PairResult, Summary

COLOURS = {"error": "red", "warning": "yellow", "info": "cyan"}
STATUS_COLOURS = {
    "equivalent": "green",
    "passed": "green",
    "unpaired": "yellow",
    "incomplete": "yellow",
}
IN_FULL = 2  # findings of one rule in one file, before the rest are only named
NAMED = 6
ROWS = 8  # likewise in the table of a pair
COLUMN = 44
PARAGRAPH = 96


def label(finding: Finding) -> str:
    return style(f"{finding.severity}[{finding.rule}]", fg=COLOURS[finding.severity], bold=True)


def status_line(entry: Entry, rest: str) -> str:
    split = verdict_by_engine(entry) if isinstance(entry, PairResult) else ""
    colour = "yellow" if split else STATUS_COLOURS.get(entry.status, "red")
    status = style(split or entry.status, fg=colour, bold=True)
    return f"{escape_controls(entry.title)}: {status}{escape_controls(rest)}"


def by_rule(entry: Entry, *, verbose: bool, infos: bool) -> Iterator[list[Finding]]:
    shown = (f for f in entry.findings if verbose or infos or f.severity != "info" or f.incomplete)
    return (list(alike) for _, alike in groupby(shown, lambda f: (f.severity, f.rule)))


def short_name(finding: Finding) -> str:
    return finding.object.rpartition("/")[2] or "scene"


def others(findings: list[Finding]) -> str:
    names = ", ".join(escape_controls(short_name(finding)) for finding in findings[:NAMED])
    count = sum(finding.count for finding in findings)
    return style(f"  and {count:,} more: {names}{', …' if len(findings) > NAMED else ''}", dim=True)


def file_lines(result: FileResult, *, verbose: bool, infos: bool) -> Iterator[str]:
    if result.status == "unreadable" and (verbose or not result.baselined):
        yield from (status_line(result, f": {result.reason}"), "")
    elif result.engine:
        yield status_line(result, engine_note(result))
    for alike in by_rule(result, verbose=verbose, infos=infos):
        cut = len(alike) if verbose or len(alike) <= IN_FULL + 1 else IN_FULL
        for finding in alike[:cut]:
            through = f" (through {result.path})" if finding.file not in (None, result.path) else ""
            where = escape_controls(place(finding.file or result.path, finding.line))
            about = escape_controls(subject(finding) + through)
            yield f"{style(where, bold=True)}: {label(finding)} {about}"
            yield f"  {escape_controls(finding.message)}"
            yield f"  {style('hint:', dim=True)} {escape_controls(finding.hint)}"
            if refusal := finding.fix and finding.fix.refusal:
                yield f"  {style('not repaired:', dim=True)} {escape_controls(refusal)}."
        if alike[cut:]:
            yield others(alike[cut:])
        yield ""


def table(rows: list[tuple[str, str, str]]) -> Iterator[str]:
    cells = [
        [wrap(escape_controls(text), COLUMN, break_on_hyphens=False) or [""] for text in row]
        for row in rows
    ]
    widths = [max(len(line) for row in cells for line in row[column]) for column in range(3)]
    for number, row in enumerate(cells):
        for depth in range(max(map(len, row))):
            parts = (
                (cell[depth] if depth < len(cell) else "").ljust(w) for cell, w in zip(row, widths)
            )
            line = f"    {' │ '.join(parts)}".rstrip()
            yield line if number else style(line, dim=True)


def difference_lines(alike: list[Finding], *, verbose: bool) -> Iterator[str]:
    first, shown = alike[0], alike if verbose else alike[:ROWS]
    where = f" in {engine_names(first.engines)}" if first.engines else ""
    yield f"  {label(first)}{where}" + (f" cause: {first.cause}" if first.cause else "")
    rows = [("", "source", "converted")]
    for finding in shown:
        name = short_name(finding) + (f" in variant {finding.variant}" if finding.variant else "")
        name += f" (and {finding.count - 1:,} more)" if finding.count > 1 else ""
        if finding.source_value and finding.converted_value:
            rows.append((f"{name}: {finding.field}", finding.source_value, finding.converted_value))
        else:
            yield f"    {escape_controls(name)}: {escape_controls(finding.message)}"
    if rows[1:]:
        yield from table(rows)
    if alike[len(shown) :]:
        yield f"  {others(alike[len(shown) :])}"
    if first.note:
        yield f"    {escape_controls(first.note)}"
    places = [place(first.source.file, first.source.line)] if first.source else []
    places = list(dict.fromkeys(filter(None, [*places, place(first.file, first.line)])))
    yield f"    {style('at:', dim=True)} {escape_controls(' → '.join(places))}"
    if first.hint != HINTS[None]:
        yield f"    {style('hint:', dim=True)} {escape_controls(first.hint)}"


def not_compared_lines(alike: list[Finding]) -> Iterator[str]:
    """There may be dozens, of which only the names matter."""
    yield f"  {label(alike[0])}"
    yield from (f"    {escape_controls(f.message)}" for f in alike if f.key == CONTACT_PAIR)
    for file, in_source in (("source", True), ("converted", False)):
        if names := dict.fromkeys(
            f.key
            for f in alike
            if f.key not in (None, CONTACT_PAIR) and bool(f.source) == in_source
        ):
            text = escape_controls(f"Not examined in the {file} file: {', '.join(names)}")
            yield from (
                f"    {line}"
                for line in wrap(text, PARAGRAPH, subsequent_indent="  ", break_on_hyphens=False)
            )
    yield f"    {style('hint:', dim=True)} {escape_controls(alike[0].hint)}"


def pair_lines(pair: PairResult, *, verbose: bool, infos: bool) -> Iterator[str]:
    harmless = f" ({'; '.join(notes)})" if (notes := pair_notes(pair)) else ""
    yield status_line(pair, f": {pair.reason}" if pair.reason and not pair.findings else harmless)
    groups = list(by_rule(pair, verbose=verbose, infos=infos))
    for alike in groups:
        if alike[0].rule == "not-compared" and not verbose and any(f.incomplete for f in alike):
            yield from not_compared_lines(alike)
            continue
        for kind in dict.fromkeys((finding.cause, finding.engines) for finding in alike):
            yield from difference_lines(
                [f for f in alike if (f.cause, f.engines) == kind], verbose=verbose
            )
    if groups:
        yield ""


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


def render(report: Summary, *, verbose: bool = False, infos: bool = False) -> str:
    lines = list(repair_lines(report)) if isinstance(report, FixReport) else []
    for entry in report.entries:
        fails_on_infos = entry.title in report.failing and all(
            f.severity == "info" for f in entry.findings
        )
        if isinstance(entry, FileResult):
            left = replace(entry, findings=unrepaired(entry.findings, entry.repaired))
            lines += file_lines(left, verbose=verbose, infos=infos or fails_on_infos)
        else:
            lines += pair_lines(entry, verbose=verbose, infos=infos or fails_on_infos)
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
    unlisted = not (verbose or infos) and any(
        finding.severity == "info" for finding in report.findings
    )
    lines.append(
        style(summary_line(report), bold=True) + (" --verbose lists the infos." if unlisted else "")
    )
    return without_commands("\n".join(lines) + "\n")
