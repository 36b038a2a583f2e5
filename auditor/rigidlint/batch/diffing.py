"""Comparing two files, or the files of two folders pair by pair."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import product
from pathlib import PurePath

from rigidlint.batch.auditing import examine, find_targets, triangle_budget
from rigidlint.batch.config import Configs
from rigidlint.batch.discovery import absolute, require_existing
from rigidlint.batch.errors import UsageError
from rigidlint.batch.formats import source_name
from rigidlint.batch.results import DiffReport, FileResult, PairResult
from rigidlint.batch.runner import IN_PROCESS, Runner
from rigidlint.batch.tasks import DiffTask, SurveyTask, Task
from rigidlint.batch.verdicts import Judge
from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.rules.engine import RuleSettings

Pair = tuple[object, object]


def bare(path: PurePath) -> PurePath:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")


def by_folder(path: PurePath) -> Iterable[object]:
    """Converters write `name/anything.usda`, with layers beside it."""
    return [re.sub(r"\W", "_", part).casefold() for part in bare(path).parts]


def by_path(path: PurePath) -> Iterable[object]:
    return [bare(path)]


KEYS: tuple[Callable[[PurePath], Iterable[object]], ...] = (
    lambda path: [path],
    by_path,
    lambda path: [str(bare(path)).casefold()],
    lambda path: [bare(path).name.casefold()],
    by_folder,
)


def pair_files(folders: list[str], files: list[list[FileResult]]) -> list[tuple[str, str]]:
    """A part may pair by its name with an asset, since a scene can include a whole robot."""
    pairs: list[tuple[str, str]] = []
    taken: list[set[str]] = [set(), set()]
    relative = [
        {file.path: PurePath(os.path.relpath(file.path, folder)) for file in own}
        for folder, own in zip(folders, files)
    ]
    for keys_of in KEYS:
        indexes: list[dict[object, list[FileResult]]] = [defaultdict(list), defaultdict(list)]
        for side, index in enumerate(indexes):
            for file in files[side]:
                # A folder's name counts only if no other asset has it, paired or not.
                if file.status != "part" if keys_of is by_folder else file.path not in taken[side]:
                    for key in dict.fromkeys(keys_of(relative[side][file.path])):
                        index[key].append(file)
        for key in indexes[0]:
            ours, theirs = (
                [f for f in index[key] if f.status != "part"] or index[key] for index in indexes
            )
            unique = (
                len(ours) == len(theirs) == 1
                and ours[0].path not in taken[0]
                and theirs[0].path not in taken[1]
            )
            # One scene may have been written in several forms.
            for first, second in product(ours, theirs) if unique or keys_of is by_path else ():
                if {first.status, second.status} != {"part"}:
                    pairs.append((first.path, second.path))
                    taken[0].add(first.path)
                    taken[1].add(second.path)
    return pairs


def unpaired(file: FileResult, side: str) -> PairResult:
    other = "converted" if side == "source" else "source"
    if file.status == "unreadable":
        result = PairResult(status="unreadable", reason=file.reason)
    else:
        result = PairResult(status="unpaired", reason=f"no {other} file matches it")
    setattr(result, side, file.path)
    return result


def survey(folder: str, other: str, configs: Configs, runner: Runner) -> list[FileResult]:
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

    return examine(targets, make_task, runner)


def find_pairs(
    source: object, converted: object, configs: Configs, runner: Runner
) -> tuple[list[Pair], list[PairResult]]:
    """What to compare, and the files that have no partner."""
    paths = [side for side in (source, converted) if isinstance(side, str)]
    for path in paths:
        require_existing(path)
    folders = [path for path in paths if os.path.isdir(path)]
    if not folders:
        return [(source, converted)], []
    if len(folders) == 1:
        raise UsageError("give two files or two folders, not one of each")
    files = [survey(own, other, configs, runner) for own, other in (folders, folders[::-1])]
    pairs = pair_files(folders, files)
    paired = [{pair[side] for pair in pairs} for side in (0, 1)]
    return list(pairs), [
        unpaired(file, name)
        for name, own, taken in zip(("source", "converted"), files, paired)
        for file in own
        if file.status != "part" and file.path not in taken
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
        first, second = (absolute(side) if isinstance(side, str) else side for side in pair)
        tasks.append(
            DiffTask(
                source=first,
                converted=second,
                rules=config.rules_among(DIFF_RULES),
                tolerances=config.options.tolerances,
                packages=configs.for_source(pair[0]).packages | config.packages,
                triangles=triangle_budget(len(pairs)) if pictures else 0,
            )
        )
    on_disk = isinstance(source, str) and isinstance(converted, str)
    for index, outcome in (runner if on_disk else IN_PROCESS).run(tasks):
        assert outcome.pair
        outcome.pair.source, outcome.pair.converted = map(source_name, pairs[index])
        report.pairs.append(outcome.pair)
    report.pairs.sort(key=lambda pair: (pair.source is None, pair.title))
    for result in report.pairs:
        config = configs.for_source(result.path)
        judge.settle(result, config)
        if result.converted is None and config.fail_on != "never":
            report.failing.add(result.title)
    judge.finish()
    return report
