"""Collision groups and filtered pairs."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pxr import Usd

from rigidlint.scene import Collider, Filter, Scene
from rigidlint_adapters.usd.attributes import Attributes


def group_filters(scene: Scene, groups: list[Attributes]) -> Iterator[Filter]:
    at_path = defaultdict(list)
    for collider in scene.colliders if groups else ():
        at_path[collider.origin.GetPath()].append(collider)
    merged = {
        g.prim.GetPath(): g.get("physics:mergeGroup", str) or g.prim.GetPath() for g in groups
    }
    members: dict[Any, set[Collider]] = defaultdict(set)
    filtered: dict[Any, set[Any]] = defaultdict(set)
    for group in groups:
        key, stage = merged[group.prim.GetPath()], group.prim.GetStage()
        query = Usd.CollectionAPI(group.prim, "colliders").ComputeMembershipQuery()
        for path in Usd.CollectionAPI.ComputeIncludedPaths(
            query, stage, Usd.TraverseInstanceProxies()
        ):
            members[key].update(at_path.get(path, ()))
        others = (
            merged[path] for path in group.targets("physics:filteredGroups") if path in merged
        )
        filtered[key, group.flag("physics:invertFilteredGroups", False)].update(others)
    for (key, inverted), keys in filtered.items():
        second = frozenset(collider for other in keys for collider in members[other])
        yield Filter(frozenset(members[key]), second, inverted)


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
