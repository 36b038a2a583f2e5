"""JSON for programs. `schema.json`, beside this file, describes it."""

import json
from math import isfinite
from typing import Any

import msgspec

from rigidlint.findings.records import SEVERITIES, Finding
from rigidlint.inspect.records import Ledger
from rigidlint.report.common import statuses, tally
from rigidlint.results.reports import DiffReport, Entry, FileResult, FixReport, Summary
from rigidlint.version import __version__

SCHEMA_VERSION = 1
ONLY_IN_DIFF = ("key", "cause", "source", "source_value", "converted_value")
INTERNAL = ("crashed", "note", "follows", "site", "holds_anywhere")
ONLY_IN_PICTURES = ("ledger", "view", "views")


def strict(value: Any) -> Any:
    """Plain data, in which numbers that JSON lacks are the strings "nan", "inf" and "-inf"."""
    if isinstance(value, float):
        return value if isfinite(value) else str(value)
    if isinstance(value, list | tuple):
        return [strict(item) for item in value]
    if isinstance(value, msgspec.Struct):
        return strict(msgspec.to_builtins(value))
    return {key: strict(item) for key, item in value.items()} if isinstance(value, dict) else value


def without(record: msgspec.Struct, names: tuple[str, ...]) -> dict[str, Any]:
    return {key: value for key, value in msgspec.structs.asdict(record).items() if key not in names}


def finding_data(finding: Finding, entry: Entry) -> dict[str, Any]:
    data = without(finding, INTERNAL + (ONLY_IN_DIFF if isinstance(entry, FileResult) else ()))
    return data | {"copies": [copy.object for copy in finding.copies]}


def entry_data(entry: Entry) -> dict[str, Any]:
    data = without(entry, ONLY_IN_PICTURES)
    return data | {
        key: [finding_data(f, entry) for f in data[key]]
        for key in ("findings", "repaired")
        if key in data
    }


def dump(content: dict[str, Any]) -> str:
    document = strict({"schema_version": SCHEMA_VERSION, "version": __version__, **content})
    # The standard library indents in Python, slowly, but it can escape any file name.
    compact = json.dumps(document, ensure_ascii=False).encode(errors="replace")
    return msgspec.json.format(compact).decode() + "\n"


def render(report: Summary) -> str:
    severities = tally(report, "severity")
    summary = {
        "ok": report.ok,
        "statuses": statuses(report),
        "findings": {severity: severities[severity] for severity in SEVERITIES},
        "waived": report.waived,
        "baselined": report.baselined,
        "unused_waivers": report.unused_waivers,
    }
    if isinstance(report, DiffReport):
        summary["causes"] = {cause: n for cause, n in tally(report, "cause").most_common() if cause}
    key = "pairs" if isinstance(report, DiffReport) else "files"
    content = {
        "summary": summary,
        "skipped": report.skipped,
        key: list(map(entry_data, report.entries)),
    }
    return dump(content | ({"changes": report.changes} if isinstance(report, FixReport) else {}))


def render_ledger(result: FileResult) -> str:
    identity = {"path": result.path, "format": result.format, "reason": result.reason}
    ledger = without(result.ledger or Ledger(None, [], [], [], []), ())
    findings = [finding_data(finding, result) for finding in result.findings]
    return dump(identity | {"findings": findings, "unexamined": result.unexamined} | ledger)
