"""One HTML file that works offline. The page's own code is in `page/`."""

import json
from collections import Counter
from importlib.resources import files
from importlib.util import find_spec
from typing import Any

from msgspec.structs import replace

from rigidlint.config.plugins import all_rules
from rigidlint.errors import UsageError
from rigidlint.findings.wording import number, plural
from rigidlint.inspect.records import Ledger
from rigidlint.report.common import (
    all_findings,
    escape_controls,
    pair_notes,
    statuses,
    summary_line,
    unexamined_line,
    verdict_by_engine,
)
from rigidlint.report.json_format import strict
from rigidlint.report.ledger import mass_cells
from rigidlint.results.reports import DiffReport, Entry, FileResult, Summary
from rigidlint.version import __version__

# Rows of findings, and likewise of bodies, for the whole report and at least for each asset.
REPORT_ROWS = 100_000
ASSET_ROWS = 20
MOST_ROWS = 1000
NAMED_COPIES = 200


def require_extra() -> None:
    if not (find_spec("jinja2") and find_spec("plotly")):
        raise UsageError('--format html needs the html extra: pip install ".[html]"')


def embedded(data: Any) -> str:
    """JSON that cannot end the script element that holds it."""
    return json.dumps(strict(data), separators=(",", ":")).replace("<", "\\u003c")


def ledger_rows(ledger: Ledger, rows: int) -> list[list[str]]:
    return [[body.path, body.name, body.kind, *mass_cells(body)] for body in ledger.bodies[:rows]]


def listing(entry: Entry) -> dict[str, Any]:
    """What the overview and the filters need."""
    counts: Counter[str] = Counter()
    for finding in all_findings(entry):
        counts[f"{finding.severity} {finding.rule}"] += finding.count
    objects = dict.fromkeys(finding.object.rpartition("/")[2] for finding in entry.findings)
    words = " ".join(
        [*list(objects)[:NAMED_COPIES], *sorted({f.cause for f in entry.findings if f.cause})]
    )
    return {
        "title": escape_controls(entry.title),
        "status": entry.status,
        "counts": counts,
        "words": words,
    }


def details(entry: Entry, rows: int) -> dict[str, Any]:
    """Parsed only when the asset is opened."""
    findings = all_findings(entry)
    data: dict[str, Any] = {
        "reason": entry.reason,
        "findings": [
            replace(f, copies=f.copies[:NAMED_COPIES], follows=(), site="") for f in findings[:rows]
        ],
        "moreFindings": len(findings[rows:]),
    }
    if not isinstance(entry, FileResult):
        return data | {
            "views": entry.views or [],
            "facts": [*filter(None, [verdict_by_engine(entry)]), *pair_notes(entry)],
        }
    if entry.ledger:
        total = f"{number(entry.ledger.total_mass or 0.0)} kg"
        data["facts"] = [
            total,
            plural(entry.bodies, "body"),
            plural(entry.colliders, "collider"),
            plural(entry.joints, "joint"),
            *filter(None, [unexamined_line(entry.unexamined)]),
        ]
        data |= {
            "ledger": ledger_rows(entry.ledger, rows),
            "moreBodies": len(entry.ledger.bodies[rows:]),
        }
    return data | {"views": [entry.view] if entry.view else []}


def render(report: Summary) -> str:
    from jinja2 import Template
    from plotly.offline import get_plotlyjs

    page = files(__package__) / "page"
    rows = min(max(REPORT_ROWS // max(len(report.entries), 1), ASSET_ROWS), MOST_ROWS)
    used = {finding.rule for finding in report.findings}
    index = {
        "assets": [listing(entry) for entry in report.entries],
        "statuses": statuses(report),
        "rules": {name: rule.summary for name, rule in all_rules().items() if name in used},
    }
    return Template((page / "report.html").read_text("utf-8"), autoescape=True).render(
        title="Conversion report" if isinstance(report, DiffReport) else "Physics audit",
        summary=summary_line(report),
        unused_waivers=report.unused_waivers,
        version=__version__,
        style=(page / "report.css").read_text("utf-8"),
        scripts=[
            get_plotlyjs(),
            *((page / name).read_text("utf-8") for name in ("view.js", "report.js")),
        ],
        index=embedded(index),
        details=[embedded(details(entry, rows)) for entry in report.entries],
    )
