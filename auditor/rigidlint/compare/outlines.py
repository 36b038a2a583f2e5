"""Sets of colliders, and what each set fills in the common frame."""

from typing import NamedTuple

import manifold3d
import numpy as np

from rigidlint.compare.alignment import Alignment
from rigidlint.compare.matching import near_pairs
from rigidlint.compare.pairing import WORLD, Pairing
from rigidlint.compare.sides import DIRECTIONS, Side
from rigidlint.physics.penetration import as_manifold
from rigidlint.physics.solids import Form
from rigidlint.scene import Array, Collider


class Bulk(NamedTuple):
    volume: float
    centroid: Array
    moments: Array  # principal, per unit of volume


def approximation_of(collider: Collider) -> str:
    return collider.approximation.si if collider.approximation else "none"


def gather(pairing: Pairing) -> tuple[list[Array], int]:
    """Each side's colliders by set, and the number of sets.

    A match's colliders are one set, and all that is fixed is another. Two that correspond get a
    set of their own, so that a large neighbour cannot hide a small change in the rest.
    """
    count, sides = len(pairing.matches), pairing.sides
    fixed = [index for index in range(count) if pairing.is_fixed(index)]
    sets = [np.array([pairing.number[s.owner(c)] for c in s.colliders], int) for s in sides]
    for own in sets:
        own[np.isin(own, [WORLD, *fixed])] = count
    sizes = np.maximum(*(np.bincount(own[own >= 0], minlength=count + 1) for own in sets))
    rows = [np.flatnonzero((own >= 0) & s.solids.finite) for own, s in zip(sets, sides)]
    rows = [found[sizes[own[found]] > 1] for own, found in zip(sets, rows)]
    boxes = pairing.alignment.boxes(sides[0].boxes[rows[0]]), sides[1].boxes[rows[1]]
    near = ((rows[0][a], rows[1][b]) for a, b in sorted(near_pairs(*boxes, pairing.distance)))
    twins = [(a, b) for a, b in near if sides[0].build(a) == sides[1].build(b)]
    scenery = [np.flatnonzero((own == count) & s.solids.finite) for own, s in zip(sets, sides)]
    if len(scenery[0]) == len(scenery[1]):
        names = [{s.title(row): row for row in own.tolist()} for s, own in zip(sides, scenery)]
        twins += [(row, names[1][name]) for name, row in names[0].items() if name in names[1]]
    total = count + 1
    for ours, theirs in twins:
        if sets[0][ours] == sets[1][theirs] <= count:
            sets[0][ours] = sets[1][theirs] = total
            total += 1
    return sets, total


class Outlines:
    def __init__(self, side: Side, sets: Array, count: int, alignment: Alignment) -> None:
        self.side, self.alignment, solids = side, alignment, side.solids
        rows = np.flatnonzero((sets >= 0) & solids.finite)
        self.order = rows[np.argsort(sets[rows], kind="stable")]
        self.count = np.bincount(sets[rows], minlength=count)
        self.ends = np.cumsum(self.count)
        points = alignment.points(solids.support(rows, DIRECTIONS @ alignment.rotation))
        self.reach = np.full((count, len(DIRECTIONS)), -np.inf)
        np.maximum.at(self.reach, sets[rows], np.vecdot(points, DIRECTIONS))
        self.prints = np.zeros((count, 6))
        np.add.at(self.prints, sets[rows], self.fingerprints(rows))

    def fingerprints(self, rows: Array) -> Array:
        """Volume, middle, and a mesh's spread and corners: far cheaper than a mesh's volume."""
        solids, alignment = self.side.solids, self.alignment
        prints, is_mesh = np.zeros((len(rows), 6)), solids.form[rows] == Form.MESH
        prints[~is_mesh, 0], prints[~is_mesh, 1:4], _ = solids.integrals(rows[~is_mesh])
        for index, row in zip(np.flatnonzero(is_mesh), rows[is_mesh]):
            faces = solids.measures[row].mesh.load()
            local = faces.points @ solids.basis[row].T
            middle = np.ones(len(local)) @ local / len(local)
            spread = np.vdot(local, local) / len(local) - middle @ middle
            prints[index, 1:] = *(solids.origin[row] + middle), spread, len(faces.indices)
        prints[:, 1:4] = alignment.points(prints[:, 1:4])
        return prints * alignment.scale ** np.array([3, 0, 0, 0, 2, 0])

    def rows(self, index: int) -> Array:
        return self.order[self.ends[index] - self.count[index] : self.ends[index]]

    def colliders(self, index: int) -> list[Collider]:
        return [self.side.colliders[row] for row in self.rows(index)]

    def approximations(self, index: int) -> set[str]:
        return {approximation_of(c) for c in self.colliders(index) if c.shape and c.shape.mesh}

    def bulk(self, index: int, *, as_hull: bool) -> Bulk:
        """With `as_hull`, every mesh counts as its hull. Otherwise only those that ask for it."""
        solids, scale = self.side.solids, self.alignment.scale
        for row, collider in zip(self.rows(index), self.colliders(index)):
            solids.approximation[row] = "convexHull" if as_hull else approximation_of(collider)
        volume, centroid, moment = solids.integrals(self.rows(index))
        if not (total := float(volume.sum())):
            return Bulk(0.0, np.zeros(3), np.zeros(3))
        middle = volume @ centroid / total
        spread = moment.sum(axis=0) + ((centroid - middle).T * volume) @ (centroid - middle)
        moments = np.linalg.eigvalsh(spread) / total * scale**2
        return Bulk(total * scale**3, self.alignment.points(middle), moments)

    def union_volume(self, index: int) -> float:
        """Where pieces overlap, the sum of their volumes is too much."""
        solids = self.side.solids
        pieces = [as_manifold(solids, row) for row in self.rows(index) if solids.has_volume[row]]
        union = manifold3d.Manifold.batch_boolean(pieces, manifold3d.OpType.Add)
        return union.volume() * self.alignment.scale**3

    def is_concave(self, index: int) -> bool:
        measures = self.side.solids.measures
        return any(row in measures and not measures[row].convex for row in self.rows(index))
