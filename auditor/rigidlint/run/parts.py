"""Which files are assets, and which are only parts of another."""

import os
from collections import defaultdict
from collections.abc import Callable

from rigidlint.paths import absolute
from rigidlint.results.reports import FileResult
from rigidlint.run.discovery import Target
from rigidlint.run.runner import Runner
from rigidlint.run.sources import format_name
from rigidlint.run.tasks import Outcome, Task


class Usage:
    """Who uses whom among the files of a run. A file is known by its place in `targets`."""

    def __init__(self, targets: list[Target]) -> None:
        self.targets = targets
        self.index_of = {target.real: index for index, target in enumerate(targets)}
        self.pulled_in_by: dict[int, set[int]] = defaultdict(set)  # whole, as a sublayer is
        self.referred_to_by: dict[int, set[int]] = defaultdict(set)

    def record(self, user: int, outcome: Outcome) -> None:
        used = map(os.path.realpath, outcome.used) if len(outcome.used) > 1 else ()
        for users, paths in ((self.pulled_in_by, outcome.parts), (self.referred_to_by, used)):
            for other in {self.index_of[path] for path in paths if path in self.index_of} - {user}:
                users[other].add(user)

    def is_pulled_in(self, index: int) -> bool:
        """Of files that pull each other in, the first counts as the asset."""
        return not self.targets[index].named and any(
            owner < index or index not in self.pulled_in_by[owner]
            for owner in self.pulled_in_by.get(index, ())
        )

    def needs_no_reading(self, index: int) -> bool:
        return self.is_pulled_in(index) and min(self.pulled_in_by[index]) < index

    def asset_of(self, index: int, result: FileResult | None) -> Target | None:
        """The asset through which a file is audited, or None if it is an asset itself."""
        if self.is_pulled_in(index):
            owners = self.pulled_in_by[index]
            return self.targets[min(owners, key=lambda owner: (self.is_pulled_in(owner), owner))]
        if result and is_library(result) and not self.targets[index].named:
            assets = [user for user in self.referred_to_by[index] if not self.is_pulled_in(user)]
            return self.targets[min(assets)] if assets else None
        return None


def is_library(result: FileResult) -> bool:
    """Whether it holds only what others refer to, such as meshes or materials."""
    is_empty = not (result.bodies or result.colliders or result.joints)
    return is_empty and result.status in ("passed", "no-physics")


def run_on_assets(
    targets: list[Target], make_task: Callable[[str], Task], runner: Runner
) -> list[FileResult]:
    """A result for each target, in which those that belong to another are marked as parts.

    Assets usually lie above their parts, so shallow files go first and most parts are never read.
    """
    ordered = sorted(targets, key=lambda target: (target.path.count(os.sep), target.path))
    usage, results = Usage(ordered), dict[int, FileResult]()
    tasks = [make_task(absolute(target.path)) for target in ordered]
    for index, outcome in runner.run(tasks, usage.needs_no_reading):
        assert outcome.file
        results[index] = outcome.file
        usage.record(index, outcome)
    for index, target in enumerate(ordered):
        if asset := usage.asset_of(index, results.get(index)):
            reason = f"audited through {asset.path}"
            results[index] = FileResult(
                status="part", format=format_name(target.path), reason=reason
            )
        results[index].path = target.path
    return sorted(results.values(), key=lambda result: result.path)
