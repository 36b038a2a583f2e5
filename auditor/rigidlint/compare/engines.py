"""Comparing two scenes once for each engine that reads one of them in a way of its own."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence

from msgspec import Struct, field
from msgspec.structs import replace

from rigidlint.compare.catalogue import Tolerances
from rigidlint.compare.comparison import Comparison
from rigidlint.compare.match.pairing import pair_scenes
from rigidlint.compare.match.scenes import GroupedScene
from rigidlint.compare.records import ContactChange
from rigidlint.findings.records import Finding
from rigidlint.findings.wording import names_of
from rigidlint.physics import Physics
from rigidlint.physics.measures import MeshStore
from rigidlint.rules import Rule
from rigidlint.rules.settings import RuleSettings
from rigidlint.rules.shared import setting_lists
from rigidlint.scene import Engine, Scene, World
from rigidlint.scene.engines import ENGINES


class Compared(Struct):
    first: Comparison  # the one that names, pictures and notes are taken from
    findings: list[Finding]
    contact_changes: list[ContactChange]
    engines: list[str] = []  # those that have a verdict of their own


def engine_specifics(scene: Scene) -> set[Hashable]:
    """What may make one engine read a scene otherwise than another does."""
    settings = (setting for _, own in setting_lists(scene) for setting in own)
    return {
        *(setting.value.field for setting in settings if setting.parameter.engine),
        *(issue.detail for issue in scene.read_issues if isinstance(issue.entity, World)),
        sum(not collider.material for collider in scene.colliders),  # each has its own friction
    }


def identity_of(finding: Finding) -> Hashable:
    """The same for one difference in several engines, whose words may differ."""
    return (
        finding.rule,
        finding.key,
        finding.severity,
        finding.source.object if finding.source else finding.object,
    )


def subjects_of(finding: Finding) -> Iterator[Hashable]:
    return ((finding.rule, finding.object, key) for key in str(finding.key).split("+"))


def where_each_holds(by_engine: Mapping[str, Sequence[Finding]]) -> list[Finding]:
    """What all engines find, and then one finding for each cause that only some have."""
    firsts: dict[Hashable, Finding] = {}
    engines: dict[Hashable, list[str]] = {}
    for engine, findings in by_engine.items():
        seen = Counter[Hashable]()
        for finding in findings:
            seen[identity := identity_of(finding)] += 1
            key: Hashable = identity, seen[identity]
            firsts.setdefault(key, finding)
            engines.setdefault(key, []).append(engine)
    common = [finding for key, finding in firsts.items() if len(engines[key]) == len(by_engine)]
    causes: dict[Hashable, Finding] = {}
    for key, finding in firsts.items():
        if len(holding := tuple(engines[key])) < len(by_engine):
            cause = finding.rule, finding.cause or finding.key, finding.severity, holding
            if cause in causes:
                for copy in finding.instances:
                    causes[cause].repeat(copy)
            else:
                message = f"In {names_of(tuple(ENGINES[e] for e in holding))}: {finding.message}"
                causes[cause] = replace(
                    finding, message=message, engines=holding, copies=[*finding.copies]
                )
    return [*common, *causes.values()]


def merged_changes(by_engine: Mapping[str, Sequence[ContactChange]]) -> list[ContactChange]:
    engines: dict[ContactChange, list[str]] = defaultdict(list)
    for engine, changes in by_engine.items():
        for change in changes:
            engines[change].append(engine)
    return [
        change if len(own) == len(by_engine) else replace(change, engines=tuple(own))
        for change, own in engines.items()
    ]


class EngineComparison(Struct, kw_only=True):
    rules: Mapping[str, Rule]  # of `check`
    settings: RuleSettings
    tolerances: Tolerances
    chosen_sets: Collection[str]
    meshes: MeshStore = field(default_factory=MeshStore)
    grouped: dict[Scene, GroupedScene] = {}

    def as_read(self, scene: Scene, engine: Engine | None) -> GroupedScene:
        if engine and engine in scene.readings:
            return GroupedScene(Physics(scene.readings[engine](), self.meshes))
        if scene not in self.grouped:
            self.grouped[scene] = GroupedScene(Physics(scene, self.meshes))
        return self.grouped[scene]

    def compare_as(self, scenes: Sequence[Scene], engine: Engine | None) -> Compared:
        source, converted = (self.as_read(scene, engine) for scene in scenes)
        comparison = Comparison(pair_scenes(source, converted, self.tolerances))
        settings = replace(self.settings, profile=engine.key) if engine else self.settings
        findings = comparison.findings(self.rules, settings, self.chosen_sets)
        return Compared(comparison, findings, comparison.contact_changes)

    def run(self, scenes: Sequence[Scene]) -> Compared:
        """Within one format, a change that any engine sees is a difference.

        There the engines are asked only if the scenes differ in what is specific to some.
        """
        engines = list(dict.fromkeys(engine for scene in scenes for engine in scene.readings))
        if not engines:
            return self.compare_as(scenes, None)
        literal = None
        if scenes[0].dialect is scenes[1].dialect:
            literal = self.compare_as(scenes, None)
            if engine_specifics(scenes[0]) == engine_specifics(scenes[1]):
                return literal
        results = {engine.key: self.compare_as(scenes, engine) for engine in engines}
        findings = where_each_holds({key: result.findings for key, result in results.items()})
        changes = merged_changes({key: result.contact_changes for key, result in results.items()})
        if literal:
            said = {s for f in literal.findings if f.severity == "error" for s in subjects_of(f)}
            errors = (f for f in findings if f.severity == "error")
            findings = literal.findings + [f for f in errors if said.isdisjoint(subjects_of(f))]
            changes = literal.contact_changes or changes
        first = literal or next(iter(results.values()))
        return Compared(first.first, findings, changes, list(results))
