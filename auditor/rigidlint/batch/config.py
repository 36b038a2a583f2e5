"""Configuration: `rigidlint.toml`, or `[tool.rigidlint]` in `pyproject.toml`."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from rigidlint.batch.errors import UsageError, unknown
from rigidlint.compare.catalogue import DIFF_RULES, Tolerances
from rigidlint.rules.catalogue import PROFILES, check_rules
from rigidlint.rules.engine import RuleSettings
from rigidlint.rules.findings import RANK, Severity
from rigidlint.rules.rule import Description

FailOn = Literal["error", "warning", "info", "never"]
Words = Annotated[str, Meta(pattern=r"\S")]
FILE_NAMES = (".rigidlint.toml", "rigidlint.toml", "pyproject.toml")


class Waiver(Struct, frozen=True, forbid_unknown_fields=True):
    rule: Words
    reason: Words
    file: str = "*"
    object: str = "*"


class Options(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    """A configuration file, as it is written."""

    select: tuple[str, ...] | None = None
    ignore: tuple[str, ...] = ()
    profile: str | None = None
    fail_on: FailOn = "error"
    exclude: tuple[str, ...] = ()
    severities: dict[str, Severity] = {}
    options: dict[str, dict[str, Annotated[float, Meta(ge=0)]]] = {}
    tolerances: Tolerances = Tolerances()
    packages: dict[str, str] = {}
    waivers: tuple[Waiver, ...] = ()


class Overrides(Struct, frozen=True):
    """What the command line, or the caller, says. It wins over a file."""

    select: Sequence[str] | None = None
    ignore: Sequence[str] = ()
    profile: str | None = None
    fail_on: FailOn | None = None
    packages: dict[str, str] = {}


def all_rules() -> dict[str, Description]:
    return {**check_rules(), **DIFF_RULES}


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
            if name not in check_rules():
                raise unknown("rule", name, check_rules())
            for key in given.keys() - check_rules()[name].options.keys():
                raise unknown(f"option of {name}", key, check_rules()[name].options)
        selected = rule_names(options.select) if options.select is not None else None
        if selected and DIFF_RULES.keys().isdisjoint(selected):
            selected += tuple(DIFF_RULES)  # a file that speaks only of `check` leaves `diff` whole
        ignored = set(rule_names(options.ignore))
        if overrides.select is not None:  # as in ruff, a selection starts afresh
            selected = rule_names(overrides.select)
            ignored -= set(selected)
        ignored.update(rule_names(overrides.ignore))
        self.rules = RuleSettings(selected, tuple(sorted(ignored)), severities, options.options)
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


def read_options(path: str) -> Options | None:
    """None for a `pyproject.toml` that has no table of ours."""
    import tomllib

    try:
        data = Path(path).read_bytes()
        shared = os.path.basename(path) == "pyproject.toml"
        if shared and b"rigidlint" not in data:
            return None
        table: Any = tomllib.loads(data.decode("utf-8-sig"))
        tools = table["tool"] if isinstance(table.get("tool"), dict) else {}
        if shared or (table.keys() == {"tool"} and "rigidlint" in tools):
            table = tools.get("rigidlint")
        return None if table is None else msgspec.convert(table, Options)
    except OSError as error:
        raise UsageError(f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError("it is not UTF-8, as TOML must be") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"it is not valid TOML: {error}") from None
    except msgspec.ValidationError as error:
        if level := re.match(r"Invalid enum value '(.*)'", str(error)):
            raise unknown("severity", level[1], RANK.keys() - {level[1]}) from None
        if stray := re.match(
            r"Object contains unknown field `(.*?)`(?: - at `\$\.(\w+))?", str(error)
        ):
            holder = {"tolerances": Tolerances, "waivers": Waiver}.get(stray[2], Options)
            raise unknown("key", stray[1], holder.__struct_encode_fields__) from None
        raise UsageError(str(error).replace("$.", "")) from None


class Configs:
    """Finds the nearest configuration above each file, or else that of the working directory."""

    def __init__(self, overrides: Overrides, path: str | None = None) -> None:
        self.overrides = overrides
        self.plain = Config(Options(), overrides)
        self.nearest: dict[str, Config | None] = {}
        self.given = self.load(path) if path else None
        if path and not self.given:
            raise UsageError(f"{path}: it has no [tool.rigidlint] table")

    def load(self, path: str) -> Config | None:
        try:
            options = read_options(path)
            return Config(options, self.overrides, path) if options else None
        except UsageError as error:
            raise UsageError(f"{path}: {error}") from None

    def search(self, folder: str) -> Config | None:
        if folder not in self.nearest:
            paths = (os.path.join(folder, name) for name in FILE_NAMES)
            found = next(filter(None, map(self.load, filter(os.path.isfile, paths))), None)
            parent = os.path.dirname(folder)
            self.nearest[folder] = found or (self.search(parent) if parent != folder else None)
        return self.nearest[folder]

    def for_folder(self, folder: str) -> Config:
        found = self.given or self.search(os.path.abspath(folder)) or self.search(os.getcwd())
        return found or self.plain

    def for_source(self, source: object) -> Config:
        return self.for_folder(os.path.dirname(source) if isinstance(source, str) else "")
