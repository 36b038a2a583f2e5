"""A long run in a few screens: examples of each rule, then counts by rule and by folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from click import style, unstyle

from rigidlint.findings.records import SEVERITIES, Finding
from rigidlint.findings.wording import plural
from rigidlint.report.common import engine_names, escape_controls
from rigidlint.report.groups import (
    Occurrence,
    RuleGroup,
    by_folder,
    count_of,
    entries_of,
    rule_groups,
    shared_parts,
)
from rigidlint.report.listing import finding_lines, is_minor, label, status_line
from rigidlint.results.reports import UNCHECKED, Entry, FileResult, PairResult, Summary

TRIAGE_LINES = 135  # which are exceeded only to give each rule with errors its one example
FOLDER_ROWS = 8
REASON_ROWS = 8  # of files that were not checked
NAMED_FILES = 2
FIGURE = re.compile(r"-?\d[\d.e+-]*")

# The occurrences of one rule that have the very same message.
SameFault = list[Occurrence]


def noun_for(entry: Entry) -> str:
    return "pair" if isinstance(entry, PairResult) else "file"


def entry_count(entries: Sequence[Entry]) -> str:
    return plural(len(entries), noun_for(entries[0]))


def whereabouts(entries: Sequence[Entry]) -> str:
    """Such as "40 files under props: cup/cup.urdf, pan/pan.urdf, …"."""
    if len(entries) == 1:
        return entries[0].path
    folder = shared_parts(entries)
    names = [str(PurePath(*PurePath(e.path).parts[len(folder) :])) for e in entries[:NAMED_FILES]]
    under = f" under {PurePath(*folder)}" if folder else ""
    more = ", …" * (len(entries) > NAMED_FILES)
    return f"{entry_count(entries)}{under}: {', '.join(names)}{more}"


def aside(text: str) -> str:
    return style(f"  {escape_controls(text)}", dim=True)


def distinct_faults(group: RuleGroup) -> list[SameFault]:
    """The most widespread first. One that differs from an earlier one only in figures waits."""
    by_message: dict[object, SameFault] = defaultdict(list)
    for occurrence in group.occurrences:
        finding = occurrence.finding
        by_message[finding.message, finding.cause, finding.engines].append(occurrence)
    seen: Counter[str] = Counter()
    ranked = []
    for fault in sorted(by_message.values(), key=lambda fault: -len(entries_of(fault))):
        entry, finding = fault[0]
        wording = FIGURE.sub("", finding.message)
        ranked.append((seen[wording] + seen[entry.title], fault))
        seen.update([wording, entry.title])
    return [fault for _, fault in sorted(ranked, key=lambda pair: pair[0])]


def fault_lines(fault: SameFault) -> Iterator[str]:
    (entry, finding), *repeats = fault
    heading, *rest = finding_lines(finding, entry)
    # The message of a difference does not name its engines, as that of a check does.
    engines = finding.engines if isinstance(entry, PairResult) else None
    yield heading + (f", in {engine_names(engines)}" if engines else "")
    yield from rest
    if repeats:
        times = plural(count_of(repeats), "more time")
        yield aside(f"the same fault {times}, in {whereabouts(entries_of(repeats))}")


def example_lines(faults: list[SameFault], shown: int) -> list[str]:
    """The first few faults of one rule, and where the others are."""
    lines = [line for fault in faults[:shown] for line in fault_lines(fault)]
    if rest := [occurrence for fault in faults[shown:] for occurrence in fault]:
        where = whereabouts(entries_of(rest))
        lines.append(aside(f"and {count_of(rest):,} more of this rule, in {where}"))
    return [*lines, ""] if shown else []


def is_grave(finding: Finding) -> bool:
    return finding.severity == "error" or finding.incomplete


def examples(groups: list[RuleGroup], room: int) -> list[str]:
    """The rules take turns at `room` lines, so that a common one cannot crowd out a rare one."""
    faults = [distinct_faults(group) for group in groups]
    blocks: list[list[str]] = [[] for _ in groups]
    for turn in range(1, room + 2):
        before = list(blocks)
        for row, group in enumerate(groups):
            longer = example_lines(faults[row], turn)
            is_owed = turn == 1 and any(is_grave(finding) for _, finding in group.occurrences)
            if is_owed or sum(map(len, blocks)) - len(blocks[row]) + len(longer) <= room:
                blocks[row] = longer
        if blocks == before:
            break
    return [line for block in blocks for line in block]


def unchecked_lines(entries: Sequence[Entry]) -> Iterator[str]:
    """Those that were not read or not paired, and so have no finding that would say so."""
    by_reason: dict[tuple[str, str | None], list[Entry]] = defaultdict(list)
    for entry in entries:
        if entry.status in (*UNCHECKED, "unpaired") and not (entry.findings or entry.baselined):
            by_reason[entry.status, entry.reason].append(entry)
    groups = sorted(by_reason.values(), key=lambda alike: -len(alike))
    for first, *repeats in groups[:REASON_ROWS]:
        yield status_line(first, f": {first.reason}")
        if repeats:
            yield aside(f"the same for {whereabouts(repeats)}")
    if rest := [entry for alike in groups[REASON_ROWS:] for entry in alike]:
        yield aside(f"not checked either: {whereabouts(rest)}")
    yield from [""] * bool(groups)


def count_table(header: Sequence[str], rows: Sequence[tuple[str, Sequence[int]]]) -> Iterator[str]:
    """Each row is a name, which may be styled, and its counts."""
    width = max(len(unstyle(name)) for name in (header[0], *(name for name, _ in rows)))

    def line(name: str, cells: Sequence[str]) -> str:
        padding = " " * (width - len(unstyle(name)))
        return name + padding + "".join(f"{cell:>10}" for cell in cells)

    yield style(line(header[0], header[1:]), bold=True)
    yield from (line(name, [f"{count:,}" for count in counts]) for name, counts in rows)
    yield ""


def rule_table(groups: list[RuleGroup], noun: str) -> Iterator[str]:
    rows = [(label(own[0].finding), [count_of(own), len(entries_of(own))]) for _, _, own in groups]
    return count_table(["By rule", "findings", f"{noun}s"], rows) if rows else iter(())


def folder_table(entries: Sequence[Entry], noun: str) -> Iterator[str]:
    def counts(own: list[Entry]) -> list[int]:
        findings = [finding for entry in own for finding in entry.findings]
        by_severity = [sum(f.count for f in findings if f.severity == s) for s in SEVERITIES]
        return [*by_severity, sum(e.status in (*UNCHECKED, "unpaired") for e in own), len(own)]

    folders = sorted(by_folder(entries).items(), key=lambda item: counts(item[1]), reverse=True)
    rows = [(escape_controls(folder), counts(own)) for folder, own in folders[:FOLDER_ROWS]]
    if rest := folders[FOLDER_ROWS:]:
        together = [entry for _, own in rest for entry in own]
        rows.append((plural(len(rest), "other folder"), counts(together)))
    header = ["By folder", "errors", "warnings", "infos", "unchecked", f"{noun}s"]
    return count_table(header, rows) if len(rows) > 1 else iter(())


def caveat_lines(entries: Sequence[Entry]) -> Iterator[str]:
    """What a listing says beside each verdict, and a reader must know to trust it."""
    caveats: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if isinstance(entry, PairResult) and entry.paired_by:
            caveats["Paired by a guess"].append(entry)
        if isinstance(entry, FileResult) and entry.engine:
            how = ", rebuilt" * entry.rebuilt + " without some of its physics" * bool(
                entry.left_out
            )
            caveats[f"Tried in {engine_names([entry.engine])}{how}"].append(entry)
    return (f"{caveat}: {entry_count(own)}." for caveat, own in caveats.items())


def triage_lines(entries: Sequence[Entry], with_infos: Collection[str]) -> list[str]:
    """Infos are always counted. They are examples only for the entries with these titles."""
    groups, noun = rule_groups(entries), noun_for(entries[0])
    closing = [
        *unchecked_lines(entries),
        *rule_table(groups, noun),
        *folder_table(entries, noun),
        *caveat_lines(entries),
    ]
    listed = [
        group
        for group in groups
        if any(e.title in with_infos or not is_minor(f) for e, f in group.occurrences)
    ]
    return [*examples(listed, max(TRIAGE_LINES - len(closing), 0)), *closing]


def advice_lines(report: Summary) -> Iterator[str]:
    yield (
        "This is a summary. --verbose lists everything, --select RULE narrows the run to one rule, "
        "and --format html gives a page to browse."
    )
    if report.findings and report.recorded is None:
        yield "--write-baseline FILE accepts these findings, so that only new ones fail."
