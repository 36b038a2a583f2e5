"""Which prims of a stage must be read together, so that a variant can be read without the rest."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any

from pxr import Sdf

from rigidlint.scene.repeats import paths_above
from rigidlint_adapters.usd.layers import childless
from rigidlint_adapters.usd.reader import StageReader
from rigidlint_adapters.usd.traversal import ACTIVE_OR_NOT


def included_collections(relationship: Any) -> list[str]:
    """The prims that hold the collections which it names."""
    return [str(path.GetPrimPath()) for path in relationship.GetTargets() if path.IsPropertyPath()]


def is_tie(relationship: Any) -> bool:
    """A collection only sorts the prims that are there, unless it includes another."""
    is_collection = relationship.GetName().startswith("collection:")
    return not is_collection or bool(included_collections(relationship))


def absent_targets(stage: Any) -> set[str]:
    """The prims that relationships name, and that this masked stage lacks."""
    paths = stage.GetPseudoRoot().FindAllRelationshipTargetPaths(is_tie)
    prims = (path.GetPrimPath() for path in paths)
    return {str(path) for path in prims if path.IsPrimPath() and not stage.GetPrimAtPath(path)}


def sources_of(prim: Any) -> Iterator[str]:
    """The prims of the same stage from which its arcs take opinions."""
    if prim.HasAuthoredInherits() or prim.HasAuthoredSpecializes():
        index = prim.ComputeExpandedPrimIndex()  # with the classes that have no opinion yet
    elif prim.HasAuthoredReferences() or prim.HasAuthoredPayloads():
        index = prim.GetPrimIndex()
    else:
        return
    for node in (nodes := [root := index.rootNode]):
        nodes += node.children
        if (
            node.layerStack == root.layerStack
            and (path := node.path.StripAllVariantSelections()) != root.path
        ):
            yield str(path)


class Ties:
    """A unit is the topmost body, collider or articulation above a prim. It is never cut up."""

    def __init__(self, reader: StageReader) -> None:
        scene, self.stage = reader.scene, reader.stage
        patterns = (group.pattern for group in reader.groups)
        entities = (
            *scene.bodies,
            *scene.colliders,
            *scene.articulations,
            *scene.repeats,
            *patterns,
        )
        self.holders = {entity.path.partition("[")[0] for entity in entities}
        self.units = {self.unit_of(path) for path in self.holders}
        self.shared = shared_paths(reader)

    def unit_of(self, path: str) -> str | None:
        return min((own for own in paths_above(path) if own in self.holders), key=len, default=None)

    @cached_property
    def survey(self) -> tuple[dict[str, set[str]], set[str]]:
        """By path, what must be read with all that is there; and the prims that others draw on."""
        needs, sources = defaultdict(set), set[str]()
        for prim in self.stage.Traverse(ACTIVE_OR_NOT):
            sources.update(sources_of(prim))
            for relationship in filter(is_tie, prim.GetAuthoredRelationships()):
                sources.update(included_collections(relationship))
                path = str(prim.GetPath())
                own = self.unit_of(path) or path
                for target in (str(found.GetPrimPath()) for found in relationship.GetTargets()):
                    if (unit := self.unit_of(target)) != own:
                        for above in paths_above(target):
                            needs[above].add(own)
                        for above in paths_above(own):
                            needs[above].update(filter(None, [unit]))
        return needs, sources

    def is_local(self, path: str) -> bool:
        """Whether a choice there leaves the worlds and most units as they are."""
        own = self.unit_of(path) or path
        if any(path in paths_above(shared) for shared in self.shared) or own == self.top:
            return False
        sources = self.survey[1]
        return sources.isdisjoint(paths_above(path)) and not any(
            s.startswith(f"{path}/") for s in sources
        )

    @cached_property
    def top(self) -> str:
        """The lowest path that has all units at or below it."""
        return posixpath.commonpath([unit for unit in self.units if unit] or ["/"])

    def mask(self, whole: Iterable[str], named: Collection[str]) -> set[Any] | None:
        """For reading these paths, where other prims are `named`. None if that is most of all."""
        default = str(self.stage.GetRootLayer().GetDefaultPrimAsPath())
        mentioned = {path: self.unit_of(path) for path in (*named, *self.shared, default) if path}
        waiting = [self.unit_of(path) or path for path in whole]
        found = set(waiting := waiting + list(filter(None, mentioned.values())))
        for path in waiting:
            waiting += (new := self.survey[0].get(path, set()) - found)
            found |= new
        if 2 * len(found & self.units) > len(self.units):
            return None
        return {*map(Sdf.Path, found), *(childless(p) for p, unit in mentioned.items() if not unit)}


def shared_paths(reader: StageReader) -> set[str]:
    """Of what bears on every unit."""
    groups = (str(group.prim.GetPath()) for group in reader.links.groups)
    return {*groups, *(world.path for world in reader.scene.worlds)}
