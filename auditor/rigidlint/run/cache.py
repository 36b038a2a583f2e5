"""Results kept between runs. Whatever goes wrong here costs only time."""

import os
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path

import msgspec
import xxhash

from rigidlint.config.plugins import check_rules, formats, plugin_modules
from rigidlint.run.digests import digest
from rigidlint.run.tasks import Outcome, Task
from rigidlint.run.workers import library_variables
from rigidlint.scene.formats import stamp

MAX_BYTES = 256 << 20
BUSY_SECONDS = 2.0
TABLE = "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, used REAL, value BLOB)"
EVICT = """DELETE FROM results WHERE key IN (SELECT key FROM (
    SELECT key, SUM(LENGTH(value)) OVER (ORDER BY used DESC, key) AS total FROM results
) WHERE total > ?)"""


def cache_folder() -> Path:
    if chosen := os.environ.get("RIGIDLINT_CACHE_DIR"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("rigidlint")


def is_loose(file: str | None) -> bool:
    """Whether a module's file is outside Python and its packages, so that no version covers it."""
    return file is not None and not file.startswith((sys.prefix, sys.base_prefix))


@cache
def code_fingerprint() -> bytes:
    """Every installed package's version, and the source files of our own and of extensions."""
    facts: list[object] = [sys.version]
    for folder in sys.path:
        with suppress(OSError):
            facts += sorted(name for name in os.listdir(folder or ".") if name.endswith("-info"))
    functions = [*(rule.check for rule in check_rules().values()), *(f.read for f in formats())]
    helpers = (n for n in plugin_modules if is_loose(getattr(sys.modules.get(n), "__file__", None)))
    for name in sorted(
        {n.partition(".")[0] for n in (*(f.__module__ for f in functions), *helpers)}
    ):
        module = sys.modules[name]
        files = [str(f) for top in getattr(module, "__path__", ()) for f in Path(top).rglob("*.py")]
        facts += [(file, stamp(file)) for file in sorted(files or [str(module.__file__)])]
    return xxhash.xxh3_128_digest(ascii(facts).encode())


class Cache:
    """Short transactions on one SQLite file, so that two runs can share it."""

    def __init__(self, folder: Path | None = None) -> None:
        self.path = (folder or cache_folder()) / "results.sqlite"
        # A format may look for a bare file name in the working directory too.
        self.context = code_fingerprint() + ascii((library_variables(), os.getcwd())).encode()
        self.fresh: dict[bytes, bytes] = {}
        self.hits: list[bytes] = []

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        connection = sqlite3.connect(":memory:")
        try:
            with suppress(OSError):
                self.path.parent.mkdir(parents=True, exist_ok=True)
            with suppress(sqlite3.Error):
                connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS)
            with closing(connection), connection:
                yield connection
        except sqlite3.Error as error:
            if error.sqlite_errorcode in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self.path.unlink()

    def key(self, task: Task) -> bytes:
        return xxhash.xxh3_128_digest(self.context + ascii(task).encode())

    def look_up(self, tasks: list[Task]) -> dict[int, Outcome]:
        """By index, the outcomes whose files are all as they were."""
        stored, found, current = {}, {}, cache(digest)
        with self.database() as database:
            for index, key in enumerate(map(self.key, tasks)):
                for (value,) in database.execute("SELECT value FROM results WHERE key = ?", (key,)):
                    stored[index] = key, value
        for index, (key, value) in stored.items():
            if isinstance(value, bytes) and value[:16] == xxhash.xxh3_128_digest(key + value[16:]):
                outcome = msgspec.msgpack.decode(value[16:], type=Outcome)
                if all(current(path) == seen for path, seen in outcome.digests or ()):
                    found[index] = outcome
                    self.hits.append(key)
        return found

    def store(self, task: Task, outcome: Outcome) -> None:
        if outcome.digests is not None:
            with suppress(UnicodeError):  # a file name that is not valid text
                key, packed = self.key(task), msgspec.msgpack.encode(outcome)
                self.fresh[key] = xxhash.xxh3_128_digest(key + packed) + packed
        if len(self.fresh) >= 500:
            self.flush()

    def flush(self) -> None:
        now = time.time()
        with self.database() as database:
            database.execute("PRAGMA synchronous = OFF")  # each entry has its own checksum
            database.execute(TABLE)
            database.executemany(
                "UPDATE results SET used = ? WHERE key = ?", ((now, k) for k in self.hits)
            )
            rows = ((key, now, value) for key, value in self.fresh.items())
            database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
            pages, free, size = (
                database.execute(f"PRAGMA {name}").fetchone()[0]
                for name in ("page_count", "freelist_count", "page_size")
            )
            if (pages - free) * size > MAX_BYTES:
                database.execute(EVICT, (MAX_BYTES // 2,))
        self.fresh, self.hits = {}, []
