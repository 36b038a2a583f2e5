"""Auditing a set of files, each asset once."""

import os
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from rigidlint.config.lookup import Configs
from rigidlint.config.plugins import check_rules
from rigidlint.errors import UsageError
from rigidlint.inspect.records import LedgerDetail
from rigidlint.paths import absolute
from rigidlint.results.baseline import BaselineFiles
from rigidlint.results.reports import Report
from rigidlint.results.verdicts import Judge
from rigidlint.rules.engine import READING_RULES
from rigidlint.run.discovery import Target, discover, require_existing
from rigidlint.run.parts import run_on_assets, surveyed_parts
from rigidlint.run.runner import IN_PROCESS, Runner
from rigidlint.run.sources import source_name
from rigidlint.run.tasks import CheckTask, InspectTask, Task
from rigidlint.run.variants import require_offered

# For all pictures of one report, and for one of them. Packed, a triangle takes about 6 bytes.
REPORT_TRIANGLES = 1 << 22
ASSET_TRIANGLES = 1 << 16


def triangle_budget(assets: int) -> int:
    """A power of two, so that one more asset does not void the cache."""
    return max(min(ASSET_TRIANGLES, REPORT_TRIANGLES >> (assets - 1).bit_length()), 256)


def find_targets(paths: Sequence[str], configs: Configs) -> list[Target]:
    targets = discover(paths, configs)
    if not targets:
        raise UsageError(f"no scene file found in {', '.join(paths) or 'an empty list of paths'}")
    return targets


def require_assets(report: Report, paths: Sequence[str]) -> None:
    if not report.files:
        path, reason = report.skipped[0].path, report.skipped[0].reason
        raise UsageError(f"no asset found in {', '.join(paths)}; {path} is skipped: {reason}")


def add_results(
    report: Report,
    sources: Sequence[object],
    make_task: Callable[[object, int], Task],
    runner: Runner,
    configs: Configs,
    *,
    surveys_first: bool = False,
) -> None:
    """`sources` are paths as text, and objects in memory. `make_task` gets the count of files.

    `surveys_first` spares the parts of assets a task that is costly.
    """
    paths = [source for source in sources if isinstance(source, str)]
    objects = [source for source in sources if not isinstance(source, str)]
    targets = find_targets(paths, configs) if paths or not objects else []
    if targets:
        parts = surveyed_parts(targets, runner, configs) if surveys_first else {}
        report.files, report.skipped = run_on_assets(
            targets, lambda path: make_task(path, len(targets)), runner, configs, parts
        )
    if not objects:
        require_assets(report, paths)
    in_process = replace(IN_PROCESS, observers=runner.observers)
    for index, outcome in in_process.run([make_task(source, len(targets)) for source in objects]):
        assert outcome.file
        outcome.file.path = source_name(objects[index])
        report.files.append(outcome.file)


def audit_sources(
    sources: Sequence[object],
    configs: Configs,
    runner: Runner,
    baseline: BaselineFiles,
    *,
    pictures: bool = False,
) -> Report:
    report = Report()
    judge = Judge(report, check_rules(), baseline)

    def make_task(source: object, count: int) -> Task:
        config = configs.for_source(source)
        return CheckTask(
            source=source,
            rules=config.rules_among(check_rules()),
            packages=config.packages,
            ledger="masses" if pictures else None,
            triangles=triangle_budget(count) if pictures else 0,
        )

    add_results(report, sources, make_task, runner, configs)
    judge.settle_all(configs)
    return report


def inspect_file(
    path: str,
    configs: Configs,
    runner: Runner,
    variants: dict[str, str],
    ledger: LedgerDetail,
    *,
    pictures: bool,
) -> Report:
    """A report on one file, with its ledger."""
    require_existing(path)
    config = configs.for_source(path)
    task = InspectTask(
        source=absolute(path),
        rules=config.rules,
        packages=config.packages,
        variants=variants,
        ledger=ledger,
        triangles=triangle_budget(1) if pictures else 0,
    )
    ((_, outcome),) = runner.run([task])
    assert outcome.file
    if outcome.file.status != "unreadable":
        require_offered(variants, [outcome.offered])
    outcome.file.path = path.removeprefix(f".{os.sep}")
    report = Report(files=[outcome.file])
    Judge(report, READING_RULES, BaselineFiles()).settle(outcome.file, config)
    return report
