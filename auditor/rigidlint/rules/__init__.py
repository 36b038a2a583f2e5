"""The rule engine, and one module per family of rules."""

from rigidlint.rules.rule import Rule, rule

__all__ = ["Rule", "rule"]
