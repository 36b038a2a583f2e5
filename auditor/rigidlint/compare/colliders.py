"""Comparing collision geometry: by what it fills, so that a collider may be split or merged."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from rigidlint.compare.alignment import UNMOVED, Alignment
from rigidlint.compare.differences import Difference, Differences
from rigidlint.compare.matching import near_pairs
from rigidlint.compare.pairing import WORLD, Pairing
from rigidlint.compare.sides import DIRECTIONS, HALF_DIRECTIONS, Side
from rigidlint.physics.solids import Form
from rigidlint.rules.wording import length, number, plural
from rigidlint.scene import Array, Collider, Entity

CONGRUENT = 0.001  # relative, on principal second moments
SAME_POINTS = 1e-5  # relative, on the spread of a mesh's points


class Bulk(NamedTuple):
    volume: float
    centroid: Array
    moments: Array  # principal, per unit of volume


class Outlines:
    """One side's colliders, gathered into sets and seen in the common frame."""

    def __init__(self, side: Side, sets: Array, count: int, alignment: Alignment) -> None:
        self.side, self.alignment, solids = side, alignment, side.solids
        rows = np.flatnonzero((sets >= 0) & solids.finite)
        order = rows[np.argsort(sets[rows], kind="stable")]
        self.rows = np.split(order, np.searchsorted(sets[order], np.arange(1, count)))
        self.count = np.bincount(sets[rows], minlength=count)
        points = alignment.points(solids.support(rows, DIRECTIONS @ alignment.rotation))
        self.reach = np.full((count, len(DIRECTIONS)), -np.inf)
        np.maximum.at(self.reach, sets[rows], (points * DIRECTIONS).sum(axis=2))
        # Per set: sums that agree only if the shapes do. Measuring meshes would cost far more.
        prints = np.zeros((len(solids), 6))
        plain = rows[solids.form[rows] != Form.MESH]
        volume, centroid, _ = solids.integrals(plain)
        prints[plain, 0], prints[plain, 1:4] = (
            volume * alignment.scale**3,
            alignment.points(centroid),
        )
        for row in rows[solids.form[rows] == Form.MESH]:
            faces = solids.measures[row].mesh.load()
            local = faces.points @ solids.basis[row].T
            middle = np.ones(len(local)) @ local / len(local)
            spread = (np.vdot(local, local) / len(local) - middle @ middle) * alignment.scale**2
            prints[row, 1:] = (
                *alignment.points(solids.origin[row] + middle),
                spread,
                len(faces.indices),
            )
        self.prints = np.zeros((count, 6))
        np.add.at(self.prints, sets[rows], prints[rows])

    def colliders(self, index: int) -> list[Collider]:
        return [self.side.colliders[row] for row in self.rows[index]]

    def approximations(self, index: int) -> Counter[str]:
        meshes = (c for c in self.colliders(index) if c.shape and c.shape.mesh)
        return Counter(c.approximation.si if c.approximation else "none" for c in meshes)

    def bulk(self, index: int, *, as_hull: bool) -> Bulk:
        solids, scale = self.side.solids, self.alignment.scale
        for row in self.rows[index]:
            solids.approximation[row] = "convexHull" if as_hull else "none"
        volume, centroid, moment = solids.integrals(self.rows[index])
        if not (total := float(volume.sum())):
            return Bulk(0.0, np.zeros(3), np.zeros(3))
        middle = volume @ centroid / total
        spread = moment.sum(axis=0) + ((centroid - middle).T * volume) @ (centroid - middle)
        return Bulk(
            total * scale**3,
            self.alignment.points(middle),
            np.linalg.eigvalsh(spread) / total * scale**2,
        )

    def is_concave(self, index: int) -> bool:
        measures = self.side.solids.measures
        return any(row in measures and not measures[row].convex for row in self.rows[index])


def scenery_sets(pairing: Pairing, sets: list[Array]) -> int:
    """Give the world's colliders sets of their own: by place, by name, and one for the rest."""
    count = len(pairing.matches)
    rows = [
        np.flatnonzero((own == WORLD) & side.solids.finite)
        for own, side in zip(sets, pairing.sides)
    ]
    boxes = pairing.alignment.boxes(pairing.source.boxes[rows[0]]), pairing.converted.boxes[rows[1]]
    placed = [(rows[0][a], rows[1][b]) for a, b in sorted(near_pairs(*boxes, pairing.distance))]
    names = [
        {side.colliders[row].path.rpartition("/")[2]: row for row in own}
        for side, own in zip(pairing.sides, rows)
    ]
    named = [(row, names[1][name]) for name, row in names[0].items() if name in names[1]]
    for ours, theirs in placed + named * (len(rows[0]) == len(rows[1])):
        if sets[0][ours] == sets[1][theirs] == WORLD:
            sets[0][ours] = sets[1][theirs] = count
            count += 1
    for own in sets:
        own[own == WORLD] = count
    return count + 1


class ColliderComparison:
    def __init__(self, pairing: Pairing) -> None:
        self.pairing, self.tolerance = pairing, pairing.tolerances.collider
        sets = [
            np.array([pairing.number[side.owner(c)] for c in side.colliders], int)
            for side in pairing.sides
        ]
        count = scenery_sets(pairing, sets)
        self.before = Outlines(pairing.source, sets[0], count, pairing.alignment)
        self.after = Outlines(pairing.converted, sets[1], count, UNMOVED)

    def run(self) -> Differences:
        before, after, distance = self.before, self.after, self.pairing.distance
        gap = np.abs(before.prints - after.prints)
        amounts = np.abs(before.prints[:, [0, 4, 5]])
        same = (
            (before.count == after.count)
            & (np.abs(before.reach - after.reach).max(axis=1) <= distance)
            & (gap[:, 1:4].max(axis=1) <= distance)
            & (gap[:, [0, 4, 5]] <= SAME_POINTS * amounts).all(axis=1)
        )
        for index in np.flatnonzero(before.count + after.count).tolist():
            changed = None if same[index] else self.changed_shape(index)
            if changed:
                (
                    self.pairing.moved if changed.rule == "pose-changed" else self.pairing.reshaped
                ).add(index)
            if found := changed or (before.prints[index, 4] and self.changed_approximation(index)):
                yield found

    def subjects(self, index: int) -> tuple[Entity | None, Entity | None]:
        if index < len(self.pairing.matches):
            return self.pairing.leads(index)
        ours, theirs = (
            [c.body or c for c in side.colliders(index)] for side in (self.before, self.after)
        )
        return next(iter(ours), None), next(iter(theirs), None)

    def changed_shape(self, index: int) -> Difference | None:
        sides, subjects = (self.before, self.after), self.subjects(index)
        as_hull = any("convexHull" in side.approximations(index) for side in sides)
        ours, theirs = (side.bulk(index, as_hull=as_hull) for side in sides)
        counts = [int(side.count[index]) for side in sides]
        if not all(counts) or abs(ours.volume - theirs.volume) > self.tolerance * ours.volume:
            before, after = (
                f"{number(b.volume)} m³ in {plural(n, 'collider')}"
                for b, n in zip((ours, theirs), counts)
            )
            lost = counts[1] < counts[0] and theirs.volume <= ours.volume
            rule = "collider-lost" if lost else "collider-changed"
            if not all(subjects) and any(
                subject in self.pairing.number for subject in subjects if subject
            ):
                rule = "body-lost" if lost else "body-added"
            return Difference(rule, "collision geometry", *subjects, (before, after))
        reach = [side.reach[index].reshape(2, len(HALF_DIRECTIONS)) for side in sides]
        widths, middles = [r[0] + r[1] for r in reach], [(r[0] - r[1]) / 2 for r in reach]
        stretch, shift = np.abs(widths[1] - widths[0]).max(), np.abs(middles[1] - middles[0]).max()
        drift, allowed = (
            float(np.linalg.norm(theirs.centroid - ours.centroid)),
            self.tolerance * widths[0].max(),
        )
        congruent = ours.volume and np.allclose(
            ours.moments, theirs.moments, rtol=CONGRUENT, atol=0
        )
        moved = max(shift + stretch / 2, drift) if congruent else shift - stretch / 2
        if moved > self.pairing.distance and (congruent or stretch <= allowed):
            places = f"{number(ours.centroid.round(9))} m", f"{number(theirs.centroid.round(9))} m"
            verb = (
                "It moved" if drift > self.pairing.distance else "It turned, and its surface moved"
            )
            note = f"{verb} by {length(moved)}."
            return Difference(
                "pose-changed", "middle of its geometry", *subjects, places, note=note
            )
        if max(stretch, drift) > allowed:
            worst = int(np.abs(widths[1] - widths[0]).argmax())
            if stretch <= allowed:
                return Difference(
                    "collider-changed",
                    "centre of volume",
                    *subjects,
                    (f"{number(ours.centroid)} m", f"{number(theirs.centroid)} m"),
                )
            what = f"width along {number(HALF_DIRECTIONS[worst], 2)}"
            return Difference(
                "collider-changed",
                what,
                *subjects,
                (length(widths[0][worst]), length(widths[1][worst])),
            )
        return None

    def changed_approximation(self, index: int) -> Difference | None:
        ours, theirs = (set(side.approximations(index)) for side in (self.before, self.after))
        if ours == theirs or not theirs:
            return None
        if ours | theirs <= {"none", "convexHull"} and not self.before.is_concave(index):
            return None
        values = ", ".join(sorted(ours)), ", ".join(sorted(theirs))
        return Difference(
            "collider-changed",
            "mesh approximation",
            *self.subjects(index),
            values,
            severity="warning",
            once=True,
        )


def compare_planes(pairing: Pairing) -> Differences:
    rotation, scale, shift = pairing.alignment
    theirs = pairing.converted.planes()
    for collider, normal, height in pairing.source.planes():
        turned = rotation @ normal
        level = height * scale + turned @ shift
        same = (
            i
            for i, (_, n, h) in enumerate(theirs)
            if n @ turned > 1 - 1e-6 and abs(h - level) <= pairing.distance
        )
        if (found := next(same, None)) is None:
            yield Difference(
                "collider-lost", "plane", collider, None, (f"normal {number(normal)}", "none there")
            )
        else:
            del theirs[found]
    for collider, normal, _ in theirs:
        yield Difference(
            "collider-changed", "plane", None, collider, ("none there", f"normal {number(normal)}")
        )


def compare_colliders(pairing: Pairing) -> Differences:
    yield from ColliderComparison(pairing).run()
    yield from compare_planes(pairing)
