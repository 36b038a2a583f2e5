"""Opening a stage without the copies of an asset that differ from one of them only in place."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator, Sequence
from typing import Any

import numpy as np
from pxr import Sdf, Usd, UsdGeom

from rigidlint.scene import Array
from rigidlint.scene.repeats import Repeat
from rigidlint_adapters.usd.attributes import AXES, read_units
from rigidlint_adapters.usd.layers import Opener, asset_paths, childless, is_animated, surveyed
from rigidlint_adapters.usd.placement import Placement
from rigidlint_adapters.usd.specs import has_arcs, has_only_transform, only_places
from rigidlint_adapters.usd.traversal import DEFINED, Context

GROUP_TYPES = ("", "Xform", "Scope")
GROUP_METADATA = {
    "specifier", "typeName", "active", "kind", "instanceable", "primOrder",
    "assetInfo", "comment", "customData", "displayName", "documentation", "hidden",
}  # fmt: skip
DIGITS = 6  # to which two copies have one scale and tilt: a quaternion is float32
LEAST_VOLUME = 1e-3  # of a frame of size 1. Those digits do not tell flatter ones apart
FARTHEST = 1e6  # metres. Beyond it, rounding may change what is found


def only_groups(spec: Any) -> bool:
    """Whether it has nothing of its own, and passes nothing on, but a transform."""
    is_plain = spec.typeName in GROUP_TYPES and GROUP_METADATA.issuperset(spec.ListInfoKeys())
    return is_plain and not spec.variantSets and has_only_transform(spec)


class Placements:
    """What a stage's own layers put on it, found without composing any of that."""

    def __init__(self, layers: Sequence[Any]) -> None:
        self.copies: dict[Any, Hashable] = {}  # by path, all that is said of it but its transform
        self.others: list[Any] = []  # the paths of the rest
        waiting = [[layer.pseudoRoot for layer in layers]]
        for parents in waiting:
            by_name = defaultdict(list)
            for child in (child for parent in parents for child in parent.nameChildren):
                by_name[child.name].append(child)
            for specs in by_name.values():
                if all(map(only_groups, specs)) and any(spec.nameChildren for spec in specs):
                    waiting.append(specs)
                else:
                    self.add(*specs)

    def add(self, spec: Any, *weaker: Any) -> None:
        if has_arcs(spec) and only_places(spec) and not (weaker or spec.variantSets):
            metadata = (f"{key} {spec.GetInfo(key)}" for key in spec.ListInfoKeys())
            self.copies[spec.path] = spec.layer, frozenset(metadata)
        else:
            self.others.append(spec.path)


def stances(poses: Array, up: int) -> Iterator[Hashable | None]:
    """Equal for poses (n, 4, 4) that differ by a move and a turn about the up axis."""
    with np.errstate(all="ignore"):
        size = np.linalg.norm(poses[:, :3, :3], axis=(1, 2))
        axes = poses[:, :3, :3] / size[:, None, None]
        volume = np.linalg.det(axes)
        figures = np.column_stack(
            [(axes.mT @ axes).reshape(-1, 9), axes[:, up], volume, np.log(size)]
        )
        is_usual = (np.abs(volume) > LEAST_VOLUME) & (np.abs(poses) < FARTHEST).all(axis=(1, 2))
    for row, usual in zip(figures.round(DIGITS).tolist(), is_usual):
        yield tuple(row) if usual else None


class Folding:
    def __init__(self, opener: Opener, session: Any) -> None:
        self.opener, self.session = opener, session
        may_fold = opener.reading.folds_copies and surveyed(opener.root, asset_paths)
        bare = opener.open(session, ()) if may_fold else None  # which keeps its layers open
        layers = bare.GetLayerStack() if bare else []
        self.placements = Placements(layers)
        copies = self.placements.copies
        self.classes: dict[Hashable, list[tuple[Any, Array]]] = defaultdict(list)
        if len(set(copies.values())) < len(copies) and not any(
            layer.relocates or surveyed(layer, is_animated) for layer in layers
        ):
            self.classify()

    def classify(self) -> None:
        """Sorts the copies, with their poses, into lists of equals in the order of the stage."""
        copies = self.placements.copies
        self.outline = stage = self.opener.open(self.session, map(childless, copies))
        # What lies outside the default prim is reported for that.
        top = stage.GetRootLayer().GetDefaultPrimAsPath() or Sdf.Path.absoluteRootPath
        paths = ((prim, prim.GetPath()) for prim in stage.Traverse())
        prims = [prim for prim, path in paths if path in copies and path.HasPrefix(top)]
        placement = Placement(read_units(stage).length)
        poses = placement.poses([placement.matrix(prim, Context()) for prim in prims])
        up = AXES.get(UsdGeom.GetStageUpAxis(stage), 1)
        for prim, pose, stance in zip(prims, poses, stances(poses, up)):
            if stance:
                self.classes[copies[prim.GetPath()], stance].append((prim, pose))

    def repeats(self, apart: Collection[str]) -> Iterator[Repeat]:
        for members in self.classes.values():
            alike = [(str(prim.GetPath()), prim, pose) for prim, pose in members]
            alike = [member for member in alike if member[0] not in apart]
            for original, _, first_pose in alike[:1]:
                back = np.linalg.inv(first_pose)
                for path, prim, pose in alike[1:]:
                    name, shift = prim.GetName(), pose @ back
                    yield Repeat(path=path, name=name, origin=prim, original=original, shift=shift)

    def open(self, apart: Collection[str]) -> tuple[Any, list[Repeat]]:
        """The stage and what it leaves out, which is never a copy at one of these paths."""
        repeats = list(self.repeats(apart))
        left_out = {repeat.origin.GetPath() for repeat in repeats}
        kept = [*self.placements.others, *(self.placements.copies.keys() - left_out)]
        if not repeats or len(repeats) < len(kept):  # little to gain, and much if it is read twice
            return self.opener.open(self.session), []
        stage = self.opener.open(self.session, kept)
        if entangled := entangled_copies(stage, kept, repeats):
            return self.open({*apart, *entangled})
        return stage, repeats


def entangled_copies(stage: Any, kept: Sequence[Any], repeats: Sequence[Repeat]) -> set[str]:
    """Those that something else names, and those of an original that reaches outside itself."""
    originals, reaching = {repeat.original for repeat in repeats}, set()
    named, transforms = set(), UsdGeom.XformCache()
    for top in filter(None, map(stage.GetPrimAtPath, kept)):
        own = top.GetPath()
        targets = [
            t.GetPrimPath() for t in top.FindAllRelationshipTargetPaths() if not t.HasPrefix(own)
        ]
        named.update(targets)
        if str(own) in originals and (
            any(
                not prim or prim.GetTypeName() != "Material"
                for prim in map(stage.GetPrimAtPath, targets)
            )
            or any(
                transforms.GetLocalTransformation(p)[1]
                for p in list(Usd.PrimRange(top, DEFINED))[1:]
            )
        ):
            reaching.add(str(own))
    holding = {above for path in named for above in path.GetPrefixes()}
    copies = {*originals, *(repeat.path for repeat in repeats)} if named else ()
    return {repeat.path for repeat in repeats if repeat.original in reaching} | {
        str(path)
        for path in map(Sdf.Path, copies)
        if path in holding or not named.isdisjoint(path.GetPrefixes())
    }
