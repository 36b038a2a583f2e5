"""What is known about each mesh of a scene, in the mesh's own coordinates."""

from functools import cached_property

import numpy as np

from rigidlint.physics.clouds import as_cloud, hull_integrals, hull_volume_bounds
from rigidlint.physics.meshes import (
    Integrals,
    find_defect,
    integrate,
    is_closed,
    triangulate,
    weld,
)
from rigidlint.scene import Array, Faces, Mesh
from rigidlint.scene.remembering import remembered

# PhysX stops a hull at 64 faces: 34 corners if all are triangles, and more where some are flat.
# On real meshes, its volumes lie between those at 34 and at 48 corners.
COARSE_CORNERS = 40
# A closed mesh that fills this much of its hull is convex but for float32 rounding.
CONVEX_FILL = 1 - 1e-6


def surface_of(faces: Faces) -> tuple[Array, Array]:
    return weld(np.asfortranarray(faces.points, float), triangulate(faces))


@remembered
def enclosure_of(faces: Faces) -> tuple[bool, Integrals]:
    """Whether they are closed, and what they enclose."""
    points, triangles = surface_of(faces)
    return is_closed(triangles), integrate(points, triangles)


class Measures:
    """What is known about one mesh. The first look is cheap; the rest is worked out on demand."""

    def __init__(self, mesh: Mesh) -> None:
        self.mesh = mesh
        faces = mesh.load()
        self.defect: str | None = "has no points"
        self.extremes = np.zeros((6, 3))  # the lowest point on each axis, then the highest
        self.has_points, self.has_faces = len(faces.points) > 0, len(faces.indices) > 0
        if len(faces.points):
            columns = np.ascontiguousarray(faces.points.T)
            self.extremes = faces.points[np.concatenate([columns.argmin(1), columns.argmax(1)])]
            self.defect = find_defect(faces, self.extremes)

    @property
    def points(self) -> Array:
        return np.asfortranarray(self.mesh.load().points, float)

    @cached_property
    def cloud(self) -> Array:
        """Its points in any order."""
        return as_cloud(self.mesh.load().points)

    @cached_property
    def surface(self) -> tuple[Array, Array]:
        return surface_of(self.mesh.load())

    @cached_property
    def enclosure(self) -> tuple[bool, Integrals]:
        return enclosure_of(self.mesh.load())

    @property
    def closed(self) -> bool:
        return self.enclosure[0]

    @property
    def enclosed(self) -> Integrals:
        return self.enclosure[1]

    @cached_property
    def hulled(self) -> Integrals:
        return hull_integrals(self.cloud)

    @cached_property
    def is_solid(self) -> bool:
        """A closed mesh that faces inward is a room."""
        return self.closed and self.enclosed[0] > 0

    @property
    def is_inside_out(self) -> bool:
        return self.enclosed[0] < 0 and self.closed

    def is_hollow(self, least_fill: float) -> bool:
        """Whether it is a solid that encloses less than this share of its hull."""
        if not self.is_solid:
            return False
        (least, most), needed = hull_volume_bounds(self.cloud), self.enclosed[0] / least_fill
        return needed < least or (needed < most and needed < self.hulled[0])

    @cached_property
    def convex(self) -> bool:
        return self.is_solid and not self.is_hollow(CONVEX_FILL)

    @cached_property
    def coarsely_hulled(self) -> Integrals:
        return hull_integrals(self.cloud, COARSE_CORNERS)

    def integrals(self, *, as_hull: bool, coarse: bool = False) -> Integrals:
        """A mesh that encloses nothing is taken for its hull, as engines take it."""
        if as_hull and coarse:
            return self.coarsely_hulled
        if as_hull or not self.closed or self.enclosed[0] == 0:
            return self.hulled
        volume, centroid, moment = self.enclosed
        return abs(volume), centroid, moment * np.sign(volume)


class MeshStore(dict[Mesh, Measures]):
    def __missing__(self, mesh: Mesh) -> Measures:
        measures = self[mesh] = Measures(mesh)
        return measures
