"""`rigidlint simulate`."""

from typing import Any

import click

from rigidlint.cli.shared import VARIANT, finish, report_options, running
from rigidlint.run.simulating import simulate_sources


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@report_options
@VARIANT
def simulate(paths: tuple[str, ...], **options: Any) -> None:
    """Try each asset in PhysX or MuJoCo: load, rest, drop, hold and move it."""
    drawn = options["form"] == "html"
    with running(options) as (configs, runner, baseline):
        report = simulate_sources(
            paths, configs, runner, baseline, variants=options["variants"], pictures=drawn
        )
    finish(report, configs, options)
