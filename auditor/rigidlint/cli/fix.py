"""`rigidlint fix`."""

from typing import Any

import click

from rigidlint.cli.shared import finish, report_options, running
from rigidlint.run.fixing import fix_sources


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--unsafe", is_flag=True, help="Also make the repairs that rest on an assumption.")
@click.option("--write", is_flag=True, help="Write the repairs into the files.")
@click.option("--overlay", is_flag=True, help="Write NAME.fixed.usda over each USD asset instead.")
@report_options
def fix(paths: tuple[str, ...], unsafe: bool, write: bool, overlay: bool, **options: Any) -> None:
    """Show repairs as a diff. Nothing is written without --write or --overlay."""
    drawn = options["form"] == "html"
    with running(options) as (configs, runner, baseline):
        report = fix_sources(
            paths,
            configs,
            runner,
            baseline,
            unsafe=unsafe,
            write=write,
            overlay=overlay,
            pictures=drawn,
        )
    finish(report, configs, options)
