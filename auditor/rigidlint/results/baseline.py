"""A record of accepted findings, so that only new ones fail a run."""

import os
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from rigidlint.errors import UsageError
from rigidlint.findings.records import RANK, Copy, Finding
from rigidlint.paths import absolute, write_atomically
from rigidlint.results.reports import Entry
from rigidlint.results.stored import (
    ANY_FIELD,
    Record,
    encode_records,
    read_records,
    without_affected,
)

UNREADABLE = "unreadable"  # in place of a rule, for a file that is accepted as it is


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


def storable(text: str | None) -> str:
    """A name from a scene need not be valid Unicode."""
    return (text or "").encode(errors="backslashreplace").decode()


def record_of(file: str, finding: Finding, copy: Copy) -> Record:
    key, variant, related = map(storable, (finding.key, finding.variant, copy.related))
    path = storable(copy.object)
    return without_affected(
        Record(file, finding.rule, path, finding.severity, key, variant, related)
    )


def unreadable_record(file: str) -> Record:
    return Record(file, UNREADABLE, "", "error")


class Baseline:
    def __init__(self, path: str) -> None:
        self.key_of = cache(partial(file_key, path))
        self.unused = Counter(read_records(path))

    def absorbing(self, entry: Entry, finding: Finding, copy: Copy) -> Record | None:
        """Uses up a record that covers this finding, unless that has become more severe."""
        record = record_of(self.key_of(entry.path), finding, copy)
        severities = ("info", "warning", "error")[RANK[finding.severity] - 1 :]
        # Format 1 may have it under its layer, which was then judged in place of the asset.
        layer = self.key_of(finding.file or entry.path)
        homes = (record.file, False), (record.file, True), (layer, True)
        for (file, covers), field, severity in product(
            homes, (record.field, ANY_FIELD), severities
        ):
            stored = replace(
                record, file=file, field=field, severity=severity, covers_consequences=covers
            )
            if self.unused[stored]:
                self.unused[stored] -= 1
                return stored
        return None

    def accepts_unreadable(self, entry: Entry) -> bool:
        return bool(self.unused[unreadable_record(self.key_of(entry.path))])


class Recorder:
    """Gathers a run's findings for a baseline.

    Earlier records stay where this run says nothing: of other files, or of rules that did not run.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.earlier = read_records(path) if os.path.exists(path) and os.path.getsize(path) else []
        self.fresh: list[Record] = []
        self.rules_run: dict[str, Collection[str]] = {}  # by file

    def add(self, entry: Entry, findings: Iterable[Finding], rules_run: Collection[str]) -> None:
        """`findings` include those that follow from others: accepting a cause brings them out."""
        file = file_key(self.path, entry.path)
        if entry.status == UNREADABLE:
            self.fresh.append(unreadable_record(file))
        self.rules_run[file] = {UNREADABLE, *(() if entry.status == UNREADABLE else rules_run)}
        self.fresh += (
            record_of(file, f, copy) for f in findings if not f.crashed for copy in f.instances
        )

    def write(self) -> int:
        """Returns how many records this run gave."""
        kept = [
            record
            for record in self.earlier
            if record.rule not in self.rules_run.get(record.file, ())
            and (
                record.file in self.rules_run
                or os.path.lexists(Path(self.path).parent / record.file)
            )
        ]
        try:
            write_atomically(self.path, encode_records([*self.fresh, *kept]))
        except OSError as error:
            raise UsageError(f"{self.path} cannot be written: {error.strerror}") from None
        return len(self.fresh)
