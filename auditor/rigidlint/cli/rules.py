"""`rigidlint rules`."""

import click

from rigidlint.cli.output import emit
from rigidlint.cli.shared import output_options, with_options
from rigidlint.config.plugins import all_rules, rule_names


@click.command()
@click.argument("name", required=False)
@with_options(*output_options("text", "json", "markdown"))
def rules(name: str | None, form: str, output: str | None) -> None:
    """List the rules, or explain one. NAME may also be a family or a peer's code."""
    from rigidlint.report import json_format, reference

    wanted = rule_names([name]) if name else all_rules()
    chosen = [rule for rule in all_rules().values() if rule.name in wanted]
    if form == "json":
        keys = ("name", "family", "severity", "summary", "explanation", "peers", "options")
        content = json_format.dump(
            {"rules": [{k: getattr(rule, k) for k in keys} for rule in chosen]}
        )
    elif form == "markdown":
        content = reference.markdown(chosen)
    else:
        content = reference.explain(chosen[0]) if len(chosen) == 1 else reference.listing(chosen)
    emit(content, output)
