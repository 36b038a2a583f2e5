"""What a run returns."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from rigidlint.compare.records import ContactChange
from rigidlint.findings.records import Finding
from rigidlint.inspect.records import Ledger, UnexaminedLine, View

FileStatus = Literal["passed", "failed", "no-physics", "part", "incomplete", "unreadable"]
PairStatus = Literal["equivalent", "different", "incomplete", "unpaired", "unreadable"]
UNCHECKED = ("unreadable", "incomplete")


class FileResult(Struct, kw_only=True):
    path: str = ""
    format: str | None = None
    status: FileStatus
    reason: str | None = None  # why it is unreadable, or whose part it is
    baselined: bool = False  # it is unreadable, and the baseline accepts that
    bodies: int = 0
    colliders: int = 0
    joints: int = 0
    findings: list[Finding] = []
    unexamined: list[UnexaminedLine] = []
    repaired: list[Finding] = []  # by `fix`. If that only shows them, they are among `findings` too
    # Only in `simulate`:
    engine: str | None = None  # the key of the one that ran it
    rebuilt: bool = False  # from the scene graph, since that engine cannot load the file
    left_out: list[str] = []  # of the rebuilt model, in words
    trials: list[str] = []  # those that applied to it
    ledger: Ledger | None = None
    view: View | None = None

    @property
    def title(self) -> str:
        return self.path

    @property
    def paths(self) -> list[str]:
        return [self.path]


class PairResult(Struct, kw_only=True):
    source: str | None = None
    converted: str | None = None
    status: PairStatus
    reason: str | None = None
    baselined: bool = False
    findings: list[Finding] = []
    renames: dict[str, str] = {}
    tolerated: list[str] = []
    engines: dict[
        str, PairStatus
    ] = {}  # the verdict in each, where they read the files differently
    contact_changes: list[ContactChange] = []
    paired_by: str | None = None  # the evidence, where pairing the two files was a guess
    views: tuple[View, View] | None = None

    @property
    def path(self) -> str:
        return self.converted or self.source or ""

    @property
    def title(self) -> str:
        return " → ".join(self.paths)

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.source, self.converted) if path]


Entry = FileResult | PairResult


class Skipped(Struct, order=True):
    """A file in a folder that looks like a scene and is no asset."""

    path: str
    reason: str


class Summary(Struct, kw_only=True):
    skipped: list[Skipped] = []
    waived: int = 0
    baselined: int = 0
    unused_waivers: list[str] = []
    failing: set[str] = set()  # the titles of the entries that are at or above the threshold
    recorded: int | None = None  # how many findings went into a baseline, if one was written

    @property
    def entries(self) -> Sequence[Entry]:
        raise NotImplementedError

    @property
    def findings(self) -> list[Finding]:
        return [finding for entry in self.entries for finding in entry.findings]

    def not_accepted(self) -> list[Entry]:
        """The entries that fail the run with no finding that a baseline could record."""
        return [
            entry
            for entry in self.entries
            if (entry.title in self.failing and not entry.findings)
            or (any(finding.crashed for finding in entry.findings))
        ]

    @property
    def exit_code(self) -> int:
        if self.recorded is not None:
            return max((3 if e.status in UNCHECKED else 1 for e in self.not_accepted()), default=0)
        return (
            3
            if any(entry.status in UNCHECKED and not entry.baselined for entry in self.entries)
            else min(len(self.failing), 1)
        )

    @property
    def ok(self) -> bool:
        """Everything was checked, and nothing is at or above the threshold."""
        return self.exit_code == 0

    def __bool__(self) -> bool:
        """So that `assert audit(...)` means what it seems to."""
        return self.ok


class Report(Summary, kw_only=True):
    """The result of `audit` or `simulate`."""

    files: list[FileResult] = []

    @property
    def entries(self) -> Sequence[Entry]:
        return self.files


class FileChange(Struct):
    path: str
    diff: str  # in the unified format; empty for a file that is not text
    written: bool
    refusal: str | None = None  # why it was to be written, and was not


class FixReport(Report, kw_only=True):
    """The result of `fix`. Its findings are those that the files still have."""

    changes: list[FileChange] = []
    is_preview: bool = True

    @property
    def repaired(self) -> list[Finding]:
        return [finding for file in self.files for finding in file.repaired]


class DiffReport(Summary, kw_only=True):
    """The result of `diff`."""

    pairs: list[PairResult] = []

    @property
    def entries(self) -> Sequence[Entry]:
        return self.pairs
