"""Workflow commands, which GitHub Actions shows as annotations."""

from rigidlint.report.common import (
    all_findings,
    escape_controls,
    full_text,
    portable_path,
    report_unexamined,
    summary_line,
)
from rigidlint.results.reports import Summary

COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
DATA = str.maketrans({"%": "%25"})  # `escape_controls` has already dealt with line ends
PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(report: Summary) -> str:
    lines = []
    for entry in report.entries:
        for finding in all_findings(entry):
            file = portable_path(finding.file or entry.path)
            properties = {"title": f"rigidlint {finding.rule}", "file": file, "line": finding.line}
            listed = ",".join(
                f"{k}={escape_controls(str(v)).translate(PROPERTY)}"
                for k, v in properties.items()
                if v
            )
            lines.append(
                f"::{COMMANDS[finding.severity]} {listed}::{full_text(finding).translate(DATA)}"
            )
    lines += [
        f"::notice::This waiver matches nothing: {escape_controls(w).translate(DATA)}"
        for w in report.unused_waivers
    ]
    return "\n".join([*lines, *filter(None, [report_unexamined(report)]), summary_line(report), ""])
