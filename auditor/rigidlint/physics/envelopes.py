"""How a body's stated mass properties compare with the space that it takes up.

Bounds from the colliders clear most bodies. Only the others have their visual geometry read
and their hull built.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rigidlint.physics.masses import Masses
from rigidlint.physics.meshes import convex_hull, integrate
from rigidlint.physics.solids import FLAT_THICKNESS, Form, Solids
from rigidlint.scene import Array, Body, Collider, Entity, ReadIssueKind

MAX_STEPS = 500


def distance_to_hull(points: Array, target: Array, near_enough: float) -> float:
    """Gilbert's algorithm. Returns a lower bound within 1%, or 0 once within `near_enough`."""
    offsets = points - target
    nearest, proven = offsets.mean(axis=0), 0.0
    for _ in range(MAX_STEPS):
        distance = float(np.linalg.norm(nearest))
        if distance <= near_enough:
            return 0.0
        depths = offsets @ nearest / distance
        proven = max(proven, float(depths.min()))
        if proven > 0.99 * distance:
            break
        step = offsets[depths.argmin()] - nearest
        nearest = nearest + step * min(1.0, -(nearest @ step) / (step @ step))
    return proven


class Envelopes:
    def __init__(self, masses: Masses) -> None:
        self.masses, self.arrays = masses, masses.arrays
        self.clouds: dict[Body, Array] = {}
        self.rows = np.flatnonzero(self.arrays.solids.finite & (self.arrays.owners >= 0))
        self.owners = self.arrays.owners[self.rows]

    def _largest(self, values: Array) -> Array:
        """Per body, the largest of its colliders' values; NaN for a body with none."""
        result = np.full((len(self.arrays.scene.bodies), *values.shape[1:]), np.nan)
        np.fmax.at(result, self.owners, values)
        return result

    @cached_property
    def partly_unread(self) -> set[Entity | None]:
        """The bodies with content that could not be opened, whether or not that is accepted."""
        issues = [i for i in self.arrays.scene.read_issues if i.kind is ReadIssueKind.UNOPENED]
        entities = {e for issue in issues for e in (issue.entity, issue.within, *issue.affects)}
        return entities | {entity.body for entity in entities if isinstance(entity, Collider)}

    def cloud(self, body: Body) -> Array:
        """World points that span the body's collision and visual geometry.

        There are none if some of that could not be read, since the rest would be too small.
        """
        if body not in self.clouds:
            own, seen = self.arrays.solids, self.arrays.scene.visuals(body)
            visual = Solids(seen, self.arrays.meshes)
            points = [own.points(r) for r in self.arrays.rows(body.colliders) if own.finite[r]]
            points += [visual.points(row) for row in range(len(seen)) if visual.finite[row]]
            is_whole = body not in self.partly_unread and (visual.form != Form.NONE).all()
            self.clouds[body] = np.vstack([np.empty((0, 3)), *(points if is_whole else ())])
        return self.clouds[body]

    def odd_densities(
        self, bodies: Sequence[Body], low: float, high: float
    ) -> Iterator[tuple[Body, float, float]]:
        """Each body whose mass over its hull is out of range, with that mass and volume."""
        solids, rows = self.arrays.solids, self.arrays.rows(bodies)
        lowest, highest = (corner[self.rows] for corner in solids.bounds)
        most = (self._largest(highest) + self._largest(-lowest)).prod(axis=1)[rows]
        least = self._largest(solids.least_hull_volume[self.rows])[rows]
        mass = self.masses.per_body[rows]
        for index in np.flatnonzero(~((mass <= high * least) & (mass >= low * most))).tolist():
            cloud = self.cloud(bodies[index])
            if len(cloud) < 4:
                continue
            volume = integrate(*convex_hull(cloud))[0]
            solid = volume > FLAT_THICKNESS * np.ptp(cloud, axis=0).max() ** 3
            if solid and not low * volume <= mass[index] <= high * volume:
                yield bodies[index], float(mass[index]), volume

    def odd_gyrations(
        self, bodies: Sequence[Body], low: float, high: float
    ) -> Iterator[tuple[Body, float, float]]:
        """Each body whose radius of gyration over its largest radius is out of range, with both."""
        solids, rows = self.arrays.solids, self.arrays.rows(bodies)
        table = self.masses.resolve(bodies)
        gyration = np.sqrt(np.trace(table.inertia, axis1=1, axis2=2) / (2 * table.mass))
        centers = self._per_collider(rows, table.center)
        offsets = solids.extremes[self.rows] - centers[:, None]
        least = self._largest(np.linalg.norm(offsets, axis=2).max(axis=1, initial=0))[rows]
        to_middle = np.linalg.norm(solids.center[self.rows] - centers, axis=1)
        most = self._largest(to_middle + solids.extents[self.rows].sum(axis=1) / 2)[rows]
        cleared = (gyration <= high * least) & (gyration >= low * most)
        for index in np.flatnonzero(~cleared & np.isfinite(gyration)).tolist():
            offsets = self.cloud(bodies[index]) - table.center[index]
            max_radius = float(np.linalg.norm(offsets, axis=1).max(initial=0))
            if max_radius > 0 and not low * max_radius <= gyration[index] <= high * max_radius:
                yield bodies[index], float(gyration[index]), max_radius

    def stray_centers(
        self, bodies: Sequence[Body], share: float
    ) -> Iterator[tuple[Body, float, float]]:
        """Each body whose centre is outside its hull by over `share` of its diagonal, with both."""
        solids, rows = self.arrays.solids, self.arrays.rows(bodies)
        centers = self.masses.stated[0][rows]
        ends = solids.extremes[self.rows] - self._per_collider(rows, centers)[:, None]
        start, chord = ends[:, :3], ends[:, 3:] - ends[:, :3]  # each chord lies inside the hull
        along = np.clip(-np.vecdot(start, chord) / np.vecdot(chord, chord), 0, 1)
        gap = np.fmin.reduce(np.linalg.norm(start + along[..., None] * chord, axis=2), axis=1)
        cleared = self._largest(share * solids.extents[self.rows].max(axis=1, initial=0) - gap) >= 0
        for index in np.flatnonzero(~cleared[rows] & np.isfinite(centers).all(axis=1)).tolist():
            cloud = self.cloud(bodies[index])
            if len(cloud):
                own_frame = cloud @ self.arrays.rotations[rows[index]]
                diagonal = float(np.linalg.norm(np.ptp(own_frame, axis=0)))
                distance = distance_to_hull(cloud, centers[index], share * diagonal)
                if distance > share * diagonal > 0:
                    yield bodies[index], distance, diagonal

    def _per_collider(self, rows: Array, points: Array) -> Array:
        per_body = np.full((len(self.arrays.scene.bodies), 3), np.nan)
        per_body[rows] = points
        return per_body[self.owners]
