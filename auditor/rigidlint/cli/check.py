"""`rigidlint check`."""

from typing import Any

import click

from rigidlint.cli.shared import finish, report_options, running
from rigidlint.run.auditing import audit_sources


@click.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@report_options
def check(paths: tuple[str, ...], **options: Any) -> None:
    """Audit files and folders, in any mix of formats."""
    drawn = options["form"] == "html"
    with running(options) as (configs, runner, baseline):
        report = audit_sources(
            paths,
            configs,
            runner,
            baseline,
            pictures=drawn,
        )
    finish(report, configs, options)
