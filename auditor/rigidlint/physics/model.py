"""The one door to a scene's derived quantities. Each is computed on first use, for all at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from rigidlint.physics import drives, inertia, joints, stability
from rigidlint.physics.arrays import SceneArrays
from rigidlint.physics.envelopes import Envelopes
from rigidlint.physics.mass_properties import stated_tensors
from rigidlint.physics.masses import Masses
from rigidlint.physics.overlap import Overlap, OverlapSearch
from rigidlint.physics.solids import OUTLINE, Solids
from rigidlint.physics.suggestions import Suggestion, suggest
from rigidlint.scene import Array, Axis, Body, Collider, Geometry, Inertial, Joint, Quantity, Vector
from rigidlint.scene.poses import unit

LIGHT = 0.01  # kg. No heavier body of any real density has a moment under 1e-10 kg·m²


class Physics(SceneArrays):
    """What rules ask. The modules behind it take only the arrays and masses that they need."""

    @cached_property
    def masses(self) -> Masses:
        return Masses(self)

    def mass_of(self, body: Body) -> float:
        return self.masses.of(body)

    @cached_property
    def envelopes(self) -> Envelopes:
        return Envelopes(self.masses)

    def suggest(self, bodies: Sequence[Body]) -> dict[Body, Suggestion]:
        """Each is worked out once, since several rules may find fault with one body."""
        known = self.suggestions
        if new := [b for b in bodies if b not in known and b not in self.with_duplicates]:
            known |= suggest(self.masses, new, self.envelopes.partly_unread)
        return {body: known[body] for body in bodies if body in known}

    @cached_property
    def suggestions(self) -> dict[Body, Suggestion]:
        return {}

    @cached_property
    def with_duplicates(self) -> set[Body | None]:
        """The bodies whose colliders fill some space twice."""
        return {collider.body for _, collider in self.duplicates()}

    @staticmethod
    def stated_tensor(inertial: Inertial) -> Array:
        """In its owner's frame."""
        return stated_tensors([inertial])[0]

    def closing_frame(self, joint: Joint, side: int) -> tuple[Vector, Array]:
        return joints.closing_frame(self.frames, self.row[joint], joint.ends[side], side)

    flawed_tensors = staticmethod(inertia.flawed_tensors)
    nearest_solid = staticmethod(inertia.nearest_solid)
    conflicting_tensors = staticmethod(inertia.conflicting_tensors)

    def limit_range(self, axis: Axis) -> tuple[float, float]:
        return joints.limit_range(axis, self.scene.dialect)

    def loads(self, axes: list[tuple[Joint, Axis]]) -> Iterator[drives.Load]:
        return drives.loads(self.masses, axes) if axes else iter(())

    def diverging_gains(self, step: float) -> Iterator[tuple[drives.Load, stability.Gain]]:
        """For an engine that steps gains explicitly."""
        for world in self.scene.worlds[:1]:
            yield from stability.diverging(self.masses, world, step)

    @staticmethod
    def effect(axis: Axis, *quantities: Quantity) -> drives.Effective:
        """What an axis's settings of these quantities combine to."""
        return drives.effective(axis.settings, quantities)

    def is_valid_group(self, body: Body, tolerance: float) -> bool:
        """Whether a body is welded to others, and their inertia together is that of a solid."""
        if len(self.graph.welded_to(body)) == 1:
            return False
        return not any(inertia.flaws_among(self.masses.of_welded_group(body).inertia, tolerance))

    def slight_inertias(self, largest: float) -> Iterator[tuple[Body, Vector]]:
        """The moving bodies whose welded group has no moment above this, with their own moments."""
        masses, graph = self.masses, self.graph
        light = [
            b for b in self.scene.bodies if 0 < masses.per_welded_group[graph.welds[b]] < LIGHT
        ]
        light = [body for body in light if graph.moves(body)]
        for body, tensor in zip(light, masses.resolve(light).inertia if light else ()):
            if np.trace(tensor) < 3 * largest > np.trace(masses.of_welded_group(body).inertia[0]):
                yield body, tuple(np.linalg.eigvalsh(tensor).tolist())

    def misfits(self) -> Iterator[tuple[Collider, float]]:
        """How far each collider's surface is from its visual's, as a share of its size."""
        for collider in self.scene.colliders:
            look_pose = collider.look_pose
            if collider.shape and look_pose is not None and (look_pose != collider.pose).any():
                poses = collider.pose, look_pose
                both = Solids([Geometry(collider.shape, pose) for pose in poses], self.meshes)
                if both.finite.all() and (size := both.extents.max()):
                    extents = np.vecdot(both.support(np.arange(2), OUTLINE), OUTLINE)
                    yield collider, float(np.ptp(extents, axis=0).max() / size)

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
        keys = np.column_stack([self.owners, solids.form, solids.center, np.sort(solids.extents)])
        alike: dict[tuple[float, ...], list[int]] = defaultdict(list)
        for row, key in zip(rows.tolist(), map(tuple, keys[rows].round(6).tolist())):
            twin = next((other for other in alike[key] if solids.coincide(other, row)), None)
            if twin is None:
                alike[key].append(row)
            else:
                yield colliders[twin], colliders[row]

    def overlaps(self, least_depth: float, least_share: float) -> list[Overlap]:
        return OverlapSearch(self, least_depth, least_share).run()
