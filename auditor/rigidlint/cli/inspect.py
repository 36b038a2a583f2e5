"""`rigidlint inspect`."""

import sys
from typing import Any

import click

from rigidlint.cli.shared import READING, emit, output_options, running, with_options
from rigidlint.report import ledger
from rigidlint.report.common import escape_controls
from rigidlint.results.reports import UNCHECKED
from rigidlint.run.auditing import audit_sources


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, readable=False))
@with_options(*output_options("text", "json", "html"), *READING)
def inspect(file: str, **options: Any) -> None:
    """Show a scene's body tree, and what each body weighs and why."""
    drawn = options["form"] == "html"
    select = () if drawn else ("reference-unresolved",)
    with running(options | {"select": select}) as (configs, runner, baseline):
        report = audit_sources(
            [file],
            configs,
            runner,
            baseline,
            ledger="volumes" if options["form"] == "json" else "masses",
            pictures=drawn,
        )
    result = report.files[0]
    if drawn:
        from rigidlint.report import html

        emit(html.render(report), options["output"])
    elif options["form"] == "json":
        from rigidlint.report import json_format

        emit(json_format.render_ledger(result), options["output"])
    elif result.ledger:
        emit(ledger.render(result.path, result.ledger), options["output"])
    if result.status in UNCHECKED:
        click.echo(escape_controls(f"{result.path}: {result.status}: {result.reason}"), err=True)
        sys.exit(3)
