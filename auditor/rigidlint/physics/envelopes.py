"""How a body's stated mass properties compare with the space that it takes up.

Bounds from the colliders clear most bodies. Only the others have their visual geometry read
and their hull built. A body that is welded to others is odd only if the whole group is odd too.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rigidlint.physics.clouds import (
    distance_to_hull,
    hull_integrals,
    hull_volume_bounds,
    joined,
    moved,
)
from rigidlint.physics.mass_properties import MassTable
from rigidlint.physics.masses import Masses
from rigidlint.physics.solids import FLAT_THICKNESS, Form, Solids
from rigidlint.scene import Array, Body, Collider, Entity, ReadIssueKind


def outside(cloud: Array, point: Array, axes: Array, share: float) -> tuple[float, float] | None:
    """A point's distance from a cloud's hull and the cloud's diagonal, if over `share` of that.

    The diagonal is that of its box along these `axes` (3, 3).
    """
    if not len(cloud) or not np.isfinite(point).all():
        return None
    diagonal = float(np.linalg.norm(np.ptp(moved(cloud, axes.T), axis=0)))
    distance = distance_to_hull(cloud, point, share * diagonal)
    return (distance, diagonal) if distance > share * diagonal > 0 else None


def hull_volume(cloud: Array) -> float:
    """0 if it is flat."""
    if len(cloud) < 4:
        return 0.0
    volume = hull_integrals(cloud)[0]
    return volume if volume > FLAT_THICKNESS * np.ptp(cloud, axis=0).max() ** 3 else 0.0


def max_radius_of(cloud: Array, center: Array) -> float:
    return float(np.linalg.norm(cloud - center, axis=1).max(initial=0))


def gyration_of(table: MassTable) -> Array:
    return np.sqrt(np.trace(table.inertia, axis1=1, axis2=2) / (2 * table.mass))


def side_of(amount: float, low: float, high: float) -> int:
    """-1 below a range, 1 above it, and 0 within."""
    return int(amount > high) - int(amount < low)


def density_side(cloud: Array, mass: float, low: float, high: float) -> int:
    """As `side_of`, for a mass that fills a cloud's hull. 0 if that is flat."""
    least, most = hull_volume_bounds(cloud) if len(cloud) else (0.0, 0.0)
    if low * most <= mass <= high * least or not (volume := hull_volume(cloud)):
        return 0
    return side_of(mass / volume, low, high)


class Envelopes:
    def __init__(self, masses: Masses) -> None:
        self.masses, self.arrays = masses, masses.arrays
        self.clouds: dict[Body, Array] = {}
        self.group_clouds: dict[Body, Array] = {}  # by the first body of each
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

    def collider_clouds(self, body: Body) -> list[Array]:
        solids = self.arrays.solids
        return [
            solids.points(row) for row in self.arrays.rows(body.colliders) if solids.finite[row]
        ]

    def cloud(self, body: Body) -> Array:
        """World points that span the body's collision and visual geometry.

        There are none if some of that could not be read, since the rest would be too small.
        """
        if body not in self.clouds:
            seen = self.arrays.scene.visuals(body)
            visual = Solids(seen, self.arrays.meshes)
            points = self.collider_clouds(body)
            points += [visual.points(row) for row in range(len(seen)) if visual.finite[row]]
            is_whole = body not in self.partly_unread and (visual.form != Form.NONE).all()
            self.unread.update(() if is_whole else [body])
            self.clouds[body] = joined(points if is_whole else [])
        return self.clouds[body]

    def group_cloud(self, body: Body) -> Array:
        """Likewise for a body with all that is welded to it."""
        group = self.arrays.graph.welded_to(body)
        if group[0] not in self.group_clouds:
            clouds = list(map(self.cloud, group))
            self.group_clouds[group[0]] = joined(clouds if self.unread.isdisjoint(group) else [])
        return self.group_clouds[group[0]]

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
            body = bodies[index]
            total = self.masses.per_welded_group[self.arrays.graph.welds[body]]
            side = density_side(self.cloud(body), mass[index], low, high)
            if side and side == density_side(self.group_cloud(body), total, low, high):
                yield body, float(mass[index]), hull_volume(self.cloud(body))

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
            own = joined(self.collider_clouds(body))
            if len(own) and not outside(own, centers[index], rotation, share):
                continue  # its visuals, which are costly to read, can only add to the hull
            if found := outside(self.cloud(body), centers[index], rotation, share):
                center = self.masses.of_welded_group(body).center[0]
                if self.is_alone(body) or outside(self.group_cloud(body), center, rotation, share):
                    yield body, *found

    def _per_collider(self, rows: Array, points: Array) -> Array:
        per_body = np.full((len(self.arrays.scene.bodies), 3), np.nan)
        per_body[rows] = points
        return per_body[self.owners]
