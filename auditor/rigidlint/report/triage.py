"""A long run in a few screens: examples of each rule, then counts by rule and by folder."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import PurePath

from click import style, unstyle

from rigidlint.findings.records import SEVERITIES, Finding
from rigidlint.findings.wording import plural
from rigidlint.report.common import engine_names, escape_controls, is_unchecked, verdict_by_engine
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
from rigidlint.results.reports import Entry, PairResult, Summary

TRIAGE_LINES = 135  # which are exceeded only to give each rule with errors its one example
FOLDER_ROWS = 8
REASON_ROWS = 8  # of files that were not checked
NAMED_FILES = 2
EXAMPLES_PER_FILE = 3  # of one rule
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
    """The faults that can serve as examples, with the most telling first.

    A widespread fault comes before a rare one, unless an earlier example has the same wording or
    the same file. As in a listing, one file gives only a few, however much room there is.
    """
    by_message: dict[object, SameFault] = defaultdict(list)
    for occurrence in group.occurrences:
        finding = occurrence.finding
        by_message[finding.message, finding.cause, finding.engines].append(occurrence)
    by_wording: Counter[str] = Counter()
    by_entry: Counter[str] = Counter()
    ranked = []
    for fault in sorted(by_message.values(), key=lambda fault: -len(entries_of(fault))):
        entry, finding = fault[0]
        wording = FIGURE.sub("", finding.message)
        if by_entry[entry.title] < EXAMPLES_PER_FILE:
            ranked.append((by_wording[wording] + by_entry[entry.title], fault))
        by_wording[wording] += 1
        by_entry[entry.title] += 1
    return [fault for _, fault in sorted(ranked, key=lambda pair: pair[0])]


def fault_lines(fault: SameFault) -> Iterator[str]:
    (entry, finding), *repeats = fault
    yield from finding_lines(finding, entry)
    if repeats:
        times = plural(count_of(repeats), "more time")
        yield aside(f"the same fault {times}, in {whereabouts(entries_of(repeats))}")


def example_lines(group: RuleGroup, shown: list[SameFault]) -> list[str]:
    """Some faults of one rule, and where the others are."""
    lines = [line for fault in shown for line in fault_lines(fault)]
    said = {id(occurrence) for fault in shown for occurrence in fault}
    if rest := [occurrence for occurrence in group.occurrences if id(occurrence) not in said]:
        where = whereabouts(entries_of(rest))
        lines.append(aside(f"and {count_of(rest):,} more of this rule, in {where}"))
    return [*lines, ""]


def is_grave(finding: Finding) -> bool:
    return finding.severity == "error" or finding.incomplete


def examples(groups: list[RuleGroup], room: int) -> list[str]:
    """The rules take turns at `room` lines, so that a common one cannot crowd out a rare one."""
    faults = [distinct_faults(group) for group in groups]
    blocks: list[list[str]] = [[] for _ in groups]
    for turn in range(1, room + 2):
        before = list(blocks)
        for row, group in enumerate(groups):
            longer = example_lines(group, faults[row][:turn])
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
        if is_unchecked(entry) and not (entry.findings or entry.baselined):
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
        return [*by_severity, sum(map(is_unchecked, own)), len(own)]

    folders = sorted(by_folder(entries).items(), key=lambda item: counts(item[1]), reverse=True)
    rows = [(escape_controls(folder), counts(own)) for folder, own in folders[:FOLDER_ROWS]]
    if rest := folders[FOLDER_ROWS:]:
        together = [entry for _, own in rest for entry in own]
        rows.append((plural(len(rest), "other folder"), counts(together)))
    header = ["By folder", "errors", "warnings", "infos", "unchecked", f"{noun}s"]
    return count_table(header, rows) if len(rows) > 1 else iter(())


def caveat_lines(entries: Sequence[Entry]) -> Iterator[str]:
    """What a listing says beside each verdict, and a reader must know to trust it."""
    of_pairs: dict[str, list[Entry]] = defaultdict(list)
    of_files: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        if isinstance(entry, PairResult):
            if entry.paired_by:
                of_pairs["Paired by a guess"].append(entry)
            if verdict := verdict_by_engine(entry):
                of_pairs[verdict[0].upper() + verdict[1:]].append(entry)
        elif entry.engine:
            how = ", rebuilt" if entry.rebuilt else ""
            how += " without some of its physics" if entry.left_out else ""
            of_files[f"Tried in {engine_names([entry.engine])}{how}"].append(entry)
    for caveat, own in of_pairs.items():
        yield escape_controls(f"{caveat}: {whereabouts(own)}")
    for caveat, own in of_files.items():
        yield f"{caveat}: {entry_count(own)}."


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
