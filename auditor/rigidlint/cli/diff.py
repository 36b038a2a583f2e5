"""`rigidlint diff`."""

from typing import Any

import click

from rigidlint.cli.shared import VARIANT, finish, report_options, running
from rigidlint.run.diffing import diff_sources


@click.command()
@click.argument("source")
@click.argument("converted")
@report_options
@VARIANT
def diff(source: str, converted: str, **options: Any) -> None:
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
            pictures=drawn,
        )
    finish(report, configs, options)
