"""One configuration as it takes effect: checked, with names expanded and overrides applied."""

import os
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

from rigidlint.compare.catalogue import DIFF_RULES
from rigidlint.config.options import Options, Overrides
from rigidlint.config.plugins import check_rules, rule_names, trial_rules
from rigidlint.errors import UsageError, unknown
from rigidlint.rules.catalogue import PROFILES
from rigidlint.rules.settings import RuleSettings


@cache
def path_patterns(patterns: tuple[str, ...]) -> Any:
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(p.replace("\\", "/").removeprefix("./") for p in patterns)
    except ValueError as error:
        raise UsageError(str(error)) from None


class Config:
    """One configuration with the overrides applied. Its paths are relative to `folder`."""

    def __init__(self, options: Options, overrides: Overrides, path: str | None = None) -> None:
        self.options, self.path = options, path
        self.folder = os.path.dirname(os.path.abspath(path)) if path else os.getcwd()
        self.fail_on = overrides.fail_on or options.fail_on
        profile = overrides.profile or options.profile
        if profile and profile not in PROFILES:
            raise unknown("profile", profile, PROFILES)
        severities = dict(PROFILES[profile]) if profile else {}
        for selector in sorted(options.severities, key=lambda key: -len(rule_names([key]))):
            severities.update(dict.fromkeys(rule_names([selector]), options.severities[selector]))
        for name, given in options.options.items():
            if name not in (known := check_rules() | trial_rules()):
                raise unknown("rule", name, known)
            for key in given.keys() - known[name].options.keys():
                raise unknown(f"option of {name}", key, known[name].options)
        selected = rule_names(options.select) if options.select is not None else None
        for names in (DIFF_RULES, trial_rules()):  # a file that speaks only of `check` leaves these
            if selected and set(names).isdisjoint(selected):
                selected += tuple(names)
        ignored = set(rule_names(options.ignore))
        if overrides.select is not None:  # as in ruff, a selection starts afresh
            selected = rule_names(overrides.select)
            ignored -= set(selected)
        ignored.update(rule_names(overrides.ignore))
        self.rules = RuleSettings(
            selected, tuple(sorted(ignored)), severities, options.options, profile
        )
        self.waived_rules = {waiver: rule_names([waiver.rule]) for waiver in options.waivers}
        for patterns in filter(None, (options.exclude, tuple(w.file for w in options.waivers))):
            path_patterns(patterns)
        self.given_packages = overrides.packages

    @cached_property
    def packages(self) -> dict[str, str]:
        own = {
            name: os.path.join(self.folder, path) for name, path in self.options.packages.items()
        }
        return {name: os.path.abspath(path) for name, path in (own | self.given_packages).items()}

    def rules_among(self, names: Iterable[str]) -> RuleSettings:
        """The settings for a command that has these rules. With none, anything would pass."""
        if not any(map(self.rules.wants, names)):
            raise UsageError("no rule of this command is selected")
        return self.rules

    def matches(self, patterns: tuple[str, ...], path: str, *, is_folder: bool = False) -> bool:
        relative = os.path.relpath(path, self.folder)
        return bool(path_patterns(patterns).match_file(relative + "/" * is_folder))

    def excludes(self, path: str, *, is_folder: bool) -> bool:
        patterns = self.options.exclude
        return bool(patterns) and self.matches(patterns, path, is_folder=is_folder)
