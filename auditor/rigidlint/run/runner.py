"""Getting the outcomes of tasks: from the cache, from workers, or from a cluster."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path

from msgspec import Struct

from rigidlint.config.plugins import formats
from rigidlint.run.cache import Cache
from rigidlint.run.pool import run_in_pool
from rigidlint.run.processes import core_count
from rigidlint.run.tasks import Outcome, Task
from rigidlint.run.workers import Worker

DEFAULT_TIMEOUT = 300.0
IDLE_SECONDS = 120.0  # how long a worker waits for another run before it gives its memory back


class Runner(Struct, kw_only=True):
    jobs: int | None = None  # 0 runs everything in this process
    timeout: float = DEFAULT_TIMEOUT
    cache: bool = True
    cache_folder: Path | None = None  # in place of the user's
    idle_seconds: float = IDLE_SECONDS
    cluster: str | None = None
    progress: Callable[[int, int], None] | None = None
    observers: tuple[Callable[[Outcome], None], ...] = ()  # each is given every outcome

    def run(self, tasks: list[Task]) -> Iterator[tuple[int, Outcome]]:
        """Outcomes by index, in any order."""
        # The cache knows only what is saved.
        edited = self.jobs == 0 and any(found.has_unsaved_edits() for found in formats())
        store = Cache(self.cache_folder) if self.cache and not edited else None
        known = store.look_up(tasks) if store else {}
        pending = {index: task for index, task in enumerate(tasks) if index not in known}
        try:
            for done, (index, outcome) in enumerate(chain(known.items(), self.execute(pending)), 1):
                if store and index in pending:
                    store.store(tasks[index], outcome)
                if self.progress and index in pending:
                    self.progress(done, len(tasks))
                for observe in self.observers:
                    observe(outcome)
                yield index, outcome
        finally:
            if store:
                store.flush()

    def execute(self, pending: dict[int, Task]) -> Iterator[tuple[int, Outcome]]:
        if not pending:
            return iter(())
        if self.cluster:
            from rigidlint.run.cluster import run_on_cluster

            return run_on_cluster(pending, self.cluster, timeout=self.timeout)
        if self.jobs == 0:
            return (
                (i, task.run([], reusable=self.cache, unsaved_edits=True))
                for i, task in pending.items()
            )
        size = min(self.jobs or core_count(), len(pending))
        run = partial(Worker.run, timeout=self.timeout, reusable=self.cache)
        return run_in_pool(iter(pending.items()), size, run, self.idle_seconds)


IN_PROCESS = Runner(jobs=0, cache=False)
