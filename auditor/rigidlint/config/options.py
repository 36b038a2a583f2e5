"""Configuration: `rigidlint.toml`, or `[tool.rigidlint]` in `pyproject.toml`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from rigidlint.compare.catalogue import Tolerances
from rigidlint.errors import UsageError, unknown
from rigidlint.findings.records import RANK, Severity

FailOn = Literal["error", "warning", "info", "never"]
Words = Annotated[str, Meta(pattern=r"\S")]
FILE_NAMES = (".rigidlint.toml", "rigidlint.toml", "pyproject.toml")


class Waiver(Struct, frozen=True, forbid_unknown_fields=True):
    rule: Words
    reason: Words
    file: str = "*"
    object: str = "*"
    field: str = "*"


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
            table_type = {"tolerances": Tolerances, "waivers": Waiver}.get(stray[2], Options)
            raise unknown("key", stray[1], table_type.__struct_encode_fields__) from None
        raise UsageError(str(error).replace("$.", "")) from None
