"""What the text report says of repairs."""

from collections.abc import Iterator

from click import style

from rigidlint.findings.records import EditLine, Finding
from rigidlint.findings.wording import plural
from rigidlint.report.common import escape_controls, place, subject
from rigidlint.results.reports import FileChange, FixReport, Summary

DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def edit_text(edit: EditLine) -> str:
    return f"{edit.object} {edit.field}: {edit.old or '(none)'} → {edit.new or '(none)'}"


def change_lines(change: FileChange, repaired: list[Finding]) -> Iterator[str]:
    """`repaired` are the findings whose repairs are in this file."""
    for finding in repaired:
        assert finding.fix
        where = escape_controls(place(finding.file, finding.line))
        label = style(f"fix[{finding.rule}]", fg="green", bold=True)
        yield f"{style(where, bold=True)}: {label} {escape_controls(subject(finding))}"
        if finding.fix.assumption:
            yield f"  {style('assumes:', dim=True)} {escape_controls(finding.fix.assumption)}."
        if not change.diff:
            yield from (f"  {escape_controls(edit_text(edit))}" for edit in finding.fix.edits)
    for line in change.diff.splitlines():
        with_tabs = "\t".join(map(escape_controls, line.split("\t")))
        yield style(with_tabs, fg=DIFF_COLOURS.get(line[:1]))
    if change.refusal:
        yield style(escape_controls(f"{change.path} was not written: {change.refusal}."), fg="red")
    yield ""


def repair_lines(report: FixReport) -> Iterator[str]:
    by_file: dict[str | None, list[Finding]] = {}
    for finding in report.repaired:
        assert finding.fix
        by_file.setdefault(finding.fix.edits[0].file, []).append(finding)
    for change in report.changes:
        yield from change_lines(change, by_file.get(change.path, []))


def unrepaired(findings: list[Finding], repaired: list[Finding]) -> list[Finding]:
    done = {(f.rule, copy.object, f.key) for f in repaired for copy in f.instances}
    return [f for f in findings if not all((f.rule, c.object, f.key) in done for c in f.instances)]


def offers(findings: list[Finding]) -> tuple[int, int]:
    """How many have a safe repair, and how many an unsafe one, that `fix` has not turned down."""
    fixes = [(f.fix.safe, f.count) for f in findings if f.fix and not f.fix.refusal]
    safe, unsafe = (
        sum(count for is_safe, count in fixes if is_safe is kind) for kind in (True, False)
    )
    return safe, unsafe


def next_step(report: Summary) -> str:
    """One line on what can be repaired, or was. Empty if there is nothing to say."""
    if not isinstance(report, FixReport):
        safe, unsafe = offers(report.findings)
        ways = [f"{safe:,} safe"] * bool(safe) + [f"{unsafe:,} with --unsafe"] * bool(unsafe)
        total = plural(safe + unsafe, "finding")
        return f"`rigidlint fix` has repairs for {total}: {', '.join(ways)}." if ways else ""
    count = sum(finding.count for finding in report.repaired)
    files = plural(sum(not change.refusal for change in report.changes), "file")
    done = f"{plural(count, 'finding')} in {files}"
    _, unsafe = offers(
        [f for file in report.files for f in unrepaired(file.findings, file.repaired)]
    )
    more = f" --unsafe has repairs for {unsafe:,} more." * bool(unsafe)
    if not count:
        return f"Nothing was repaired.{more}"
    return (
        f"Would repair {done}; --write does so.{more}"
        if report.is_preview
        else f"Repaired {done}.{more}"
    )
