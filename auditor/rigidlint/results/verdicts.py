"""From raw findings to a verdict: waivers, the baseline, and the threshold."""

from collections.abc import Collection

from msgspec.structs import replace

from rigidlint.config.lookup import Configs
from rigidlint.config.plugins import check_rules
from rigidlint.config.resolved import Config
from rigidlint.findings.records import RANK, Cause, Finding, Place, Severity
from rigidlint.findings.suppression import only_on, without_consequences
from rigidlint.paths import shown_path
from rigidlint.results.baseline import Baseline, BaselineFiles, Recorder
from rigidlint.results.reports import Entry, FileResult, PairResult, Summary
from rigidlint.results.waivers import Waivers
from rigidlint.rules.engine import READING_RULES

NAMED_IN_REASON = 3
NOT_COMPARED = ("not-compared", "variant-unpaired")


def show_paths(entry: Entry) -> None:
    """Write the paths of an entry's layers in the manner of those that the user gave."""

    def shown(place: Place) -> Place:
        return replace(place, file=shown_path(place.file, entry.paths))

    for finding in (*entry.findings, *(entry.repaired if isinstance(entry, FileResult) else ())):
        if finding.fix:
            edits = finding.fix.edits
            finding.fix.edits = [replace(e, file=shown_path(e.file, entry.paths)) for e in edits]
        finding.file = shown_path(finding.file, entry.paths)
        finding.related = tuple(map(shown, finding.related))
        finding.source = finding.source and shown(finding.source)
    for line in entry.unexamined if isinstance(entry, FileResult) else ():
        line.file = shown_path(line.file, entry.paths)


def set_file_status(file: FileResult, config: Config) -> None:
    failing = min(RANK["error"], RANK[config.fail_on])
    if unchecked := [finding for finding in file.findings if finding.incomplete]:
        file.status, file.reason = "incomplete", unchecked[0].message
    elif any(RANK[finding.severity] >= failing for finding in file.findings):
        file.status = "failed"


def judge_engines(pair: PairResult, config: Config) -> None:
    """An error in only some engines is lowered, unless such errors leave none in which it holds."""
    for engine in pair.engines:
        own = [finding for finding in pair.findings if engine in (finding.engines or [engine])]
        set_pair_status(alone := PairResult(status="equivalent", findings=own))
        pair.engines[engine] = alone.status
    errors = [f for f in pair.findings if f.severity == "error" and not f.incomplete]
    if set(pair.engines.values()) - {"different"} or not all(f.engines for f in errors):
        for finding in (finding for finding in errors if finding.engines and pair.engines):
            fault = (
                check_rules().get(str(finding.key)) if finding.rule == "fault-introduced" else None
            )
            lower: Severity = "info" if fault and fault.severity == "info" else "warning"
            finding.severity = config.rules.severities.get(finding.rule, lower)


def set_pair_status(pair: PairResult) -> None:
    """Unread content puts every difference in doubt. What was only not compared does not."""
    not_compared = [f for f in pair.findings if f.incomplete and f.rule in NOT_COMPARED]
    others = [f for f in pair.findings if not (f.incomplete and f.rule in NOT_COMPARED)]
    if unread := [finding for finding in others if finding.incomplete]:
        pair.status, pair.reason = "incomplete", unread[0].message
    elif any(finding.severity == "error" for finding in others):
        pair.status = "different"
    elif not_compared:
        names = list(dict.fromkeys(str(finding.key) for finding in not_compared))
        more = f" and {len(names) - NAMED_IN_REASON} more" * (len(names) > NAMED_IN_REASON)
        pair.status, pair.reason = (
            "incomplete",
            f"Not compared: {', '.join(names[:NAMED_IN_REASON])}{more}.",
        )


class Judge:
    """Adds to a summary as it settles each entry. `rules` are those of its command."""

    def __init__(self, summary: Summary, rules: Collection[str], baseline: BaselineFiles) -> None:
        self.summary, self.rules, self.waivers = summary, rules, Waivers(rules)
        self.baseline = Baseline(baseline.read) if baseline.read else None
        self.recorder = Recorder(baseline.write) if baseline.write else None

    def settle(self, entry: Entry, config: Config) -> None:
        show_paths(entry)
        self.waivers.meet(config, entry.paths)
        findings = self.without_waived(entry, config)
        if self.recorder:
            always = (name for name in READING_RULES if name not in config.rules.ignored)
            self.recorder.add(entry, findings, [*always, *filter(config.rules.wants, self.rules)])
        entry.findings = without_consequences(*self.without_baselined(entry, findings))
        if isinstance(entry, PairResult):
            judge_engines(entry, config)
        entry.findings.sort(key=lambda f: (-RANK[f.severity], f.rule, f.file or "", f.line or 0))
        if any(RANK[finding.severity] >= RANK[config.fail_on] for finding in entry.findings):
            self.summary.failing.add(entry.title)
        if entry.status == "unreadable":
            entry.baselined = bool(self.baseline and self.baseline.accepts_unreadable(entry))
            self.summary.baselined += entry.baselined
        elif isinstance(entry, FileResult):
            set_file_status(entry, config)
        else:
            set_pair_status(entry)

    def without_waived(self, entry: Entry, config: Config) -> list[Finding]:
        left = self.waivers.leave(config, entry.paths, entry.findings)
        self.summary.waived += sum(f.count for f in entry.findings) - sum(f.count for f in left)
        return left

    def without_baselined(
        self, entry: Entry, findings: list[Finding]
    ) -> tuple[list[Finding], list[Cause]]:
        """What the baseline leaves, and those of its records that also cover their consequences."""
        if not self.baseline:
            return findings, []
        left, covering = [], []
        for finding in findings:
            copies = []
            for copy in finding.instances:
                if not (record := self.baseline.absorbing(entry, finding, copy)):
                    copies.append(copy)
                elif record.covers_consequences:
                    covering.append(Cause(finding.rule, copy.object, finding.key))
            self.summary.baselined += finding.count - len(copies)
            left += [only_on(finding, copies)] if copies else []
        return left, covering

    def settle_all(self, configs: Configs) -> None:
        for entry in self.summary.entries:
            self.settle(entry, configs.for_source(entry.path))
        self.summary.unused_waivers = self.waivers.unused()
        if self.recorder:
            self.summary.recorded = self.recorder.write()
