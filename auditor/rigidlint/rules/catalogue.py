"""Every rule that can run: ours, and those of other packages."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any

from rigidlint.rules import (
    articulations,
    bodies,
    colliders,
    drives,
    files,
    inertia,
    joint_frames,
    joints,
    mass,
    world,
)
from rigidlint.rules.findings import Severity
from rigidlint.rules.rule import Rule

MODULES = (
    files,
    mass,
    inertia,
    bodies,
    colliders,
    joints,
    joint_frames,
    drives,
    articulations,
    world,
)

PROFILES: dict[str, dict[str, Severity]] = {
    "simready": dict.fromkeys(
        (
            "mass-implicit",
            "mass-unresolvable",
            "inertia-incomplete",
            "body-nested-unjointed",
            "joints-parallel",
            "joint-frames-apart",
            "units-missing",
            "units-mismatch",
        ),
        "error",
    ),
    "physx": {
        "collider-concave-dynamic": "error",
        "joints-parallel": "error",
        "collider-sliver": "warning",
    },
    "newton": {"joint-reversed": "error", "units-missing": "error"},
}


plugin_modules: set[str] = set()  # all that loading extensions has imported


class PluginError(Exception):
    """An installed extension cannot be loaded."""


@cache
def installed() -> Any:
    """Looked up once, since it reads every installed package's metadata."""
    return entry_points()


def load_plugins(group: str) -> list[object]:
    loaded, known = [], set(sys.modules)
    for entry in sorted(installed().select(group=group), key=lambda entry: entry.name):
        try:
            loaded.append(entry.load())
        except Exception as error:
            raise PluginError(f"cannot load the extension {entry.value}: {error}") from error
    plugin_modules.update(sys.modules.keys() - known)
    return loaded


def rules_in(sources: Iterable[object]) -> dict[str, Rule]:
    """The rules among these objects, and in those of them that are modules."""
    items = (i for s in sources for i in (vars(s).values() if isinstance(s, ModuleType) else [s]))
    rules: dict[str, Rule] = {}
    for item in items:
        if isinstance(item, Rule) and rules.setdefault(item.name, item) is not item:
            raise PluginError(f"two rules are named {item.name}")
    return rules


@cache
def check_rules() -> dict[str, Rule]:
    return rules_in([*MODULES, *load_plugins("rigidlint.rules")])
