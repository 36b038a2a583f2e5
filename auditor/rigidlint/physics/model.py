"""The one door to a scene's derived quantities. Each is computed on first use, for all at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rigidlint.physics import inertia, joints, mass
from rigidlint.physics.envelopes import Envelopes
from rigidlint.physics.graph import JointGraph, Node
from rigidlint.physics.joints import Frames
from rigidlint.physics.mass import MassTable, Share
from rigidlint.physics.meshes import MeshStore
from rigidlint.physics.overlap import Overlap, OverlapSearch
from rigidlint.physics.solids import Solids
from rigidlint.scene import Array, Axis, Body, Collider, Entity, Joint, Scene, Vector
from rigidlint.scene.poses import apply, rotation_of, stacked, turned, unit


class Physics:
    """Arrays follow the order of the scene's lists; `row` gives an entity's place in its list."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.meshes = MeshStore()

    @staticmethod
    def quiet() -> np.errstate:
        """A context in which bad input flows through as NaN, for the rules to report."""
        return np.errstate(all="ignore")

    @cached_property
    def row(self) -> dict[Entity, int]:
        lists = (self.scene.bodies, self.scene.colliders, self.scene.joints)
        return {entity: row for entities in lists for row, entity in enumerate(entities)}

    def rows(self, entities: Sequence[Entity]) -> Array:
        return np.array([self.row[entity] for entity in entities], int)

    @cached_property
    def owners(self) -> Array:
        """The row of each collider's body, or -1."""
        return np.array([self.row[c.body] if c.body else -1 for c in self.scene.colliders], int)

    @cached_property
    def solids(self) -> Solids:
        return Solids(self.scene.colliders, self.meshes)

    @cached_property
    def graph(self) -> JointGraph:
        return JointGraph(self.scene)

    @cached_property
    def frames(self) -> Frames:
        return Frames(self.scene)

    @cached_property
    def envelopes(self) -> Envelopes:
        return Envelopes(self)

    @cached_property
    def poses(self) -> Array:
        return stacked([body.pose for body in self.scene.bodies])

    @cached_property
    def positions(self) -> Array:
        return self.poses[:, :3, 3]

    @cached_property
    def rotations(self) -> Array:
        return rotation_of(self.poses[:, :3, :3])

    @cached_property
    def distortions(self) -> list[tuple[Body, float, float]]:
        """Each body with its frame's signed volume, and the largest cosine between its axes."""
        axes = unit(self.poses[:, :3, :3].mT)
        volume = np.where(np.isfinite(self.poses).all((1, 2)), np.linalg.det(axes), np.nan)
        shear = np.abs((axes * axes[:, [1, 2, 0]]).sum(axis=2)).max(axis=1)
        return list(zip(self.scene.bodies, volume.tolist(), shear.tolist()))

    @cached_property
    def stated(self) -> tuple[Array, Array]:
        """The centres and tensors that bodies state, in the world; NaN where they state none."""
        inertials = [body.inertial for body in self.scene.bodies]
        return mass.stated_properties(inertials, self.poses, self.rotations)

    @cached_property
    def with_volume(self) -> set[Collider]:
        return {c for c, solid in zip(self.scene.colliders, self.solids.has_volume) if solid}

    def shares(self, bodies: Sequence[Body]) -> dict[Body, list[Share]]:
        """What each enabled collider of these bodies weighs."""
        colliders = [c for body in bodies for c in body.colliders if c.enabled]
        volumes = iter(self.solids.integrals(self.rows(colliders))[0].tolist())
        return {
            body: [mass.share_of(c, next(volumes)) for c in body.colliders if c.enabled]
            for body in bodies
        }

    @cached_property
    def derived(self) -> dict[Body, list[Share]]:
        """The bodies that take their mass from their colliders."""
        bodies = [b for b in self.scene.bodies if not mass.positive(b.inertial.mass)]
        return self.shares(bodies) if bodies and self.scene.dialect.derives_mass else {}

    @cached_property
    def mass(self) -> Array:
        """Each body's effective mass, or 0."""
        return np.array(
            [
                mass.positive(body.inertial.mass)
                or sum(share.mass for share in self.derived.get(body, ()))
                for body in self.scene.bodies
            ],
            float,
        )

    def mass_of(self, body: Body) -> float:
        return float(self.mass[self.row[body]])

    @cached_property
    def welded_mass(self) -> dict[Node, float]:
        """The mass of each welded group, by its key in `graph.welds`."""
        totals: dict[Node, float] = defaultdict(float)
        for body, amount in zip(self.scene.bodies, self.mass.tolist()):
            totals[self.graph.welds[body]] += amount
        return totals

    def mass_source(self, body: Body) -> str:
        stated = body.inertial.mass
        if stated and mass.positive(stated):
            if stated.authored:
                return "authored"
            return "format default" if self.scene.dialect.constant_inertia else "compiled"
        sources = {share.source for share in self.derived.get(body, ()) if share.mass > 0}
        if not sources:
            return "massless" if self.scene.dialect.zero_mass == "massless" else "unresolvable"
        return sources.pop() if len(sources) == 1 else "mixed"

    def resolve(self, bodies: Sequence[Body]) -> MassTable:
        """Mass, centre and inertia in the world."""
        return mass.resolve(self, bodies)

    def in_body_frames(self) -> MassTable:
        table, inverse = self.resolve(self.scene.bodies), self.rotations.mT
        center = apply(inverse, table.center - self.positions)
        return MassTable(table.mass, center, turned(inverse, table.inertia))

    def suggest(self, bodies: Sequence[Body]) -> dict[Body, tuple[Vector, Vector]]:
        """The centre and moments, in its own frame, that each body's colliders would give it."""
        if not bodies:
            return {}
        summed, rows = mass.weigh_colliders(self, bodies), self.rows(bodies)
        inverse = self.rotations[rows].mT
        centers = apply(inverse, summed.center - self.positions[rows]).round(9) + 0.0
        moments = np.diagonal(turned(inverse, summed.inertia), axis1=1, axis2=2)
        moments = moments * (self.mass[rows] / summed.mass)[:, None]
        return {
            body: (tuple(center), tuple(diagonal))
            for body, center, diagonal in zip(bodies, centers.tolist(), moments.tolist())
            if all(moment > 0 for moment in diagonal)
        }

    flawed_tensors = staticmethod(inertia.flawed_tensors)
    conflicting_tensors = staticmethod(inertia.conflicting_tensors)

    def reach(self, axis: Axis) -> tuple[float, float]:
        return joints.reach(axis, self.scene.dialect)

    def driven_inertias(
        self, axes: list[tuple[Joint, Axis]]
    ) -> Iterator[tuple[Joint, Axis, float]]:
        return joints.driven_inertias(self, axes)

    @staticmethod
    def angle_between(first: Vector, second: Vector) -> float:
        return float(joints.angle_between(unit(first), unit(second)))

    def duplicates(self) -> Iterator[tuple[Collider, Collider]]:
        """Each collider that repeats an earlier one of its body, after that one."""
        solids, colliders = self.solids, self.scene.colliders
        crowded = [c for b in self.scene.bodies if len(b.colliders) > 1 for c in b.colliders]
        if not crowded:
            return
        rows = self.rows([collider for collider in crowded if collider.enabled])
        rows = rows[solids.finite[rows]]
        keys = np.column_stack([self.owners, solids.form, solids.center, np.sort(solids.sides)])
        alike: dict[tuple[float, ...], list[int]] = defaultdict(list)
        for row, key in zip(rows.tolist(), map(tuple, keys[rows].round(6).tolist())):
            twin = next((other for other in alike[key] if solids.coincide(other, row)), None)
            if twin is None:
                alike[key].append(row)
            else:
                yield colliders[twin], colliders[row]

    def overlaps(self, least_depth: float, least_share: float) -> list[Overlap]:
        return OverlapSearch(self, least_depth, least_share).run()
