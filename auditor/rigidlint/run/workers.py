"""A worker process, so that a crash or a hang costs one file's result and no more."""

import os
import pickle
import signal
import subprocess
import threading
import time
from contextlib import suppress
from math import inf

from rigidlint.config.plugins import formats
from rigidlint.run.processes import start_process, started_early
from rigidlint.run.tasks import Outcome, Task

IDLE_MARGIN = 5.0  # seconds. A process that is this close to leaving gets no more tasks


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
    """Starts its process when first needed, and again once that has failed or left."""

    def __init__(
        self, threads: int, folder: str | None = None, variables: dict[str, str] | None = None
    ) -> None:
        self.threads, self.folder, self.variables = threads, folder, variables or {}
        self.process: subprocess.Popen[bytes] | None = None
        self.usable_until = inf
        self.closed = False
        self.lock = threading.Lock()

    def start(self) -> subprocess.Popen[bytes]:
        if self.process and (self.process.poll() is not None or time.time() > self.usable_until):
            self.stop()
        with self.lock:
            if self.closed:
                raise InterruptedError
            self.process, self.usable_until = self.process or self.new_process(), inf
            return self.process

    def new_process(self) -> subprocess.Popen[bytes]:
        with suppress(IndexError):
            return started_early.pop()
        limits = {f.thread_variable: str(self.threads) for f in formats() if f.thread_variable}
        return start_process(limits | os.environ | self.variables, self.folder)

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

    def rest(self, seconds: float) -> None:
        """Its process closes all files, and leaves unless it gets a task within this time."""
        self.usable_until = time.time() + seconds - IDLE_MARGIN
        if self.process and self.process.stdin:
            with suppress(OSError):
                pickle.dump(seconds, self.process.stdin)
                self.process.stdin.flush()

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
