"""The maths of one mesh: its triangles, its hull and its integrals."""

import manifold3d
import numpy as np

from rigidlint.scene import Array, Faces
from rigidlint.scene.poses import cross

Integrals = tuple[float, Array, Array]  # volume, centroid (3,), second moment about it (3, 3)

# Seams of exported meshes differ by float32 rounding, about 1e-7 of the size.
WELD_TOLERANCE = 1e-6
THIN_AREA = 1e-12  # of a triangle in a unit cube: below this, rounding may decide its side


def find_defect(faces: Faces, corners: Array) -> str | None:
    """Why no engine can use these faces, if so. `corners` are their extreme points."""
    points, counts, indices = faces.points, faces.counts, faces.indices
    if not np.isfinite(corners).all():
        return "has points that are not finite"
    if (total := int(counts.sum())) != len(indices):
        return f"has face counts that add up to {total} corners, but {len(indices)} indices"
    if total and counts.min() < 0:
        return "has a negative face count"
    # Seen as unsigned, a negative index is huge, so one pass checks both ends.
    if total and indices.view(f"u{indices.itemsize}").max() >= len(points):
        stray = indices[(indices < 0) | (indices >= len(points))][0]
        return f"uses index {stray}, but has only {len(points)} points"
    return None


def split_polygon(points: Array, corners: Array, normal: Array) -> Array:
    axis = int(np.abs(normal).argmax())
    plane = [(axis + 1) % 3, (axis + 2) % 3][:: 1 if normal[axis] > 0 else -1]
    return corners[manifold3d.triangulate([points[corners][:, plane].astype(float)])]


def triangulate(faces: Faces) -> Array:
    """(t, 3) counter-clockwise triangles: fans, except over concave polygons."""
    counts = faces.counts.astype(np.int64)
    fans = np.maximum(counts - 2, 0)
    starts = np.cumsum(counts) - counts
    first = np.repeat(starts, fans)
    step = np.arange(len(first)) - np.repeat(np.cumsum(fans) - fans, fans)
    triangles = faces.indices[np.stack([first, first + step + 1, first + step + 2], axis=1)]
    if len(counts) and counts.max() > 3:
        a, b, c = faces.points[triangles.T].astype(float)
        owner, parts = np.repeat(np.arange(len(counts)), fans), np.cross(b - a, c - a)
        normals = np.zeros((len(counts), 3))
        np.add.at(normals, owner, parts)
        concave = np.unique(owner[np.vecdot(parts, normals[owner]) < 0])
        redone = (
            split_polygon(faces.points, faces.indices[starts[f] :][: counts[f]], normals[f])
            for f in concave
        )
        triangles = np.vstack([triangles[~np.isin(owner, concave)], *redone])
    return triangles[:, ::-1] if faces.clockwise else triangles


def integrate(points: Array, triangles: Array) -> Integrals:
    """Sum signed tetrahedra. The volume is negative for a mesh that is inside out."""
    if not len(triangles):
        return 0.0, np.zeros(3), np.zeros((3, 3))
    apex = points.mean(axis=0)  # far from the origin, the sums would cancel
    a, b, c = (points - apex)[triangles.T]
    volumes = np.einsum("ij,ij->i", a, cross(b, c)) / 6
    volume = float(volumes.sum())
    if volume == 0:
        return 0.0, apex, np.zeros((3, 3))
    sums = a + b + c
    centroid = volumes @ sums / (4 * volume)
    moment = sum((v.T * volumes) @ v for v in (a, b, c, sums)) / 20
    return volume, apex + centroid, (moment - volume * np.outer(centroid, centroid))


def convex_hull(points: Array, most_corners: int | None = None) -> tuple[Array, Array]:
    """The hull's points and its outward triangles. Points that span no volume give none.

    This is Qhull's. manifold3d's own hull is several times too large on 3% of real meshes.
    With `most_corners`, it takes the farthest point each time, and stops at that many.
    """
    from scipy.spatial import ConvexHull, QhullError  # slow to import, and seldom needed

    middle = points.mean(axis=0)
    scaled = (points - middle) / (float(np.abs(points - middle).max()) or 1.0)
    options = "Q12"  # accept wide facets among near-equal points
    options += f" Q9 TA{most_corners - 4}" if most_corners else ""
    try:
        hull = ConvexHull(scaled, qhull_options=options)
    except QhullError:
        return points, np.empty((0, 3), int)
    corners, triangles = np.unique(hull.simplices, return_inverse=True)
    a, b, c = scaled[hull.simplices.T]
    outward = np.vecdot(cross(b - a, c - a), hull.equations[:, :3])
    return points[corners], orient(triangles.reshape(-1, 3), outward, hull.neighbors)


def orient(triangles: Array, outward: Array, neighbours: Array) -> Array:
    """Turn each triangle (t, 3) outward, given twice its signed area (t,) as seen from outside.

    One that is too thin to face any way follows a neighbour (t, 3), so the surface stays closed.
    """
    triangles = np.where((outward < 0)[:, None], triangles[:, ::-1], triangles)
    settled = np.abs(outward) > THIN_AREA
    while settled.any() and len(thin := np.flatnonzero(~settled & settled[neighbours].any(axis=1))):
        guides = neighbours[thin, settled[neighbours[thin]].argmax(axis=1)]
        own, other = (t << 32 | np.roll(t, 1, axis=1) for t in (triangles[thin], triangles[guides]))
        # Neighbours that agree walk their common edge in opposite directions.
        against = thin[(own[:, :, None] == other[:, None]).any(axis=(1, 2))]
        triangles[against], settled[thin] = triangles[against, ::-1], True
    return triangles


def weld(points: Array, triangles: Array) -> tuple[Array, Array]:
    """Merge equal points, and drop the triangles that collapse."""
    low = points.min(axis=0)
    cell = float((points - low).max()) * WELD_TOLERANCE or 1.0
    keys = np.rint((points - low) / cell).astype(np.int64) @ np.array([1, 1 << 21, 1 << 42])
    _, kept, index = np.unique(keys, return_index=True, return_inverse=True)
    merged = index[triangles]
    return points[kept], merged[(merged != np.roll(merged, 1, axis=1)).all(axis=1)]


def is_closed(triangles: Array) -> bool:
    """Whether every edge is walked as often one way as the other."""
    start, end = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    return len(start) > 0 and np.array_equal(np.sort(start << 32 | end), np.sort(end << 32 | start))
