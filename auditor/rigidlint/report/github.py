"""Workflow commands, which GitHub Actions shows as annotations."""

from rigidlint.batch.results import Summary
from rigidlint.report.common import all_findings, full_text, inert, portable_path, summary_line

COMMANDS = {"error": "error", "warning": "warning", "info": "notice"}
DATA = str.maketrans({"%": "%25"})  # `inert` has already dealt with line ends
PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(report: Summary) -> str:
    lines = []
    for entry in report.entries:
        for finding in all_findings(entry):
            file = portable_path(finding.file or entry.path)
            properties = {"title": f"rigidlint {finding.rule}", "file": file, "line": finding.line}
            listed = ",".join(
                f"{k}={inert(str(v)).translate(PROPERTY)}" for k, v in properties.items() if v
            )
            lines.append(
                f"::{COMMANDS[finding.severity]} {listed}::{full_text(finding).translate(DATA)}"
            )
    lines += [
        f"::notice::This waiver matches nothing: {inert(w).translate(DATA)}"
        for w in report.unused_waivers
    ]
    return "\n".join([*lines, summary_line(report), ""])
