"""Sets of colliders, and what each set fills in the common frame."""

from typing import NamedTuple

import manifold3d
import numpy as np

from rigidlint.compare.match.alignment import Alignment
from rigidlint.compare.match.scenes import DIRECTIONS, GroupedScene
from rigidlint.physics.penetration import as_manifold
from rigidlint.physics.solids import Form
from rigidlint.scene import TRIANGLES, Array, Collider, Trait

SAME_POINTS = 1e-5  # relative, on the spread of a mesh's points
NEARLY_CONVEX = 0.95  # the share of its hull that a mesh fills


class Fingerprints(NamedTuple):
    """Sums over each set of colliders that are far cheaper to find than a mesh's volume."""

    primitive_volume: Array  # (sets,)
    middle: Array  # (sets, 3)
    mesh_spread: Array  # (sets,): the variance of the points
    mesh_corners: Array  # (sets,)

    def agree_with(self, other: "Fingerprints", distance: Array) -> Array:
        """For each set, whether it is the same geometry in the same place."""

        def close(ours: Array, theirs: Array) -> Array:
            return np.abs(ours - theirs) <= SAME_POINTS * ours

        return (
            (np.abs(self.middle - other.middle).max(axis=1) <= distance)
            & close(self.primitive_volume, other.primitive_volume)
            & close(self.mesh_spread, other.mesh_spread)
            & close(self.mesh_corners, other.mesh_corners)
        )


class Bulk(NamedTuple):
    volume: float
    centroid: Array
    moments: Array  # principal, per unit of volume


def is_dynamic(collider: Collider) -> bool:
    return bool(collider.body and collider.body.kind == "dynamic")


class Outlines:
    def __init__(self, side: GroupedScene, sets: Array, count: int, alignment: Alignment) -> None:
        self.side, self.alignment, solids = side, alignment, side.solids
        rows = np.flatnonzero((sets >= 0) & solids.finite)
        self.order = rows[np.argsort(sets[rows], kind="stable")]
        self.count = np.bincount(sets[rows], minlength=count)
        self.ends = np.cumsum(self.count)
        points = alignment.points(solids.support(rows, DIRECTIONS @ alignment.rotation))
        self.support_extent = np.full((count, len(DIRECTIONS)), -np.inf)
        np.maximum.at(self.support_extent, sets[rows], np.vecdot(points, DIRECTIONS))
        self.fingerprints = Fingerprints(
            *(np.zeros(shape) for shape in (count, (count, 3), count, count))
        )
        for total, column in zip(self.fingerprints, self.fingerprints_of(rows)):
            np.add.at(total, sets[rows], column)

    def fingerprints_of(self, rows: Array) -> Fingerprints:
        """One for each of these colliders."""
        solids, scale = self.side.solids, self.alignment.scale
        volume, spread, corners = np.zeros((3, len(rows)))
        middle, is_mesh = np.zeros((len(rows), 3)), solids.form[rows] == Form.MESH
        volume[~is_mesh], middle[~is_mesh], _ = solids.integrals(rows[~is_mesh])
        for index, row in zip(np.flatnonzero(is_mesh), rows[is_mesh]):
            faces = solids.measures[row].mesh.load()
            local = faces.points @ solids.basis[row].T
            mean = np.ones(len(local)) @ local / len(local)
            middle[index], corners[index] = solids.origin[row] + mean, len(faces.indices)
            spread[index] = np.vdot(local, local) / len(local) - mean @ mean
        return Fingerprints(
            volume * scale**3, self.alignment.points(middle), spread * scale**2, corners
        )

    def rows(self, index: int) -> Array:
        return self.order[self.ends[index] - self.count[index] : self.ends[index]]

    def colliders(self, index: int) -> list[Collider]:
        return [self.side.colliders[row] for row in self.rows(index)]

    def approximations(self, index: int) -> set[str]:
        hulls_moving = self.side.scene.is_read_with(Trait.HULLS_MOVING_MESHES)
        return {
            "hull"
            if hulls_moving and is_dynamic(c) and c.approximated_as in TRIANGLES
            else c.approximated_as
            for c in self.colliders(index)
            if c.shape and c.shape.mesh
        }

    def hulls(self, index: int, *, all_meshes: bool) -> list[bool]:
        """For each collider of a set, whether it counts as its hull."""
        return [all_meshes or c.approximated_as == "hull" for c in self.colliders(index)]

    def bulk(self, index: int, *, as_hull: bool) -> Bulk:
        """With `as_hull`, every mesh counts as its hull. Otherwise only those that ask for it."""
        solids, scale = self.side.solids, self.alignment.scale
        volume, centroid, moment = solids.integrals(
            self.rows(index), self.hulls(index, all_meshes=as_hull)
        )
        if not (total := float(volume.sum())):
            return Bulk(0.0, np.zeros(3), np.zeros(3))
        middle = volume @ centroid / total
        spread = moment.sum(axis=0) + ((centroid - middle).T * volume) @ (centroid - middle)
        moments = np.linalg.eigvalsh(spread) / total * scale**2
        return Bulk(total * scale**3, self.alignment.points(middle), moments)

    def union_volume(self, index: int) -> float:
        """Where pieces overlap, the sum of their volumes is too much."""
        solids = self.side.solids
        pieces = [
            as_manifold(solids, row, as_hull=hull)
            for row, hull in zip(self.rows(index), self.hulls(index, all_meshes=False))
            if solids.has_volume[row]
        ]
        union = manifold3d.Manifold.batch_boolean(pieces, manifold3d.OpType.Add)
        return union.volume() * self.alignment.scale**3

    def is_concave(self, index: int) -> bool:
        """Whether a hull would fill a hollow that matters, and not just a chamfer or a dimple."""
        measures = self.side.solids.measures
        meshes = (measures[row] for row in self.rows(index) if row in measures)
        return any(not mesh.is_solid or mesh.is_hollow(NEARLY_CONVEX) for mesh in meshes)
