"""What a single layer says about its prims, before any composition."""

import os
from collections.abc import Iterator
from itertools import islice
from typing import Any

from pxr import Sdf

from rigidlint_adapters.usd.schema import PHYSICS_PREFIXES


def prim_specs(root: Any) -> Iterator[Any]:
    """A prim spec and all below it, in every variant."""
    stack = [root]
    while stack:
        spec = stack.pop()
        yield spec
        stack.extend(spec.nameChildren)
        for variant_set in spec.variantSets:
            stack.extend(variant.primSpec for variant in variant_set.variants)


def top_arcs(layer: Any) -> list[str]:
    """The asset paths that a layer's default or only prim refers to, in any of its variants."""
    default = layer.GetDefaultPrimAsPath()
    tops = [layer.GetPrimAtPath(default)] if default else list(islice(layer.rootPrims, 2))
    waiting = tops if len(tops) == 1 and tops[0] else []
    paths: list[str] = []
    for spec in waiting:
        for listed in (spec.referenceList, spec.payloadList):
            paths += (arc.assetPath for arc in listed.GetAddedOrExplicitItems())
        waiting += (variant.primSpec for own in spec.variantSets for variant in own.variants)
    return paths


def defines_schemas(layer: Any) -> bool:
    """Whether it is the source of a schema library, or what usdGenSchema makes of that."""
    library = layer.GetPrimAtPath("/GLOBAL")
    is_generated = os.path.basename(layer.realPath) == "generatedSchema.usda"
    return (is_generated or bool(library and "libraryName" in library.customData)) and all(
        spec.specifier != Sdf.SpecifierDef for spec in layer.rootPrims
    )


def schemas_in(spec: Any) -> list[str]:
    listed = spec.GetInfo("apiSchemas") if spec.HasInfo("apiSchemas") else None
    return [
        spec.typeName,
        *((*listed.GetAddedOrExplicitItems(), *listed.deletedItems) if listed else ()),
    ]


def mentions_physics(spec: Any) -> bool:
    return any(name.lower().startswith(PHYSICS_PREFIXES) for name in schemas_in(spec))


def has_only_transform(spec: Any) -> bool:
    """Whether it has no other property."""
    names = spec.properties.keys()
    return all(name.startswith("xformOp") for name in names)


def only_places(spec: Any) -> bool:
    """Whether it gives its prim a transform at most, as each copy of an asset in a scene has."""
    has_more = len(spec.nameChildren) or spec.HasInfo("apiSchemas")
    return not has_more and has_only_transform(spec)


def has_arcs(spec: Any) -> bool:
    return spec.hasReferences or spec.hasPayloads or spec.hasInheritPaths or spec.hasSpecializes
