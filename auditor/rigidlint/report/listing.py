"""The findings as text, file by file or pair by pair."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from textwrap import wrap

from click import style

from rigidlint.compare.differences import CONTACT_PAIR, HINTS
from rigidlint.findings.records import Finding
from rigidlint.report.common import (
    engine_names,
    engine_note,
    escape_controls,
    pair_notes,
    place,
    subject,
    verdict_by_engine,
)
from rigidlint.results.reports import Entry, FileResult, PairResult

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


def is_minor(finding: Finding) -> bool:
    """Whether it is only counted, unless infos were asked for."""
    return finding.severity == "info" and not finding.incomplete


def by_rule(entry: Entry, *, verbose: bool, infos: bool) -> Iterator[list[Finding]]:
    shown = (f for f in entry.findings if verbose or infos or not is_minor(f))
    return (list(alike) for _, alike in groupby(shown, lambda f: (f.severity, f.rule)))


def short_names(findings: list[Finding]) -> list[str]:
    """The last name in each object's path, with as many before it as make it unique here."""
    paths = {finding.object: finding.object.split("/") for finding in findings}
    names: dict[str, str] = {}
    for depth in range(1, max(map(len, paths.values())) + 1):
        endings = {path: "/".join(parts[-depth:]) for path, parts in paths.items()}
        uses = Counter(endings.values())
        names = {path: ending for path, ending in endings.items() if uses[ending] == 1} | names
    return [names[finding.object] or "scene" for finding in findings]


def others(findings: list[Finding]) -> str:
    names = escape_controls(", ".join(short_names(findings[:NAMED])))
    count = sum(finding.count for finding in findings)
    return style(f"  and {count:,} more: {names}{', …' if len(findings) > NAMED else ''}", dim=True)


def finding_lines(finding: Finding, entry: Entry) -> Iterator[str]:
    through = f" (through {entry.path})" if finding.file not in (None, *entry.paths) else ""
    where = escape_controls(place(finding.file or entry.path, finding.line))
    about = escape_controls(subject(finding) + through)
    yield f"{style(where, bold=True)}: {label(finding)} {about}"
    yield f"  {escape_controls(finding.message)}"
    yield f"  {style('hint:', dim=True)} {escape_controls(finding.hint)}"
    if refusal := finding.fix and finding.fix.refusal:
        yield f"  {style('not repaired:', dim=True)} {escape_controls(refusal)}."


def file_lines(result: FileResult, *, verbose: bool, infos: bool) -> Iterator[str]:
    if result.status == "unreadable" and (verbose or not result.baselined):
        yield from (status_line(result, f": {result.reason}"), "")
    elif result.engine:
        yield status_line(result, engine_note(result))
    for alike in by_rule(result, verbose=verbose, infos=infos):
        cut = len(alike) if verbose or len(alike) <= IN_FULL + 1 else IN_FULL
        for finding in alike[:cut]:
            yield from finding_lines(finding, result)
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
    for finding, name in zip(shown, short_names(shown)):
        name += f" in variant {finding.variant}" if finding.variant else ""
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


def entry_lines(entry: Entry, *, verbose: bool, infos: bool) -> Iterator[str]:
    if isinstance(entry, FileResult):
        return file_lines(entry, verbose=verbose, infos=infos)
    return pair_lines(entry, verbose=verbose, infos=infos)
