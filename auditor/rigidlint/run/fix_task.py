"""The task of `fix`: it works out drafts of one asset's files, and writes nothing."""

import os
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.config.options import Options, Overrides, Waiver
from rigidlint.config.plugins import check_rules
from rigidlint.config.resolved import Config
from rigidlint.findings.records import Finding
from rigidlint.findings.suppression import without_consequences
from rigidlint.inspect.unexamined import UnexaminedTally
from rigidlint.repair.files import Draft, stored, why_not_writable
from rigidlint.results.waivers import Waivers
from rigidlint.run.sources import format_of
from rigidlint.run.tasks import Outcome, SurveyTask, physics_of, survey
from rigidlint.scene import Reading
from rigidlint.scene.formats import stamp

if TYPE_CHECKING:
    from rigidlint.physics.measures import MeshStore
    from rigidlint.repair.audits import Audit


class FixTask(SurveyTask, kw_only=True):
    unsafe: bool
    overlay: bool
    roots: tuple[str, ...]  # the real paths that were given
    waivers: tuple[Waiver, ...]
    config_path: str | None
    given: dict[str, Draft] = {}  # what other assets of the run make of files that this one uses
    frozen: tuple[str, ...] = ()  # the files that it must not change itself

    def audit_of(
        self, reading: Reading, meshes: "MeshStore", drafts: Mapping[str, bytes]
    ) -> "Audit":
        from rigidlint.physics import Physics
        from rigidlint.repair.audits import Audit

        scenes = self.scenes(replace(reading, drafts=drafts), {})
        return Audit(
            (Physics(scene, meshes) for scene in scenes),
            check_rules(),
            replace(self.rules, selected=None),
        )

    def shown_among(self, findings: list[Finding]) -> list[Finding]:
        config = Config(Options(waivers=self.waivers), Overrides(), self.config_path)
        return without_consequences(Waivers(()).leave(config, [self.source], findings))

    def perform(self, reading: Reading) -> Outcome:
        from rigidlint.physics.measures import MeshStore
        from rigidlint.repair.mending import Mender, State

        task, blank = self.with_overlay(reading) if self.overlay else (self, {})
        audit_of = partial(task.audit_of, reading, MeshStore())
        first = State(blank, audit_of(blank))
        # An overlay of that name may lie over another asset, such as a.usd beside a.usdz.
        is_own = task.source == self.source or os.path.realpath(self.source) in reading.layers
        roots = task.roots if is_own else ()
        mender = Mender(
            audit_of=audit_of,
            shown_among=self.shown_among,
            may_write=partial(why_not_writable, roots=roots, frozen=(*self.frozen, *self.given)),
            settings=self.rules,
            unsafe=self.unsafe,
        )
        state = mender.mend(start := mender.with_given(first, self.given) if self.given else first)
        if self.given and start is first and state is not first:  # it may have overridden them now
            state = mender.with_given(state, self.given)
        outcome = self.outcome_of(first.audit)
        assert outcome.file
        outcome.file.findings = mender.with_refusals(mender.findings(first.audit))
        if self.triangles:
            self.illustrate(outcome.file, physics_of(first.audit.scenes[0]), "masses")
        if state is not first:
            outcome.file.repaired = mender.repaired
            outcome.remaining = mender.with_refusals(mender.findings(state.audit))
            outcome.drafts = {
                file: Draft(stored(file), data, mender.touches.get(file, []))
                for file, data in state.drafts.items()
            }
            if any(stamp(path) != seen for path, seen in reading.dependencies.items()):
                return self.failure("it, or a file that it uses, changed while it was read")
        return outcome

    def with_overlay(self, reading: Reading) -> "tuple[FixTask, dict[str, bytes]]":
        """The same task for the layer that is to lie over the asset, and that layer if new."""
        reading.require(self.source)
        if not ((found := format_of(self.source)) and found.overlay):
            return replace(self, roots=()), {}
        path, blank = found.overlay(self.source)
        real = os.path.realpath(path)
        drafts = {} if os.path.exists(path) else {real: blank}
        return replace(self, source=path, roots=(real,)), drafts

    def outcome_of(self, audit: "Audit") -> Outcome:
        result = survey(self.source, audit.scenes[0])
        outcome, unexamined = Outcome(result), UnexaminedTally()
        for scene in audit.scenes:
            result.status = "passed" if scene.has_physics else result.status
            outcome.note(scene)
            unexamined.add(scene)
        result.unexamined = unexamined.lines()
        return outcome
