"""CollisionAPI, and the geometry that a body only shows."""

from typing import Any

from msgspec.structs import replace
from pxr import Gf, UsdGeom

from rigidlint.scene import (
    Approximation,
    Body,
    Collider,
    Geometry,
    Inertial,
    ReadIssueKind,
    Shape,
    Value,
)
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes, Units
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
Placed = list[tuple[Collider, Any]]  # with their matrices


def read_approximation(attributes: Attributes, collider: Collider) -> None:
    if attributes.kind == "Mesh":
        token = attributes.get(APPROXIMATION, str)
        if token is not None:
            collider.approximation = Value(
                APPROXIMATIONS.get(token, "unknown"), APPROXIMATION, token
            )
        if token is not None and token not in APPROXIMATIONS and collider.enabled:
            detail = f"{APPROXIMATION} = {token} is no approximation that engines know."
            remedy = f"use one of {', '.join(sorted(APPROXIMATIONS))}."
            attributes.issues.add(ReadIssueKind.NO_SHAPE, detail, remedy, APPROXIMATION)
    elif collider.enabled:
        detail = f"MeshCollisionAPI is on a {attributes.kind}, which is no mesh."
        attributes.issues.add(ReadIssueKind.NO_SHAPE, detail, "remove MeshCollisionAPI.")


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


def refuse_shape(attributes: Attributes) -> None:
    detail = (
        f"CollisionAPI is on a {attributes.kind or 'typeless'} prim, which is no shape to OpenUSD."
    )
    if attributes.prim.IsA(UsdGeom.Gprim):
        attributes.issues.add(ReadIssueKind.NO_SHAPE, detail, "use a mesh or a primitive.")
    else:
        attributes.issues.add(ReadIssueKind.GROUP_AS_SHAPE, detail, "apply it to the shapes below.")


class GeometryReader:
    def __init__(self, placement: Placement, units: Units) -> None:
        self.placement, self.units = placement, units
        self.shared: dict[Any, Shape] = {}

    def shape_of(self, attributes: Attributes) -> Shape:
        """Instances of one prim share its shape, so that a mesh is measured once."""
        prim = attributes.prim
        if prim.IsInstanceProxy():
            prim = prim.GetPrimInPrototype()
        elif not attributes.context.copy:
            return read_shape(attributes)
        if prim not in self.shared:
            self.shared[prim] = read_shape(attributes)
        return self.shared[prim]

    def colliders(self, attributes: Attributes, inertial: Inertial | None) -> list[Collider]:
        context = attributes.context
        collider = Collider(
            **attributes.identity(),
            pose=IDENTITY,
            shape=None,
            body=context.body,
            nearest_body=context.nearest_body,
            enabled=attributes.flag("physics:collisionEnabled", True),
            inertial=inertial,
            settings=attributes.settings("physxCollision:", "newton:contact"),
        )
        matrix = self.placement.matrix(attributes.prim, context)
        placed = [(collider, matrix)]
        if attributes.kind in SHAPE_TYPES:
            collider.shape = self.shape_of(attributes)
            collider.extent = lone_extent(attributes, collider.shape)
            if schema.MESH_COLLISION in attributes.apis:
                read_approximation(attributes, collider)
        elif attributes.kind == "Points":
            placed = as_spheres(collider, matrix, read_spheres(attributes)) or placed
        elif collider.enabled:
            refuse_shape(attributes)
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
