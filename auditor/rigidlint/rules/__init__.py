"""The rule engine, and one module per family of rules."""

from rigidlint.rules.findings import Fault, Faults, Finding, Severity
from rigidlint.rules.rule import Rule, rule

__all__ = ["Fault", "Faults", "Finding", "Rule", "Severity", "rule"]
