"""`rigidlint check --watch`."""

import os
import time
from contextlib import closing
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NoReturn

import click
from msgspec.structs import replace

from rigidlint.cli.output import say
from rigidlint.cli.shared import publish, running
from rigidlint.config.lookup import Configs
from rigidlint.errors import UsageError
from rigidlint.results.reports import Report
from rigidlint.run.auditing import audit_sources
from rigidlint.run.parts import survey_task
from rigidlint.run.runner import Runner
from rigidlint.run.watching import Watch


def warm_up(report: Report, configs: Configs, runner: Runner) -> None:
    """Have a worker load each format's libraries now, so that the first save need not wait."""
    smallest_last = sorted(
        (file for file in report.files if file.status in ("passed", "failed")),
        key=lambda file: -file.colliders - file.bodies,
    )
    paths = {file.format: os.path.abspath(file.path) for file in smallest_last}.values()
    quiet = replace(runner, jobs=runner.jobs and 1, cache=False, progress=None)
    for path in paths:
        list(quiet.run([survey_task(path, configs)]))


class WatchedCheck:
    def __init__(self, paths: tuple[str, ...], options: dict[str, Any], scratch: Path) -> None:
        """`scratch` is a folder for the results that `--no-cache` keeps out of the cache."""
        self.paths, self.options, self.scratch = paths, options, scratch
        self.watch = Watch(paths)
        self.watch.rest_on(filter(None, (options["config"], options["baseline"])))
        self.has_reported = False

    def report(self) -> None:
        """Audit again while that leads to new folders, in which a change may have been missed."""
        is_whole = False
        while not is_whole:
            with running(self.options) as (configs, runner, baseline):
                if not runner.cache:
                    runner.cache, runner.cache_folder = True, self.scratch
                runner.idle_seconds = inf
                runner.observers += (lambda outcome: self.watch.rest_on(outcome.used),)
                try:
                    drawn = self.options["form"] == "html"
                    report = audit_sources(self.paths, configs, runner, baseline, pictures=drawn)
                finally:
                    is_whole = not self.watch.extend(configs.asked)
        if not self.has_reported:
            warm_up(report, configs, runner)
        click.clear()
        publish(report, configs, self.options)
        self.has_reported = True

    def repeat(self) -> NoReturn:
        while True:
            try:
                self.report()
            except UsageError as error:  # such as a configuration that is half typed
                if not self.has_reported:
                    raise
                say(f"rigidlint: {error}")
            for folder in sorted(self.watch.unwatched):
                say(f"rigidlint: {folder} is not watched, since its name is not UTF-8")
            say(f"{time.strftime('%X')} Watching for changes. Ctrl-C stops.")
            self.watch.wait()


def check_on_each_change(paths: tuple[str, ...], options: dict[str, Any]) -> NoReturn:
    if options["write_baseline"]:
        raise UsageError("--watch would accept every new finding with --write-baseline")
    with TemporaryDirectory(prefix="rigidlint") as scratch:
        check = WatchedCheck(paths, options, Path(scratch))
        with closing(check.watch):
            check.repeat()
