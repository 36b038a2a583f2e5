"""How a body's stated mass properties compare with the space that it takes up.

Bounds from the colliders clear most bodies. Only the others have their visual geometry read
and their hull built. A body that is welded to others is odd only if the whole group is odd too.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rigidlint.physics.mass_properties import MassTable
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


def outside(cloud: Array, point: Array, share: float) -> tuple[float, float] | None:
    """A point's distance from a cloud's hull and the cloud's diagonal, if over `share` of that."""
    if not len(cloud) or not np.isfinite(point).all():
        return None
    diagonal = float(np.linalg.norm(np.ptp(cloud, axis=0)))
    distance = distance_to_hull(cloud, point, share * diagonal)
    return (distance, diagonal) if distance > share * diagonal > 0 else None


def hull_volume(cloud: Array) -> float:
    """0 if it is flat."""
    if len(cloud) < 4:
        return 0.0
    volume = integrate(*convex_hull(cloud))[0]
    return volume if volume > FLAT_THICKNESS * np.ptp(cloud, axis=0).max() ** 3 else 0.0


def max_radius_of(cloud: Array, center: Array) -> float:
    return float(np.linalg.norm(cloud - center, axis=1).max(initial=0))


def gyration_of(table: MassTable) -> Array:
    return np.sqrt(np.trace(table.inertia, axis1=1, axis2=2) / (2 * table.mass))


def side_of(amount: float, low: float, high: float) -> int:
    """-1 below a range, 1 above it, and 0 within."""
    return int(amount > high) - int(amount < low)


class Envelopes:
    def __init__(self, masses: Masses) -> None:
        self.masses, self.arrays = masses, masses.arrays
        self.clouds: dict[Body, Array] = {}
        self.unread: set[Body] = set()  # those whose cloud is empty for that reason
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
            self.unread.update(() if is_whole else [body])
            self.clouds[body] = np.vstack([np.empty((0, 3)), *(points if is_whole else ())])
        return self.clouds[body]

    def group_cloud(self, body: Body) -> Array:
        """Likewise for a body with all that is welded to it."""
        clouds = {other: self.cloud(other) for other in self.arrays.graph.welded_to(body)}
        is_whole = self.unread.isdisjoint(clouds)
        return np.vstack([np.empty((0, 3)), *(clouds.values() if is_whole else ())])

    def is_alone(self, body: Body) -> bool:
        return len(self.arrays.graph.welded_to(body)) == 1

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
            body, volume = bodies[index], hull_volume(self.cloud(bodies[index]))
            if volume and (side := side_of(mass[index] / volume, low, high)):
                whole = volume if self.is_alone(body) else hull_volume(self.group_cloud(body))
                total = self.masses.per_welded_group[self.arrays.graph.welds[body]]
                if whole and side_of(total / whole, low, high) == side:
                    yield body, float(mass[index]), volume

    def odd_gyrations(
        self, bodies: Sequence[Body], low: float, high: float
    ) -> Iterator[tuple[Body, float, float]]:
        """Each body whose radius of gyration over its largest radius is out of range, with both."""
        solids, rows = self.arrays.solids, self.arrays.rows(bodies)
        table = self.masses.resolve(bodies)
        gyration = gyration_of(table)
        centers = self._per_collider(rows, table.center)
        offsets = solids.extremes[self.rows] - centers[:, None]
        least = self._largest(np.linalg.norm(offsets, axis=2).max(axis=1, initial=0))[rows]
        to_middle = np.linalg.norm(solids.center[self.rows] - centers, axis=1)
        most = self._largest(to_middle + solids.extents[self.rows].sum(axis=1) / 2)[rows]
        cleared = (gyration <= high * least) & (gyration >= low * most)
        for index in np.flatnonzero(~cleared & np.isfinite(gyration)).tolist():
            body = bodies[index]
            max_radius = max_radius_of(self.cloud(body), table.center[index])
            if max_radius and (side := side_of(gyration[index] / max_radius, low, high)):
                group = self.masses.of_welded_group(body)
                whole = max_radius_of(self.group_cloud(body), group.center[0])
                if whole and side_of(gyration_of(group)[0] / whole, low, high) == side:
                    yield body, float(gyration[index]), max_radius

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
            body, rotation = bodies[index], self.arrays.rotations[rows[index]]
            if found := outside(self.cloud(body) @ rotation, centers[index] @ rotation, share):
                center = self.masses.of_welded_group(body).center[0] @ rotation
                if self.is_alone(body) or outside(self.group_cloud(body) @ rotation, center, share):
                    yield body, *found

    def _per_collider(self, rows: Array, points: Array) -> Array:
        per_body = np.full((len(self.arrays.scene.bodies), 3), np.nan)
        per_body[rows] = points
        return per_body[self.owners]
