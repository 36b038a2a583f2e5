"""Comparing two files, or the files of two folders pair by pair."""

import os
from functools import partial

from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.config.lookup import Configs
from rigidlint.errors import UsageError
from rigidlint.paths import absolute
from rigidlint.results.baseline import BaselineFiles
from rigidlint.results.reports import DiffReport, FileResult, PairResult, Skipped
from rigidlint.results.verdicts import Judge
from rigidlint.run.auditing import find_targets, triangle_budget
from rigidlint.run.discovery import Target, require_existing
from rigidlint.run.file_pairs import FilePair, pair_files
from rigidlint.run.pair_table import read_pairs
from rigidlint.run.parts import looks_like_a_layer, run_on_assets, survey_task
from rigidlint.run.runner import IN_PROCESS, Runner
from rigidlint.run.sources import source_name
from rigidlint.run.tasks import SIDES, DiffTask, Outcome, Task
from rigidlint.run.variants import require_offered


def unpaired(file: FileResult, side: str) -> PairResult:
    other = "converted" if side == "source" else "source"
    if file.status == "unreadable":
        result = PairResult(status="unreadable", reason=file.reason)
    else:
        result = PairResult(status="unpaired", reason=f"no {other} file matches it")
    setattr(result, side, file.path)
    return result


def targets_under(folder: str, other: str, configs: Configs) -> list[Target]:
    """Without those of the other folder, if that is inside."""
    inner = os.path.join(os.path.realpath(other), "")
    nested = not os.path.join(os.path.realpath(folder), "").startswith(inner)
    return [t for t in find_targets([folder], configs) if not (nested and t.real.startswith(inner))]


class Differ:
    """Compares each pair once, however often it is asked for."""

    def __init__(
        self, configs: Configs, runner: Runner, variants: dict[str, str], *, pictures: bool
    ) -> None:
        self.configs, self.runner, self.variants, self.pictures = (
            configs,
            runner,
            variants,
            pictures,
        )
        self.outcomes: dict[FilePair, Outcome] = {}

    def task(self, pair: FilePair, triangles: int) -> Task:
        config = self.configs.for_source(pair.converted)
        source, converted = (absolute(side) if isinstance(side, str) else side for side in pair[:2])
        return DiffTask(
            source=source,
            converted=converted,
            rules=config.rules_among(DIFF_RULES),
            tolerances=config.options.tolerances,
            packages=self.configs.for_source(pair.source).packages | config.packages,
            variants=self.variants,
            triangles=triangles,
        )

    def compare(self, pairs: list[FilePair]) -> list[Outcome]:
        new = [pair for pair in pairs if pair not in self.outcomes]
        triangles = triangle_budget(len(pairs)) if self.pictures else 0
        for index, outcome in self.runner.run([self.task(pair, triangles) for pair in new]):
            self.outcomes[new[index]] = outcome
        return [self.outcomes[pair] for pair in pairs]

    def survey(
        self, folder: str, side: int, targets: list[Target]
    ) -> tuple[list[FileResult], list[Skipped]]:
        """Reads only the files that no comparison has read, alone or as the layer of an asset."""
        known = {
            pair.real_path(side): o.sides[side] for pair, o in self.outcomes.items() if o.sides
        }
        used = {part for outcome in known.values() for part in outcome.parts}
        for target in targets:
            if target.real in used and looks_like_a_layer(target.path, folder):
                known.setdefault(target.real, Outcome(FileResult(status="no-physics")))
        return run_on_assets(
            targets, partial(survey_task, configs=self.configs), self.runner, self.configs, known
        )

    def pair_folders(
        self, folders: list[str], listed: list[FilePair], report: DiffReport
    ) -> list[FilePair]:
        """Adds the files that have no partner, or are skipped, to the report.

        Which files are parts is known only once they are read. So the pairs that the paths alone
        suggest are compared first, and most of them stand.
        """
        targets = [
            targets_under(own, other, self.configs) for own, other in (folders, folders[::-1])
        ]
        presumed = [
            [
                FileResult(
                    path=t.path, status="part" if looks_like_a_layer(t.path, folder) else "passed"
                )
                for t in own
            ]
            for folder, own in zip(folders, targets)
        ]
        self.compare(pair_files(folders, presumed, listed))
        surveys = [self.survey(folders[side], side, targets[side]) for side in (0, 1)]
        files = [own for own, _ in surveys]
        if not (any(files) or listed):
            raise UsageError(f"no asset found in {' or '.join(folders)}")
        pairs = pair_files(folders, files, listed)
        for side, (own, skipped) in enumerate(surveys):
            taken = {pair.real_path(side) for pair in pairs}
            alone = (f for f in own if f.status != "part" and os.path.realpath(f.path) not in taken)
            report.pairs += (unpaired(file, SIDES[side]) for file in alone)
            report.skipped += skipped
        return pairs


def folders_among(source: object, converted: object, table: str | None) -> list[str]:
    """Both, or neither."""
    paths = [side for side in (source, converted) if isinstance(side, str)]
    for path in paths:
        require_existing(path)
    folders = [path for path in paths if os.path.isdir(path)]
    if table and len(folders) != 2 and (source, converted) != (None, None):
        raise UsageError("with a table of pairs, give two folders or none")
    if len(folders) == 1:
        raise UsageError("give two files or two folders, not one of each")
    if not table and (source is None or converted is None):
        raise UsageError("give a source and a converted file or folder, or a table of pairs")
    return folders


def diff_sources(
    source: object,
    converted: object,
    configs: Configs,
    runner: Runner,
    baseline: BaselineFiles,
    *,
    variants: dict[str, str],
    table: str | None = None,
    pictures: bool = False,
) -> DiffReport:
    report = DiffReport()
    judge = Judge(report, DIFF_RULES, baseline)
    folders = folders_among(source, converted, table)
    pairs = read_pairs(table, folders) if table else []
    differ = Differ(configs, runner, variants, pictures=pictures)
    if folders:
        pairs = differ.pair_folders(folders, pairs, report)
    elif not table:
        pairs = [FilePair(source, converted)]
    if all(isinstance(side, str) for pair in pairs for side in pair[:2]):
        outcomes = differ.compare(pairs)
    else:  # an object in memory cannot go to a worker, and need not be hashable
        task = differ.task(pairs[0], triangle_budget(1) * pictures)
        outcomes = [outcome for _, outcome in IN_PROCESS.run([task])]
    for pair, outcome in zip(pairs, outcomes):
        assert outcome.pair
        outcome.pair.source, outcome.pair.converted = map(source_name, pair[:2])
        outcome.pair.paired_by = pair.guessed_by
        report.pairs.append(outcome.pair)
    if offered := [o.offered for o in outcomes if o.pair and o.pair.status != "unreadable"]:
        require_offered(variants, offered)
    report.pairs.sort(key=lambda pair: (pair.source is None, pair.title))
    judge.settle_all(configs)
    for result in (pair for pair in report.pairs if pair.status == "unpaired" and pair.source):
        if configs.for_source(result.path).fail_on != "never":
            report.failing.add(result.title)
    return report
