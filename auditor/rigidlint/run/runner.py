"""Getting the outcomes of tasks: from the cache, from workers, or from a cluster."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from rigidlint.run.cache import Cache
from rigidlint.run.tasks import Outcome, Task
from rigidlint.run.workers import core_count, run_in_pool

DEFAULT_TIMEOUT = 300.0


class Runner(Struct, kw_only=True):
    jobs: int | None = None  # 0 runs everything in this process
    timeout: float = DEFAULT_TIMEOUT
    cache: bool = True
    cluster: str | None = None
    progress: Callable[[int, int], None] | None = None

    def run(
        self, tasks: list[Task], needless: Callable[[int], bool] = lambda index: False
    ) -> Iterator[tuple[int, Outcome]]:
        """Outcomes by index, in any order. `needless` is asked just before a task would start."""
        store = Cache() if self.cache else None
        known = store.look_up(tasks) if store else {}
        skipped = 0

        def pending() -> Iterator[tuple[int, Task]]:
            nonlocal skipped
            for index, task in enumerate(tasks):
                if index not in known:
                    if needless(index):
                        skipped += 1
                    else:
                        yield index, task

        try:
            yield from known.items()
            for done, (index, outcome) in enumerate(
                self.execute(pending(), len(tasks) - len(known)), 1
            ):
                if store:
                    store.store(tasks[index], outcome)
                if self.progress:
                    self.progress(len(known) + skipped + done, len(tasks))
                yield index, outcome
        finally:
            if store:
                store.flush()

    def execute(
        self, pending: Iterator[tuple[int, Task]], count: int
    ) -> Iterator[tuple[int, Outcome]]:
        if not count:
            return iter(())
        if self.cluster:
            from rigidlint.run.cluster import run_on_cluster

            return run_on_cluster(dict(pending), self.cluster, timeout=self.timeout)
        if self.jobs == 0:
            return ((index, task.run(reusable=self.cache)) for index, task in pending)
        size = min(self.jobs or core_count(), count)
        return run_in_pool(
            lambda: next(pending, None), size, timeout=self.timeout, reusable=self.cache
        )


IN_PROCESS = Runner(jobs=0, cache=False)
