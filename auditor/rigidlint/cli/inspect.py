"""`rigidlint inspect`."""

import sys
from typing import Any

import click

from rigidlint.cli.output import emit, say
from rigidlint.cli.shared import READING, VARIANT, output_options, running, with_options
from rigidlint.inspect.records import LedgerDetail
from rigidlint.report import ledger
from rigidlint.results.reports import UNCHECKED
from rigidlint.run.auditing import inspect_file


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False))
@with_options(*output_options("text", "json", "html"), *READING, VARIANT)
def inspect(file: str, **options: Any) -> None:
    """Show a scene's body tree, and what each body weighs and why."""
    drawn = options["form"] == "html"
    detail: LedgerDetail = "volumes" if options["form"] == "json" else "masses"
    with running(options) as (configs, runner, _):
        report = inspect_file(file, configs, runner, options["variants"], detail, pictures=drawn)
    result = report.files[0]
    if drawn:
        from rigidlint.report import html

        emit(html.render(report, first_tab="ledger"), options["output"])
    elif options["form"] == "json":
        from rigidlint.report import json_format

        emit(json_format.render_ledger(result), options["output"])
    elif result.ledger:
        emit(ledger.render(result.path, result.ledger, result.unexamined), options["output"])
    if result.status in UNCHECKED:
        say(f"{result.path}: {result.status}: {result.reason}")
        sys.exit(3)
