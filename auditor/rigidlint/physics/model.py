"""The one door to a scene's derived quantities. Each is computed on first use, for all at once."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rigidlint.physics import drives, inertia, joints
from rigidlint.physics.arrays import SceneArrays
from rigidlint.physics.envelopes import Envelopes
from rigidlint.physics.masses import Masses
from rigidlint.physics.overlap import Overlap, OverlapSearch
from rigidlint.scene import Axis, Body, Collider, Joint, Vector
from rigidlint.scene.poses import unit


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

    flawed_tensors = staticmethod(inertia.flawed_tensors)
    conflicting_tensors = staticmethod(inertia.conflicting_tensors)

    def limit_range(self, axis: Axis) -> tuple[float, float]:
        return joints.limit_range(axis, self.scene.dialect)

    def driven_inertias(
        self, axes: list[tuple[Joint, Axis]]
    ) -> Iterator[tuple[Joint, Axis, float]]:
        return drives.driven_inertias(self.masses, axes)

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
