"""From raw findings to a verdict: waivers, the baseline, and the threshold."""

import os
import re
from collections.abc import Collection
from functools import cache
from glob import escape, iglob

from msgspec.structs import replace

from rigidlint.config.options import Waiver
from rigidlint.config.resolved import Config
from rigidlint.findings.records import RANK, Copy, Finding, Place
from rigidlint.paths import absolute
from rigidlint.results.baseline import Baseline, BaselineFiles, write_baseline
from rigidlint.results.reports import Entry, FileResult, Summary


@cache
def object_pattern(pattern: str) -> re.Pattern[str]:
    """Only `*` and `?` are special, since brackets are common in object paths."""
    return re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), re.DOTALL)


def shown_path(file: str | None, given: Collection[str]) -> str | None:
    """A layer's path in the manner of the paths that the user gave."""
    if file is None or not os.path.isabs(file):
        return file
    for path in given:
        if absolute(path) == file:
            return path
    return file if any(map(os.path.isabs, given)) else os.path.relpath(file)


def show_paths(finding: Finding, given: Collection[str]) -> None:
    def shown(place: Place) -> Place:
        return replace(place, file=shown_path(place.file, given))

    finding.file = shown_path(finding.file, given)
    finding.related = tuple(map(shown, finding.related))
    finding.source = finding.source and shown(finding.source)


def names_a_file(config: Config, waiver: Waiver) -> bool:
    pattern = waiver.file.strip("/") if "/" in waiver.file.rstrip("/") else f"**/{waiver.file}"
    return any(iglob(os.path.join(escape(config.folder), pattern), recursive=True))


class Judge:
    """Adds to a summary as it settles each entry."""

    def __init__(self, summary: Summary, rules: Collection[str], baseline: BaselineFiles) -> None:
        self.summary, self.rules = summary, rules
        self.baseline = Baseline(baseline.read) if baseline.read else None
        self.record_in = baseline.write
        self.waivers: dict[tuple[Config, Waiver], bool] = {}  # whether each has hidden anything
        self.tried: set[Waiver] = set()  # those whose files were in this run

    def settle(self, entry: Entry, config: Config) -> None:
        given = (
            [entry.path]
            if isinstance(entry, FileResult)
            else [p for p in (entry.source, entry.converted) if p]
        )
        for finding in entry.findings:
            show_paths(finding, given)
        for waiver, names in config.waived_rules.items():
            if any(name in self.rules and config.rules.wants(name) for name in names):
                self.waivers.setdefault((config, waiver), False)
                if any(config.matches((waiver.file,), path) for path in given):
                    self.tried.add(waiver)
        if config.waived_rules or self.baseline:
            kept = (self.visible(entry, finding, config, given) for finding in entry.findings)
            entry.findings = [finding for finding in kept if finding]
        entry.findings.sort(key=lambda f: (-RANK[f.severity], f.rule, f.file or "", f.line or 0))
        worst = RANK[entry.findings[0].severity] if entry.findings else 0
        incomplete = [finding for finding in entry.findings if finding.incomplete]
        failed = worst >= min(RANK["error"], RANK[config.fail_on])
        if worst >= RANK[config.fail_on]:
            self.summary.failing.add(entry.title)
        if incomplete:
            entry.status = "incomplete" if isinstance(entry, FileResult) else "unreadable"
            entry.reason = incomplete[0].message
        elif failed and isinstance(entry, FileResult):
            entry.status = "failed"
        elif worst == RANK["error"] and not isinstance(entry, FileResult):
            entry.status = "different"

    def visible(
        self, entry: Entry, finding: Finding, config: Config, given: list[str]
    ) -> Finding | None:
        files = [*given, finding.file] if finding.file else given
        waivers = [
            waiver
            for waiver, names in config.waived_rules.items()
            if finding.rule in names and any(config.matches((waiver.file,), file) for file in files)
        ]
        left = [
            copy
            for copy in finding.instances
            if not self.hides(entry, finding, copy, config, waivers)
        ]
        if not left:
            return None
        related = [replace(p, object=left[0].related or p.object) for p in finding.related[:1]]
        kept = replace(finding, object=left[0].object, copies=left[1:], count=len(left))
        return replace(kept, related=(*related, *finding.related[1:]))

    def hides(
        self, entry: Entry, finding: Finding, copy: Copy, config: Config, waivers: list[Waiver]
    ) -> bool:
        matching = [
            waiver for waiver in waivers if object_pattern(waiver.object).fullmatch(copy.object)
        ]
        self.waivers.update(((config, waiver), True) for waiver in matching)
        baselined = bool(
            not matching and self.baseline and self.baseline.absorbs(entry, finding, copy)
        )
        self.summary.waived += bool(matching)
        self.summary.baselined += baselined
        return bool(matching) or baselined

    def finish(self, config: Config) -> None:
        if self.record_in:
            ran = [name for name in self.rules if config.rules.wants(name)]
            self.summary.recorded = write_baseline(self.record_in, self.summary.entries, ran)
        self.summary.unused_waivers = [
            f'{shown_path(config.path, ())}: rule "{waiver.rule}", '
            f'file "{waiver.file}", object "{waiver.object}"'
            for (config, waiver), used in self.waivers.items()
            if not used and (waiver in self.tried or not names_a_file(config, waiver))
        ]
