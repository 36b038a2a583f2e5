"""Finding where the edits of repairs belong: where a value was authored, unless others share it."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache

from msgspec import Struct

from rigidlint.repair.audits import Case
from rigidlint.repair.files import Touch
from rigidlint.scene import Edit, Entity, Scene
from rigidlint.scene.edits import CannotEditError, Change, Scope

User = tuple[str | None, str]  # a variant, and an object's path


class Plan(Struct, eq=False):
    """Changes that stand or fall together, and the faults that they are to repair."""

    changes: list[Change]
    cases: list[Case] = []


def edits_of(case: Case) -> Sequence[Edit]:
    return case.raised.fault.repair.edits if case.raised.fault.repair else ()


def effect_of(edit: Edit) -> str:
    return repr((edit.field, edit.action, edit.new, edit.old if edit.action == "drop" else None))


def site_of(scene: Scene, entity: Entity, field: str) -> str:
    """Where a value is authored: the same through any asset."""
    place = scene.locate(entity, field)
    return f"{place.file and os.path.realpath(place.file)}:{place.line}:{place.site}"


def touch_of(scene: Scene, edit: Edit) -> Touch:
    site = site_of(scene, edit.entity, edit.field)
    return Touch(type(edit.entity).__name__, site, edit.field, effect_of(edit))


def identity_of(change: Change) -> Hashable:
    return change.file, change.site, effect_of(change.edit)


def entities_of(scene: Scene) -> Iterator[Entity]:
    yield from (*scene.worlds, *scene.bodies, *scene.colliders, *scene.materials, *scene.joints)
    yield from (*scene.articulations, *scene.actuators, *scene.tendons)


class Placer:
    def __init__(
        self, scenes: Sequence[Scene], cases: Sequence[Case], may_write: Callable[[str], str | None]
    ) -> None:
        self.scenes = [scene for scene in scenes if not scene.is_fragment]
        self.cases, self.may_write = cases, may_write
        self.users_by_site = cache(self.find_users)
        self.agreeing: dict[Hashable, set[User]] = defaultdict(set)
        for case in cases:
            for edit in edits_of(case):
                self.agreeing[effect_of(edit)].add((case.scene.variant, edit.entity.path))
        self.refusals: dict[Hashable, str] = {}  # by the identity of a case

    def find_users(self, kind: str, field: str) -> dict[str, set[User]]:
        found = defaultdict(set)
        for scene in self.scenes:
            for entity in (e for e in entities_of(scene) if type(e).__name__ == kind):
                found[site_of(scene, entity, field)].add((scene.variant, entity.path))
        return found

    def suits_all(self, touch: Touch) -> bool:
        """Whether every object that has a value from that place needs this very edit."""
        users = self.users_by_site(touch.kind, touch.field).get(touch.site, set())
        return users <= self.agreeing[touch.effect]

    def scope_of(self, scene: Scene, edit: Edit) -> Scope:
        touch = touch_of(scene, edit)
        agreeing = self.agreeing[touch.effect]
        is_general = all((other.variant, edit.entity.path) in agreeing for other in self.scenes)
        return Scope(
            self.may_write, is_shared=not self.suits_all(touch), is_for_variant=not is_general
        )

    def plans(self) -> list[Plan]:
        """Copies that need the same changes are one plan. Of two that clash, one has to wait."""
        plans: dict[Hashable, Plan] = {}
        claimed: dict[Hashable, Hashable] = {}
        for case in self.cases:
            try:
                changes = [
                    case.scene.editor.place(e, self.scope_of(case.scene, e)) for e in edits_of(case)
                ]
            except CannotEditError as error:
                self.refusals[case.identity] = str(error)
                continue
            claims: dict[Hashable, Hashable] = {
                (c.file, c.site, c.edit.field): identity_of(c)
                for c in changes
                if c.edit.action not in ("add", "drop")
            }
            if all(claimed.get(place, claim) == claim for place, claim in claims.items()):
                claimed |= claims
                plans.setdefault(tuple(map(identity_of, changes)), Plan(changes)).cases.append(case)
        return list(plans.values())
