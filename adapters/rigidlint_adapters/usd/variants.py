"""Reading a stage as it is, and then once for each variant that could change its physics."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pxr import Sdf

from rigidlint.scene import Entity, Reading, ReadIssue, ReadIssueKind, Scene
from rigidlint_adapters.usd.layers import Opener, quietly
from rigidlint_adapters.usd.reader import StageReader
from rigidlint_adapters.usd.schema import PHYSICS_PREFIXES
from rigidlint_adapters.usd.specs import mentions_physics, prim_specs

MAX_VARIANTS = 64
LOOKS = ("primvars:", "inputs:", "outputs:", "info:", "visibility", "purpose", "normals")
SHADING_TYPES = ("Shader", "NodeGraph")


class Relevance:
    """Decides from a variant set's own specs, without composing them, whether it can matter."""

    def __init__(self, scene: Scene, anchors: list[Any]) -> None:
        self.scene, self.anchors = scene, anchors
        self.physical_layers: dict[str, bool] = {}

    @cached_property
    def physical(self) -> set[Any]:
        """The paths of physics prims and of what joints hold on to, and of those above them."""
        scene = self.scene
        entities = (*scene.bodies, *scene.colliders, *scene.joints, *scene.worlds, *scene.materials)
        paths = (*(entity.origin.GetPath() for entity in entities), *self.anchors)
        return {above for path in paths for above in path.GetPrefixes()}

    def set_matters(self, prim: Any, variant_set: Any) -> bool:
        for variant in variant_set.variants:
            for spec in prim_specs(variant.primSpec):
                if spec.typeName in SHADING_TYPES:
                    continue
                own, owner = (s.path.StripAllVariantSelections() for s in (spec, variant_set.owner))
                path = own.ReplacePrefix(owner, prim.GetPath())
                there = prim.GetStage().GetPrimAtPath(path)  # a class may be referenced by anything
                physical = path in self.physical or (
                    there and (there.IsAbstract() or not there.IsDefined())
                )
                if mentions_physics(spec) or self.spec_matters(spec, physical=physical):
                    return True
        return False

    def spec_matters(self, spec: Any, *, physical: bool) -> bool:
        if (
            spec.hasInheritPaths
            or spec.hasSpecializes
            or len(spec.variantSelections)
            or spec.HasActive()
        ):
            return True
        arcs = (spec.referenceList, spec.payloadList)
        assets = [arc.assetPath for listed in arcs for arc in listed.GetAddedOrExplicitItems()]
        if assets and (physical or any(self.asset_matters(spec.layer, a) for a in assets)):
            return True
        return any(
            name.startswith((*PHYSICS_PREFIXES, "collection:colliders"))
            or (physical and not self.is_look(prop))
            for name, prop in spec.properties.items()
        )

    def is_look(self, prop: Any) -> bool:
        if prop.name.startswith("material:binding") and isinstance(prop, Sdf.RelationshipSpec):
            names = {path.name for path in prop.targetPathList.GetAddedOrExplicitItems()}
            return names.isdisjoint(material.origin.GetName() for material in self.scene.materials)
        return bool(prop.name.startswith(LOOKS))

    def asset_matters(self, anchor: Any, asset: str) -> bool:
        path = Sdf.ComputeAssetPathRelativeToLayer(anchor, asset) if asset else anchor.identifier
        if path not in self.physical_layers:
            self.physical_layers[path] = False  # ends a cycle
            layer = Sdf.Layer.Find(path)
            self.physical_layers[path] = (
                not layer
                or any(map(mentions_physics, prim_specs(layer.pseudoRoot)))
                or any(
                    self.asset_matters(layer, a)
                    for a in layer.GetCompositionAssetDependencies()
                    if a
                )
            )
        return self.physical_layers[path]


def other_variants(reader: StageReader) -> Iterator[tuple[Any, str, str]]:
    """(prim, set, variant) for each choice not made. Copies of one authored set count once."""
    relevance, seen = Relevance(reader.scene, reader.links.anchors), set()
    matters: dict[Any, bool] = {}
    for prim in reader.varied:
        for name in prim.GetVariantSets().GetNames():
            specs = [s.variantSets[name] for s in prim.GetPrimStack() if name in s.variantSets]
            site = tuple((spec.layer.identifier, spec.path) for spec in specs)
            if site not in matters:
                matters[site] = any(relevance.set_matters(prim, spec) for spec in specs)
            variant_set = prim.GetVariantSet(name)
            seen.add((site, variant_set.GetVariantSelection()))
            for variant in variant_set.GetVariantNames() if matters[site] else ():
                if (site, variant) not in seen:
                    seen.add((site, variant))
                    yield prim, name, variant


def selection_layer(prim: Any, name: str, variant: str) -> Any:
    layer = Sdf.Layer.CreateAnonymous()
    Sdf.CreatePrimInLayer(layer, prim.GetPath()).variantSelections[name] = variant
    while prim.IsInstanceProxy():  # nothing can be chosen inside an instance
        prim = prim.GetParent()
        layer.GetPrimAtPath(prim.GetPath()).instanceable = False
    return layer


def read_variants(source: Any, reading: Reading) -> Iterator[Scene]:
    with quietly():
        opener = Opener(source, reading)
        reader = StageReader(opener.open(), reading)
        scene, choices = reader.read(), list(other_variants(reader))
    if len(choices) > MAX_VARIANTS:
        prim = choices[MAX_VARIANTS][0]
        scene.read_issues.append(
            ReadIssue(
                ReadIssueKind.UNOPENED,
                Entity(path=str(prim.GetPath()), origin=prim),
                f"{len(choices)} other variants may change its physics, and only the first "
                f"{MAX_VARIANTS} were audited.",
                "audit the assets that hold the variant sets one by one.",
            )
        )
    yield scene
    for prim, name, variant in choices[:MAX_VARIANTS]:
        with quietly():
            other = StageReader(opener.open(selection_layer(prim, name, variant)), reading).read()
        other.variant = f"{prim.GetPath()}{{{name}={variant}}}"
        yield other
