"""A physics auditor for 3D assets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rigidlint.version import __version__

if TYPE_CHECKING:
    from rigidlint.api import audit, diff, fix, load, simulate
    from rigidlint.errors import UsageError
    from rigidlint.findings.faults import Fault
    from rigidlint.findings.records import Finding
    from rigidlint.results.reports import DiffReport, FixReport, Report
    from rigidlint.rules import rule
    from rigidlint.scene import Edit, Repair, Scene, UnreadableError, set_value

__all__ = [
    "DiffReport", "Edit", "Fault", "Finding", "FixReport", "Repair", "Report", "Scene",
    "UnreadableError", "UsageError", "__version__", "audit", "diff", "fix", "load", "rule",
    "set_value", "simulate",
]  # fmt: skip

# Imported on first use: each worker process imports this package, and needs little of it.
_HOMES = {
    **dict.fromkeys(("audit", "diff", "fix", "load", "simulate"), "api"),
    **dict.fromkeys(("DiffReport", "FixReport", "Report"), "results.reports"),
    "Fault": "findings.faults",
    "Finding": "findings.records",
    "rule": "rules",
    **dict.fromkeys(("Edit", "Repair", "Scene", "UnreadableError", "set_value"), "scene"),
    "UsageError": "errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rigidlint' has no attribute {name!r}")
    return getattr(import_module(f"rigidlint.{_HOMES[name]}"), name)
