"""Placed shapes at world scale, as arrays."""

from collections.abc import Sequence
from functools import cached_property
from itertools import product

import numpy as np

from rigidlint.physics.clouds import farthest, moved
from rigidlint.physics.measures import Measures, MeshStore
from rigidlint.physics.primitives import (
    box_integrals,
    round_integrals,
    round_support,
    spread_directions,
)
from rigidlint.scene import ROUND_KINDS, Array, Collider, Geometry, Shape
from rigidlint.scene.poses import apply, cross, rotation_of, stacked, turned, unit


class Form:
    """Plain numbers, since numpy is slow to compare arrays with members of an enum."""

    NONE = 0
    PLANE = 1
    BOX = 2
    ROUND = 3
    CAPPED = 4
    MESH = 5


FORMS = {
    "box": Form.BOX,
    "sphere": Form.CAPPED,
    "capsule": Form.CAPPED,
    "ellipsoid": Form.CAPPED,
    "cylinder": Form.ROUND,
    "cone": Form.ROUND,
    "plane": Form.PLANE,
    "mesh": Form.MESH,
}
NO_SHAPE = Shape("box", (0.0, 0.0, 0.0))
AXES = np.vstack([-np.eye(3), np.eye(3)])
CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))
OUTLINE = spread_directions(8)  # a sphere's outline from these holds 98% of its volume
# Points are float32, so a tilted flat mesh is as thick as their rounding: a few times 1e-7.
FLAT_THICKNESS = 1e-6
LARGEST = 1e25  # anything more is as good as infinite, and its integrals would overflow


class Solids:
    """Row i is `origin[i] + basis[i] @ x` over the points x of a canonical shape.

    `size` holds a box's half sides, the half sides of a mesh's bounds, or a round solid's
    radii and half height along Z. Rows that cannot be measured have `Form.NONE`.
    """

    def __init__(self, placed: Sequence[Collider | Geometry], meshes: MeshStore) -> None:
        shapes = [item.shape or NO_SHAPE for item in placed]
        poses = stacked([item.pose for item in placed])
        self.form = np.array([FORMS[item.shape.kind] if item.shape else 0 for item in placed], int)
        self.size = np.abs(np.array([shape.size for shape in shapes], float).reshape(-1, 3))
        self.origin = poses[:, :3, 3].copy()
        order = (np.array([shape.axis for shape in shapes], int)[:, None] + [1, 2, 3]) % 3
        self.basis = np.take_along_axis(poses[:, :3, :3], order[:, None, :], axis=2)
        self.scale = np.linalg.norm(self.basis, axis=1)
        self.middle = np.zeros_like(self.size)  # of the canonical shape's bounds
        self.measures: dict[int, Measures] = {
            row: meshes[shape.mesh] for row, shape in enumerate(shapes) if shape.mesh
        }
        self.approximation = [
            item.approximated_as if isinstance(item, Collider) else "triangles" for item in placed
        ]
        self.size[self.form == Form.BOX] /= 2
        if Form.ROUND in self.form or Form.CAPPED in self.form:
            self._scale_round(shapes)
        self._scale_meshes(shapes)
        amounts = np.hstack([self.basis.reshape(-1, 9), self.size, self.origin, self.middle])
        finite = (np.abs(amounts) < LARGEST).all(axis=1)
        self.form[~finite] = Form.NONE
        for column in (self.basis, self.size, self.origin, self.middle):
            column[self.form == Form.NONE] = 0

    def _scale_round(self, shapes: list[Shape]) -> None:
        """Engines keep round shapes round: a radius takes the largest scale across it."""
        kinds = np.array([shape.kind for shape in shapes], str)
        rows = np.flatnonzero([shape.kind in ROUND_KINDS for shape in shapes])
        scale, basis = self.scale[rows], self.basis[rows]
        across = np.where(kinds[rows] == "sphere", scale.max(1), scale[:, :2].max(1))
        self.size[rows] *= np.stack([across, across, scale[:, 2] / 2], axis=1)
        mirrored = np.where(np.linalg.det(basis) < 0, -1.0, 1.0)
        self.basis[rows] = rotation_of(basis) * mirrored[:, None, None]
        rows = np.flatnonzero(kinds == "ellipsoid")
        self.basis[rows] *= self.size[rows, None, :]
        self.size[rows] = (1, 1, 0)

    def _scale_meshes(self, shapes: list[Shape]) -> None:
        rows = np.array(list(self.measures), int)
        self.basis[rows] *= np.reshape([shapes[row].size for row in rows], (-1, 1, 3))
        self._mesh_extremes = np.zeros((len(shapes), 6, 3))
        self._mesh_extremes[rows] = np.reshape(
            [measures.extremes for measures in self.measures.values()], (-1, 6, 3)
        )
        low, high = self._mesh_extremes[rows].min(axis=1), self._mesh_extremes[rows].max(axis=1)
        self.middle[rows], self.size[rows] = (low + high) / 2, (high - low) / 2
        for row, measures in self.measures.items():
            if measures.defect:
                self.form[row] = Form.NONE
            elif self.approximation[row] in ("bounding box", "bounding sphere"):
                self._replace_by_bounds(row)

    def _replace_by_bounds(self, row: int) -> None:
        offsets = moved(self.measures[row].cloud - self.middle[row], self.basis[row])
        self.origin[row] += self.basis[row] @ self.middle[row]
        self.form[row], self.middle[row] = Form.BOX, 0
        if self.approximation[row] == "bounding sphere":
            radius = np.linalg.norm(offsets, axis=1).max()
            self.form[row], self.basis[row] = Form.CAPPED, np.eye(3)
            self.size[row] = radius, radius, 0

    def is_hull(self, row: int) -> bool:
        return self.approximation[row] == "hull"

    def plane_normal(self, row: int) -> Array:
        normal = unit(cross(self.basis[row, :, 0], self.basis[row, :, 1]))
        return normal * np.sign(normal @ self.basis[row, :, 2])

    def __len__(self) -> int:
        return len(self.form)

    @cached_property
    def finite(self) -> Array:
        """Which rows are shapes of limited size."""
        return self.form > Form.PLANE

    @cached_property
    def half(self) -> Array:
        """Half sides (n, 3) of a box about `middle` that holds the canonical shape."""
        half, rows = self.size.copy(), (self.form == Form.ROUND) | (self.form == Form.CAPPED)
        radius = self.size[rows, :2].max(axis=1)
        length = self.size[rows, 2] + radius * (self.form[rows] == Form.CAPPED)
        half[rows] = np.stack([radius, radius, length], axis=1)
        return half

    @cached_property
    def center(self) -> Array:
        return self.origin + apply(self.basis, self.middle)

    @cached_property
    def edges(self) -> Array:
        """(n, 3, 3): the columns are the half sides of an oriented box about `center`."""
        return self.basis * self.half[:, None, :]

    @cached_property
    def extents(self) -> Array:
        return 2 * np.linalg.norm(self.edges, axis=1)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        half_extents = np.abs(self.edges).sum(axis=2)
        return self.center - half_extents, self.center + half_extents

    @cached_property
    def extremes(self) -> Array:
        """(n, 6, 3): points of each shape that touch the faces of its oriented box."""
        local = np.where(
            (self.form == Form.MESH)[:, None, None],
            self._mesh_extremes,
            self._primitive_support(np.arange(len(self)), np.tile(AXES, (len(self), 1, 1))),
        )
        return self.origin[:, None] + local @ self.basis.mT

    def _primitive_support(self, rows: Array, directions: Array) -> Array:
        size, form = self.size[rows], self.form[rows]
        curved = round_support(size, form == Form.CAPPED, directions)
        return np.where(
            (form == Form.BOX)[:, None, None], np.sign(directions) * size[:, None], curved
        )

    def support(self, rows: Array, directions: Array) -> Array:
        """The farthest points (n, k, 3) of `rows` along world directions: (k, 3), or (n, k, 3)."""
        local = directions @ self.basis[rows]
        points = self._primitive_support(rows, local)
        for index in np.flatnonzero(self.form[rows] == Form.MESH):
            points[index] = farthest(self.measures[rows[index]].cloud, local[index])
        return self.origin[rows, None] + points @ self.basis[rows].mT

    def points(self, row: int) -> Array:
        """World points with the shape's hull; that of a round shape is a close fit inside."""
        if self.form[row] == Form.MESH:
            local = self.measures[row].cloud
        elif self.form[row] == Form.BOX:
            local = CORNERS * self.size[row]
        else:
            local = self._primitive_support(np.array([row]), OUTLINE[None])[0]
        return moved(local, self.basis[row], self.origin[row])

    @cached_property
    def _chords(self) -> tuple[Array, Array]:
        """From the three chords between extremes: their determinant, and the least width."""
        chords = self.extremes[:, 3:] - self.extremes[:, :3]
        normals = cross(chords[:, [1, 2, 0]], chords[:, [2, 0, 1]])
        determinant = np.abs((chords[:, 0] * normals[:, 0]).sum(axis=1))
        return determinant, determinant / np.maximum(np.sqrt(3 * (normals**2).sum((1, 2))), 1e-300)

    @cached_property
    def least_hull_volume(self) -> Array:
        volume = self._chords[0] / 6
        rows = np.flatnonzero(self.finite & (self.form != Form.MESH))
        volume[rows] = self.integrals(rows)[0] if len(rows) else ()
        return volume

    def thin_rows(self, ratio: float, among: Sequence[int]) -> dict[int, tuple[float, float]]:
        """Length and thickness of each mesh that is at most `ratio` as thick as it is long."""
        longest, rows = np.linalg.norm(self.extents, axis=1), np.array(among, int)
        suspect = (self.form == Form.MESH) & (self._chords[1] <= ratio * longest)
        found = {}
        for row in rows[suspect[rows]]:
            points = moved(self.measures[row].points, self.basis[row])
            points -= points.mean(axis=0)
            widths = np.ptp(moved(points, np.linalg.eigh(points.T @ points)[1].T), axis=0)
            if widths.min() <= ratio * widths.max():
                found[int(row)] = float(widths.max()), float(widths.min())
        return found

    @cached_property
    def has_volume(self) -> Array:
        solid = self.finite & ((self.form == Form.MESH) | (self.least_hull_volume > 0))
        solid[list(self.thin_rows(FLAT_THICKNESS, list(self.measures)))] = False
        return solid

    def coincide(self, first: int, second: int) -> bool:
        """Whether two solids of one form fill the same space."""
        rows, tolerance = np.array([first, second]), FLAT_THICKNESS * self.extents[first].max()
        support_extent = (self.support(rows, OUTLINE) * OUTLINE).sum(axis=2)
        if np.abs(support_extent[0] - support_extent[1]).max() > tolerance:
            return False
        volume, centroid, _ = self.integrals(rows)
        return bool(
            np.ptp(volume) <= 1e-5 * volume[0] and np.ptp(centroid, axis=0).max() <= tolerance
        )

    def integrals(
        self, rows: Array, hulls: Sequence[bool] | None = None, *, coarse: bool = False
    ) -> tuple[Array, Array, Array]:
        """Volume (n,), centroid (n, 3) and second moment about it (n, 3, 3), in the world.

        `hulls` says which meshes count as their hull, in place of their own approximation. With
        `coarse`, a hull has no more corners than an engine keeps.
        """
        form, size = self.form[rows], self.size[rows]
        volume, centroid, diagonal = round_integrals(size, form == Form.CAPPED)
        boxes = form == Form.BOX
        volume[boxes], centroid[boxes], diagonal[boxes] = box_integrals(size[boxes])
        moment = diagonal[:, :, None] * np.eye(3)
        stretch = np.abs(np.linalg.det(self.basis[rows])) * (form > Form.PLANE)
        for index in np.flatnonzero(form == Form.MESH).tolist():
            row = rows[index]
            if self.has_volume[row]:
                as_hull = self.is_hull(row) if hulls is None else hulls[index]
                found = self.measures[row].integrals(as_hull=as_hull, coarse=coarse)
                volume[index], centroid[index], moment[index] = found
            else:
                stretch[index] = 0
        return (
            volume * stretch,
            self.origin[rows] + apply(self.basis[rows], centroid),
            turned(self.basis[rows], moment) * stretch[:, None, None],
        )
