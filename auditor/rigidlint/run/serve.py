"""The main loop of a worker process."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
from importlib import import_module

GRACE_SECONDS = 10
# What every task needs. It is loaded while the first one is still on its way.
PRELOADED = ("rigidlint.run.tasks", "rigidlint.physics")


def leave_after(seconds: float) -> None:
    """Even from inside a library's own code. This replaces any earlier deadline."""
    faulthandler.dump_traceback_later(min(seconds, 1e8), exit=True)


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not mix with the replies
    # A scene is many objects that all live until its task ends, so collecting sooner is waste.
    gc.disable()
    for name in PRELOADED:
        import_module(name)
    while True:
        try:
            task, reusable, timeout, idle_seconds = pickle.load(requests)
        except EOFError:
            os._exit(0)
        pickle.dump("started", replies)
        replies.flush()
        # The parent enforces the time-out. This ends a hung worker whose parent has been killed.
        leave_after(timeout + GRACE_SECONDS)
        outcome = task.run(reusable=reusable)
        leave_after(idle_seconds)
        pickle.dump(outcome, replies)
        replies.flush()
        gc.collect(0)
