"""`rigidlint check`."""

from typing import Any

import click

from rigidlint.cli.shared import finish, report_options, running
from rigidlint.run.auditing import audit_sources


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option("--watch", is_flag=True, help="Audit again whenever a file changes, until Ctrl-C.")
@report_options
def check(paths: tuple[str, ...], watch: bool, **options: Any) -> None:
    """Audit files and folders, in any mix of formats."""
    if watch:
        from rigidlint.cli.watch import check_on_each_change

        check_on_each_change(paths, options)
    with running(options) as (configs, runner, baseline):
        report = audit_sources(paths, configs, runner, baseline, pictures=options["form"] == "html")
    finish(report, configs, options)
