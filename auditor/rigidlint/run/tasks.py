"""Units of work. The same task runs in this process, in a worker, or on a cluster."""

import os
import sys
from itertools import chain
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from rigidlint.compare.catalogue import Tolerances
from rigidlint.config.plugins import check_rules
from rigidlint.inspect.records import LedgerDetail
from rigidlint.results.reports import FileResult, PairResult
from rigidlint.rules.engine import check
from rigidlint.rules.settings import RuleSettings
from rigidlint.run.digests import Digests, digests_of
from rigidlint.run.sources import format_name, read_scenes
from rigidlint.scene import Reading, Scene, UnreadableError

if TYPE_CHECKING:
    from rigidlint.physics import Physics


class Outcome(Struct):
    file: FileResult | None = None
    pair: PairResult | None = None
    parts: list[str] = []
    used: list[str] = []  # the other files that were looked for
    digests: Digests | None = None  # None where the outcome must not be reused


class Task(Struct, kw_only=True):
    rules: RuleSettings
    packages: dict[str, str] = {}
    triangles: int = 0  # the budget for a picture; 0 for none

    def perform(self, reading: Reading) -> Outcome:
        raise NotImplementedError

    def failure(self, reason: str) -> Outcome:
        raise NotImplementedError

    def run(self, *, reusable: bool = False) -> Outcome:
        reading = Reading(self.packages)
        try:
            outcome = self.perform(reading)
        except UnreadableError as error:
            outcome = self.failure(str(error))
        except MemoryError:
            return self.failure("there is not enough memory for it")
        except Exception as error:
            if os.environ.get("RIGIDLINT_DEBUG"):
                sys.excepthook(type(error), error, error.__traceback__)
            detail = " ".join(str(error).split())[-300:]
            return self.failure(
                f"reading it failed unexpectedly ({type(error).__name__}: {detail})"
            )
        outcome.parts, outcome.used = sorted(reading.parts), sorted(reading.dependencies)
        result = outcome.file or outcome.pair
        if reusable and reading.reusable and result and not any(f.crashed for f in result.findings):
            outcome.digests = digests_of(reading.dependencies)
        return outcome


def physics_of(scene: Scene) -> "Physics":
    from rigidlint.physics import Physics

    return Physics(scene)


class SurveyTask(Task, kw_only=True):
    """Learns only what a file holds, and which other files are its parts."""

    source: Any  # an absolute path, or an object in memory

    def result(self, **fields: Any) -> FileResult:
        return FileResult(format=format_name(self.source), **fields)

    def failure(self, reason: str) -> Outcome:
        return Outcome(self.result(status="unreadable", reason=reason))

    def survey(self, scene: Scene) -> FileResult:
        return self.result(
            status="passed" if scene.has_physics else "no-physics",
            bodies=len(scene.bodies),
            colliders=len(scene.colliders),
            joints=len(scene.joints),
        )

    def perform(self, reading: Reading) -> Outcome:
        scene, *_ = read_scenes(self.source, reading)  # variants may have parts of their own
        return Outcome(self.survey(scene))


class CheckTask(SurveyTask, kw_only=True):
    ledger: LedgerDetail | None = None

    def perform(self, reading: Reading) -> Outcome:
        scenes = read_scenes(self.source, reading)
        scene = next(scenes)
        physics, result = physics_of(scene), self.survey(scene)

        def noted(variant: Scene) -> "Physics":
            result.status = "passed" if variant.has_physics else result.status
            return physics_of(variant)

        result.findings = check(chain([physics], map(noted, scenes)), check_rules(), self.rules)
        with physics.quiet():
            if self.ledger:
                from rigidlint.inspect.ledger import ledger_of

                result.ledger = ledger_of(physics, all_volumes=self.ledger == "volumes")
            if self.triangles and scene.has_physics:
                from rigidlint.inspect.picture import view_of

                result.view = view_of(physics, self.triangles, {f.object for f in result.findings})
        return Outcome(result)


class DiffTask(Task, kw_only=True):
    source: Any
    converted: Any
    tolerances: Tolerances

    def failure(self, reason: str) -> Outcome:
        return Outcome(pair=PairResult(status="unreadable", reason=reason))

    def read(self, side: str, reading: Reading) -> "Physics":
        try:
            return physics_of(next(read_scenes(getattr(self, side), reading)))
        except UnreadableError as error:
            raise UnreadableError(f"the {side} file: {error}") from None

    def perform(self, reading: Reading) -> Outcome:
        from rigidlint.compare.comparison import compare
        from rigidlint.compare.match.pairing import pair_scenes

        source, converted = self.read("source", reading), self.read("converted", reading)
        with source.quiet():
            pairing = pair_scenes(source, converted, self.tolerances)
            findings, renames, tolerated = compare(pairing, check_rules(), self.rules)
            result = PairResult(
                status="equivalent", findings=findings, renames=renames, tolerated=tolerated
            )
            if self.triangles:
                from rigidlint.inspect.picture import view_of

                marked = {f.object for f in findings} | {
                    f.source.object for f in findings if f.source
                }
                before = view_of(source, self.triangles // 2, marked, pairing.alignment)
                result.views = before, view_of(converted, self.triangles // 2, marked)
        return Outcome(pair=result)
