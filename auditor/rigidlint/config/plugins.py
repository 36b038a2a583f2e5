"""The installed rules and formats: rigidlint's own, and those of other packages."""

import sys
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from types import ModuleType
from typing import Any

from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.errors import PluginError, unknown
from rigidlint.rules import trials
from rigidlint.rules.catalogue import MODULES
from rigidlint.rules.rule import Description, Rule
from rigidlint.scene import Format

plugin_modules: set[str] = set()  # all that loading extensions has imported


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


@cache
def trial_rules() -> dict[str, Rule]:
    return rules_in([trials])


def all_rules() -> dict[str, Description]:
    return {**check_rules(), **DIFF_RULES, **trial_rules()}


def rule_names(selectors: Iterable[str]) -> tuple[str, ...]:
    """The rules that these names, families and peer codes stand for."""
    aliases: dict[str, list[str]] = {}
    for rule in all_rules().values():
        for alias in (rule.name, rule.family, *rule.peers):
            aliases.setdefault(alias.lower(), []).append(rule.name)
    names = set()
    for selector in (word for text in selectors for word in text.replace(",", " ").split()):
        if selector.lower() not in aliases:
            raise unknown("rule", selector, aliases)
        names.update(aliases[selector.lower()])
    return tuple(sorted(names))


@cache
def formats() -> list[Format]:
    return [found for found in load_plugins("rigidlint.formats") if isinstance(found, Format)]
