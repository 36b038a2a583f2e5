"""A scene's poses, shapes and joints as arrays: what masses and overlaps are computed from."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rigidlint.physics.graph import JointGraph
from rigidlint.physics.joints import Frames
from rigidlint.physics.measures import MeshStore
from rigidlint.physics.solids import Solids
from rigidlint.scene import Array, Body, Collider, Entity, Scene
from rigidlint.scene.poses import rotation_of, stacked, unit


class SceneArrays:
    """Arrays follow the order of the scene's lists; `row` gives an entity's place in its list."""

    def __init__(self, scene: Scene, meshes: MeshStore | None = None) -> None:
        """`meshes` holds what has been measured for another scene with the same ones."""
        self.scene = scene
        self.meshes = MeshStore() if meshes is None else meshes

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
    def with_volume(self) -> set[Collider]:
        return {c for c, solid in zip(self.scene.colliders, self.solids.has_volume) if solid}
