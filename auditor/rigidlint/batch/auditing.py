"""Auditing a set of files, each asset once."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence

from rigidlint.batch.config import Configs
from rigidlint.batch.discovery import Target, absolute, discover
from rigidlint.batch.errors import UsageError
from rigidlint.batch.formats import format_name, source_name
from rigidlint.batch.ledgers import LedgerDetail
from rigidlint.batch.results import FileResult, Report
from rigidlint.batch.runner import IN_PROCESS, Runner
from rigidlint.batch.tasks import CheckTask, Task
from rigidlint.batch.verdicts import Judge
from rigidlint.rules.catalogue import check_rules

# For all pictures of one report, and for one of them. A browser parses the first in a second.
REPORT_TRIANGLES = 1 << 20
ASSET_TRIANGLES = 1 << 15


def triangle_budget(assets: int) -> int:
    """A power of two, so that one more asset does not void the cache."""
    return max(min(ASSET_TRIANGLES, REPORT_TRIANGLES >> (assets - 1).bit_length()), 256)


def find_targets(paths: Sequence[str], configs: Configs) -> list[Target]:
    targets = discover(paths, configs)
    if not targets:
        raise UsageError(f"no scene file found in {', '.join(paths) or 'an empty list of paths'}")
    return targets


def examine(
    targets: list[Target], make_task: Callable[[str], Task], runner: Runner
) -> list[FileResult]:
    """A result for each target, in which those that belong to another are marked as parts.

    Roots usually lie above their parts, so shallow files go first and most parts are never read.
    """
    ordered = sorted(targets, key=lambda target: (target.path.count(os.sep), target.path))
    place = {target.real: index for index, target in enumerate(ordered)}
    owners: dict[int, set[int]] = defaultdict(set)
    users: dict[int, set[int]] = defaultdict(set)
    results: dict[int, FileResult] = {}

    def is_part(index: int) -> bool:
        """Of files that pull each other in, the first is the root."""
        claims = owners.get(index, ())
        return not ordered[index].named and any(o < index or index not in owners[o] for o in claims)

    tasks = [make_task(absolute(target.path)) for target in ordered]
    for index, outcome in runner.run(tasks, lambda i: is_part(i) and min(owners[i]) < i):
        assert outcome.file
        results[index] = outcome.file
        used = map(os.path.realpath, outcome.used) if len(outcome.used) > 1 else ()
        for claims, paths in ((owners, outcome.parts), (users, used)):
            for other in {place[path] for path in paths if path in place} - {index}:
                claims[other].add(index)
    parts = {index for index in range(len(ordered)) if is_part(index)}
    for index, target in enumerate(ordered):
        roots, found = owners[index] if index in parts else set(), results.get(index)
        # A library of meshes or materials is no asset either, although it is only referenced.
        if not roots and found and not target.named and found.status in ("passed", "no-physics"):
            roots = (
                set() if found.bodies or found.colliders or found.joints else users[index] - parts
            )
        if roots:
            reason = f"audited through {ordered[min(roots - parts or roots)].path}"
            results[index] = FileResult(
                status="part", format=format_name(target.path), reason=reason
            )
        results[index].path = target.path
    return sorted(results.values(), key=lambda result: result.path)


def audit_sources(
    sources: Sequence[object],
    configs: Configs,
    runner: Runner,
    *,
    baseline: str | None = None,
    ledger: LedgerDetail | None = None,
    pictures: bool = False,
) -> Report:
    """`sources` are paths as text, and objects in memory."""
    report = Report()
    judge = Judge(report, check_rules(), baseline)
    paths = [source for source in sources if isinstance(source, str)]
    objects = [source for source in sources if not isinstance(source, str)]
    targets = find_targets(paths, configs) if paths or not objects else []
    triangles = triangle_budget(len(targets)) if pictures else 0

    def make_task(source: object) -> Task:
        config = configs.for_source(source)
        return CheckTask(
            source=source,
            rules=config.rules_among(check_rules()),
            packages=config.packages,
            ledger=ledger,
            triangles=triangles,
        )

    report.files = examine(targets, make_task, runner) if targets else []
    for index, outcome in IN_PROCESS.run([make_task(source) for source in objects]):
        assert outcome.file
        outcome.file.path = source_name(objects[index])
        report.files.append(outcome.file)
    for result in report.files:
        judge.settle(result, configs.for_source(result.path))
    judge.finish()
    return report
