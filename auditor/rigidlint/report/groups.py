"""A run's findings grouped by rule and its files by folder, for the terminal and for the page."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from rigidlint.findings.records import RANK, Finding, Severity
from rigidlint.results.reports import Entry


class Occurrence(NamedTuple):
    entry: Entry
    finding: Finding


class RuleGroup(NamedTuple):
    severity: Severity
    rule: str
    occurrences: list[Occurrence]


def count_of(occurrences: Iterable[Occurrence]) -> int:
    return sum(finding.count for _, finding in occurrences)


def entries_of(occurrences: Iterable[Occurrence]) -> list[Entry]:
    return list({entry.title: entry for entry, _ in occurrences}.values())


def rule_groups(entries: Sequence[Entry]) -> list[RuleGroup]:
    """One for each rule and severity. The gravest come first, and of those the commonest."""
    found: dict[tuple[Severity, str], list[Occurrence]] = defaultdict(list)
    for entry in entries:
        for finding in entry.findings:
            found[finding.severity, finding.rule].append(Occurrence(entry, finding))
    groups = (RuleGroup(severity, rule, own) for (severity, rule), own in found.items())
    return sorted(groups, key=lambda g: (-RANK[g.severity], -count_of(g.occurrences), g.rule))


def shared_parts(entries: Iterable[Entry]) -> Sequence[str]:
    """The names of the folders that lead to the deepest one that holds all of these."""
    levels = zip(*(PurePath(entry.path).parent.parts for entry in entries))
    return [names[0] for names in takewhile(lambda names: len(set(names)) == 1, levels)]


def by_folder(entries: Sequence[Entry]) -> dict[str, list[Entry]]:
    """By the folders at which their paths part: `a/b/1/x` and `a/c/y` are in `a/b` and `a/c`."""
    # An unpaired source file lies in another tree, which must not flatten that of the others.
    converted = [entry for entry in entries if getattr(entry, "converted", True)]
    depth = len(shared_parts(converted or entries)) + 1
    folders = defaultdict(list)
    for entry in entries:
        folders[str(PurePath(*PurePath(entry.path).parent.parts[:depth]))].append(entry)
    return folders
