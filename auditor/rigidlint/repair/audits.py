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
    def identity(self) -> Hashable:
        return self.scene.variant, self.instance, self.raised.fault.message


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
    def ranks(self) -> dict[Instance, int]:
        """The worst severity of each fault, also of those that only follow from others."""
        found: dict[Instance, int] = {}
        for case in self.cases():
            found[case.instance] = max(found.get(case.instance, 0), RANK[case.raised.severity])
        return found

    @cached_property
    def present(self) -> set[tuple[str | None, Instance]]:
        return {(case.scene.variant, case.instance) for case in self.cases()}

    def still_has(self, case: Case) -> bool:
        return (case.scene.variant, case.instance) in self.present

    def worse_than(self, earlier: "Audit") -> list[Instance]:
        """Its errors and warnings that are new, or have become more severe."""
        return [i for i, rank in self.ranks.items() if rank > earlier.ranks.get(i, RANK["info"])]
