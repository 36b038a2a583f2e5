"""From raw findings to a verdict: waivers, the baseline, and the threshold."""

from collections.abc import Collection

from msgspec.structs import replace

from rigidlint.config.resolved import Config
from rigidlint.findings.records import RANK, Copy, Finding, Place
from rigidlint.paths import shown_path
from rigidlint.results.baseline import Baseline, BaselineFiles, write_baseline
from rigidlint.results.reports import Entry, FileResult, PairResult, Summary
from rigidlint.results.waivers import Waivers

NAMED_IN_REASON = 3


def show_paths(entry: Entry) -> None:
    """Write the paths of an entry's layers in the manner of those that the user gave."""

    def shown(place: Place) -> Place:
        return replace(place, file=shown_path(place.file, entry.paths))

    for finding in entry.findings:
        finding.file = shown_path(finding.file, entry.paths)
        finding.related = tuple(map(shown, finding.related))
        finding.source = finding.source and shown(finding.source)
    for line in entry.unexamined if isinstance(entry, FileResult) else ():
        line.file = shown_path(line.file, entry.paths)


def only_on(finding: Finding, copies: list[Copy]) -> Finding:
    """The finding, as it reads with only these of its instances."""
    first, *others = copies
    related = [
        replace(place, object=first.related or place.object) for place in finding.related[:1]
    ]
    return replace(
        finding,
        object=first.object,
        copies=others,
        count=len(copies),
        related=(*related, *finding.related[1:]),
    )


def set_file_status(file: FileResult, config: Config) -> None:
    failing = min(RANK["error"], RANK[config.fail_on])
    if unchecked := [finding for finding in file.findings if finding.incomplete]:
        file.status, file.reason = "incomplete", unchecked[0].message
    elif any(RANK[finding.severity] >= failing for finding in file.findings):
        file.status = "failed"


def set_pair_status(pair: PairResult) -> None:
    """Unread content puts every difference in doubt. What was only not compared does not."""
    not_compared = [finding for finding in pair.findings if finding.rule == "not-compared"]
    others = [finding for finding in pair.findings if finding.rule != "not-compared"]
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
        self.record_in = baseline.write

    def settle(self, entry: Entry, config: Config) -> None:
        show_paths(entry)
        self.waivers.meet(config, entry.paths)
        if config.waived_rules or self.baseline:
            left = (
                (finding, self.unaccepted(entry, finding, config)) for finding in entry.findings
            )
            entry.findings = [only_on(finding, copies) for finding, copies in left if copies]
        entry.findings.sort(key=lambda f: (-RANK[f.severity], f.rule, f.file or "", f.line or 0))
        if any(RANK[finding.severity] >= RANK[config.fail_on] for finding in entry.findings):
            self.summary.failing.add(entry.title)
        if isinstance(entry, FileResult):
            set_file_status(entry, config)
        else:
            set_pair_status(entry)

    def unaccepted(self, entry: Entry, finding: Finding, config: Config) -> list[Copy]:
        """The instances of a finding that neither a waiver nor the baseline hides."""
        waived, left = self.waivers.accepted(config, entry.paths, finding), []
        for copy in finding.instances:
            if copy in waived:
                self.summary.waived += 1
            elif self.baseline and self.baseline.absorbs(entry, finding, copy):
                self.summary.baselined += 1
            else:
                left.append(copy)
        return left

    def finish(self, config: Config) -> None:
        self.summary.unused_waivers = self.waivers.unused()
        if self.record_in:
            ran = [name for name in self.rules if config.rules.wants(name)]
            self.summary.recorded = write_baseline(self.record_in, self.summary.entries, ran)
