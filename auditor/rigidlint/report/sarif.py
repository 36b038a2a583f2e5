"""SARIF 2.1.0, within the limits of GitHub code scanning."""

import json
import os
from collections import Counter
from typing import Any
from urllib.parse import quote

import xxhash

from rigidlint.config.plugins import all_rules
from rigidlint.findings.records import RANK, Finding
from rigidlint.report.common import all_findings, escape_controls, full_text, portable_path
from rigidlint.results.reports import Summary
from rigidlint.version import __version__

SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
LEVELS = {"error": "error", "warning": "warning", "info": "note"}
MAX_RESULTS = 25_000
MAX_DESCRIPTION = 1024


def location(file: str, line: int | None, path: str) -> dict[str, Any]:
    """GitHub needs a line, so a binary file gets its first, and the object's path beside it."""
    uri = quote(os.fsencode(portable_path(file)))
    return {
        "physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": line or 1}},
        "logicalLocations": [{"fullyQualifiedName": escape_controls(path)}],
    }


def rule_data(name: str) -> dict[str, Any]:
    rule = all_rules().get(name)
    summary = rule.summary if rule else f"The file is {name}, so it was not checked."
    explanation = rule.explanation if rule else summary
    return {
        "id": name,
        "name": name,
        "shortDescription": {"text": summary[:MAX_DESCRIPTION]},
        "fullDescription": {"text": " ".join(explanation.split())[:MAX_DESCRIPTION]},
        "help": {"text": explanation},
        "defaultConfiguration": {"level": LEVELS[rule.severity if rule else "error"]},
    }


def result_data(asset: str, finding: Finding, seen: Counter[str]) -> dict[str, Any]:
    first = finding.instances[0]
    identity = ascii(
        (
            portable_path(asset),
            finding.rule,
            first.object,
            first.related,
            finding.key,
            finding.variant,
        )
    )
    seen[identity] += 1
    fingerprint = f"{xxhash.xxh3_64_hexdigest(identity.encode())}:{seen[identity]}"
    places = [*finding.related, *filter(None, [finding.source])]
    # Brackets would make links, and braces placeholders.
    text = full_text(finding).translate(
        str.maketrans({"[": r"\[", "]": r"\]", "\\": "\\\\", "{": "{{", "}": "}}"})
    )
    return {
        "ruleId": finding.rule,
        "level": LEVELS[finding.severity],
        "message": {"text": text},
        "locations": [location(finding.file or asset, finding.line, finding.object)],
        "relatedLocations": [
            {"id": n, **location(p.file or asset, p.line, p.object)} for n, p in enumerate(places)
        ],
        # GitHub computes `primaryLocationLineHash` itself when it uploads the file.
        "partialFingerprints": {"rigidlint/v1": fingerprint},
    }


def render(report: Summary) -> str:
    found = [(entry.path, finding) for entry in report.entries for finding in all_findings(entry)]
    kept = sorted(found, key=lambda item: (not item[1].incomplete, -RANK[item[1].severity]))[
        :MAX_RESULTS
    ]
    seen: Counter[str] = Counter()
    notes = [f"{len(found) - len(kept)} of the least severe results were left out."] * (
        len(found) > len(kept)
    )
    rules = [rule_data(name) for name in sorted({finding.rule for _, finding in kept})]
    run = {
        "tool": {"driver": {"name": "rigidlint", "version": __version__, "rules": rules}},
        "invocations": [
            {
                "executionSuccessful": True,
                "exitCode": report.exit_code,
                "toolExecutionNotifications": [
                    {"level": "warning", "message": {"text": n}} for n in notes
                ],
            }
        ],
        "results": [result_data(asset, finding, seen) for asset, finding in kept],
    }
    return json.dumps({"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n"
