"""What a single layer says about its prims, before any composition."""

from collections.abc import Iterator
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


def is_concrete(spec: Any) -> bool:
    """Whether it and the prims above it are neither classes nor switched off."""
    above = (spec.layer.GetPrimAtPath(path) for path in spec.path.GetPrefixes())
    return all(prim.specifier != Sdf.SpecifierClass and prim.active for prim in above if prim)


def payloads_of(layer: Any) -> Iterator[Any]:
    for spec in prim_specs(layer.pseudoRoot):
        if spec.hasPayloads and is_concrete(spec):
            yield from spec.payloadList.GetAddedOrExplicitItems()


def has_physics_outside(layer: Any, targets: set[Any]) -> bool:
    """Whether payloads of these prims leave out some of a layer's bodies, colliders or joints."""
    roots = [path or layer.GetDefaultPrimAsPath() for path in targets]
    stack = list(layer.rootPrims)
    for spec in stack:
        if spec.specifier != Sdf.SpecifierClass and spec.path not in roots:
            if any(
                name.endswith(("RigidBodyAPI", "CollisionAPI", "Joint"))
                for name in schemas_in(spec)
            ):
                return True
            stack += spec.nameChildren
    return False


def schemas_in(spec: Any) -> list[str]:
    listed = spec.GetInfo("apiSchemas") if spec.HasInfo("apiSchemas") else None
    return [
        spec.typeName,
        *((*listed.GetAddedOrExplicitItems(), *listed.deletedItems) if listed else ()),
    ]


def mentions_physics(spec: Any) -> bool:
    return any(name.lower().startswith(PHYSICS_PREFIXES) for name in schemas_in(spec))
