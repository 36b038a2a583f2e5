"""Walking a stage, into instances and through point instancers."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from pxr import Usd, UsdGeom

from rigidlint.scene import Articulation, Body, Engine, Trait
from rigidlint_adapters.usd.schema import IMPLIED, PHYSICS_PREFIXES

DEFINED = Usd.TraverseInstanceProxies()
# A prim that is not active is still visited, since one of its variants may be.
ACTIVE_OR_NOT = Usd.TraverseInstanceProxies(Usd.PrimIsDefined & ~Usd.PrimIsAbstract)
# Prototypes are often kept under an `over` or a class, so that they are not drawn themselves.
IN_PROTOTYPE = Usd.TraverseInstanceProxies(Usd.PrimIsActive & Usd.PrimHasDefiningSpecifier)


class Copy(Struct, eq=False):
    """One instance of a point instancer."""

    path: str
    prototype: str
    shift: Any  # from where the prototype stands to where this copy does


class Context(Struct, gc=False):
    """What a prim inherits from those above it."""

    body: Body | None = None  # the nearest enabled one
    nearest_body: Body | None = None  # the nearest, enabled or not
    articulation: Articulation | None = None
    posed: bool = True
    copy: Copy | None = None
    group: Any = None  # the `ColliderGroup` that makes colliders of the shapes here
    is_deformable: bool = False
    engine: Engine | None = None  # the one whose reading is asked for

    def children(self, prim: Any) -> list[Any]:
        return prim.GetFilteredChildren(IN_PROTOTYPE if self.copy else ACTIVE_OR_NOT)

    def reads_with(self, trait: Trait) -> bool:
        return self.engine is not None and trait in self.engine

    def name(self, path: Any) -> str:
        text: str = path.pathString
        copy = self.copy
        if copy and (text + "/").startswith(copy.prototype + "/"):
            return copy.path + text[len(copy.prototype) :]
        return text


@cache
def _with_implied(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(names).union(*(IMPLIED.get(name, ()) for name in names))


def schemas_of(prim: Any) -> tuple[str, frozenset[str]]:
    """The type and the applied schemas, those of plugins that are not installed included."""
    info = prim.GetPrimTypeInfo()
    return info.GetTypeName(), _with_implied(tuple(info.GetAppliedAPISchemas()))


def has_physics(root: Any) -> bool:
    found = map(schemas_of, Usd.PrimRange(root, IN_PROTOTYPE))
    return any(
        n.lower().startswith(PHYSICS_PREFIXES) for kind, apis in found for n in (kind, *apis)
    )


def is_only_animated(prim: Any) -> bool:
    """Whether a transform has time samples and no default, so that its start is not known."""
    operations = UsdGeom.Xformable(prim).GetOrderedXformOps() if prim.IsA(UsdGeom.Xformable) else ()
    return any(
        operation.GetNumTimeSamples() and operation.Get() is None for operation in operations
    )


def prototypes_of(instancer: Any) -> list[Any]:
    targets = UsdGeom.PointInstancer(instancer).GetPrototypesRel().GetTargets()
    return [instancer.GetStage().GetPrimAtPath(path) for path in targets]


def copies(prim: Any, context: Context, transforms: Any) -> Iterator[tuple[Any, Context]]:
    """The prototype of each instance that has physics, with the context that places it."""
    instancer, time = UsdGeom.PointInstancer(prim), Usd.TimeCode.Default()
    prototypes = prototypes_of(prim)
    inverses = {
        index: transforms.GetLocalToWorldTransform(prototype).GetInverse()
        for index, prototype in enumerate(prototypes)
        if prototype
        and not prim.GetPath().HasPrefix(prototype.GetPath())
        and has_physics(prototype)
    }
    if not inverses:
        return
    if instancer.GetPositionsAttr().Get(time) is None:
        time = Usd.TimeCode.EarliestTime()
    include, ignore = UsdGeom.PointInstancer.IncludeProtoXform, UsdGeom.PointInstancer.IgnoreMask
    matrices = instancer.ComputeInstanceTransformsAtTime(time, time, include, ignore)
    indices, shown = (
        instancer.GetProtoIndicesAttr().Get(time) or (),
        instancer.ComputeMaskAtTime(time),
    )
    if len(matrices) != len(indices):
        raise ValueError("its indices, positions and prototypes do not agree")
    world, path = transforms.GetLocalToWorldTransform(prim), context.name(prim.GetPath())
    if context.copy:
        world = world * context.copy.shift
    for number, (index, matrix) in enumerate(zip(indices, matrices)):
        if index in inverses and (not shown or shown[number]):
            prototype = prototypes[index]
            name = f"{path}[{number}]/{prototype.GetName()}"
            copy = Copy(name, str(prototype.GetPath()), inverses[index] * matrix * world)
            yield prototype, replace(context, copy=copy)
