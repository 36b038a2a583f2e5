"""Spreading tasks over workers, which are kept for the next run."""

import atexit
import os
import sys
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from rigidlint.run.processes import core_count
from rigidlint.run.tasks import Outcome, Task
from rigidlint.run.workers import Worker


def surroundings() -> object:
    """What a new process would inherit from this one."""
    return os.getcwd(), os.stat(os.curdir).st_ino, dict(os.environ), list(sys.path)


class IdleWorkers:
    """A worker is used again only where a new one would have been the same."""

    def __init__(self) -> None:
        self.workers: list[tuple[object, Worker]] = []  # each with its surroundings
        self.lock = threading.Lock()

    def take(self, wanted: object, size: int) -> list[Worker]:
        with self.lock:
            fitting = [worker for own, worker in self.workers if own == wanted]
            stale = [worker for own, worker in self.workers if own != wanted]
            self.workers = [(wanted, worker) for worker in fitting[size:]]
        for worker in stale:
            worker.close()
        threads = max(core_count() // size, 1)
        return fitting[:size] + [Worker(threads) for _ in range(size - len(fitting))]

    def give_back(self, own: object, workers: list[Worker]) -> None:
        with self.lock:
            self.workers[:0] = [(own, worker) for worker in workers]

    def close(self) -> None:
        self.take(None, 1)

    def disown(self) -> None:
        """For a fork, whose workers are its parent's."""
        self.workers, self.lock = [], threading.Lock()


IDLE = IdleWorkers()
atexit.register(IDLE.close)
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=IDLE.disown)


def run_in_pool(
    tasks: Iterator[tuple[int, Task]],
    size: int,
    run: Callable[[Worker, Task], Outcome],
    idle_seconds: float,
) -> Iterator[tuple[int, Outcome]]:
    workers = IDLE.take(context := surroundings(), size)
    done: SimpleQueue[tuple[Worker, int, Outcome | BaseException]] = SimpleQueue()

    def work(worker: Worker, index: int, task: Task) -> None:
        try:
            done.put((worker, index, run(worker, task)))
        except BaseException as error:
            done.put((worker, index, error))

    def feed(worker: Worker) -> bool:
        if item := next(tasks, None):
            threading.Thread(target=work, args=(worker, *item), daemon=True).start()
        return item is not None

    try:
        busy = sum(map(feed, workers))
        while busy:
            worker, index, outcome = done.get()
            if isinstance(outcome, BaseException):
                raise outcome
            busy -= not feed(worker)
            yield index, outcome
    except BaseException:
        for worker in workers:
            worker.close()
        raise
    for worker in workers:
        worker.rest(idle_seconds)
    IDLE.give_back(context, workers)
