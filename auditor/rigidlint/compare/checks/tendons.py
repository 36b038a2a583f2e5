"""Comparing tendons: their paths, their springs and stops, and how they are coupled."""

from collections.abc import Hashable

from rigidlint.compare.checks.attachments import Attachments
from rigidlint.compare.checks.mimics import mimic_text
from rigidlint.compare.checks.settings import compare_settings
from rigidlint.compare.differences import Difference, Differences, differ
from rigidlint.compare.match.partners import paired
from rigidlint.findings.wording import number
from rigidlint.scene import Joint, Tendon, TendonStep

RULE = "tendon-changed"


def is_sum(tendon: Tendon) -> bool:
    """Of joint positions, whose order does not matter."""
    return all(isinstance(step.through, Joint) for step in tendon.steps)


class TendonComparison:
    def __init__(self, attachments: Attachments) -> None:
        self.attachments, self.pairing = attachments, attachments.pairing

    def run(self) -> Differences:
        pairs = paired([side.scene.tendons for side in self.pairing.scenes], self.path_key)
        self.attachments.tendons = {ours: theirs for ours, theirs in pairs if ours and theirs}
        for ours, theirs in pairs:
            if not (ours and theirs):
                values = self.path_text(ours, 0), self.path_text(theirs, 1)
                yield Difference(RULE, "tendon", ours, theirs, values)
                continue
            yield from filter(None, [self.changed_path(ours, theirs)])
            yield from filter(None, [self.changed_mimics(ours, theirs)])
            yield from compare_settings(self.pairing, RULE, (ours, theirs), skip=())

    def steps(self, tendon: Tendon, side: int) -> list[TendonStep]:
        if not is_sum(tendon):
            return tendon.steps
        return sorted(tendon.steps, key=lambda step: repr(self.attachments.key(step.through, side)))

    def path_key(self, tendon: Tendon, side: int) -> Hashable:
        keys = tuple(self.attachments.key(step.through, side) for step in self.steps(tendon, side))
        return frozenset((keys, keys[::-1]))

    def step_text(self, step: TendonStep, side: int) -> str:
        if not step.through:
            return f"a pulley of {number(step.factor)}"
        text = self.attachments.text(step.through, side)
        if isinstance(step.through, Joint):
            return f"{number(step.factor)} × {text}"
        return f"{text} past {self.attachments.text(step.side, side)}" if step.side else text

    def path_text(self, tendon: Tendon | None, side: int) -> str:
        if not tendon:
            return "none"
        if is_sum(tendon):
            return " + ".join(self.step_text(step, side) for step in tendon.steps)
        return " to ".join(step.through.name for step in tendon.steps if step.through)

    def is_same_step(self, ours: TendonStep, theirs: TendonStep) -> bool:
        factor = ours.factor * self.attachments.sign(ours.through)
        return (
            self.attachments.is_same(ours.through, theirs.through, with_turn=False)
            and self.attachments.is_same(ours.side, theirs.side, with_turn=False)
            and not differ(factor, theirs.factor, self.pairing.tolerances.drive)
        )

    def changed_path(self, ours: Tendon, theirs: Tendon) -> Difference | None:
        values = self.path_text(ours, 0), self.path_text(theirs, 1)
        if len(ours.steps) == len(theirs.steps):
            before, after = self.steps(ours, 0), self.steps(theirs, 1)
            changed = next((p for p in zip(before, after) if not self.is_same_step(*p)), None)
            is_one_branch = all(step.through for step in before)
            if not changed or (is_one_branch and all(map(self.is_same_step, before, after[::-1]))):
                return None
            values = self.step_text(changed[0], 0), self.step_text(changed[1], 1)
        return Difference(RULE, "path", ours, theirs, values)

    def changed_mimics(self, ours: Tendon, theirs: Tendon) -> Difference | None:
        paths = {a.path: b.path for a, b in self.attachments.tendons.items()}
        is_same = len(ours.mimics) == len(theirs.mimics) and all(
            paths.get(first.leader, "") == second.leader
            and not any(
                differ(*terms, self.pairing.tolerances.drive)
                for terms in zip(first.terms, second.terms)
            )
            for first, second in zip(ours.mimics, theirs.mimics)
        )
        before, after = ("; ".join(map(mimic_text, t.mimics)) or "none" for t in (ours, theirs))
        return None if is_same else Difference(RULE, "mimic", ours, theirs, (before, after))


def compare_tendons(attachments: Attachments) -> Differences:
    return TendonComparison(attachments).run()
