"""Worker processes, so that a crash or a hang costs one file's result and no more.

They are fresh interpreters that speak over pipes. Unlike those of `multiprocessing`, they need
no `if __name__ == "__main__"` in the caller's script, and never fork a process that has threads.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue

from rigidlint.config.plugins import formats
from rigidlint.run.tasks import Outcome, Task

START = "import sys; sys.path[:] = sys.argv[1:]; from rigidlint.run.serve import serve; serve()"
BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def library_variables() -> dict[str, str]:
    """The environment variables that can change what a format's library reads."""
    prefixes = tuple(prefix for found in formats() for prefix in found.variables)
    return {name: os.environ[name] for name in sorted(os.environ) if name.startswith(prefixes)}


def death(code: int) -> str:
    if code >= 0:
        return f"the process that read it stopped with exit code {code}"
    memory = ", perhaps for lack of memory" if -code == signal.SIGKILL else ""
    return f"the process that read it crashed ({signal.strsignal(-code)}{memory})"


class Worker:
    """Starts its process when first needed, and again after each failure."""

    def __init__(
        self, threads: int, folder: str | None = None, variables: dict[str, str] | None = None
    ) -> None:
        self.threads, self.folder, self.variables = threads, folder, variables or {}
        self.process: subprocess.Popen[bytes] | None = None
        self.closed = False
        self.lock = threading.Lock()

    def start(self) -> subprocess.Popen[bytes]:
        with self.lock:
            if self.closed:
                raise InterruptedError
            if not self.process:
                limits = dict.fromkeys(BLAS_THREADS, "1") | {
                    f.thread_variable: str(self.threads) for f in formats() if f.thread_variable
                }
                self.process = subprocess.Popen(
                    [sys.executable, "-c", START, *map(os.path.abspath, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=None if os.environ.get("RIGIDLINT_DEBUG") else subprocess.DEVNULL,
                    env=limits | os.environ | self.variables,
                    cwd=self.folder,
                )
            return self.process

    def run(self, task: Task, *, timeout: float, reusable: bool) -> Outcome:
        process, late = self.start(), threading.Event()
        assert process.stdin and process.stdout

        def expire() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(min(timeout, threading.TIMEOUT_MAX), expire)
        try:
            pickle.dump((task, reusable, timeout), process.stdin)
            process.stdin.flush()
            pickle.load(process.stdout)  # it has started up, so the clock is fair
            timer.start()
            outcome: Outcome = pickle.load(process.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            self.stop()
            return task.failure(
                f"it timed out after {timeout:g} s" if late.is_set() else death(process.returncode)
            )
        finally:
            timer.cancel()
        timer.join()
        if late.is_set():  # the answer and the deadline crossed
            self.stop()
        return outcome

    def stop(self) -> None:
        with self.lock:
            process, self.process = self.process, None
            if process:
                process.kill()
                with suppress(OSError), process:
                    pass

    def close(self) -> None:
        self.closed = True
        self.stop()


def run_in_pool(
    tasks: Iterator[tuple[int, Task]], size: int, *, timeout: float, reusable: bool
) -> Iterator[tuple[int, Outcome]]:
    workers = [Worker(threads=max(core_count() // size, 1)) for _ in range(size)]
    done: SimpleQueue[tuple[Worker, int, Outcome | BaseException]] = SimpleQueue()

    def work(worker: Worker, index: int, task: Task) -> None:
        try:
            done.put((worker, index, worker.run(task, timeout=timeout, reusable=reusable)))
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
            yield index, outcome
            busy -= not feed(worker)
    finally:
        for worker in workers:
            worker.close()
