"""An asset's findings, as the data of the page's cards."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import xxhash

from rigidlint.findings.records import EditLine, Finding, Place
from rigidlint.inspect.records import Replay
from rigidlint.report.common import engine_names, place

NAMED_EDITS = 6  # as many as an inertia has in URDF


def identifiers(findings: Sequence[Finding]) -> list[str]:
    """For the address. They hold no figure and no line, so they outlive edits to the file."""
    seen: Counter[str] = Counter()
    names = []
    for f in findings:
        identity = ascii((f.object, f.key, f.variant, f.engines, f.instances[0].related))
        name = f"{f.rule}-{xxhash.xxh32_hexdigest(identity.encode())}"
        names.append(f"{name}-{seen[name]}" if seen[name] else name)
        seen[name] += 1
    return names


def rows_that_fit(findings: Sequence[Finding], most: int) -> list[int]:
    """The kinds take turns, so that whatever a filter finds on the overview is on the page."""
    seen: Counter[object] = Counter()
    turns = []
    for finding in findings:
        turns.append(seen[kind := (finding.severity, finding.rule, finding.cause)])
        seen[kind] += 1
    return sorted(sorted(range(len(findings)), key=turns.__getitem__)[: max(most, len(seen))])


def place_data(where: Place | Finding) -> dict[str, str]:
    return {"object": where.object, "place": place(where.file, where.line)}


def edit_rows(edits: Sequence[EditLine]) -> list[dict[str, Any]]:
    """The same edit to many objects, as to the references of one part, is a single row."""
    objects: dict[tuple[str | None, ...], list[str]] = defaultdict(list)
    for edit in edits:
        objects[edit.file, edit.field, edit.old, edit.new].append(edit.object)
    return [
        {"field": field, "old": old, "new": new, "object": own[0], "count": len(own)}
        for (_, field, old, new), own in objects.items()
    ]


def repair_data(finding: Finding, state: str) -> dict[str, Any] | None:
    if not (fix := finding.fix):
        return None
    rows = edit_rows(fix.edits)
    return {
        "state": "refused" if fix.refusal else state,
        "assumption": fix.assumption,
        "refusal": fix.refusal,
        "edits": rows[:NAMED_EDITS],
        "moreEdits": sum(row["count"] for row in rows[NAMED_EDITS:]),
    }


def card(
    finding: Finding, repair_state: str, replays: Sequence[Replay], most_copies: int
) -> dict[str, Any]:
    """Without its empty values. `repair_state` is "offered", "previewed" or "written"."""
    is_tabled = finding.source_value and finding.converted_value
    keys = [(replay.object, replay.message) for replay in replays]
    own = (finding.object, finding.message)
    data = place_data(finding) | {
        "rule": finding.rule,
        "severity": finding.severity,
        "message": finding.note if is_tabled else finding.message,
        "values": is_tabled and [finding.field, finding.source_value, finding.converted_value],
        "hint": finding.hint,
        "cause": finding.cause,
        "variant": finding.variant,
        "engines": engine_names(finding.engines or ()),
        "count": finding.count,
        "copies": [copy.object for copy in finding.copies[:most_copies]],
        "related": [place_data(related) for related in finding.related],
        "source": finding.source and place_data(finding.source),
        "repair": repair_data(finding, repair_state),
        "replay": own in keys and {"number": keys.index(own)},
    }
    return {key: value for key, value in data.items() if value}
