"""Which files are assets, and which are only parts of another."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from functools import partial
from pathlib import Path

from rigidlint.config.lookup import Configs
from rigidlint.findings.records import Finding
from rigidlint.paths import absolute, lies_in
from rigidlint.results.reports import FileResult, Skipped
from rigidlint.rules.settings import RuleSettings
from rigidlint.run.discovery import Target
from rigidlint.run.runner import Runner
from rigidlint.run.tasks import Outcome, SurveyTask, Task

LAYER_FOLDER = re.compile(r"(?i)config\w*|payloads?|(sub)?layers|subusds|variants")


def is_filed_under(layer: str, asset: str) -> bool:
    """Whether a layer lies below an asset, and its folder or name says that it is its own."""
    if not lies_in(os.path.dirname(layer), home := os.path.dirname(asset)):
        return False
    folder, name = Path(layer).relative_to(home).parts[0], Path(layer).stem
    return bool(LAYER_FOLDER.fullmatch(folder)) or name.startswith(Path(asset).stem)


def is_unreadable(outcome: Outcome) -> bool:
    return bool(outcome.file and outcome.file.status == "unreadable")


def origin_of(finding: Finding) -> Hashable:
    """The same through whichever file the finding was reached."""
    file = finding.file and os.path.realpath(finding.file)
    return finding.rule, file, finding.line or finding.site, finding.field, finding.message


class Usage:
    """Who uses whom among the files of a run. A file is known by its place in `targets`.

    A file that another uses is a part if it is no asset when read alone. It is also one if it is a
    layer of its user, and is filed under that, as in `configuration/` or `Payload/`.
    """

    def __init__(self, targets: list[Target], outcomes: list[Outcome], configs: Configs) -> None:
        self.targets, self.outcomes, self.configs = targets, outcomes, configs
        index_of = {target.real: index for index, target in enumerate(targets)}
        self.users: dict[int, list[int]] = defaultdict(list)
        for user, outcome in enumerate(outcomes):
            for other in sorted({index_of[p] for p in outcome.parts if p in index_of} - {user}):
                self.users[other].append(user)
        self.asset: dict[int, int] = {}  # by part, the asset that it belongs to
        self.visited: set[int] = set()
        for index in range(len(targets)):
            self.classify(index)

    def classify(self, index: int) -> None:
        """Users come first. Of files that use each other, one is left as the asset."""
        if index in self.visited:
            return
        self.visited.add(index)
        for user in self.users.get(index, ()) if not self.targets[index].named else ():
            self.classify(user)
            asset = self.asset.get(user, user)
            if asset != index and self.is_part_of(index, user):
                self.asset[index] = asset
                return

    def is_part_of(self, index: int, user: int) -> bool:
        outcome = self.outcomes[index]
        if is_unreadable(self.outcomes[user]):  # nothing was audited through it
            return False
        if is_unreadable(outcome):
            is_pasted = self.targets[index].real in self.outcomes[user].fragments
            return is_pasted and not outcome.is_invalid
        if not (outcome.has_objects or outcome.has_unread_layers):
            return True
        path, folder = self.targets[index].real, os.path.dirname(self.targets[user].real)
        if not self.same_configuration(index, user):
            return False
        if user in self.asset:  # what lies beside an internal layer is internal too
            home = os.path.dirname(self.targets[self.asset[user]].real)
            return folder != home and lies_in(folder, home) and lies_in(path, folder)
        return path in self.outcomes[user].layers and is_filed_under(path, self.targets[user].real)

    def same_configuration(self, first: int, second: int) -> bool:
        ours, theirs = (self.configs.for_source(self.targets[i].path) for i in (first, second))
        return ours is theirs

    def findings_of_users(self, index: int) -> Iterator[Finding]:
        """Of the assets that use a part and are judged as it is."""
        for user in {self.asset[index], *self.users[index]} - self.asset.keys():
            if (file := self.outcomes[user].file) and self.same_configuration(index, user):
                yield from file.findings

    def as_part(self, index: int, alone: FileResult) -> FileResult:
        """A part answers for the values that are invalid anywhere, unless its asset shows them."""
        invalid = [finding for finding in alone.findings if finding.holds_anywhere]
        known = set(map(origin_of, self.findings_of_users(index))) if invalid else set()
        return FileResult(
            status="part",
            format=alone.format,
            reason=f"audited through {self.targets[self.asset[index]].path}",
            findings=[finding for finding in invalid if origin_of(finding) not in known],
        )


def looks_like_a_layer(path: str, folder: str) -> bool:
    """By its path below a folder alone."""
    return any(map(LAYER_FOLDER.fullmatch, Path(os.path.relpath(path, folder)).parts[:-1]))


def run_on_assets(
    targets: list[Target],
    make_task: Callable[[str], Task],
    runner: Runner,
    configs: Configs,
    known: Mapping[str, Outcome] | None = None,
) -> tuple[list[FileResult], list[Skipped]]:
    """Reads every target alone, then marks the parts and sets aside what is no asset at all.

    `known` has the outcomes, by real path, of those that need not be read.
    """
    ordered = sorted(targets, key=lambda target: (target.path.count(os.sep), target.path))
    found = dict(known or {})
    unread = [target for target in ordered if target.real not in found]
    for index, outcome in runner.run([make_task(absolute(target.path)) for target in unread]):
        found[unread[index].real] = outcome
    outcomes = [found[target.real] for target in ordered]
    usage, results, skipped = Usage(ordered, outcomes, configs), [], []
    for index, (target, outcome) in enumerate(zip(ordered, outcomes)):
        assert outcome.file
        result = usage.as_part(index, outcome.file) if index in usage.asset else outcome.file
        result.path = target.path
        if outcome.skipped and not (target.named or index in usage.asset):
            skipped.append(Skipped(target.path, str(result.reason)))
        else:
            results.append(result)
    return sorted(results, key=lambda result: result.path), sorted(skipped)


def survey_task(path: str, configs: Configs) -> Task:
    return SurveyTask(source=path, rules=RuleSettings(), packages=configs.for_source(path).packages)


def surveyed_parts(targets: list[Target], runner: Runner, configs: Configs) -> dict[str, Outcome]:
    """By real path, the outcomes of those targets that a survey shows to be parts."""
    if all(target.named for target in targets):
        return {}
    tasks = [survey_task(absolute(target.path), configs) for target in targets]
    known = {targets[index].real: outcome for index, outcome in runner.run(tasks)}
    results, _ = run_on_assets(
        targets, partial(survey_task, configs=configs), runner, configs, known
    )
    parts = (os.path.realpath(result.path) for result in results if result.status == "part")
    return {part: known[part] for part in parts}
