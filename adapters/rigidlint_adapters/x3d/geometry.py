"""Geometry nodes as shapes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from rigidlint.scene import Array, Faces, Mesh, Shape
from rigidlint_adapters.common.grids import grid_quads
from rigidlint_adapters.x3d.extrusion import extrude
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.model import ANGLE, LENGTH

Polygons = tuple[Array, Array]  # corners per face, and their indices
WITHOUT_SURFACE = frozenset(
    {"PointSet", "LineSet", "IndexedLineSet", "Arc2D", "Circle2D", "Polyline2D", "Polypoint2D"}
)
CIRCLE_STEPS = 32


def split_runs(indices: Array) -> Polygons:
    """Runs that end at -1, or at the end."""
    stops = indices == -1
    counts = np.diff(np.concatenate([[-1], np.flatnonzero(stops), [len(indices)]])) - 1
    return counts[counts > 0], indices[~stops]


def in_groups(size: int, indices: Array) -> Polygons:
    """What is left over after the last whole face is ignored, as the specification says."""
    faces = len(indices) // size
    return np.full(faces, size), indices[: faces * size]


def strips(counts: Array, indices: Array) -> Polygons:
    if counts.sum() != len(indices) or (counts < 0).any():
        return counts, indices
    triangles = np.maximum(counts - 2, 0)
    step = np.arange(triangles.sum()) - np.repeat(np.cumsum(triangles) - triangles, triangles)
    first, odd = np.repeat(np.cumsum(counts) - counts, triangles) + step, step % 2
    return in_groups(3, indices[np.stack([first + odd, first + 1 - odd, first + 2], 1).ravel()])


def counted(counts: Array, available: int) -> Polygons:
    return counts, np.arange(min(max(counts.sum(), 0), available))


# A fan is a polygon, as far as its triangles go.
FACE_SETS: dict[str, Callable[[Fields, int], Polygons]] = {
    "IndexedFaceSet": lambda fields, _: split_runs(fields["coordIndex"]),
    "IndexedTriangleSet": lambda fields, _: in_groups(3, fields["index"]),
    "IndexedQuadSet": lambda fields, _: in_groups(4, fields["index"]),
    "IndexedTriangleFanSet": lambda fields, _: split_runs(fields["index"]),
    "IndexedTriangleStripSet": lambda fields, _: strips(*split_runs(fields["index"])),
    "TriangleSet": lambda _, points: in_groups(3, np.arange(points)),
    "QuadSet": lambda _, points: in_groups(4, np.arange(points)),
    "TriangleFanSet": lambda fields, points: counted(fields["fanCount"], points),
    "TriangleStripSet": lambda fields, points: strips(*counted(fields["stripCount"], points)),
}


def elevation_grid(fields: Fields) -> Faces:
    columns, rows = fields["xDimension"], fields["zDimension"]
    heights = fields.value("height", LENGTH).si
    if min(columns, rows) < 2 or len(heights) < columns * rows:
        points = heights[:, None] * [0, 1, 0]
        return Faces(points, np.array([max(columns * rows, 0)]), np.arange(len(points)))
    z, x = np.divmod(np.arange(columns * rows), columns)
    dx, dz = (fields.value(name, LENGTH).si for name in ("xSpacing", "zSpacing"))
    points = np.stack([x * dx, heights[: len(x)], z * dz], axis=1)
    return Faces(points, *in_groups(4, grid_quads(rows, columns)[:, ::-1].ravel()))


def flat(outline: Array, polygons: Polygons | None = None) -> Faces:
    points = np.pad(outline, ((0, 0), (0, 1)))
    return Faces(points, *(polygons or (np.array([len(points)]), np.arange(len(points)))))


def arc(radius: float, start: float = 0.0, end: float = 0.0) -> Array:
    angles = start + np.linspace(0, (end - start) % (2 * np.pi) or 2 * np.pi, CIRCLE_STEPS + 1)
    return radius * np.stack([np.cos(angles), np.sin(angles)], axis=1)


def disk(fields: Fields) -> Faces:
    rings = [arc(fields.value(name, LENGTH).si) for name in ("outerRadius", "innerRadius")]
    return flat(np.vstack(rings), in_groups(4, grid_quads(2, CIRCLE_STEPS + 1).ravel()))


def closed_arc(fields: Fields) -> Faces:
    angles = (fields.value(name, ANGLE).si for name in ("startAngle", "endAngle"))
    outline = arc(fields.value("radius", LENGTH).si, *angles)
    return flat(outline if fields["closureType"] == ["CHORD"] else np.vstack([(0, 0), outline]))


def rectangle(fields: Fields) -> Faces:
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2
    return flat(corners * fields.value("size", LENGTH).si)


def flat_triangles(fields: Fields) -> Faces:
    vertices = fields.value("vertices", LENGTH).si
    return flat(vertices, in_groups(3, np.arange(len(vertices))))


GENERATED: dict[str, Callable[[Fields], Faces]] = {
    "ElevationGrid": elevation_grid,
    "Extrusion": extrude,
    "Disk2D": disk,
    "ArcClose2D": closed_arc,
    "Rectangle2D": rectangle,
    "TriangleSet2D": flat_triangles,
}


def face_set(fields: Fields) -> Faces:
    points = np.empty((0, 3))
    for coordinates in map(Fields, fields.children()["coord"][-1:]):
        points = coordinates.value("point", LENGTH).si
        fields.issues += coordinates.issues
    counts, indices = FACE_SETS[fields.node.kind](fields, len(points))
    if len(indices) and indices.min() >= 0 and indices.max() < len(points):
        used = np.zeros(len(points), bool)  # shapes often share one Coordinate node
        used[indices] = True
        if not used.all():
            points, indices = points[used], (np.cumsum(used) - 1)[indices]
    return Faces(points, counts, indices)


def read_shape(fields: Fields) -> Shape | None:
    """None for a surface that is not measured, such as text or NURBS."""
    kind, length = fields.node.kind, partial(fields.value, units=LENGTH)
    if kind == "Box":
        size = length("size")
        return Shape("box", size.si, dimensions=(size,))
    if kind == "Sphere":
        radius = length("radius")
        return Shape("sphere", (radius.si, radius.si, 0.0), dimensions=(radius,))
    if kind == "Cylinder":
        radius, height = length("radius"), length("height")
        return Shape("cylinder", (radius.si, radius.si, height.si), 1, dimensions=(radius, height))
    if kind == "Cone":
        radius, height = length("bottomRadius"), length("height")
        return Shape("cone", (radius.si, 0.0, height.si), 1, dimensions=(radius, height))
    if kind not in FACE_SETS and kind not in GENERATED:
        return None
    with np.errstate(all="ignore"):
        faces = GENERATED.get(kind, face_set)(fields)
    faces.clockwise = "ccw" in fields.declared and not fields["ccw"]
    return Shape("mesh", mesh=Mesh(lambda: faces, kind))
