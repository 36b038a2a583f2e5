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
    gc.freeze()  # or the second task would wait while all that is searched for garbage
    kept_open: list[object] = []
    while True:
        try:
            request = pickle.load(requests)
        except EOFError:
            os._exit(0)
        if isinstance(request, float):  # the run is over
            leave_after(request)
            kept_open.clear()
            continue
        task, reusable, timeout = request
        # The parent enforces the time-out. This ends a hung worker whose parent has been killed.
        leave_after(timeout + GRACE_SECONDS)
        pickle.dump("started", replies)
        replies.flush()
        opened: list[object] = []
        outcome = task.run(opened, reusable=reusable)
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(outcome, replies)
        replies.flush()
        kept_open = opened  # the next asset may use the same layers
        # Part of a scene becomes garbage only once the rest is collected.
        gc.collect(0)
        gc.collect(1)
