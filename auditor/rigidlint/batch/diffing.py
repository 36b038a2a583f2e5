"""Comparing two files, or the files of two folders pair by pair."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import PurePath

from rigidlint.batch.auditing import examine, find_targets, triangle_budget
from rigidlint.batch.config import Configs
from rigidlint.batch.errors import UsageError
from rigidlint.batch.results import DiffReport, PairResult
from rigidlint.batch.runner import IN_PROCESS, Runner
from rigidlint.batch.tasks import DiffTask, SurveyTask, Task
from rigidlint.batch.verdicts import Judge
from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.rules.engine import RuleSettings

Pair = tuple[object, object]


def bare(path: PurePath) -> PurePath:
    """Without its suffix, and in one letter case."""
    return PurePath(str(path).casefold().removesuffix(".gz")).with_suffix("")


KEYS: tuple[Callable[[PurePath], Iterable[object]], ...] = (
    lambda path: [path],
    lambda path: [bare(path)],
    lambda path: [bare(path).name],
    lambda path: bare(path).parts,  # converters write `name/anything.usda`, with layers beside it
)


def pair_files(
    sources: dict[str, PurePath], converted: dict[str, PurePath]
) -> dict[tuple[str, str], None]:
    """Files by their paths within their folders. One source may have been written in two forms."""
    pairs: dict[tuple[str, str], None] = {}
    for keys_of in KEYS:
        indexes: list[dict[object, list[str]]] = [defaultdict(list), defaultdict(list)]
        for side, (files, index) in enumerate(zip((sources, converted), indexes)):
            taken = {pair[side] for pair in pairs}
            for file in (file for file in files if file not in taken):
                for key in set(keys_of(files[file])):
                    index[key].append(file)
        for key, ours in indexes[0].items():
            theirs = indexes[1].get(key, [])
            if len(ours) == len(theirs) == 1 or keys_of is KEYS[1]:
                pairs.update(dict.fromkeys((a, b) for a in ours for b in theirs))
    return pairs


def root_assets(folder: str, other: str, configs: Configs, runner: Runner) -> dict[str, PurePath]:
    """The assets under a folder, without their parts, or the other folder if that is inside."""
    inner = os.path.join(os.path.realpath(other), "")
    nested = not os.path.join(os.path.realpath(folder), "").startswith(inner)
    targets = [
        t for t in find_targets([folder], configs) if not (nested and t.real.startswith(inner))
    ]

    def make_task(path: str) -> Task:
        return SurveyTask(
            source=path, rules=RuleSettings(), packages=configs.for_source(path).packages
        )

    assets = (
        result.path for result in examine(targets, make_task, runner) if result.status != "part"
    )
    return {path: PurePath(os.path.relpath(path, folder)) for path in assets}


def find_pairs(
    source: object, converted: object, configs: Configs, runner: Runner
) -> tuple[list[Pair], list[PairResult]]:
    """What to compare, and the files that have no partner."""
    for path in (source, converted):
        if isinstance(path, str) and not os.path.lexists(path):
            raise UsageError(f"{path} does not exist")
    folders = [
        path for path in (source, converted) if isinstance(path, str) and os.path.isdir(path)
    ]
    if not folders:
        return [(source, converted)], []
    if len(folders) == 1:
        raise UsageError("give two files or two folders, not one of each")
    ours, theirs = (
        root_assets(own, other, configs, runner) for own, other in (folders, folders[::-1])
    )
    pairs = pair_files(ours, theirs)
    lost, extra = ours.keys() - {a for a, _ in pairs}, theirs.keys() - {b for _, b in pairs}
    return list(pairs), [
        *(
            PairResult(source=path, status="unpaired", reason="no converted file matches it")
            for path in lost
        ),
        *(
            PairResult(converted=path, status="unpaired", reason="no source file matches it")
            for path in extra
        ),
    ]


def diff_sources(
    source: object,
    converted: object,
    configs: Configs,
    runner: Runner,
    *,
    baseline: str | None = None,
    pictures: bool = False,
) -> DiffReport:
    report = DiffReport()
    judge = Judge(report, DIFF_RULES, baseline)
    pairs, report.pairs = find_pairs(source, converted, configs, runner)
    tasks: list[Task] = []
    for pair in pairs:
        config = configs.for_source(pair[1])
        first, second = (os.path.abspath(side) if isinstance(side, str) else side for side in pair)
        tasks.append(
            DiffTask(
                source=first,
                converted=second,
                rules=config.rules,
                tolerances=config.options.tolerances,
                packages=configs.for_source(pair[0]).packages | config.packages,
                triangles=triangle_budget(len(pairs)) if pictures else 0,
            )
        )
    on_disk = isinstance(source, str) and isinstance(converted, str)
    for index, outcome in (runner if on_disk else IN_PROCESS).run(tasks):
        assert outcome.pair
        names = (
            side if isinstance(side, str) else f"<{type(side).__name__}>" for side in pairs[index]
        )
        outcome.pair.source, outcome.pair.converted = names
        report.pairs.append(outcome.pair)
    report.pairs.sort(key=lambda pair: (pair.source is None, pair.title))
    for result in report.pairs:
        config = configs.for_source(result.path)
        judge.settle(result, config, whole_folder=len(report.pairs) > 1)
        if result.converted is None and config.fail_on != "never":
            report.failing.add(result.title)
    judge.finish()
    return report
