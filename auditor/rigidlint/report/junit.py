"""JUnit XML: one test case per file or pair."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rigidlint.report.common import all_findings, engine_note, escape_controls, full_text, place
from rigidlint.results.reports import UNCHECKED, FileResult, Summary

OUTCOMES = {
    **dict.fromkeys(UNCHECKED, "error"),
    **dict.fromkeys(("no-physics", "part", "unpaired"), "skipped"),
}


def render(report: Summary) -> str:
    root = Element("testsuites", name="rigidlint")
    suite = SubElement(root, "testsuite", name="rigidlint")
    for entry in report.entries:
        case = SubElement(
            suite, "testcase", classname="rigidlint", name=escape_controls(entry.title)
        )
        findings = all_findings(entry)
        lines = [
            f"{escape_controls(place(f.file, f.line))}: {f.severity}[{f.rule}] {full_text(f)}"
            for f in findings
        ]
        if isinstance(entry, FileResult) and entry.engine:
            lines.insert(0, escape_controls(entry.status + engine_note(entry)))
        failed = entry.title in report.failing or entry.status in ("failed", "different")
        outcome = (
            "failure" if failed and entry.status not in UNCHECKED else OUTCOMES.get(entry.status)
        )
        if outcome := "skipped" if entry.baselined else outcome:
            message = (
                entry.reason or ", ".join(dict.fromkeys(f.rule for f in findings)) or entry.status
            )
            SubElement(case, outcome, message=escape_controls(message)).text = "\n".join(lines)
        elif lines:
            SubElement(case, "system-out").text = "\n".join(lines)
    totals = {"tests": "", "failures": "/failure", "errors": "/error", "skipped": "/skipped"}
    for name, path in totals.items():
        suite.set(name, str(len(suite.findall(f"testcase{path}"))))
    root.attrib.update({name: suite.attrib[name] for name in ("tests", "failures", "errors")})
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
