"""Trying repairs on drafts of an asset's files, and keeping those that hold."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from rigidlint.findings.builder import Raised
from rigidlint.findings.records import Finding
from rigidlint.repair.audits import Audit, Case, Instance
from rigidlint.repair.files import Draft, Touch
from rigidlint.repair.placing import Placer, Plan, edits_of, identity_of, touch_of
from rigidlint.rules.engine import findings_of
from rigidlint.rules.settings import RuleSettings
from rigidlint.scene import Scene, UnreadableError
from rigidlint.scene.edits import CannotEditError, Change

MAX_ROUNDS = 12  # a repair can bring out a finding that has one of its own
Drafts = Mapping[str, bytes]


class State(NamedTuple):
    drafts: Drafts
    audit: Audit


def instances_of(finding: Finding) -> list[Instance]:
    return [Instance(finding.rule, copy.object, finding.key) for copy in finding.instances]


class Mender(Struct, kw_only=True):
    audit_of: Callable[[Drafts], Audit]  # with every rule, whichever are selected
    shown_among: Callable[[list[Finding]], list[Finding]]  # after waivers and suppression
    may_write: Callable[[str], str | None]
    settings: RuleSettings
    unsafe: bool
    wary_of: set[str] | None = None  # the objects on which no new fault can wait; None for all
    repaired: list[Finding] = []
    touches: dict[str, list[Touch]] = {}  # by file
    refusals: dict[Hashable, str] = {}  # by the identity of a case
    reasons: dict[Instance, str] = {}  # the same, for the report

    def findings(self, audit: Audit) -> list[Finding]:
        """As `check` would give them."""

        def is_wanted(raised: Raised) -> bool:
            return self.settings.wants(raised.rule) or raised.fault.unread or raised.fault.crashed

        variants = ((scene, filter(is_wanted, faults)) for scene, faults in audit.variants)
        return findings_of(variants, self.settings)

    def with_refusals(self, findings: list[Finding]) -> list[Finding]:
        for finding in findings:
            if finding.fix:
                finding.fix.refusal = next(
                    filter(None, map(self.reasons.get, instances_of(finding))), None
                )
        return findings

    def refuse(self, cases: Sequence[Case], reason: str) -> None:
        for case in cases:
            self.refusals[case.identity] = self.reasons[case.instance] = reason

    def is_offered(self, case: Case) -> bool:
        repair, is_wanted = case.raised.fault.repair, self.settings.wants(case.raised.rule)
        return bool(
            is_wanted and repair and repair.edits and (self.unsafe or not repair.assumption)
        )

    def can_wait(self, case: Case) -> bool:
        """Whether a fault that a repair brings out may be left to a later round."""
        is_allowed = self.wary_of is not None and case.instance.object not in self.wary_of
        return is_allowed and (self.is_offered(case) or bool(case.raised.follows))

    def open_cases(self, audit: Audit) -> list[Case]:
        """A fault that only follows from another waits until that one is gone."""
        offered = [
            c for c in audit.cases() if self.is_offered(c) and c.identity not in self.refusals
        ]
        findings = self.shown_among(self.findings(audit)) if offered else []
        shown = {instance for finding in findings for instance in instances_of(finding)}
        return [case for case in offered if case.instance in shown]

    def attempt(self, start: State, plans: Sequence[Plan]) -> State | str:
        """The state with these plans carried out, or why there is none."""
        by_file: dict[str, dict[Hashable, Change]] = defaultdict(dict)
        for change in (change for plan in plans for change in plan.changes):
            by_file[change.file][identity_of(change)] = change
        editor = plans[0].cases[0].scene.editor
        try:
            drafts = {
                file: editor.rewritten(file, list(own.values())) for file, own in by_file.items()
            }
            return State(drafts := {**start.drafts, **drafts}, self.audit_of(drafts))
        except CannotEditError as error:
            return str(error)
        except UnreadableError as error:
            return f"the file could then not be read: {error}"

    def sift(
        self, start: State, kept: list[Plan], plans: list[Plan]
    ) -> tuple[list[Plan], State | None]:
        """Those `kept` with as many of `plans` as hold beside them, and the state if it is known.

        All are tried at once, since nearly all hold. Where it is not plain which is to blame, each
        half is tried in turn.
        """
        if not plans:
            return kept, None
        state, blamed = self.attempt(start, kept + plans), dict[Plan, str]()
        reason = state if isinstance(state, str) else None
        if isinstance(state, State):
            worse = (
                c.instance for c in state.audit.worse_than(start.audit) if not self.can_wait(c)
            )
            new = {
                found.object: f"it would bring {found.rule} on {found.object}" for found in worse
            }
            reason = next(iter(new.values()), None)
            by_object = defaultdict(list)
            for plan in plans:
                for case in plan.cases:
                    by_object[case.instance.object].append(plan)
                if any(map(state.audit.still_has, plan.cases)):
                    blamed[plan] = "the finding would stay"
            blamed |= {
                by_object[path][0]: why
                for path, why in new.items()
                if len(set(by_object[path])) == 1
            }
            if not (reason or blamed):
                return kept + plans, state
        if reason and len(plans) == 1:
            blamed.setdefault(plans[0], reason)
        for plan, why in blamed.items():
            self.refuse(plan.cases, why)
        if blamed:
            return self.sift(start, kept, [plan for plan in plans if plan not in blamed])
        kept, first = self.sift(start, kept, plans[: len(plans) // 2])
        kept, second = self.sift(start, kept, plans[len(plans) // 2 :])
        return kept, second or first

    def note(self, plans: Sequence[Plan]) -> None:
        by_scene: dict[Scene, list[Raised]] = defaultdict(list)
        files = {}
        for plan in plans:
            for case in plan.cases:
                by_scene[case.scene].append(case.raised)
                for edit, change in zip(edits_of(case), plan.changes):
                    files[edit.entity.path, edit.field] = change.file
                    self.touches.setdefault(change.file, []).append(touch_of(case.scene, edit))
        for finding in findings_of(by_scene.items(), self.settings):
            assert finding.fix
            finding.fix.edits = [
                replace(e, file=files[e.object, e.field]) for e in finding.fix.edits
            ]
            self.repaired.append(finding)

    def with_given(self, start: State, given: Mapping[str, Draft]) -> State:
        """With other assets' repairs of the files that this one uses, if they are right for it."""
        placer = Placer(start.audit.scenes, list(start.audit.cases()), self.may_write)
        if not all(placer.suits_all(touch) for draft in given.values() for touch in draft.touches):
            return start
        drafts = {**start.drafts, **{file: draft.after for file, draft in given.items()}}
        audit = self.audit_of(drafts)
        return start if audit.worse_than(start.audit) else State(drafts, audit)

    def mend(self, start: State) -> State:
        """Where what was left to a later round stays, it starts again with more care."""
        self.wary_of = set()
        while worse := (state := self.in_rounds(start)).audit.worse_than(start.audit):
            if self.wary_of is None:
                break
            self.wary_of = None if self.wary_of else {case.instance.object for case in worse}
            self.repaired, self.touches, self.refusals, self.reasons = [], {}, {}, {}
        return state

    def in_rounds(self, state: State) -> State:
        """Until nothing is left that holds, so that a second run has nothing to do."""
        retried = state
        for _ in range(MAX_ROUNDS):
            cases = self.open_cases(state.audit)
            if not cases and self.refusals and state is not retried:
                self.refusals, retried = {}, state  # they may hold beside what was repaired since
                cases = self.open_cases(state.audit)
            if not cases:
                break
            placer = Placer(state.audit.scenes, cases, self.may_write)
            plans = placer.plans()
            for case in (case for case in cases if case.identity in placer.refusals):
                self.refuse([case], placer.refusals[case.identity])
            kept, after = self.sift(state, [], plans)
            self.note(kept)
            state = after or state
        return state
