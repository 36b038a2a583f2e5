"""`rigidlint check`."""

from typing import Any

import click

from rigidlint.batch.auditing import audit_sources
from rigidlint.cli.shared import finish, report_options, running


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@report_options
def check(paths: tuple[str, ...], **options: Any) -> None:
    """Audit files and folders, in any mix of formats."""
    drawn = options["form"] == "html"
    with running(options) as (configs, runner):
        report = audit_sources(
            paths,
            configs,
            runner,
            baseline=options["baseline"],
            ledger="masses" if drawn else None,
            pictures=drawn,
        )
    finish(report, configs, options)
