"""Physics on prims that no layer defines, as in a layer that is meant to lie over an asset."""

from collections.abc import Iterator
from typing import Any

from pxr import Usd

from rigidlint.scene import Entity, ReadIssue, ReadIssueKind, Scene
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes
from rigidlint_adapters.usd.reader import StageReader
from rigidlint_adapters.usd.traversal import Context, schemas_of
from rigidlint_adapters.usd.unexamined import unexamined_of

ACTIVE = Usd.TraverseInstanceProxies(Usd.PrimIsActive & ~Usd.PrimIsAbstract)
# An `over` seldom repeats its prim's schemas or type, but its attributes tell them.
IMPLIED_SCHEMAS = {
    ("physics:mass", "physics:density", "physics:diagonal", "physics:center"): schema.MASS,
    ("physics:mass", "physics:diagonalInertia", "physics:velocity", "physxRigidBody:"): schema.BODY,
    ("physics:staticFriction", "physics:dynamicFriction", "physics:restitution"): schema.MATERIAL,
    ("drive:angular:",): "PhysicsDriveAPI:angular",
    ("drive:linear:",): "PhysicsDriveAPI:linear",
}
IMPLIED_TYPES = {
    ("drive:linear:",): "PhysicsPrismaticJoint",
    ("drive:angular:", "physics:lower", "physics:break", "physics:local"): "PhysicsRevoluteJoint",
    ("physics:gravity", "physxScene:"): "PhysicsScene",
}


def implied(table: dict[tuple[str, ...], str], names: list[str]) -> list[str]:
    return [meant for starts, meant in table.items() if any(n.startswith(starts) for n in names)]


class OverlayReader(StageReader):
    """Reads undefined prims as if they were defined."""

    def children(self, prim: Any, context: Context) -> list[Any]:
        return prim.GetFilteredChildren(ACTIVE)

    def schemas_of(self, prim: Any) -> tuple[str, frozenset[str]]:
        kind, apis = schemas_of(prim)
        names = prim.GetAuthoredPropertyNames()
        kind = kind or next(iter(implied(IMPLIED_TYPES, names)), "")
        return kind, apis.union(implied(IMPLIED_SCHEMAS, names))


def undefined_roots(stage: Any) -> Iterator[Any]:
    """The highest prims that are active and not defined. Prototypes are often kept under one."""
    walk = iter(Usd.PrimRange(stage.GetPseudoRoot(), Usd.PrimIsActive & ~Usd.PrimIsAbstract))
    for prim in walk:
        if not prim.IsDefined():
            walk.PruneChildren()
            yield prim


def read_overlay(main: StageReader) -> Scene | None:
    """A fragment whose values are checked. If it is all that there is, `main`'s scene says so."""
    if not (roots := list(undefined_roots(main.stage))):
        return None
    overlay = OverlayReader(main.stage, main.links.reading).read(roots)
    if not overlay.has_physics:
        return None
    overlay.is_fragment, overlay.unexamined, overlay.repeats = True, [], main.scene.repeats
    if not main.scene.has_physics:
        for prim in (prim for root in roots for prim in Usd.PrimRange(root, ACTIVE)):
            attributes = Attributes(prim, *schemas_of(prim), Context(), main.units)
            main.scene.unexamined += unexamined_of(attributes, {}, animated=main.animated)
        detail = (
            "All its physics is on or under an `over` that no layer defines, so none is simulated."
        )
        remedy = "audit the asset that this layer belongs to, or write def in place of over."
        entity = Entity(path=str(roots[0].GetPath()), name=roots[0].GetName(), origin=roots[0])
        for issue in main.links.unopened_at(entity.path):  # that may be what defines it
            issue.affects += (entity,)
        main.scene.read_issues.append(ReadIssue(ReadIssueKind.LEFT_OUT, entity, detail, remedy))
    return overlay
