"""Each rule's own examples, and the page that is generated from them."""

import pytest

from helpers import ROOT, audit, cli, loud
from rigidlint.config.plugins import check_rules

EXAMPLES = [
    pytest.param(rule.name, example, id=rule.name + example.suffix)
    for rule in check_rules().values()
    for example in rule.examples
]


@pytest.mark.parametrize(("name", "example"), EXAMPLES)
def test_example(name, example, write):
    for other, content in example.beside.items():
        write(other, content)
    failing = audit(write("failing" + example.suffix, example.failing), profile=example.profile)
    passing = audit(write("passing" + example.suffix, example.passing), profile=example.profile)
    assert name in [finding.rule for finding in failing.findings]
    assert passing.files[0].status == "passed"
    assert name not in [f.rule for f in passing.findings if "default inertia" not in f.message]
    assert loud(passing) == []


def test_every_rule_has_examples_and_an_explanation():
    assert [
        name for name, rule in check_rules().items() if not (rule.examples and rule.summary)
    ] == []


def test_rules_yield_only_to_rules_that_exist():
    assert {
        name for rule in check_rules().values() for name in rule.yields_to
    } <= check_rules().keys()


def test_reference_page_is_current():
    assert (ROOT / "docs/rules.md").read_text("utf-8") == cli(
        "rules", "--format", "markdown"
    ).stdout
