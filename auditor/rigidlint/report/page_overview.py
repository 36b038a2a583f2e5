"""The data of the page's overview, which is all that is parsed as a report opens."""

import os
from collections import Counter
from typing import Any

from rigidlint.config.plugins import all_rules
from rigidlint.report.common import engine_note, statuses, verdict_by_engine
from rigidlint.report.groups import by_folder
from rigidlint.report.repairs import next_step
from rigidlint.results.reports import DiffReport, Entry, FileResult, Summary

SEARCHED_OBJECTS = 200  # of each asset


def caveat(entry: Entry) -> str:
    """What a reader must know beside the status. Empty where the status says it all."""
    if isinstance(entry, FileResult):
        rebuilt = f"tried{engine_note(entry)}" if entry.rebuilt or entry.left_out else ""
        return entry.reason or rebuilt
    guess = f"a guess: paired by {entry.paired_by}" if entry.paired_by else ""
    return "; ".join(filter(None, (verdict_by_engine(entry), entry.reason, guess)))


def folder_and_name(path: str) -> tuple[str, str]:
    name = os.path.basename(path)
    return path.removesuffix(name), name


def listing(entry: Entry, folder: str) -> dict[str, Any]:
    """What the list of assets shows of one, and what its filters look at."""
    counts: Counter[tuple[str, str, str | None]] = Counter()
    for finding in entry.findings:
        counts[finding.severity, finding.rule, finding.cause] += finding.count
    objects = dict.fromkeys(copy.object for f in entry.findings for copy in f.instances)
    unexamined = entry.unexamined if isinstance(entry, FileResult) else []
    return {
        "paths": [folder_and_name(path) for path in entry.paths],
        "status": entry.status,
        "caveat": caveat(entry),
        "folder": folder,
        "kinds": [
            {"severity": severity, "rule": rule, "cause": cause, "count": count}
            for (severity, rule, cause), count in counts.items()
        ],
        "objects": " ".join(list(objects)[:SEARCHED_OBJECTS]),
        "unexamined": [line.name for line in unexamined],
    }


def overview_data(report: Summary) -> dict[str, Any]:
    folders = {e.title: folder for folder, own in by_folder(report.entries).items() for e in own}
    used = {finding.rule for finding in report.findings}
    return {
        "isDiff": isinstance(report, DiffReport),
        "assets": [listing(entry, folders[entry.title]) for entry in report.entries],
        "statuses": statuses(report),
        "rules": {name: rule.summary for name, rule in all_rules().items() if name in used},
        "nextStep": next_step(report),
        "skipped": report.skipped,
        "unusedWaivers": report.unused_waivers,
    }
