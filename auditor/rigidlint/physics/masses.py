"""Each body's effective mass properties, and where they come from."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rigidlint.physics.arrays import SceneArrays
from rigidlint.physics.fillings import filled_integrals
from rigidlint.physics.graph import Node
from rigidlint.physics.mass_properties import (
    MassTable,
    Share,
    combine,
    inertia_from_moment,
    point_inertia,
    positive,
    prefer,
    share_of,
    stated_properties,
)
from rigidlint.physics.solids import Solids
from rigidlint.scene import TRIANGLES, Array, Body, Collider, Geometry, Inertial, Trait
from rigidlint.scene.poses import IDENTITY, apply, rotation_of, stacked, turned

# With a mass and nothing to spread it over, the engines assume a sphere of radius 0.1 m.
FALLBACK_INERTIA_PER_KG = 0.4 * 0.1**2


class Masses:
    def __init__(self, arrays: SceneArrays) -> None:
        self.arrays, self.scene = arrays, arrays.scene

    @cached_property
    def stated(self) -> tuple[Array, Array]:
        """The centres and tensors that bodies state, in the world; NaN where they state none."""
        inertials = [body.inertial for body in self.scene.bodies]
        return stated_properties(inertials, self.arrays.poses, self.arrays.rotations)

    def weighed(self, body: Body) -> list[Collider]:
        """The colliders that have a share in a body's mass."""
        counts_all = self.scene.is_read_with(Trait.WEIGHS_DISABLED_COLLIDERS)
        return [collider for collider in body.colliders if collider.enabled or counts_all]

    def integrals(self, colliders: Sequence[Collider]) -> tuple[Array, Array, Array]:
        """As `Solids.integrals`, of the solids that are weighed."""
        hulled = ("hull", *TRIANGLES * self.scene.is_read_with(Trait.HULLS_MOVING_MESHES))
        hulls = [collider.approximated_as in hulled for collider in colliders]
        coarse = self.scene.is_read_with(Trait.COARSENS_HULLS)
        solids, rows = self.arrays.solids, self.arrays.rows(colliders)
        volume, centroid, moment = solids.integrals(rows, hulls, coarse=coarse)
        for index, collider in enumerate(colliders):
            if collider.filling:
                found = filled_integrals(solids, rows[index], collider.filling)
                volume[index], centroid[index], moment[index] = found
        return volume, centroid, moment

    def shares(self, bodies: Sequence[Body]) -> dict[Body, list[Share]]:
        """What each collider of these bodies weighs."""
        colliders = [collider for body in bodies for collider in self.weighed(body)]
        volumes = iter(self.integrals(colliders)[0].tolist())
        return {body: [share_of(c, next(volumes)) for c in self.weighed(body)] for body in bodies}

    @cached_property
    def derived(self) -> dict[Body, list[Share]]:
        """The bodies that take their mass from their colliders."""
        bodies = [
            b
            for b in self.scene.bodies
            if not (positive(b.inertial.mass) or b.inertial.mass_unreadable)
        ]
        return self.shares(bodies) if bodies and self.scene.dialect.derives_mass else {}

    @cached_property
    def scale(self) -> float:
        """What brings the masses to the total that the scene asks for."""
        wanted = self.scene.total_mass
        return wanted.si / total if wanted and (total := float(self.unscaled.sum())) else 1.0

    @cached_property
    def per_body(self) -> Array:
        """Each body's effective mass, or 0."""
        return self.unscaled * self.scale

    @cached_property
    def unscaled(self) -> Array:
        return np.array(
            [
                positive(body.inertial.mass)
                or sum(share.mass for share in self.derived.get(body, ()))
                for body in self.scene.bodies
            ],
            float,
        )

    def of(self, body: Body) -> float:
        return float(self.per_body[self.arrays.row[body]])

    @cached_property
    def per_welded_group(self) -> dict[Node, float]:
        """The mass of each welded group, by its key in `graph.welds`."""
        totals: dict[Node, float] = defaultdict(float)
        for body, amount in zip(self.scene.bodies, self.per_body.tolist()):
            totals[self.arrays.graph.welds[body]] += amount
        return totals

    def source_of(self, body: Body) -> str:
        stated = body.inertial.mass
        if stated and positive(stated):
            if stated.authored:
                return "authored"
            return "format default" if self.scene.dialect.constant_inertia else "compiled"
        sources = {share.source for share in self.derived.get(body, ()) if share.mass > 0}
        if body.inertial.mass_unreadable:
            return "unreadable"
        if not sources:
            return "massless" if self.scene.dialect.zero_mass == "massless" else "unresolvable"
        return sources.pop() if len(sources) == 1 else "mixed"

    def weigh_colliders(self, bodies: Sequence[Body]) -> MassTable:
        """What the bodies' colliders add up to, whatever the bodies state themselves."""
        pairs = [(index, c) for index, body in enumerate(bodies) for c in self.weighed(body)]
        colliders = [collider for _, collider in pairs]
        volume, centroid, moment = self.integrals(colliders)
        mass = np.array([share_of(c, v).mass for c, v in zip(colliders, volume.tolist())], float)
        inertia = (
            inertia_from_moment(moment) * (mass / np.where(volume > 0, volume, 1))[:, None, None]
        )
        if any(collider.inertial for collider in colliders):
            inertials = [collider.inertial or Inertial() for collider in colliders]
            poses = stacked([collider.pose for collider in colliders])
            center, tensor = stated_properties(inertials, poses, rotation_of(poses[:, :3, :3]))
            centroid, inertia = prefer(center, centroid), prefer(tensor, inertia)
        parts = MassTable(mass, centroid, inertia)
        return combine(parts, np.array([index for index, _ in pairs], int), len(bodies))

    def resolve(self, bodies: Sequence[Body]) -> MassTable:
        """Mass, centre and inertia in the world.

        Stated values win one by one; the colliders give the rest, scaled to the stated mass.
        """
        rows = self.arrays.rows(bodies)
        inertials = [body.inertial for body in bodies]
        mass = np.array([positive(part.mass) or np.nan for part in inertials], float)
        center, inertia = (column[rows] for column in self.stated)
        open_rows = np.flatnonzero(~np.isfinite(mass + center.sum(1) + inertia.sum((1, 2))))
        if self.arrays.scene.dialect.derives_mass and len(open_rows):
            summed = self.weigh_colliders([bodies[row] for row in open_rows.tolist()])
            total = prefer(mass[open_rows], np.where(summed.mass > 0, summed.mass, np.nan))
            middle = prefer(
                center[open_rows], prefer(summed.center, self.arrays.positions[rows[open_rows]])
            )
            spread = summed.inertia + point_inertia(summed.mass, summed.center - middle)
            per_kg = prefer(
                spread / summed.mass[:, None, None], FALLBACK_INERTIA_PER_KG * np.eye(3)
            )
            inertia[open_rows] = prefer(inertia[open_rows], per_kg * total[:, None, None])
            mass[open_rows], center[open_rows] = total, middle
        modelled = [row for row, part in enumerate(inertials) if part.model]
        if modelled:
            models = [Geometry(part.model, IDENTITY) for part in inertials if part.model]
            volume, _, moment = Solids(models, self.arrays.meshes).integrals(np.arange(len(models)))
            tensor = inertia_from_moment(moment) * (mass[modelled] / volume)[:, None, None]
            inertia[modelled] = turned(self.arrays.rotations[rows[modelled]], tensor)
        mass[[part.mass_unreadable for part in inertials]] = np.nan
        weightless = np.isnan(mass)
        center[weightless], inertia[weightless] = np.nan, np.nan
        return MassTable(mass * self.scale, center, inertia * self.scale)

    def of_welded_group(self, body: Body) -> MassTable:
        """One row: a body and all that is welded to it."""
        bodies = self.arrays.graph.welded_to(body)
        return combine(self.resolve(bodies), np.zeros(len(bodies), int), 1)

    def in_body_frames(self) -> MassTable:
        table, inverse = self.resolve(self.scene.bodies), self.arrays.rotations.mT
        center = apply(inverse, table.center - self.arrays.positions)
        return MassTable(table.mass, center, turned(inverse, table.inertia))
