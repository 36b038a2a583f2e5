"""One scene as `diff` sees it: welded groups of bodies, and scenery."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from rigidlint.findings.wording import number
from rigidlint.physics import Physics
from rigidlint.physics.contacts import Contacts
from rigidlint.physics.graph import Node, is_weld
from rigidlint.physics.mass_properties import MassTable, combine
from rigidlint.physics.masses import FALLBACK_INERTIA_PER_KG
from rigidlint.physics.primitives import spread_directions
from rigidlint.physics.solids import Form, Solids
from rigidlint.scene import (
    Array,
    Body,
    Collider,
    Entity,
    Geometry,
    Joint,
    Material,
    Quantity,
    ReadIssueKind,
    Trait,
)
from rigidlint.scene.poses import unit

HALF_DIRECTIONS = np.array([d for d in spread_directions(2).tolist() if d > [0, 0, 0]])
DIRECTIONS = np.vstack([HALF_DIRECTIONS, -HALF_DIRECTIONS])


class Group(Struct, frozen=True, eq=False):
    index: int
    bodies: list[Body]  # the one that stands for it comes first
    anchored: bool

    @property
    def lead(self) -> Body:
        return self.bodies[0]

    @property
    def is_kinematic(self) -> bool:
        return any(body.kind == "kinematic" for body in self.bodies)


class Plane(NamedTuple):
    collider: Collider
    normal: Array
    height: float  # along its normal

    def __str__(self) -> str:
        return f"{number(round(self.height, 9))} m along {number(self.normal.round(6))}"


class GroupedScene:
    def __init__(self, physics: Physics) -> None:
        self.physics, self.scene, self.graph = physics, physics.scene, physics.graph
        self.dialect = self.scene.dialect
        welded: dict[Node, list[Body]] = defaultdict(list)
        for body in self.scene.bodies:
            welded[self.graph.welds[body]].append(body)
        hinged = {
            self.graph.welds[b] for j in self.graph.joints if not is_weld(j) for b in j.bodies
        }
        self.groups: list[Group] = []
        for key, bodies in welded.items():
            if len(bodies) > 1:
                bodies.sort(key=lambda body: not physics.mass_of(body))
            frame_only = not physics.mass_of(bodies[0]) and not any(b.colliders for b in bodies)
            unknown = any(body.inertial.mass_unreadable for body in bodies)
            if key in hinged or unknown or not frame_only:
                self.groups.append(Group(len(self.groups), bodies, key in self.graph.anchored))
        self.hinged = {group for group in self.groups if self.graph.welds[group.lead] in hinged}
        self.group_of = {body: group for group in self.groups for body in group.bodies}
        self.colliders = [c for c in self.scene.colliders if c.enabled and c.shape]

    @cached_property
    def joints(self) -> dict[str, Joint]:
        return {joint.path: joint for joint in self.scene.joints}

    @cached_property
    def unbound_materials(self) -> list[Material]:
        bound = {collider.material for collider in self.scene.colliders}
        return [material for material in self.scene.materials if material not in bound]

    @cached_property
    def left_out(self) -> set[Entity]:
        issues = (i for i in self.scene.read_issues if i.kind is ReadIssueKind.LEFT_OUT)
        return {entity for issue in issues for entity in (issue.entity, *issue.affects)}

    def drops_joint_losses(self, joint: Joint) -> bool:
        """Whether its engine solves this joint outside any articulation, without vendors' terms."""
        if not self.scene.is_read_with(Trait.SPLITS_JOINT_FEATURES):
            return False
        root = joint in self.graph.articulated and self.graph.articulation_of(joint.bodies[0])
        is_mount = root and root.root and len(joint.bodies) == 1  # of a floating base
        return bool(not root or is_mount or self.scene.read_as in root.ignored_by)

    def may_be_fixed(self, group: Group) -> bool:
        return not self.dialect.states_base and any(body.parent is None for body in group.bodies)

    def counts_as_scenery(self, group: Group) -> bool:
        """For a group without a partner: importers make a base that may be fixed the world."""
        holds_something = group in self.hinged or any(body.colliders for body in group.bodies)
        return group.anchored or (holds_something and self.may_be_fixed(group))

    def build(self, row: int) -> tuple[int, int]:
        """A collider's form, and how many points it has if it is a mesh."""
        measures = self.solids.measures.get(row)
        return self.solids.form[row], len(measures.mesh.load().points) if measures else 0

    def title(self, row: int) -> tuple[str, str]:
        collider = self.colliders[row]
        return collider.body.name if collider.body else "", collider.name

    def owner(self, collider: Collider) -> Body | None:
        return collider.body or collider.nearest_body

    @cached_property
    def solids(self) -> Solids:
        """The colliders as they were modelled, whatever approximation they ask for."""
        return Solids(
            [Geometry(c.shape, c.pose) for c in self.colliders if c.shape], self.physics.meshes
        )

    @cached_property
    def collider_groups(self) -> Array:
        """The index of each collider's group, or -1 for scenery."""
        groups = (
            self.group_of.get(body) if (body := self.owner(c)) else None for c in self.colliders
        )
        return np.array([group.index if group else -1 for group in groups], int)

    @cached_property
    def body_masses(self) -> MassTable:
        table = self.physics.masses.resolve(self.scene.bodies)
        rows = self.physics.rows(list(self.invented))
        table.mass[rows], table.center[rows] = 1.0, self.physics.positions[rows]
        table.inertia[rows] = FALLBACK_INERTIA_PER_KG * np.eye(3)
        return table

    @cached_property
    def invented(self) -> set[Body]:
        """The bodies without a mass to which its engine gives one."""
        bodies = self.scene.bodies if self.scene.is_read_with(Trait.INVENTS_MASS) else ()
        known = (body for body in bodies if body.enabled and not body.inertial.mass_unreadable)
        return {body for body in known if not self.physics.mass_of(body)}

    def masses(self, sets: Sequence[Sequence[Body]]) -> MassTable:
        rows = self.physics.rows([body for bodies in sets for body in bodies])
        owners = np.repeat(np.arange(len(sets)), [len(bodies) for bodies in sets])
        return combine(MassTable(*(column[rows] for column in self.body_masses)), owners, len(sets))

    @cached_property
    def group_masses(self) -> MassTable:
        return self.masses([group.bodies for group in self.groups])

    @cached_property
    def boxes(self) -> Array:
        """(colliders, 6): the middle and the half sides of each one's bounds."""
        low, high = self.solids.bounds
        return np.hstack([low + high, high - low]) / 2

    @cached_property
    def landmarks(self) -> Array:
        """(groups, 6): like `boxes`. A group without geometry is a point at its centre of mass."""
        rows = np.flatnonzero((self.collider_groups >= 0) & self.solids.finite)
        low, high = np.full((2, len(self.groups), 3), np.nan)
        np.fmin.at(low, self.collider_groups[rows], self.solids.bounds[0][rows])
        np.fmax.at(high, self.collider_groups[rows], self.solids.bounds[1][rows])
        points = self.physics.positions[self.physics.rows([group.lead for group in self.groups])]
        points = np.where(np.isnan(self.group_masses.center), points, self.group_masses.center)
        bare = np.hstack([points, np.zeros_like(points)])
        return np.nan_to_num(
            np.where(np.isnan(low[:, :1]), bare, np.hstack([low + high, high - low]) / 2)
        )

    @cached_property
    def features(self) -> Array:
        """The landmarks, with the bounds of scenery that has any."""
        return np.vstack(
            [self.landmarks, self.boxes[(self.collider_groups < 0) & self.solids.finite]]
        )

    @cached_property
    def size(self) -> float:
        """The diagonal of the moving bodies, or of all there is if none moves."""
        moving = self.landmarks[[not group.anchored for group in self.groups]]
        boxes = next((b for b in (moving, self.features) if len(b)), np.zeros((1, 6)))
        middle, half = boxes[:, :3], boxes[:, 3:]
        return float(np.linalg.norm((middle + half).max(axis=0) - (middle - half).min(axis=0)))

    @cached_property
    def mechanism_sizes(self) -> Array:
        """For each group, the diagonal of the moving bodies that joints connect it to."""
        labels: dict[Node, int] = {}
        owners = np.array(
            [labels.setdefault(self.graph.mechanisms[g.lead], len(labels)) for g in self.groups],
            int,
        )
        moving = np.array([not group.anchored for group in self.groups], bool)
        middle, half = self.landmarks[moving, :3], self.landmarks[moving, 3:]
        low, high = np.full((2, len(labels), 3), np.nan)
        np.fmin.at(low, owners[moving], middle - half)
        np.fmax.at(high, owners[moving], middle + half)
        return np.nan_to_num(np.linalg.norm(high - low, axis=1))[owners]

    @cached_property
    def contacts(self) -> Contacts:
        return Contacts(self.physics, self.scene.engine)

    @property
    def has_filters(self) -> bool:
        """Whether it says who may touch whom, beyond what its joints imply."""
        scene, can_say = self.scene, self.dialect.field_for(Quantity.COLLISION_FILTER)
        return bool(
            scene.filters
            or any(not (collider.group & collider.mask & 1) for collider in scene.colliders)
            or (can_say and any(not root.self_collision for root in scene.articulations))
            or any(joint.collides and not joint.closes_loop for joint in scene.joints)
        )

    @cached_property
    def down(self) -> Array:
        gravity = (
            np.nan_to_num(self.scene.worlds[0].gravity.si) if self.scene.worlds else np.zeros(3)
        )
        return unit(gravity) if gravity.any() else -np.array(self.scene.up)

    def planes(self) -> list[Plane]:
        rows = np.flatnonzero(self.solids.form == Form.PLANE)
        normals = unit(self.solids.basis[rows, :, 2])
        return [
            Plane(self.colliders[r], n, float(n @ self.solids.origin[r]))
            for r, n in zip(rows, normals)
        ]
