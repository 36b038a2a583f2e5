"""Whether a variant set can change physics, judged from its specs without composing them."""

from collections.abc import Hashable
from functools import cached_property
from typing import Any, NamedTuple

from pxr import Sdf

from rigidlint_adapters.usd.layers import asset_paths, surveyed
from rigidlint_adapters.usd.physics_names import is_physics
from rigidlint_adapters.usd.reader import StageReader
from rigidlint_adapters.usd.specs import mentions_physics, prim_specs

SHADING_TYPES = ("Shader", "NodeGraph")
PLAIN_LOOKS = ("visibility", "purpose", "normals")
# Of the names with a namespace that are no physics themselves, only these bear on it.
BEARS_ON_PHYSICS = ("xformOp:", "collection:", "material:binding")


def authors_physics(spec: Any) -> bool:
    names = spec.properties.keys()
    return mentions_physics(spec) or any(
        is_physics(name) or name.startswith("collection:colliders") for name in names
    )


def layer_authors_physics(layer: Any) -> bool:
    return any(map(authors_physics, prim_specs(layer.pseudoRoot)))


class Verdict(NamedTuple):
    """Whether a set matters. That holds on any stage where the same paths are physical."""

    matters: bool
    physical: dict[Any, bool]


class Relevance:
    """It errs towards yes, since a no leaves the set's variants unread."""

    def __init__(self, reader: StageReader, verdicts: dict[Hashable, Verdict]) -> None:
        """`verdicts` are those on other selections of the same file, and it adds its own."""
        self.scene, self.stage = reader.scene, reader.stage
        self.collider_groups = {group.pattern.origin.GetPath() for group in reader.groups}
        self.anchors = [*reader.links.anchors, *self.collider_groups]
        self.verdicts = verdicts
        self.materials = frozenset(material.origin.GetName() for material in self.scene.materials)
        self.asked: dict[Any, bool] = {}  # what `is_physical` has said, for the set in hand
        self.physical_layers: dict[str, bool] = {}  # by identifier
        self.entered: set[str] = set()  # the layers that are being followed, to end a cycle

    @cached_property
    def physical_paths(self) -> set[Any]:
        """Those of physics prims and of what joints hold on to, and those above them."""
        scene = self.scene
        unexamined = (item.entity for item in scene.unexamined)
        entities = (
            *scene.bodies,
            *scene.colliders,
            *scene.joints,
            *scene.worlds,
            *scene.materials,
            *unexamined,
        )
        paths = {*(entity.origin.GetPath() for entity in entities), *self.anchors}
        return {above for path in paths for above in path.GetPrefixes()}

    def is_physical(self, path: Any) -> bool:
        """A class, or a prim that is not yet defined, may become so."""
        if path in self.physical_paths or not self.collider_groups.isdisjoint(path.GetPrefixes()):
            return True
        prim = self.stage.GetPrimAtPath(path)
        return bool(prim) and (prim.IsAbstract() or not prim.IsDefined())

    def set_matters(self, prim: Any, variant_set: Any) -> bool:
        key = variant_set.layer.identifier, variant_set.path, prim.GetPath(), self.materials
        known = self.verdicts.get(key)
        if not known or any(self.is_physical(path) != was for path, was in known.physical.items()):
            self.asked = {}
            known = self.verdicts[key] = Verdict(
                self.any_variant_matters(prim, variant_set), self.asked
            )
        return known.matters

    def any_variant_matters(self, prim: Any, variant_set: Any) -> bool:
        owner = variant_set.layer.GetPrimAtPath(variant_set.path.GetPrimPath())
        own_type = owner.typeName if owner.specifier == Sdf.SpecifierDef else None
        return any(
            self.tree_matters(v.primSpec, prim.GetPath(), own_type) for v in variant_set.variants
        )

    def tree_matters(self, root: Any, place: Any, own_type: str | None) -> bool:
        """Whether the specs under `root` matter when they are composed at `place`.

        `own_type` is the type with which the prim there is defined in any case.
        """
        root_path = root.path.StripAllVariantSelections()
        for spec in (spec for spec in prim_specs(root) if spec.typeName not in SHADING_TYPES):
            path = spec.path.StripAllVariantSelections().ReplacePrefix(root_path, place)
            if self.spec_matters(spec, path, own_type if path == place else None):
                return True
        return False

    def spec_matters(self, spec: Any, path: Any, own_type: str | None) -> bool:
        changes_composition = (
            spec.hasInheritPaths
            or spec.hasSpecializes
            or len(spec.variantSelections)
            or spec.HasActive()
        )
        if changes_composition or authors_physics(spec):
            return True
        arcs = [
            arc
            for listed in (spec.referenceList, spec.payloadList)
            for arc in listed.GetAddedOrExplicitItems()
        ]
        if any(self.layer_has_physics(spec.layer, arc.assetPath) for arc in arcs):
            return True
        if not self.asked.setdefault(path, self.is_physical(path)):
            return False
        defines = spec.specifier == Sdf.SpecifierDef or spec.typeName
        return (
            bool(defines and (own_type is None or spec.typeName not in ("", own_type)))
            or not all(map(self.is_look, spec.properties))
            or any(self.arc_matters(spec.layer, arc, path, own_type) for arc in arcs)
        )

    def is_look(self, spec: Any) -> bool:
        name = spec.name
        if name.startswith("material:binding") and isinstance(spec, Sdf.RelationshipSpec):
            names = {path.name for path in spec.targetPathList.GetAddedOrExplicitItems()}
            return names.isdisjoint(self.materials)
        return name in PLAIN_LOOKS or (":" in name and not name.startswith(BEARS_ON_PHYSICS))

    def arc_matters(self, anchor: Any, arc: Any, path: Any, own_type: str | None) -> bool:
        """For a reference or payload that has no physics, but lands on some."""
        if not arc.assetPath:
            return True
        layer = Sdf.Layer.Find(Sdf.ComputeAssetPathRelativeToLayer(anchor, arc.assetPath))
        target = arc.primPath or layer.GetDefaultPrimAsPath()
        root = layer.GetPrimAtPath(target) if target else None
        if not root or len(layer.subLayerPaths) or layer.identifier in self.entered:
            return True
        self.entered.add(layer.identifier)
        matters = self.tree_matters(root, path, own_type)
        self.entered.remove(layer.identifier)
        return matters

    def layer_has_physics(self, anchor: Any, asset: str) -> bool:
        """Or any layer that it uses. One that cannot be opened may have."""
        path = Sdf.ComputeAssetPathRelativeToLayer(anchor, asset) if asset else anchor.identifier
        if path not in self.physical_layers:
            self.physical_layers[path] = False  # ends a cycle
            layer = Sdf.Layer.Find(path)
            self.physical_layers[path] = (
                not layer
                or surveyed(layer, layer_authors_physics)
                or any(self.layer_has_physics(layer, a) for a in surveyed(layer, asset_paths) if a)
            )
        return self.physical_layers[path]
