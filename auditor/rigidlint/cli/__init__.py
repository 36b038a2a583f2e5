"""The command line."""

import gc
import sys

from rigidlint.run.processes import start_early, started_early

READING_COMMANDS = ("check", "fix", "simulate", "diff", "inspect")


def main() -> None:
    if len(sys.argv) > 2 and sys.argv[1] in READING_COMMANDS:
        start_early()
    try:
        gc.disable()  # loading makes no garbage
        from rigidlint.cli.commands import run_command

        gc.freeze()
        gc.enable()
        run_command()
    finally:
        for process in started_early:  # the cache had every result
            process.kill()
