"""The functions of the public API."""

import os
from collections.abc import Iterable, Mapping
from types import UnionType
from typing import TypedDict, Unpack

from rigidlint.config.lookup import Configs
from rigidlint.config.options import FailOn, Overrides
from rigidlint.errors import OptionError, UsageError, unknown
from rigidlint.findings.records import RANK
from rigidlint.results.baseline import BaselineFiles
from rigidlint.results.reports import DiffReport, FixReport, Report
from rigidlint.rules.catalogue import PROFILES
from rigidlint.run.auditing import audit_sources
from rigidlint.run.diffing import diff_sources
from rigidlint.run.fixing import fix_sources
from rigidlint.run.runner import DEFAULT_TIMEOUT, Runner
from rigidlint.run.simulating import simulate_sources
from rigidlint.run.sources import format_for, read_scenes
from rigidlint.run.variants import Offered, pinned, require_offered
from rigidlint.scene import Reading, Scene, UnreadableError
from rigidlint.scene.engines import ENGINES

PathLike = str | os.PathLike[str]


class RunOptions(TypedDict, total=False):
    """As on the command line."""

    select: str | Iterable[str] | None
    ignore: str | Iterable[str]
    profile: str | None
    fail_on: FailOn | None
    config: PathLike | None
    baseline: PathLike | None
    write_baseline: PathLike | None
    packages: Mapping[str, PathLike]
    jobs: int | None
    timeout: float
    cache: bool
    cluster: str | None


# Those options for which a wrong type would fail somewhere far from the call.
TYPES: dict[str, tuple[type | UnionType, str]] = {
    "select": (Iterable | None, "a rule's name or several"),
    "ignore": (Iterable, "a rule's name or several"),
    "packages": (Mapping, "a mapping from names to folders"),
    "jobs": (int | None, "a whole number"),
    "timeout": (int | float, "a number of seconds"),
    **dict.fromkeys(("profile", "fail_on", "cluster"), (str | None, "a name")),
    **dict.fromkeys(("config", "baseline", "write_baseline"), (str | os.PathLike | None, "a path")),
}


def _names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(map(str, given))


def _text(path: PathLike | None) -> str | None:
    try:
        return None if path is None else os.fsdecode(os.fsencode(path))
    except UnicodeError:
        raise UsageError(f"{path!a} is not a valid file name") from None


def _source(source: object) -> object:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if isinstance(source, Scene) or format_for(source):
        return source
    raise TypeError(
        f"expected a path, a Usd.Stage, an x3d.X3D or a Scene, not {type(source).__name__}"
    )


def _sources(source: object, more: Iterable[object]) -> list[object]:
    several = isinstance(source, Iterable) and not isinstance(source, str | bytes)
    return [_source(item) for item in (*(source if several else [source]), *more)]  # type: ignore[misc]


def prepare(options: RunOptions) -> tuple[Configs, Runner, BaselineFiles]:
    for name in options.keys() - RunOptions.__annotations__.keys():
        raise OptionError(str(unknown("option", name, RunOptions.__annotations__)))
    for name, (kinds, wanted) in TYPES.items():
        if name in options and not isinstance(given := dict(options)[name], kinds):
            raise OptionError(f"{name} takes {wanted}, not {given!r}; leave it out for its default")
    select, fail_on, jobs = options.get("select"), options.get("fail_on"), options.get("jobs")
    timeout = options.get("timeout", DEFAULT_TIMEOUT)
    if fail_on is not None and fail_on not in RANK:
        raise unknown("threshold", fail_on, RANK)
    if (jobs or 0) < 0 or not timeout > 0:
        raise UsageError("jobs must be 0 or more, and timeout above 0")
    overrides = Overrides(
        None if select is None else _names(select),
        _names(options.get("ignore", ())),
        options.get("profile"),
        fail_on,
        {name: os.fspath(folder) for name, folder in options.get("packages", {}).items()},
    )
    runner = Runner(
        jobs=jobs, timeout=timeout, cache=options.get("cache", True), cluster=options.get("cluster")
    )
    baseline = BaselineFiles(_text(options.get("baseline")), _text(options.get("write_baseline")))
    if all(baseline):
        raise UsageError("give --baseline or --write-baseline, not both")
    return Configs(overrides, _text(options.get("config"))), runner, baseline


def audit(source: object, *more: object, **options: Unpack[RunOptions]) -> Report:
    """Check files and folders, a `Usd.Stage`, an `x3d.X3D` or a `Scene`, or a list of them.

    A file that cannot be read is a result, not an exception. Raises `UsageError` for bad options
    and where there is nothing to audit.
    """
    return audit_sources(_sources(source, more), *prepare(options))


def diff(
    source: object = None,
    converted: object = None,
    *,
    pairs: PathLike | None = None,
    variants: Mapping[str, str] | None = None,
    **options: Unpack[RunOptions],
) -> DiffReport:
    """Compare the physics of two scenes, or of the files in two folders.

    `pairs` is a table of source and converted paths. `variants` gives the variant to choose, by
    the name of its set.
    """
    ours, theirs = (
        None if side is None and pairs else _source(side) for side in (source, converted)
    )
    return diff_sources(
        ours, theirs, *prepare(options), variants=dict(variants or {}), table=_text(pairs)
    )


def fix(
    source: PathLike | Iterable[PathLike],
    *more: PathLike,
    unsafe: bool = False,
    write: bool = False,
    overlay: bool = False,
    **options: Unpack[RunOptions],
) -> FixReport:
    """Work out repairs for files and folders. Only `write` or `overlay` writes any file."""
    paths = _sources(source, more)
    if not all(isinstance(path, str) for path in paths):
        raise TypeError("only files can be repaired, and not objects in memory")
    return fix_sources(
        list(map(str, paths)), *prepare(options), unsafe=unsafe, write=write, overlay=overlay
    )


def simulate(
    source: object,
    *more: object,
    variants: Mapping[str, str] | None = None,
    **options: Unpack[RunOptions],
) -> Report:
    """Try in an engine whatever `audit` takes."""
    return simulate_sources(
        _sources(source, more), *prepare(options), variants=dict(variants or {})
    )


def load(
    source: object,
    *,
    packages: Mapping[str, PathLike] | None = None,
    variants: Mapping[str, str] | None = None,
    profile: str | None = None,
) -> Scene:
    """The scene graph of a file, a `Usd.Stage` or an `x3d.X3D`. Raises `UnreadableError`."""
    given = _source(source)
    if profile and profile not in PROFILES:
        raise unknown("profile", profile, PROFILES)
    folders = {name: os.fspath(folder) for name, folder in (packages or {}).items()}
    reading = Reading(folders, ENGINES.get(profile or ""))
    offered: Offered = {}
    try:
        scene, _ = pinned(next(read_scenes(given, reading)), variants or {}, offered)
    except UnreadableError as error:
        raise UnreadableError(
            f"{given if isinstance(given, str) else type(given).__name__}: {error}"
        ) from None
    require_offered(variants or {}, [offered])
    return scene
