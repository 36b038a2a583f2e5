"""The rules' own descriptions, for `rigidlint rules` and for `docs/rules.md`."""

from collections.abc import Iterable, Iterator
from difflib import unified_diff
from itertools import groupby

from rigidlint.findings.wording import number
from rigidlint.rules.catalogue import PROFILES
from rigidlint.rules.examples import USD, X3D, Example
from rigidlint.rules.rule import Description

INTRODUCTION = f"""\
# Rules

<!-- Generated: rigidlint rules --format markdown -o docs/rules.md -->

An **error** is refused by an engine, or breaks the format or physics. A **warning** is legal, but
almost always a mistake. An **info** is worth knowing, and is listed with `--verbose`.

One cause gives one finding: what only follows from another finding is left out while that one is
shown, and appears once that one is ignored, waived or in the baseline.
Where an X3D ROUTE drives a field, an error becomes a warning.

`--select` and `--ignore` take a rule's name, its family (each heading below) or a peer's code.
Options are set in the [configuration](configuration.md).

Each example shows the failing lines with `-` and the passing ones with `+`.

<details><summary>The two scenes that the examples edit</summary>

```usda
{USD}```

```xml
{X3D}```

</details>
"""


def example_lines(example: Example, context: int) -> list[str]:
    failing, passing = example.failing.splitlines(), example.passing.splitlines()
    lines = list(unified_diff(failing, passing, n=context, lineterm=""))[3:]
    return ["  ..." if line.startswith("@@") else line.rstrip() for line in lines]


def facts(rule: Description) -> str:
    options = ", ".join(f"`{name} = {number(value, 6)}`" for name, value in rule.options.items())
    profiles = ", ".join(
        f"{table[rule.name]} in `{name}`" for name, table in PROFILES.items() if rule.name in table
    )
    parts = {
        "Severity": rule.severity,
        "Profiles": profiles,
        "Peer codes": ", ".join(rule.peers),
        "Options": options,
    }
    return " ".join(f"{name}: {text}." for name, text in parts.items() if text)


def explain(rule: Description) -> str:
    lines = [f"{rule.name} ({rule.family})", facts(rule).replace("`", ""), "", rule.explanation]
    for example in rule.examples:
        lines += [
            "",
            f"In a {example.suffix} file, - fails and + passes:",
            *example_lines(example, 4),
        ]
    return "\n".join([*lines, ""])


def listing(rules: Iterable[Description]) -> str:
    lines = []
    for family, members in groupby(rules, lambda rule: rule.family):
        lines += [
            family,
            *(f"  {rule.name:27} {rule.severity:8} {rule.summary}" for rule in members),
            "",
        ]
    return "\n".join(lines)


def sections(rules: Iterable[Description]) -> Iterator[str]:
    for family, members in groupby(rules, lambda rule: rule.family):
        yield f"## {family}"
        for rule in members:
            yield from (f"### {rule.name}", rule.explanation, facts(rule))
            yield from (
                "\n".join(["```diff", *example_lines(example, 2), "```"])
                for example in rule.examples
            )


def markdown(rules: Iterable[Description]) -> str:
    return "\n\n".join([INTRODUCTION.rstrip(), *sections(rules)]) + "\n"
