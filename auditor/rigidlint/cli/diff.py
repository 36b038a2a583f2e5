"""`rigidlint diff`."""

from typing import Any

import click

from rigidlint.batch.diffing import diff_sources
from rigidlint.cli.shared import finish, report_options, running


@click.command()
@click.argument("source")
@click.argument("converted")
@report_options
def diff(source: str, converted: str, **options: Any) -> None:
    """Show whether a conversion kept the physics: two files, or two folders."""
    drawn = options["form"] == "html"
    with running(options) as (configs, runner):
        report = diff_sources(
            source, converted, configs, runner, baseline=options["baseline"], pictures=drawn
        )
    finish(report, configs, options)
