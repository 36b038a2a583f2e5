"""A record of accepted findings, so that only new ones fail a run."""

import os
import tempfile
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import msgspec

from rigidlint.errors import UsageError
from rigidlint.findings.records import RANK, Copy, Finding
from rigidlint.paths import absolute
from rigidlint.results.reports import Entry
from rigidlint.results.stored import ANY_FIELD, Record, encode_records, read_records


class BaselineFiles(NamedTuple):
    """The baseline that a run is judged against, or the one that it records."""

    read: str | None = None
    write: str | None = None


def file_key(baseline: str, path: str) -> str:
    folder, name = os.path.split(absolute(path))
    file = os.path.relpath(
        os.path.join(os.path.realpath(folder), name), os.path.realpath(os.path.dirname(baseline))
    )
    return os.fsencode(Path(file).as_posix()).decode(errors="backslashreplace")


def record_of(file: str, finding: Finding, copy: Copy) -> Record:
    return Record(
        file,
        finding.rule,
        copy.object,
        finding.severity,
        finding.key or "",
        finding.variant or "",
        copy.related or "",
    )


class Baseline:
    def __init__(self, path: str) -> None:
        self.key_of = cache(partial(file_key, path))
        self.unused = Counter(read_records(path))

    def absorbs(self, entry: Entry, finding: Finding, copy: Copy) -> bool:
        """Each record covers one finding, unless that has become more severe."""
        record = record_of(self.key_of(entry.path), finding, copy)
        severities = ("info", "warning", "error")[RANK[finding.severity] - 1 :]
        for field, severity in product((record.field, ANY_FIELD), severities):
            if self.unused[key := msgspec.structs.replace(record, field=field, severity=severity)]:
                self.unused[key] -= 1
                return True
        return False


def write_atomically(path: str, data: bytes) -> None:
    target = os.path.realpath(path)
    try:
        with tempfile.TemporaryDirectory(
            dir=os.path.dirname(target), prefix=".rigidlint"
        ) as folder:
            with open(draft := os.path.join(folder, "draft"), "wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, target)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}") from None


def write_baseline(path: str, entries: Sequence[Entry], rules: Collection[str]) -> int:
    """Returns how many findings this run gave.

    Earlier records stay where this run says nothing: of other files, or of rules that did not run.
    """
    keys = {entry.path: file_key(path, entry.path) for entry in entries}
    found = [(e, f) for e in entries for f in e.findings if not f.crashed]
    fresh = [record_of(keys[entry.path], f, copy) for entry, f in found for copy in f.instances]
    covered = {keys[e.path] for e in entries if e.findings or e.status != "unreadable"}
    earlier = read_records(path) if os.path.exists(path) and os.path.getsize(path) else ()
    kept = (r for r in earlier if r.file not in covered or r.rule not in rules)
    records = [*fresh, *(r for r in kept if Path(path).parent.joinpath(r.file).exists())]
    write_atomically(path, encode_records(records))
    return len(fresh)
