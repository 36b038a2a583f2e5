"""The data of one asset's page, which is parsed when that asset is opened."""

from typing import Any

from rigidlint.findings.wording import length, number, plural
from rigidlint.inspect.records import View
from rigidlint.report.common import (
    engine_names,
    engine_note,
    pair_notes,
    place,
    verdict_by_engine,
)
from rigidlint.report.page_findings import card, identifiers, rows_that_fit
from rigidlint.report.page_ledger import ledger_data
from rigidlint.report.repairs import unrepaired
from rigidlint.results.reports import Entry, FileChange, FileResult, FixReport, PairResult, Summary

# Rows of findings, and likewise of bodies and of one finding's objects, for the whole report and
# for each asset.
REPORT_ROWS = 200_000
LEAST_ROWS = 40
MOST_ROWS = 2000
DIFF_LINES = 400  # of one changed file


def views_of(entry: Entry) -> list[View]:
    """None, one, or those of the source and the converted file."""
    views = [entry.view] if isinstance(entry, FileResult) else entry.views or ()
    found = [view for view in views if view]
    return found if any(view.pieces or view.origins or view.joints for view in found) else []


def change_data(change: FileChange) -> dict[str, Any]:
    lines = change.diff.expandtabs(4).splitlines()
    return {
        "path": change.path,
        "written": change.written,
        "refusal": change.refusal,
        "lines": lines[:DIFF_LINES],
        "moreLines": len(lines[DIFF_LINES:]),
    }


def findings_data(entry: Entry, report: Summary, most: int) -> dict[str, Any]:
    """What `fix` has repaired comes after what is left."""
    repaired = entry.repaired if isinstance(entry, FileResult) else []
    is_preview = isinstance(report, FixReport) and report.is_preview
    findings = entry.findings if is_preview else [*entry.findings, *repaired]
    left = set(map(id, unrepaired(findings, repaired) if is_preview else entry.findings))
    done = "previewed" if is_preview else "written"
    states = ["offered" if id(finding) in left else done for finding in findings]
    replays = [replay for view in views_of(entry) for replay in view.replays]
    names, rows = identifiers(findings), rows_that_fit(findings, most)
    return {
        "findings": [
            card(findings[row], states[row], replays, most) | {"id": names[row]} for row in rows
        ],
        "moreFindings": sum(f.count for f in findings) - sum(findings[r].count for r in rows),
    }


def file_data(file: FileResult, most: int) -> dict[str, Any]:
    counts = {"body": file.bodies, "collider": file.colliders, "joint": file.joints}
    facts = [plural(count, noun) for noun, count in counts.items() if any(counts.values())]
    ledger = file.ledger if file.ledger and (file.bodies or file.colliders) else None
    if ledger and ledger.bodies:
        facts.insert(0, f"{number(ledger.total_mass or 0.0)} kg")
    edits = (edit for finding in file.repaired if finding.fix for edit in finding.fix.edits)
    return {
        "facts": facts + [f"tried{engine_note(file)}"] * bool(file.engine),
        "ledger": ledger and ledger_data(ledger, {f.object for f in file.findings}, most),
        "unexamined": [
            {
                "name": line.name,
                "count": line.count,
                "value": line.value,
                "object": line.object,
                "place": place(line.file, line.line),
                "variant": line.variant,
            }
            for line in file.unexamined
        ],
        "changedFiles": sorted({edit.file for edit in edits if edit.file}),
    }


def pair_data(pair: PairResult, most: int) -> dict[str, Any]:
    contacts = [
        [
            change.first,
            change.second,
            change.now + (f" in {engine_names(change.engines)}" if change.engines else ""),
            f"they overlap by {length(change.depth)}" if change.depth else "",
        ]
        for change in pair.contact_changes
        if change.can_meet
    ]
    return {
        "engineVerdicts": verdict_by_engine(pair),
        "facts": pair_notes(pair),
        "renames": list(pair.renames.items())[:most],
        "contacts": contacts[:most],
        "moreDetails": max(len(pair.renames) - most, 0) + len(contacts[most:]),
    }


def asset_data(entry: Entry, report: Summary) -> dict[str, Any]:
    most = min(max(REPORT_ROWS // len(report.entries), LEAST_ROWS), MOST_ROWS)
    own = file_data(entry, most) if isinstance(entry, FileResult) else pair_data(entry, most)
    if isinstance(report, FixReport) and not report.is_preview and own["changedFiles"]:
        own["facts"].append("the picture and the ledger are from before the repairs")
    return {"reason": entry.reason} | findings_data(entry, report, most) | own
