"""The options and the output that the commands have in common."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from rigidlint.api import RunOptions, prepare
from rigidlint.cli.output import emit, refuse_if_input, refuse_if_precious, say
from rigidlint.config.lookup import Configs
from rigidlint.config.plugins import all_rules
from rigidlint.errors import UsageError
from rigidlint.findings.records import RANK
from rigidlint.findings.wording import plural
from rigidlint.report import text
from rigidlint.results.baseline import BaselineFiles
from rigidlint.results.reports import Summary
from rigidlint.rules.catalogue import PROFILES
from rigidlint.run.runner import DEFAULT_TIMEOUT, Runner

Command = Callable[..., None]
MODULES = {
    "json": "json_format",
    "sarif": "sarif",
    "junit": "junit",
    "github": "github",
    "html": "html",
}


def parse_packages(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs = [item.partition("=") for item in given]
    if not all(name and os.path.isdir(folder) for name, _, folder in pairs):
        raise click.BadParameter("write NAME=DIR, where DIR is a folder that exists")
    return {name: folder for name, _, folder in pairs}


def parse_variants(
    context: click.Context, option: click.Parameter, given: tuple[str, ...]
) -> dict[str, str]:
    pairs = [item.partition("=") for item in given]
    if not all(name and variant for name, _, variant in pairs):
        raise click.BadParameter("write SET=NAME, such as Physics=PhysX")
    return {name.strip(): variant.strip() for name, _, variant in pairs}


def output_options(*formats: str) -> list[Any]:
    return [
        click.option(
            "--format",
            "form",
            type=click.Choice(formats, case_sensitive=False),
            default="text",
            show_default=True,
            help="Output format.",
        ),
        click.option(
            "-o",
            "--output",
            metavar="FILE",
            help="Write the report here instead of to standard output.",
        ),
    ]


READING = [
    click.option(
        "--profile",
        type=click.Choice(list(PROFILES), case_sensitive=False),
        help="Read and judge as this engine or standard does.",
    ),
    click.option(
        "--config", metavar="FILE", help="Use this configuration instead of the nearest one."
    ),
    click.option(
        "--package",
        "packages",
        metavar="NAME=DIR",
        multiple=True,
        callback=parse_packages,
        help="Where a URDF's package:// lies.",
    ),
    click.option(
        "--timeout",
        type=float,
        default=DEFAULT_TIMEOUT,
        show_default=True,
        help="Seconds allowed for one file.",
    ),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
]
VARIANT = click.option(
    "--variant",
    "variants",
    metavar="SET=NAME",
    multiple=True,
    callback=parse_variants,
    help="Choose this variant wherever there is such a set.",
)
JUDGING = [
    click.option(
        "--select",
        metavar="RULES",
        multiple=True,
        help="Only these rules, families or peer codes, separated by commas.",
    ),
    click.option("--ignore", metavar="RULES", multiple=True, help="Not these."),
    click.option(
        "--fail-on",
        type=click.Choice(list(RANK), case_sensitive=False),
        help="The least severity that fails the run.  [default: error]",
    ),
    click.option("--baseline", metavar="FILE", help="Hide the findings recorded in this file."),
    click.option(
        "--write-baseline", metavar="FILE", help="Record today's findings, and accept them."
    ),
    click.option("-v", "--verbose", is_flag=True, help="List every finding, infos included."),
    click.option(
        "-j", "--jobs", type=int, help="Worker processes; 0 for none.  [default: one per core]"
    ),
    click.option("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler."),
]


def with_options(*options: Any) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


report_options = with_options(*output_options("text", *MODULES), *JUDGING, *READING)


@contextmanager
def running(options: dict[str, Any]) -> Iterator[tuple[Configs, Runner, BaselineFiles]]:
    """The configuration and the runner, with a progress bar if standard error is a terminal."""
    named = [
        options.get(key) for key in ("output", "baseline", "write_baseline", "config", "pairs")
    ]
    if len({os.path.realpath(path) for path in named if path}) < len(list(filter(None, named))):
        raise UsageError(
            "the report, the baseline, the configuration and the pairs need a file each"
        )
    if options["form"] == "html":
        import_module("rigidlint.report.html").require_extra()
    given: Any = {
        name: value for name, value in options.items() if name in RunOptions.__annotations__
    }
    configs, runner, baseline = prepare(
        given | {"select": options.get("select") or None, "cache": not options["no_cache"]}
    )
    if os.path.isfile(output := options["output"] or ""):
        refuse_if_precious(output)
        refuse_if_input(output, named[1:])
        runner.observers = (lambda outcome: refuse_if_input(output, outcome.used),)
    if sys.stderr and sys.stderr.isatty():
        from rigidlint.cli.progress import progress_bar

        with progress_bar() as runner.progress:
            yield configs, runner, baseline
    else:
        yield configs, runner, baseline


def publish(report: Summary, configs: Configs, options: dict[str, Any]) -> None:
    if options["form"] == "text":
        # Infos are listed where they fail the run, or were asked for by name.
        named = {word for given in options["select"] for word in given.split(",")}
        infos = configs.for_folder("").fail_on == "info" or not named.isdisjoint(all_rules())
        content = text.render(report, verbose=options["verbose"], infos=infos)
    else:
        content = import_module(f"rigidlint.report.{MODULES[options['form']]}").render(report)
    if output := options["output"]:
        refuse_if_input(output, [*configs.paths(), *(p for e in report.entries for p in e.paths)])
    emit(content, output)
    if report.recorded is not None:
        say(f"Recorded {plural(report.recorded, 'finding')} in {options['write_baseline']}.")
        for entry in report.not_accepted():
            say(f"A baseline cannot accept {entry.title}: it is {entry.status}.")


def finish(report: Summary, configs: Configs, options: dict[str, Any]) -> NoReturn:
    publish(report, configs, options)
    sys.exit(report.exit_code)
