"""Going through the variants of one scene, or of two in step."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rigidlint.errors import UsageError, unknown
from rigidlint.scene import Choice, Joint, ReadIssue, ReadIssueKind, Scene, VariantSet
from rigidlint.scene.repeats import paths_above
from rigidlint.scene.variants import paired_sets

MAX_SELECTIONS = 1024  # besides the file's own. A real robot with six optional parts has 320

Offered = dict[str, list[str]]  # the variants that scenes have, by the name of their set


class Selection(NamedTuple):
    """One combination of variants: for each scene, the choices that differ from its file's."""

    choices: tuple[tuple[Choice, ...], ...]
    identity: frozenset[tuple[Hashable, str]] = frozenset()  # equal for copies of one asset


def pinned(
    scene: Scene, wanted: Mapping[str, str], offered: Offered
) -> tuple[Scene, tuple[Choice, ...]]:
    """The scene with the wanted variant chosen in every set of that name, and those choices.

    Adds the sets that it meets to `offered`.
    """
    choices: tuple[Choice, ...] = ()
    while wanted:  # a choice may bring more sets in
        for found in scene.variant_sets:
            offered[found.name] = sorted({*offered.get(found.name, ()), *found.variants})
        open_choices = [
            choice
            for found in scene.variant_sets
            if (variant := wanted.get(found.name)) in found.variants and variant != found.selected
            if (choice := Choice(found.path, found.name, variant)) not in choices
        ]
        if not open_choices:
            break
        # A set may not outlive the choice in one above it, so those go first.
        first = open_choices[0]
        outermost = [
            c
            for c in open_choices
            if c.name == first.name and c.path.count("/") == first.path.count("/")
        ]
        if not (chosen := scene.choose((*choices, *outermost))):
            break
        scene, choices = chosen, (*choices, *outermost)
    return scene, choices


def require_offered(wanted: Mapping[str, str], found: Sequence[Offered]) -> None:
    """Refuse a variant that no file of the run has."""
    offered: dict[str, set[str]] = defaultdict(set)
    for name, variants in (item for own in found for item in own.items()):
        offered[name].update(variants)
    for name, variant in wanted.items():
        if not offered:
            raise UsageError(f'there is no variant set "{name}": no scene has any')
        if name not in offered:
            raise unknown("variant set", name, offered)
        if variant not in offered[name]:
            known = ", ".join(sorted(offered[name]))
            raise UsageError(f'the set "{name}" has no variant "{variant}", only {known}')


def is_below(path: str, other: str) -> bool:
    return path.startswith(other + "/")


class Influence:
    """Which variant sets of a scene can act together, so that they must be tried in combination.

    Two can if one lies on or under the other, or if one joint holds bodies of both.
    """

    def __init__(self, scene: Scene) -> None:
        # By path, the joints that are at or below it, or that hold a body which is.
        self.below: dict[str, set[Joint]] = defaultdict(set)
        self.holding: dict[str, set[Joint]] = defaultdict(set)  # by the path of a body
        for joint in scene.joints:
            for body in joint.bodies:
                self.holding[body.path].add(joint)
            for path in (joint.path, *(body.path for body in joint.bodies)):
                for above in paths_above(path):
                    self.below[above].add(joint)

    def joints(self, path: str) -> set[Joint]:
        return self.below[path].union(*(self.holding[above] for above in paths_above(path)))

    def connects(self, first: str, second: str) -> bool:
        nested = first == second or is_below(first, second) or is_below(second, first)
        return nested or not self.joints(first).isdisjoint(self.joints(second))


def shared_sets(scenes: Sequence[Scene]) -> list[Sequence[VariantSet]]:
    """The sets that every scene has and that matter in any, with one member for each scene."""
    if len(scenes) == 1:
        shared: list[Sequence[VariantSet]] = [[found] for found in scenes[0].variant_sets]
    else:
        shared = [(a, b) for a, b in paired_sets(*(s.variant_sets for s in scenes)) if a and b]
    return [sets for sets in shared if any(found.matters for found in sets)]


class VariantWalk:
    """Yields the scenes as they are given, then with one more choice at a time, breadth first."""

    def __init__(
        self, scenes: Sequence[Scene], wanted: Mapping[str, str], offered: Offered
    ) -> None:
        """The sets that `wanted` names keep that variant throughout."""
        self.start, self.pins = zip(*(pinned(scene, wanted, offered) for scene in scenes))
        self.wanted = wanted
        self.sites: dict[Hashable, Hashable] = {}
        self.waiting: deque[tuple[Selection, VariantSet]] = deque()
        # What one copy of an asset has selected need not be tried on another.
        self.seen: set[Hashable] = {
            frozenset({(self.site_of(sets), sets[0].selected)})
            for sets in shared_sets(self.start)
            if len({found.selected for found in sets}) == 1
        }

    def site_of(self, sets: Sequence[VariantSet]) -> Hashable:
        """As it was first met: a choice can bring in more layers that author the same set."""
        place = sets[0].path, sets[0].name
        has_moved = len({found.placement for found in sets}) > 1  # then no other copy stands for it
        return self.sites.setdefault(place, (*(found.site for found in sets), has_moved and place))

    def __iter__(self) -> Iterator[Sequence[Scene]]:
        yield self.start
        self.plan_from(Selection(((),) * len(self.start)), self.start)
        visited = 0
        while self.waiting and visited < MAX_SELECTIONS:
            selection, _ = self.waiting.popleft()
            sides = zip(self.start, self.pins, selection.choices)
            scenes = [
                found
                for scene, pins, choices in sides
                if (found := scene.choose((*pins, *choices)))
            ]
            if len(scenes) == len(self.start):
                visited += 1
                yield scenes
                self.plan_from(selection, scenes)
        if self.waiting:
            yield self.refusal(self.waiting[0][1])

    def plan_from(self, selection: Selection, scenes: Sequence[Scene]) -> None:
        """Queue every way of adding one choice that can act together with those made."""
        chosen = {site for site, _ in selection.identity}
        if all(scene.is_fragment for scene in scenes) and any(selection.choices):
            chosen.update(self.sites.values())  # physics is off: only a set that is new can matter
        options = [
            (sets, site)
            for sets in shared_sets(scenes)
            if (site := self.site_of(sets)) not in chosen
            if sets[0].name not in self.wanted
        ]
        made = selection.choices[0]
        if made and options:
            influence = Influence(scenes[0])
            options = [
                o for o in options if all(influence.connects(o[0][0].path, c.path) for c in made)
            ]
        for sets, site in options:
            for variant in (
                v for v in sets[0].variants if all(v in found.variants for found in sets)
            ):
                identity = selection.identity | {(site, variant)}
                if identity not in self.seen and any(found.selected != variant for found in sets):
                    self.seen.add(identity)
                    choices = tuple(
                        (*own, Choice(found.path, found.name, variant))
                        for own, found in zip(selection.choices, sets)
                    )
                    self.waiting.append((Selection(choices, identity), self.as_in_start(sets[0])))

    def as_in_start(self, found: VariantSet) -> VariantSet:
        """A set of the first scene to blame for this one, whose own scene is not kept."""
        own = self.start[0].variant_sets
        return next((other for other in own if other.path == found.path), own[0])

    def refusal(self, blamed: VariantSet) -> list[Scene]:
        """Empty scenes, the first of which says that not all selections were read."""
        scenes = [
            Scene(path="/", dialect=scene.dialect, locate=scene.locate) for scene in self.start
        ]
        detail = f"Only {MAX_SELECTIONS} of the selections that may change its physics were read."
        remedy = "audit the assets that hold the variant sets one by one."
        scenes[0].read_issues.append(ReadIssue(ReadIssueKind.UNOPENED, blamed, detail, remedy))
        return scenes
