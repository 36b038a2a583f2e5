"""One reading of an asset with all its variants, and what every rule says of it."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from rigidlint.findings.builder import Raised
from rigidlint.findings.records import RANK
from rigidlint.physics import Physics
from rigidlint.rules import Rule
from rigidlint.rules.engine import judged
from rigidlint.rules.settings import RuleSettings
from rigidlint.scene import Scene


class Instance(NamedTuple):
    """What a fault is known by from one reading to the next."""

    rule: str
    object: str
    field: str | None


class Case(NamedTuple):
    """A fault, with the variant that has it."""

    scene: Scene
    raised: Raised

    @property
    def instance(self) -> Instance:
        return Instance(self.raised.rule, self.raised.fault.entity.path, self.raised.fault.field)

    @property
    def worded(self) -> Hashable:
        return self.instance, self.raised.fault.message

    @property
    def identity(self) -> Hashable:
        return self.scene.variant, self.worded


class Audit:
    def __init__(
        self, variants: Iterable[Physics], rules: Mapping[str, Rule], settings: RuleSettings
    ) -> None:
        self.variants = [(physics.scene, judged(physics, rules, settings)) for physics in variants]

    @property
    def scenes(self) -> list[Scene]:
        return [scene for scene, _ in self.variants]

    def cases(self) -> Iterator[Case]:
        return (Case(scene, raised) for scene, faults in self.variants for raised in faults)

    @cached_property
    def ranks(self) -> dict[Hashable, int]:
        """The worst severity of each fault that stands alone, or by its words behind an error."""
        found: dict[Hashable, int] = {}
        errors = {case.raised.rule for case in self.cases() if case.raised.severity == "error"}
        for case in self.cases():
            causes = case.raised.follows
            if not causes or any(cause.rule in errors for cause in causes):
                key = case.worded if causes else case.instance
                found[key] = max(found.get(key, 0), RANK[case.raised.severity])
        return found

    @cached_property
    def present(self) -> set[tuple[str | None, Instance]]:
        return {(case.scene.variant, case.instance) for case in self.cases()}

    def still_has(self, case: Case) -> bool:
        return (case.scene.variant, case.instance) in self.present

    def worse_than(self, earlier: "Audit") -> list[Case]:
        """Its errors and warnings that are new, or have become more severe.

        One that was hidden counts as new, unless it still is, or is just as it was behind an error.
        """

        def known_rank(case: Case) -> int:
            keys = case.instance, case.worded
            return max(RANK["info"], *(earlier.ranks.get(key, 0) for key in keys))

        hidden = {case.instance for case in earlier.cases() if case.raised.follows}
        return [
            case
            for case in self.cases()
            if RANK[case.raised.severity] > known_rank(case)
            if not (case.instance in hidden and case.raised.follows)
        ]
