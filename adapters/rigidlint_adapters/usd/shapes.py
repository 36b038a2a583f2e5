"""Geometric prims as shapes."""

from functools import partial
from typing import Any

import numpy as np
from pxr import Vt

from rigidlint.scene import Array, Faces, Mesh, ReadIssueKind, Shape, ShapeKind, Value, Vector
from rigidlint_adapters.usd.attributes import Attributes

# Each type's kind, and its dimensions with their fallbacks.
PRIMITIVES: dict[str, tuple[ShapeKind, dict[str, float]]] = {
    "Cube": ("box", {"size": 2}),
    "Sphere": ("sphere", {"radius": 1}),
    "Capsule": ("capsule", {"radius": 0.5, "height": 1}),
    "Cylinder": ("cylinder", {"radius": 1, "height": 2}),
    "Cone": ("cone", {"radius": 1, "height": 2}),
    "Capsule_1": ("capsule", {"radiusBottom": 0.5, "radiusTop": 0.5, "height": 1}),
    "Cylinder_1": ("cylinder", {"radiusBottom": 1, "radiusTop": 1, "height": 2}),
    "Plane": ("plane", {}),
}
SHAPE_TYPES = frozenset({*PRIMITIVES, "Mesh"})
POINT_ARRAYS = (Vt.Vec3fArray, Vt.Vec3dArray, Vt.Vec3hArray)
NO_POINTS, NO_INDICES = np.empty((0, 3), np.float32), np.empty(0, np.int32)


def array_of(prim: Any, name: str, kinds: Any, empty: Array) -> Array:
    value = prim.GetAttribute(name).Get()
    return np.asarray(value) if isinstance(value, kinds) and value else empty


def load_faces(prim: Any, clockwise: bool) -> Faces:
    return Faces(
        array_of(prim, "points", POINT_ARRAYS, NO_POINTS),
        array_of(prim, "faceVertexCounts", Vt.IntArray, NO_INDICES),
        array_of(prim, "faceVertexIndices", Vt.IntArray, NO_INDICES),
        clockwise,
    )


def read_shape(attributes: Attributes) -> Shape:
    unit = attributes.units.length
    if attributes.kind == "Mesh":
        clockwise = attributes.get("orientation", str) == "leftHanded"
        return Shape(
            "mesh", (unit,) * 3, mesh=Mesh(partial(load_faces, attributes.prim, clockwise))
        )
    kind, fallbacks = PRIMITIVES[attributes.kind]
    values = tuple(
        attributes.number(name, unit)
        or Value(fallback * unit, name, fallback, authored=False, unit=unit)
        for name, fallback in fallbacks.items()
    )
    size = tuple(value.si for value in values)
    if kind == "box":
        return Shape(kind, size * 3, dimensions=values)
    if kind == "sphere":
        size = (size[0], size[0], 0.0)
    elif len(size) == 2:
        size = (size[0], 0.0 if kind == "cone" else size[0], size[1])
    return Shape(kind, size or (0.0, 0.0, 0.0), attributes.axis("axis", 2), dimensions=values)


def lone_extent(attributes: Attributes, shape: Shape) -> Value[Vector] | None:
    """The sides of a shape's extent, if that is all that it says about its size."""
    if "extent" not in attributes.authored or "points" in attributes.authored:
        return None
    if shape.kind == "plane" or any(value.authored for value in shape.dimensions):
        return None
    corners = attributes.get("extent", POINT_ARRAYS, ())
    if len(corners) != 2:
        return None
    return Value(
        tuple(side * attributes.units.length for side in corners[1] - corners[0]), "extent"
    )


def read_spheres(attributes: Attributes) -> list[tuple[Shape, Any]]:
    """A Points prim collides as one sphere per point. Gives each with its position."""
    points = attributes.get("points", POINT_ARRAYS, ())
    widths = attributes.get("widths", Vt.FloatArray, ())
    if not len(points) or len(points) != len(widths):
        detail = f"It has {len(points)} points and {len(widths)} widths, so it makes no spheres."
        attributes.issues.add(
            ReadIssueKind.BAD_POINTS, detail, "give each point a width.", "widths"
        )
        return []
    sizes = [Value(width * attributes.units.length, "widths", width) for width in widths]
    return [
        (Shape("sphere", (size.si / 2, size.si / 2, 0.0), dimensions=(size,)), point)
        for size, point in zip(sizes, points)
    ]
