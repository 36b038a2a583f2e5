"""Comparing two files, or the files of two folders pair by pair."""

import os

from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.config.lookup import Configs
from rigidlint.errors import UsageError
from rigidlint.paths import absolute
from rigidlint.results.baseline import BaselineFiles
from rigidlint.results.reports import DiffReport, FileResult, PairResult, Skipped
from rigidlint.results.verdicts import Judge
from rigidlint.rules.settings import RuleSettings
from rigidlint.run.auditing import find_targets, triangle_budget
from rigidlint.run.discovery import require_existing
from rigidlint.run.file_pairs import pair_files
from rigidlint.run.parts import run_on_assets
from rigidlint.run.runner import IN_PROCESS, Runner
from rigidlint.run.sources import source_name
from rigidlint.run.tasks import DiffTask, SurveyTask, Task
from rigidlint.run.variants import require_offered

Pair = tuple[object, object]


def unpaired(file: FileResult, side: str) -> PairResult:
    other = "converted" if side == "source" else "source"
    if file.status == "unreadable":
        result = PairResult(status="unreadable", reason=file.reason)
    else:
        result = PairResult(status="unpaired", reason=f"no {other} file matches it")
    setattr(result, side, file.path)
    return result


def survey(
    folder: str, other: str, configs: Configs, runner: Runner
) -> tuple[list[FileResult], list[Skipped]]:
    """The files under a folder, without those of the other folder if that is inside."""
    inner = os.path.join(os.path.realpath(other), "")
    nested = not os.path.join(os.path.realpath(folder), "").startswith(inner)
    targets = [
        t for t in find_targets([folder], configs) if not (nested and t.real.startswith(inner))
    ]

    def make_task(path: str) -> Task:
        return SurveyTask(
            source=path, rules=RuleSettings(), packages=configs.for_source(path).packages
        )

    return run_on_assets(targets, make_task, runner, configs)


def find_pairs(
    source: object, converted: object, configs: Configs, runner: Runner
) -> tuple[list[Pair], DiffReport]:
    """What to compare, and a report of the files that have no partner or are skipped."""
    paths = [side for side in (source, converted) if isinstance(side, str)]
    for path in paths:
        require_existing(path)
    folders = [path for path in paths if os.path.isdir(path)]
    if not folders:
        return [(source, converted)], DiffReport()
    if len(folders) == 1:
        raise UsageError("give two files or two folders, not one of each")
    surveys = [survey(own, other, configs, runner) for own, other in (folders, folders[::-1])]
    files = [own for own, _ in surveys]
    if not any(files):
        raise UsageError(f"no asset found in {' or '.join(folders)}")
    pairs = pair_files(folders, files)
    paired = [{pair[side] for pair in pairs} for side in (0, 1)]
    alone = [
        unpaired(file, name)
        for name, own, taken in zip(("source", "converted"), files, paired)
        for file in own
        if file.status != "part" and file.path not in taken
    ]
    return list(pairs), DiffReport(pairs=alone, skipped=[s for _, own in surveys for s in own])


def diff_sources(
    source: object,
    converted: object,
    configs: Configs,
    runner: Runner,
    baseline: BaselineFiles,
    *,
    variants: dict[str, str],
    pictures: bool = False,
) -> DiffReport:
    report = DiffReport()
    judge = Judge(report, DIFF_RULES, baseline)
    pairs, unpaired_files = find_pairs(source, converted, configs, runner)
    report.pairs, report.skipped = unpaired_files.pairs, unpaired_files.skipped
    tasks: list[Task] = []
    for pair in pairs:
        config = configs.for_source(pair[1])
        first, second = (absolute(side) if isinstance(side, str) else side for side in pair)
        tasks.append(
            DiffTask(
                source=first,
                converted=second,
                rules=config.rules_among(DIFF_RULES),
                tolerances=config.options.tolerances,
                packages=configs.for_source(pair[0]).packages | config.packages,
                variants=variants,
                triangles=triangle_budget(len(pairs)) if pictures else 0,
            )
        )
    on_disk = isinstance(source, str) and isinstance(converted, str)
    offered = []
    for index, outcome in (runner if on_disk else IN_PROCESS).run(tasks):
        assert outcome.pair
        outcome.pair.source, outcome.pair.converted = map(source_name, pairs[index])
        report.pairs.append(outcome.pair)
        if outcome.pair.status != "unreadable":
            offered.append(outcome.offered)
    if offered:
        require_offered(variants, offered)
    report.pairs.sort(key=lambda pair: (pair.source is None, pair.title))
    for result in report.pairs:
        config = configs.for_source(result.path)
        judge.settle(result, config)
        if result.status == "unpaired" and result.source and config.fail_on != "never":
            report.failing.add(result.title)
    judge.finish()
    return report
