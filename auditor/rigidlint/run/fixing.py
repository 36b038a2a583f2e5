"""Repairing a set of files: agreeing on the files that several assets use, and writing them."""

import gc
import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from rigidlint.config.lookup import Configs
from rigidlint.config.plugins import check_rules
from rigidlint.errors import UsageError
from rigidlint.paths import absolute, shown_path
from rigidlint.repair.files import Draft, as_diff, write_all
from rigidlint.results.baseline import BaselineFiles
from rigidlint.results.reports import FileChange, FixReport
from rigidlint.results.verdicts import Judge
from rigidlint.run.auditing import find_targets, require_assets, triangle_budget
from rigidlint.run.fix_task import FixTask
from rigidlint.run.parts import run_on_assets
from rigidlint.run.runner import Runner
from rigidlint.run.tasks import Outcome


class Fixer(Struct, kw_only=True):
    """Files are known by their real paths."""

    configs: Configs
    runner: Runner
    roots: tuple[str, ...]
    unsafe: bool
    overlay: bool
    triangles: int  # for the picture of each asset
    paths: dict[str, str]  # as the user would write them
    outcomes: dict[str, Outcome] = {}
    given: dict[str, Draft] = {}
    frozen: set[str] = set()

    def task(self, path: str) -> FixTask:
        config, real = self.configs.for_source(path), os.path.realpath(path)
        used = set(self.outcomes[real].parts) - {real} if real in self.outcomes else set()
        return FixTask(
            source=absolute(path),
            rules=config.rules_among(check_rules()),
            packages=config.packages,
            unsafe=self.unsafe,
            overlay=self.overlay,
            roots=self.roots,
            waivers=config.options.waivers,
            config_path=config.path,
            given={file: self.given[file] for file in used & self.given.keys()},
            frozen=tuple(self.frozen),
            triangles=self.triangles,
        )

    def run(self, files: Sequence[str]) -> None:
        for index, outcome in self.runner.run([self.task(self.paths[file]) for file in files]):
            self.outcomes[files[index]] = outcome

    def disputed(self, assets: Sequence[str]) -> dict[str, list[str]]:
        """The files that their users would not all leave alike, each with its users."""
        users = defaultdict(list)
        for asset in assets:
            for file in {asset, *self.outcomes[asset].parts, *self.outcomes[asset].drafts}:
                users[file].append(asset)
        return {
            file: own
            for file, own in users.items()
            if len({(d := self.outcomes[asset].drafts.get(file)) and d.after for asset in own}) > 1
        }

    def agree(self, assets: Sequence[str]) -> None:
        """An asset's repair of its own file stands if it is right for all its users.

        Any other file that is in dispute stays as it is, and its users override it where they can.
        """
        while disputed := self.disputed(assets):
            again: set[str] = set()
            for file, users in disputed.items():
                own = self.outcomes[file].drafts.get(file) if file in users else None
                if own and file not in self.given and not self.overlay:
                    self.given[file] = own
                    again.update(set(users) - {file})
                else:
                    self.given.pop(file, None)
                    self.frozen.add(file)
                    again.update(users)
            self.run(sorted(again))


def carry_out(outcome: Outcome, report: FixReport, given: Sequence[str]) -> None:
    """Adds an asset's changes to the report, and writes them unless that is a preview."""
    result = outcome.file
    assert result
    refusal = None if report.is_preview else write_all(outcome.drafts)
    listed = {change.path for change in report.changes} if outcome.drafts else set()
    for file, draft in sorted(outcome.drafts.items()):
        if (name := str(shown_path(file, given))) not in listed:
            report.changes.append(
                FileChange(name, as_diff(name, draft), not (report.is_preview or refusal), refusal)
            )
    if refusal:
        result.repaired = []
        report.failing.add(result.path)
    elif outcome.drafts and not report.is_preview:
        result.findings = outcome.remaining


def fix_sources(
    paths: Sequence[str],
    configs: Configs,
    runner: Runner,
    baseline: BaselineFiles,
    *,
    unsafe: bool = False,
    write: bool = False,
    overlay: bool = False,
    pictures: bool = False,
) -> FixReport:
    if write and overlay:
        raise UsageError("give --write or --overlay, not both")
    report = FixReport(is_preview=not (write or overlay))
    judge, targets = Judge(report, check_rules(), baseline), find_targets(paths, configs)
    fixer = Fixer(
        configs=configs,
        runner=replace(runner, cache=False),  # a draft rests on permissions too
        roots=tuple(map(os.path.realpath, paths)),
        unsafe=unsafe,
        overlay=overlay,
        triangles=triangle_budget(len(targets)) if pictures else 0,
        paths={target.real: target.path for target in targets},
    )
    fixer.run(list(fixer.paths))
    classify = partial(run_on_assets, targets, fixer.task, runner, configs)
    results, _ = classify(fixer.outcomes)
    fixer.agree(
        [os.path.realpath(r.path) for r in results if r.status not in ("part", "unreadable")]
    )
    report.files, report.skipped = classify(fixer.outcomes)
    require_assets(report, paths)
    for result in report.files:
        if result.status != "part":
            carry_out(fixer.outcomes[os.path.realpath(result.path)], report, paths)
    gc.collect()  # or a layer that was read in this process would stay open, as it was
    judge.settle_all(configs)
    return report
