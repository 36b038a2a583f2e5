"""`rigidlint diff`."""

from typing import Any

import click

from rigidlint.cli.shared import VARIANT, finish, report_options, running
from rigidlint.run.diffing import diff_sources


@click.command()
@click.argument("source", required=False)
@click.argument("converted", required=False)
@click.option(
    "--pairs", metavar="FILE", help="A table with a source and a converted path on each line."
)
@report_options
@VARIANT
def diff(source: str | None, converted: str | None, **options: Any) -> None:
    """Show whether a conversion kept the physics: two files, or two folders."""
    drawn = options["form"] == "html"
    with running(options) as (configs, runner, baseline):
        report = diff_sources(
            source,
            converted,
            configs,
            runner,
            baseline,
            variants=options["variants"],
            table=options["pairs"],
            pictures=drawn,
        )
    finish(report, configs, options)
