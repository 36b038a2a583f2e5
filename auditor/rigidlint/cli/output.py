"""Writing a report, and never over anything that matters."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import click

from rigidlint.config.options import FILE_NAMES
from rigidlint.errors import UsageError
from rigidlint.paths import same_file, write_atomically
from rigidlint.report.common import escape_controls, without_commands
from rigidlint.results.stored import is_baseline
from rigidlint.run.sources import format_of, is_companion


def say(message: str) -> None:
    """One line on standard error, if there is one."""
    with suppress(OSError):
        click.echo(without_commands(escape_controls(message)), err=True)


def refuse_if_input(output: str, inputs: Iterable[str | None]) -> None:
    if any(path and same_file(output, path) for path in inputs):
        raise UsageError(f"{output} is one of this run's inputs, and was not overwritten")


def refuse_if_precious(output: str) -> None:
    """Whether or not this run reads it."""
    if not os.path.isfile(output):
        return
    real = os.path.realpath(output)
    if format_of(output) or format_of(real) or is_companion(real):
        kind = "an asset"
    elif os.path.basename(output) in FILE_NAMES or os.path.basename(real) in FILE_NAMES:
        kind = "a configuration"
    elif is_baseline(output):
        kind = "a baseline"
    else:
        return
    raise UsageError(f"{output} is {kind}, and was not overwritten")


def to_standard_output(content: str) -> None:
    if sys.stdout is None:
        raise UsageError("the report cannot be written: standard output is closed")
    try:
        if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
            encoding = sys.stdout.encoding
            click.echo(content.encode(encoding, "replace").decode(encoding), nl=False)
        else:
            click.echo(click.unstyle(content).encode(errors="replace"), nl=False)
    except OSError as error:
        # Python would try to write the rest once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        cause = (
            "standard output was closed early"
            if isinstance(error, BrokenPipeError)
            else error.strerror
        )
        raise UsageError(f"the report cannot be written: {cause}") from None


def emit(content: str, output: str | None) -> None:
    if not output or output == "-":
        to_standard_output(content)
        return
    refuse_if_precious(output)
    data = click.unstyle(content).encode(errors="replace")
    try:
        if os.path.exists(output) and (not os.path.isfile(output) or output.startswith("/dev/")):
            Path(output).write_bytes(data)  # a pipe or a device, which cannot be replaced
        else:
            write_atomically(output, data)
    except OSError as error:
        raise UsageError(f"{output} cannot be written: {error.strerror}") from None
