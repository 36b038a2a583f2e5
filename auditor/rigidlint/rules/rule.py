"""A rule: its check, with the explanation and the examples that stand beside it."""

import inspect
from collections.abc import Callable, Iterable
from typing import Any

from msgspec import Struct

from rigidlint.findings.faults import Fault
from rigidlint.findings.records import SEVERITIES, Severity
from rigidlint.rules.examples import Example

Check = Callable[..., Iterable[Fault]]


class Description(Struct, eq=False, kw_only=True):
    """What users can look up and select. The rules of `diff` are no more than this."""

    name: str
    severity: Severity
    explanation: str
    family: str
    peers: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    options: dict[str, Any] = {}

    @property
    def summary(self) -> str:
        return " ".join(self.explanation.partition("\n\n")[0].split())


class Rule(Description, kw_only=True):
    check: Check
    yields_to: tuple[str, ...] = ()


def rule(
    severity: Severity,
    *examples: Example,
    family: str = "custom",
    peers: tuple[str, ...] = (),
    yields_to: tuple[str, ...] = (),
) -> Callable[[Check], Rule]:
    """Make a rule of a function `(scene, physics, *, option=default)` that yields `Fault`s.

    The function's name is the rule's, and its docstring is the explanation. The rule stays silent
    about anything on which the report shows an error or a warning of a rule in `yields_to`.
    """
    if severity not in SEVERITIES:
        raise ValueError(f"a severity is one of {SEVERITIES}, not {severity!r}")
    return lambda check: Rule(
        name=check.__name__.replace("_", "-"),
        severity=severity,
        explanation=inspect.getdoc(check) or "",
        family=family,
        peers=peers,
        examples=examples,
        options={key.replace("_", "-"): v for key, v in (check.__kwdefaults__ or {}).items()},
        check=check,
        yields_to=yields_to,
    )
