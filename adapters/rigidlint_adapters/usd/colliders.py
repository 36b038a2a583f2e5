"""CollisionAPI, and the geometry that a body only shows."""

from typing import Any

from msgspec.structs import replace
from pxr import Gf

from rigidlint.scene import (
    Approximation,
    Body,
    Collider,
    Engines,
    Entity,
    Geometry,
    Inertial,
    ReadIssue,
    ReadIssueKind,
    Shape,
    Value,
)
from rigidlint.scene.poses import IDENTITY
from rigidlint.scene.spelling import evident
from rigidlint_adapters.common.issues import own_repair
from rigidlint_adapters.common.mujoco_fields import CONTACT_FIELDS
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes, Units
from rigidlint_adapters.usd.mujoco_masses import read_filling
from rigidlint_adapters.usd.mujoco_values import MujocoValues
from rigidlint_adapters.usd.placement import Placement
from rigidlint_adapters.usd.shapes import SHAPE_TYPES, lone_extent, read_shape, read_spheres
from rigidlint_adapters.usd.traversal import Context, schemas_of

APPROXIMATION = "physics:approximation"
APPROXIMATIONS: dict[str, Approximation] = {
    "none": "triangles",
    "meshSimplification": "fewer triangles",
    "convexHull": "hull",
    "convexDecomposition": "several hulls",
    "sdf": "distance field",
    "boundingCube": "bounding box",
    "boundingSphere": "bounding sphere",
    "sphereFill": "several spheres",
}
COLLIDER_SETTINGS = (
    "physxCollision:",
    "newton:contactMargin",
    "newton:contactGap",
    "newton:maxHull",
)
Placed = list[tuple[Collider, Any]]  # with their matrices


def read_approximation(attributes: Attributes, collider: Collider, *, for_meshes: bool) -> None:
    if for_meshes:
        token = attributes.get(APPROXIMATION, str)
        if token is not None:
            collider.approximation = Value(
                APPROXIMATIONS.get(token, "unknown"), APPROXIMATION, token
            )
        if token is not None and token not in APPROXIMATIONS and collider.enabled:
            detail = f"{APPROXIMATION} = {token} is no approximation that engines know."
            remedy = f"use one of {', '.join(sorted(APPROXIMATIONS))}."
            meant = evident(token, APPROXIMATIONS)
            repair = own_repair(APPROXIMATION, meant, token) if meant else None
            attributes.issues.add(
                ReadIssueKind.NO_SHAPE, detail, remedy, APPROXIMATION, repair=repair
            )
    elif collider.enabled:
        detail = f"MeshCollisionAPI is on a {attributes.kind}, which is no mesh. It does no harm."
        remedy = "remove MeshCollisionAPI."
        attributes.issues.add(ReadIssueKind.HARMLESS_SCHEMA, detail, remedy, shared_cause=remedy)


def as_spheres(whole: Collider, matrix: Any, spheres: list[tuple[Shape, Any]]) -> Placed:
    """The spheres of a Points prim, which share its mass by their volume."""
    total, placed = sum(abs(shape.size[0]) ** 3 for shape, _ in spheres) or 1.0, []
    for index, (shape, point) in enumerate(spheres):
        part = replace(whole, path=f"{whole.path}[{index}]", shape=shape)
        if whole.inertial:
            mass, share = whole.inertial.mass, abs(shape.size[0]) ** 3 / total
            part.inertial = Inertial(
                mass and replace(mass, si=mass.si * share), whole.inertial.density
            )
        placed.append((part, Gf.Matrix4d().SetTranslate(Gf.Vec3d(point)) * matrix))
    return placed


def shapeless_collider(attributes: Attributes, inertial: Inertial | None) -> Collider:
    return Collider(
        **attributes.identity(),
        pose=IDENTITY,
        shape=None,
        body=attributes.context.body,
        nearest_body=attributes.context.nearest_body,
        enabled=attributes.flag("physics:collisionEnabled", True),
        inertial=inertial,
        filling=read_filling(attributes),
        settings=attributes.settings(*COLLIDER_SETTINGS)
        + MujocoValues(attributes).settings(CONTACT_FIELDS),
    )


class ColliderGroup:
    """CollisionAPI on a prim that is no shape. PhysX gives each shape below it a collider."""

    def __init__(self, attributes: Attributes, inertial: Inertial | None) -> None:
        own = inertial and Inertial(inertial.mass, inertial.density)
        self.pattern, self.is_empty = shapeless_collider(attributes, own), True
        if schema.MESH_COLLISION in attributes.apis:
            read_approximation(attributes, self.pattern, for_meshes=True)

    def issue(self, engines: Engines) -> ReadIssue:
        detail = "CollisionAPI is on a group. Newton and OpenUSD make no colliders of its shapes."
        remedy = "apply it to the shapes below."
        group = Entity(path=self.pattern.path, name=self.pattern.name, origin=self.pattern.origin)
        return ReadIssue(
            ReadIssueKind.GROUP_AS_SHAPE,
            group,
            detail,
            remedy,
            within=self.pattern.body,
            engines=engines,
            shared_cause=remedy,
        )


class GeometryReader:
    def __init__(self, placement: Placement, units: Units, meshes: dict[Any, Shape]) -> None:
        """`meshes` are by their prims. Other readings of the stage may have filled it."""
        self.placement, self.units, self.meshes = placement, units, meshes
        self.shared: dict[Any, Shape] = {}

    def shape_of(self, attributes: Attributes) -> Shape:
        """Instances of one prim share its shape, so that a mesh is measured once."""
        prim = attributes.prim
        if prim.IsInstanceProxy():
            prim = prim.GetPrimInPrototype()
        elif not (attributes.context.copy or attributes.kind == "Mesh"):
            return read_shape(attributes)
        known = self.meshes if attributes.kind == "Mesh" else self.shared
        if prim not in known:
            known[prim] = read_shape(attributes)
        return known[prim]

    def in_group(self, attributes: Attributes, pattern: Collider) -> Collider:
        """A shape below a group with CollisionAPI. As in PhysX, it has the group's mass."""
        shape = self.shape_of(attributes)
        approximation = pattern.approximation if shape.mesh else None
        collider = replace(
            pattern, **attributes.identity(), shape=shape, approximation=approximation
        )
        matrix = self.placement.matrix(attributes.prim, attributes.context)
        self.placement.waiting.append((collider, matrix))
        return collider

    def colliders(self, attributes: Attributes, inertial: Inertial | None) -> list[Collider]:
        context, collider = attributes.context, shapeless_collider(attributes, inertial)
        matrix = self.placement.matrix(attributes.prim, context)
        placed = [(collider, matrix)]
        if attributes.kind in SHAPE_TYPES:
            collider.shape = self.shape_of(attributes)
            collider.extent = lone_extent(attributes, collider.shape)
            if schema.MESH_COLLISION in attributes.apis:
                read_approximation(attributes, collider, for_meshes=attributes.kind == "Mesh")
        elif attributes.kind == "Points":
            placed = as_spheres(collider, matrix, read_spheres(attributes)) or placed
        elif collider.enabled:
            detail = f"CollisionAPI is on a {attributes.kind}, which is no shape to OpenUSD."
            attributes.issues.add(ReadIssueKind.NO_SHAPE, detail, "use a mesh or a primitive.")
        self.placement.waiting += placed
        return [part for part, _ in placed]

    def visuals(self, body: Body, context: Context) -> list[Geometry]:
        stack, shapes, matrices = [body.origin], [], []
        while stack:
            prim = stack.pop()
            kind, apis = schemas_of(prim)
            if schema.BODY in apis and prim != body.origin:
                continue
            if kind in SHAPE_TYPES and schema.COLLISION not in apis:
                shapes.append(self.shape_of(Attributes(prim, kind, apis, context, self.units)))
                matrices.append(self.placement.matrix(prim, context))
            if kind != "PointInstancer":
                stack += context.children(prim)
        return list(map(Geometry, shapes, self.placement.poses(matrices)))
