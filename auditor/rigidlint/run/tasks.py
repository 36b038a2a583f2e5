"""Units of work. The same task runs in this process, in a worker, or on a cluster."""

import os
import sys
from collections.abc import Hashable, Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from rigidlint.compare.catalogue import DIFF_RULES, Tolerances
from rigidlint.config.plugins import check_rules
from rigidlint.findings.builder import findings_by_origin
from rigidlint.findings.records import Finding
from rigidlint.inspect.records import LedgerDetail
from rigidlint.inspect.unexamined import UnexaminedTally
from rigidlint.repair.files import Draft
from rigidlint.results.reports import FileResult, PairResult
from rigidlint.rules.bodies import OVERLAP_DEPTH
from rigidlint.rules.engine import check, faults_of, unread_faults
from rigidlint.rules.settings import RuleSettings
from rigidlint.run.digests import Digests, digests_of
from rigidlint.run.sources import format_name, read_scenes
from rigidlint.run.variants import Offered, VariantWalk
from rigidlint.scene import (
    Entity,
    InvalidValueError,
    NotAnAssetError,
    Reading,
    ReadIssueKind,
    Scene,
    UnreadableError,
)
from rigidlint.scene.repeats import RepeatIndex

if TYPE_CHECKING:
    from rigidlint.compare.engines import Compared
    from rigidlint.physics import Physics


SIDES = ("source", "converted")


class Outcome(Struct):
    file: FileResult | None = None
    pair: PairResult | None = None
    sides: "list[Outcome]" = []  # of a pair: what a survey of each file would have given
    drafts: dict[str, Draft] = {}  # of `fix`, by real path
    remaining: list[Finding] = []  # once those are written
    parts: list[str] = []
    layers: list[str] = []
    fragments: list[str] = []
    has_objects: bool = False  # bodies or colliders, in any variant
    has_unread_layers: bool = False  # which may hold some
    skipped: bool = False  # it is no asset, for the reason that its result gives
    is_invalid: bool = False  # it is unreadable, and no file that includes it can mend that
    used: list[str] = []  # the other files that were looked for
    offered: Offered = {}  # filled only where variants were asked for
    digests: Digests | None = None  # None where the outcome must not be reused

    def note_files(self, reading: Reading) -> None:
        self.parts, self.layers = sorted(reading.parts), sorted(reading.layers)
        self.fragments = sorted(reading.fragments)

    def note(self, scene: Scene) -> None:
        """Learn from one variant whether the file is an asset."""
        if not scene.is_fragment:
            self.has_objects |= bool(scene.bodies or scene.colliders)
            kinds = (issue.kind for issue in scene.read_issues)
            self.has_unread_layers |= ReadIssueKind.UNOPENED in kinds


class Task(Struct, kw_only=True):
    rules: RuleSettings
    packages: dict[str, str] = {}
    variants: dict[str, str] = {}  # the variant to choose, by the name of its set
    triangles: int = 0  # the budget for a picture; 0 for none

    def perform(self, reading: Reading) -> Outcome:
        raise NotImplementedError

    def failure(self, reason: str) -> Outcome:
        raise NotImplementedError

    def run(
        self, kept_open: list[Any], *, reusable: bool = False, unsaved_edits: bool = False
    ) -> Outcome:
        """Adds to `kept_open` what the next task may share, if the caller holds it until then."""
        reading = Reading(
            self.packages, self.rules.engine, unsaved_edits=unsaved_edits, kept_open=kept_open
        )
        try:
            outcome = self.perform(reading)
        except UnreadableError as error:
            outcome = self.failure(str(error))
            outcome.skipped = isinstance(error, NotAnAssetError)
            outcome.is_invalid = isinstance(error, InvalidValueError)
        except MemoryError:
            return self.failure("there is not enough memory for it")
        except Exception as error:
            if os.environ.get("RIGIDLINT_DEBUG"):
                sys.excepthook(type(error), error, error.__traceback__)
            detail = " ".join(str(error).split())[-300:]
            return self.failure(
                f"reading it failed unexpectedly ({type(error).__name__}: {detail})"
            )
        outcome.note_files(reading)
        outcome.used = sorted(reading.dependencies)
        result = outcome.file or outcome.pair
        if reusable and reading.reusable and result and not any(f.crashed for f in result.findings):
            outcome.digests = digests_of(reading.dependencies)
        return outcome


def physics_of(scene: Scene) -> "Physics":
    from rigidlint.physics import Physics

    return Physics(scene)


def survey(source: object, scene: Scene) -> FileResult:
    repeats = RepeatIndex(scene.repeats)

    def count(entities: Sequence[Entity]) -> int:
        return len(entities) + sum(len(repeats.of(e)) for e in entities if scene.repeats)

    return FileResult(
        format=format_name(source),
        status="passed" if scene.has_physics else "no-physics",
        bodies=count(scene.bodies),
        colliders=count(scene.colliders),
        joints=count(scene.joints),
    )


class SurveyTask(Task, kw_only=True):
    """Learns only what a file holds, and which other files are its parts."""

    source: Any  # an absolute path, or an object in memory

    def failure(self, reason: str) -> Outcome:
        return Outcome(
            FileResult(format=format_name(self.source), status="unreadable", reason=reason)
        )

    def read(self, reading: Reading) -> Iterator[Scene]:
        return read_scenes(self.source, reading)

    def scenes(self, reading: Reading, offered: Offered) -> Iterator[Scene]:
        """The file's scene, and then those of its other variants."""
        for scene in self.read(reading):
            yield from (variant for (variant,) in VariantWalk([scene], self.variants, offered))

    def illustrate(
        self, result: FileResult, physics: "Physics", ledger: LedgerDetail | None
    ) -> None:
        with physics.quiet():
            if ledger:
                from rigidlint.inspect.ledger import ledger_of

                result.ledger = ledger_of(physics, all_volumes=ledger == "volumes")
            if self.triangles and physics.scene.has_physics:
                from rigidlint.inspect.picture import view_of

                result.view = view_of(physics, self.triangles, result.findings)

    def perform(self, reading: Reading) -> Outcome:
        scenes = self.scenes(reading, {})
        outcome = Outcome(survey(self.source, first := next(scenes)))
        for scene in chain([first], scenes):  # variants may have parts too
            outcome.note(scene)
        return outcome


class CheckTask(SurveyTask, kw_only=True):
    ledger: LedgerDetail | None = None

    def read(self, reading: Reading) -> Iterator[Scene]:
        """A ledger needs the whole scene, and so may the rule of an extension."""
        from rigidlint.run.shortcuts import shortened

        wanted = (rule for name, rule in check_rules().items() if self.rules.wants(name))
        is_built_in = all(rule.check.__module__.startswith("rigidlint.") for rule in wanted)
        if self.ledger or isinstance(self.source, Scene) or not is_built_in:
            return super().read(reading)
        reading.folds_copies = True
        depth = self.rules.arguments("bodies-overlap").get("depth", OVERLAP_DEPTH)
        return (shortened(scene, depth) for scene in super().read(reading))

    def perform(self, reading: Reading) -> Outcome:
        outcome = Outcome()
        scenes = self.scenes(reading, outcome.offered)
        physics = physics_of(next(scenes))
        result, unexamined = survey(self.source, physics.scene), UnexaminedTally()

        def noted(variant: "Physics") -> "Physics":
            result.status = "passed" if variant.scene.has_physics else result.status
            outcome.note(variant.scene)
            unexamined.add(variant.scene)
            return variant

        result.findings = self.judge(map(noted, chain([physics], map(physics_of, scenes))))
        result.unexamined = unexamined.lines()
        self.illustrate(result, physics, self.ledger)
        outcome.file = result
        return outcome

    def judge(self, variants: Iterator["Physics"]) -> list[Finding]:
        return check(variants, check_rules(), self.rules)


class InspectTask(CheckTask, kw_only=True):
    """Reads one selection of variants. What it cannot read leaves the ledger incomplete."""

    def judge(self, variants: Iterator["Physics"]) -> list[Finding]:
        physics = next(variants)
        faults = unread_faults(physics, check_rules(), self.rules)
        if self.triangles:  # the page shows every finding
            faults += (
                r for r in faults_of(physics, check_rules(), self.rules) if not r.fault.unread
            )
        return list(findings_by_origin(physics.scene, faults, self.rules.severities).values())


class DiffTask(Task, kw_only=True):
    source: Any
    converted: Any
    tolerances: Tolerances

    def failure(self, reason: str) -> Outcome:
        return Outcome(pair=PairResult(status="unreadable", reason=reason))

    def perform(self, reading: Reading) -> Outcome:
        from rigidlint.compare.engines import EngineComparison
        from rigidlint.physics import Physics

        # Beside an open stage, a path means what is saved.
        reading.unsaved_edits &= isinstance(self.source, str) and isinstance(self.converted, str)
        readings = [replace(reading, parts=set(), layers=set(), fragments=set()) for _ in SIDES]
        scenes = list(map(self.read, SIDES, readings))
        outcome = Outcome(
            sides=[Outcome(survey(getattr(self, s), scene)) for s, scene in zip(SIDES, scenes)]
        )
        said = set[Hashable]()
        for variants in VariantWalk(scenes, self.variants, outcome.offered):
            comparison = EngineComparison(
                rules=check_rules(),
                settings=self.rules,
                tolerances=self.tolerances,
                chosen_sets=self.variants,
            )
            with Physics.quiet():
                compared = comparison.run(variants)
                outcome.pair = outcome.pair or self.describe(compared)
            # A variant repeats whatever it leaves as it was.
            keys = [(f.rule, f.object, f.file, f.message) for f in compared.findings]
            outcome.pair.findings += [
                f for f, key in zip(compared.findings, keys) if key not in said
            ]
            outcome.pair.engines |= dict.fromkeys(compared.engines, "equivalent")
            said.update(keys)
            for side, scene in zip(outcome.sides, variants):
                side.note(scene)
        for side, own in zip(outcome.sides, readings):
            side.note_files(own)
            reading.reusable &= own.reusable
        return outcome

    def read(self, side: str, reading: Reading) -> Scene:
        try:
            return next(read_scenes(getattr(self, side), reading))
        except UnreadableError as error:
            raise UnreadableError(f"the {side} file: {error}") from None

    def describe(self, compared: "Compared") -> PairResult:
        """All but the findings, which only say what the pictures must show."""
        from rigidlint.compare.tolerated import renames, tolerated

        pairing, findings = compared.first.pairing, compared.findings
        is_partial = not all(map(self.rules.wants, DIFF_RULES))
        result = PairResult(
            status="equivalent",
            renames=renames(compared.first),
            tolerated=tolerated(compared.first) + ["some rules were left out"] * is_partial,
            contact_changes=compared.contact_changes,
        )
        if self.triangles:
            from rigidlint.inspect.picture import view_of

            budget = self.triangles // 2
            before = view_of(pairing.source.physics, budget, findings, pairing.alignment)
            result.views = before, view_of(pairing.converted.physics, budget, findings)
        return result
