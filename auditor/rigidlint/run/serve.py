"""The main loop of a worker process."""

import faulthandler
import gc
import os
import pickle
import signal
import sys

GRACE_SECONDS = 10


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides when to stop
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not mix with the replies
    # A scene is many objects that all live until its task ends, so collecting sooner is waste.
    gc.disable()
    while True:
        try:
            task, reusable, timeout = pickle.load(requests)
        except EOFError:
            os._exit(0)
        pickle.dump("started", replies)
        replies.flush()
        # The parent enforces the time-out. This ends a hung worker whose parent has been killed.
        faulthandler.dump_traceback_later(min(timeout + GRACE_SECONDS, 1e6), exit=True)
        pickle.dump(task.run(reusable=reusable), replies)
        faulthandler.cancel_dump_traceback_later()
        replies.flush()
        gc.collect(0)
