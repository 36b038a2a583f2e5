"""Starting the process of a worker. This imports little, so that it can come before all else.

A worker is a fresh interpreter that speaks over pipes. Unlike those of `multiprocessing`, it needs
no `if __name__ == "__main__"` in the caller's script, and never forks a process that has threads.
"""

import os
import subprocess
import sys

START = "import sys; sys.path[:] = sys.argv[1:]; from rigidlint.run.serve import serve; serve()"
BLAS_THREADS = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS")

started_early: "list[subprocess.Popen[bytes]]" = []  # for the first worker to take over


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def start_process(
    environment: dict[str, str], folder: str | None = None
) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-c", START, *map(os.path.abspath, sys.path)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=None if os.environ.get("RIGIDLINT_DEBUG") else subprocess.DEVNULL,
        env=dict.fromkeys(BLAS_THREADS, "1") | environment,
        cwd=folder,
    )


def start_early() -> None:
    """Let a worker load its libraries on another core, while this process loads its own."""
    if core_count() > 1:
        started_early.append(start_process(dict(os.environ)))
