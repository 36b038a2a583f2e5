"""One cause gives one finding: a finding that only follows from a shown one is left out.

That takes two steps. While the scene is at hand, `with_causes` notes what each fault may follow
from. Only once waivers and the baseline are applied is it known which of those causes are shown,
and `without_consequences` then leaves out what follows from them.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from rigidlint.findings.builder import Raised
from rigidlint.findings.faults import Fault
from rigidlint.findings.records import RANK, Cause, Copy, Finding, Severity
from rigidlint.scene import Body, Collider, Entity, Joint, Scene

# A fault of these rules suppresses others on its related entities too, not only on its own.
SUPPRESS_ON_RELATED = (
    "reference-unresolved", "field-invalid", "units-mismatch", "mass-ignored", "node-misplaced",
)  # fmt: skip
MAX_CAUSES = 8  # noted for one fault. If all of them are accepted, it is shown


def suppresses_on(rule: str, fault: Fault) -> Iterator[Hashable]:
    """The subjects that this fault puts in doubt. A collider's reaches its body, not siblings."""
    if fault.within:
        yield ("part of", fault.within)
    for entity in (fault.entity, *(fault.related if rule in SUPPRESS_ON_RELATED else ())):
        yield entity
        if isinstance(entity, Collider):
            yield ("part of", entity.body)


def made_of(entity: Entity) -> Iterator[Hashable]:
    yield entity
    if isinstance(entity, Body):
        yield ("part of", entity)
    elif isinstance(entity, Collider):
        yield entity.body
    elif isinstance(entity, Joint):
        for body in entity.bodies:
            yield from made_of(body)


def suppressed_through(scene: Scene, fault: Fault) -> list[Hashable]:
    """The subjects that a fault rests on."""
    if fault.rests_on is not None:
        return [scene, *fault.rests_on]
    return [scene, *(part for e in (fault.entity, *fault.related) for part in made_of(e))]


class Doubts:
    """The errors and warnings of one scene, by what they put in doubt."""

    def __init__(
        self, scene: Scene, faults: Sequence[Raised], severities: Mapping[str, Severity]
    ) -> None:
        self.scene, self.severities = scene, severities
        self.by_subject: dict[Hashable, list[Raised]] = defaultdict(list)
        self.setting_fields = {name for name, _ in scene.dialect.fields}
        for raised in faults:
            if self.rank(raised) > RANK["info"] and not raised.fault.crashed:
                for subject in dict.fromkeys(suppresses_on(raised.rule, raised.fault)):
                    self.by_subject[subject].append(raised)

    def rank(self, raised: Raised) -> int:
        return RANK[self.severities.get(raised.rule, raised.severity)]

    def explains(self, cause: Raised, raised: Raised, yields_to: Collection[str]) -> bool:
        """Whether `raised` follows from a fault that puts one of its subjects in doubt."""
        if cause.rule == raised.rule:
            return False
        if self.rank(cause) < min(RANK[cause.severity], self.rank(raised)):
            return False  # to lower a rule's severity must not lower that of others
        if cause.rule == "field-invalid":
            if (cause.fault.entity, cause.fault.field) == (raised.fault.entity, raised.fault.field):
                return True
            if cause.fault.field in self.setting_fields:  # such as a velocity: it moves no shape
                return cause.rule in yields_to and raised.fault.field in self.setting_fields
        return cause.rule in yields_to

    def causes_of(self, raised: Raised, yields_to: Collection[str]) -> tuple[Cause, ...]:
        subjects = suppressed_through(self.scene, raised.fault)
        causes = dict.fromkeys(
            Cause(cause.rule, cause.fault.entity.path, cause.fault.field)
            for subject in subjects
            for cause in self.by_subject.get(subject, ())
            if self.explains(cause, raised, yields_to)
        )
        return tuple(causes)[:MAX_CAUSES]


def with_causes(
    scene: Scene,
    faults: Sequence[Raised],
    yields_to: Mapping[str, Sequence[str]],
    severities: Mapping[str, Severity],
) -> Iterator[Raised]:
    """Each fault with those that it may follow from. `yields_to` names their rules, by rule."""
    doubts = Doubts(scene, faults, severities)
    for raised in faults:
        fault = raised.fault
        rules = yields_to[raised.rule] if fault.yields_to is None else fault.yields_to
        # What missing content could not explain, added content cannot put right.
        anywhere = raised.severity == "error" and "reference-unresolved" not in (
            raised.rule,
            *rules,
        )
        follows = () if fault.incomplete else doubts.causes_of(raised, rules)
        yield raised._replace(follows=follows, holds_anywhere=anywhere)


def only_on(finding: Finding, copies: list[Copy]) -> Finding:
    """The finding, as it reads with only these of its instances."""
    if len(copies) == finding.count:
        return finding
    first, *others = copies
    related = [
        replace(place, object=first.related or place.object) for place in finding.related[:1]
    ]
    return replace(
        finding,
        object=first.object,
        follows=first.follows,
        copies=others,
        count=len(copies),
        related=(*related, *finding.related[1:]),
    )


def without_consequences(
    findings: Sequence[Finding], also_shown: Iterable[Cause] = ()
) -> list[Finding]:
    """Those instances that follow from none that is shown. One that is left out hides no other."""
    instances: dict[Cause, list[Copy]] = defaultdict(list)
    for finding in findings:
        for copy in finding.instances if finding.severity != "info" else ():
            instances[Cause(finding.rule, copy.object, finding.key)].append(copy)
    shown = dict.fromkeys(also_shown, True)

    def is_shown(cause: Cause) -> bool:
        if cause not in shown:
            shown[cause] = False  # where rules yield to each other, one of them is shown
            shown[cause] = any(map(stands, instances.get(cause, ())))
        return shown[cause]

    standing: dict[Copy, bool] = {}

    def stands(copy: Copy) -> bool:
        if copy not in standing:
            verdict = not any(map(is_shown, copy.follows))
            standing.setdefault(copy, verdict)
        return standing[copy]

    left = ((finding, list(filter(stands, finding.instances))) for finding in findings)
    return [only_on(finding, copies) for finding, copies in left if copies]
