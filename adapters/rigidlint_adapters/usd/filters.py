"""Collision groups and filtered pairs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from pxr import Usd

from rigidlint.scene import Collider, Filter, ReadIssueKind, Scene
from rigidlint.scene.engines import PHYSX
from rigidlint_adapters.usd.attributes import Attributes


class Group(NamedTuple):
    members: frozenset[Collider]
    filtered: list[Any]  # the paths of other groups
    merged_as: Any  # its own path, or the name that it shares with others
    is_inverted: bool


def read_groups(scene: Scene, groups: list[Attributes]) -> dict[Any, Group]:
    """By their paths."""
    at_path, found, grouped = defaultdict(list), {}, set[Collider]()
    for collider in scene.colliders if groups else ():
        at_path[collider.origin.GetPath()].append(collider)
    for group in groups:
        query = Usd.CollectionAPI(group.prim, "colliders").ComputeMembershipQuery()
        paths = Usd.CollectionAPI.ComputeIncludedPaths(
            query, group.prim.GetStage(), Usd.TraverseInstanceProxies()
        )
        members = [collider for path in sorted(paths) for collider in at_path.get(path, ())]
        for shared in [collider for collider in members if collider in grouped][:1]:
            detail = f"{shared.name} is in another collision group too, and PhysX uses only one."
            remedy = "put each collider in one group."
            group.issues.add(ReadIssueKind.NO_EFFECT, detail, remedy, engines=(PHYSX,))
        grouped.update(members)
        found[group.prim.GetPath()] = Group(
            frozenset(members),
            group.targets("physics:filteredGroups"),
            group.get("physics:mergeGroup", str) or group.prim.GetPath(),
            group.flag("physics:invertFilteredGroups", False),
        )
    return found


def standard_filters(groups: dict[Any, Group]) -> Iterator[Filter]:
    """As UsdPhysics defines them, and Newton reads them."""
    members: dict[Any, frozenset[Collider]] = defaultdict(frozenset)
    filtered: dict[tuple[Any, bool], set[Any]] = defaultdict(set)
    for group in groups.values():
        members[group.merged_as] |= group.members
        others = (groups[path].merged_as for path in group.filtered if path in groups)
        filtered[group.merged_as, group.is_inverted].update(others)
    for (key, inverted), keys in filtered.items():
        second = frozenset(collider for other in keys for collider in members[other])
        yield Filter(members[key], second, inverted, not_in=PHYSX)


def physx_filters(groups: dict[Any, Group], *, inverted: bool) -> Iterator[Filter]:
    """PhysX neither merges nor inverts a group. Its scene can invert all of them."""
    listed = {
        path: {other for other in group.filtered if other in groups}
        for path, group in groups.items()
    }
    for path, others in [(path, list(others)) for path, others in listed.items()]:
        for other in others:
            listed[other].add(path)
    grouped = frozenset(collider for group in groups.values() for collider in group.members)
    for path, group in groups.items():
        named = listed[path] | {path} if inverted else listed[path]
        second = frozenset(collider for other in named for collider in groups[other].members)
        if named:
            yield Filter(
                group.members, second, inverted, PHYSX, among=grouped if inverted else None
            )


def group_filters(
    scene: Scene, prims: list[Attributes], *, inverted_in_physx: bool
) -> list[Filter]:
    groups = read_groups(scene, prims)
    return [*standard_filters(groups), *physx_filters(groups, inverted=inverted_in_physx)]


def pair_filters(scene: Scene, sources: list[tuple[str, list[str]]]) -> Iterator[Filter]:
    ordered = sorted(scene.colliders if sources else (), key=lambda collider: collider.path + "/")
    paths = [collider.path + "/" for collider in ordered]
    bodies = {body.path: body for body in scene.bodies if body.enabled}
    robots = {root.path: root for root in scene.articulations if not root.root}

    def colliders_of(path: str) -> list[Collider]:
        if path in bodies:
            return bodies[path].colliders
        below = ordered[bisect_left(paths, path + "/") : bisect_left(paths, path + "0")]
        jointed = robots[path].bodies if path in robots else ()
        return [*below, *(collider for body in jointed for collider in body.colliders)]

    for source, targets in sources:
        second = frozenset(collider for path in targets for collider in colliders_of(path))
        yield Filter(frozenset(colliders_of(source)), second)
