"""A record of accepted findings, so that only new ones fail a run."""

import os
import tempfile
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from rigidlint.errors import UsageError
from rigidlint.findings.records import RANK, Copy, Finding, Severity
from rigidlint.paths import absolute
from rigidlint.results.reports import Entry

VERSION = 1


class Record(Struct, frozen=True, order=True, omit_defaults=True):
    """No line, value or message, so that edits elsewhere leave it valid."""

    file: str  # relative to the baseline
    rule: str
    object: str
    severity: Severity
    field: str = ""
    variant: str = ""
    related: str = ""


class BaselineFiles(NamedTuple):
    """The baseline that a run is judged against, or the one that it records."""

    read: str | None = None
    write: str | None = None


class Header(Struct):
    version: int


class Stored(Header):
    findings: list[Record]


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
        finding.field or "",
        finding.variant or "",
        copy.related or "",
    )


class Baseline:
    def __init__(self, path: str) -> None:
        self.key_of = cache(partial(file_key, path))
        try:
            text = Path(path).read_text("utf-8-sig")
            if (version := msgspec.json.decode(text, type=Header).version) != VERSION:
                raise UsageError(
                    f"{path} has baseline format {version}, and this rigidlint reads {VERSION}"
                )
            self.unused = Counter(msgspec.json.decode(text, type=Stored).findings)
        except OSError as error:
            raise UsageError(f"the baseline {path} cannot be read: {error.strerror}") from None
        except (msgspec.DecodeError, UnicodeError) as error:
            raise UsageError(f"{path} is not a rigidlint baseline: {error}") from None

    def absorbs(self, entry: Entry, finding: Finding, copy: Copy) -> bool:
        """Each record covers one finding, unless that has become more severe."""
        record = record_of(self.key_of(entry.path), finding, copy)
        for severity in ("info", "warning", "error")[RANK[finding.severity] - 1 :]:
            if self.unused[key := msgspec.structs.replace(record, severity=severity)]:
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
    """One sorted line per finding, which diffs well. Returns how many this run gave.

    Earlier records stay where this run says nothing: of other files, or of rules that did not run.
    """
    keys = {entry.path: file_key(path, entry.path) for entry in entries}
    found = [(e, f) for e in entries for f in e.findings if not f.crashed]
    fresh = [record_of(keys[entry.path], f, copy) for entry, f in found for copy in f.instances]
    covered = {keys[e.path] for e in entries if e.findings or e.status != "unreadable"}
    earlier = (
        Baseline(path).unused.elements() if os.path.exists(path) and os.path.getsize(path) else ()
    )
    kept = (r for r in earlier if r.file not in covered or r.rule not in rules)
    records = sorted([*fresh, *(r for r in kept if Path(path).parent.joinpath(r.file).exists())])
    lines = b",\n".join(b"    " + msgspec.json.encode(record) for record in records)
    write_atomically(path, b'{\n  "version": %d,\n  "findings": [\n%b\n  ]\n}\n' % (VERSION, lines))
    return len(fresh)
