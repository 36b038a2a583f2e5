"""The group of commands, and how it ends."""

import os
import signal
import sys

import click

from rigidlint.cli.check import check
from rigidlint.cli.diff import diff
from rigidlint.cli.fix import fix
from rigidlint.cli.inspect import inspect
from rigidlint.cli.output import say
from rigidlint.cli.rules import rules
from rigidlint.cli.simulate import simulate
from rigidlint.errors import PluginError, UsageError
from rigidlint.version import __version__


class Commands(click.Group):
    def invoke(self, context: click.Context) -> None:
        try:
            super().invoke(context)
        except (UsageError, PluginError) as error:
            say(f"rigidlint: {error}")
            context.exit(2)
        except KeyboardInterrupt:
            context.exit(128 + signal.SIGINT)


@click.group(
    cls=Commands,
    commands=[check, fix, simulate, diff, inspect, rules],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="rigidlint")
def commands() -> None:
    """Audit the physics of OpenUSD, X3D, URDF and MJCF assets.

    Exit codes: 0 nothing at or above --fail-on, 1 findings, 2 bad usage or no scene file,
    3 something could not be checked.
    """


def run_command() -> None:
    # Leaving by an exception stops the workers too.
    for name in {"SIGTERM", "SIGHUP"} & signal.Signals.__members__.keys():
        if signal.getsignal(signal.Signals[name]) == signal.SIG_DFL:
            signal.signal(signal.Signals[name], lambda number, frame: sys.exit(128 + number))
    try:
        commands(prog_name="rigidlint")
    except OSError as error:  # click itself writes --help and --version
        say(f"rigidlint: {error}")
        os._exit(2)  # or Python would try to write them once more
