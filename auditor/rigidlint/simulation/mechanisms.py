"""The mechanisms of a scene, which the trials judge one by one."""

from collections import defaultdict

import numpy as np
from msgspec import Struct

from rigidlint.physics import Physics
from rigidlint.physics.graph import Node
from rigidlint.physics.solids import CORNERS
from rigidlint.scene import Array, Body, Entity, Joint, Quantity, Scene, Site, Vector

LEAST_SIZE = 0.01  # metres


class Mechanism(Struct, eq=False):
    """Bodies that joints connect, of which some are dynamic."""

    bodies: list[Body]
    joints: list[Joint]
    rows: Array  # of its bodies
    size: float  # its diagonal
    is_free: bool  # nothing holds it up

    @property
    def entities(self) -> tuple[Entity, ...]:
        return (*self.bodies, *self.joints, *(c for body in self.bodies for c in body.colliders))


def gravity_of(scene: Scene) -> Vector:
    return scene.worlds[0].gravity.si if scene.worlds else scene.default_gravity


def is_open_base(physics: Physics, body: Body) -> bool:
    """Whether its format leaves open if this robot's base is fixed. It is, but to be dropped."""
    group, is_base = physics.graph.welds[body], body.parent is None
    is_robot = bool(physics.graph.neighbours[group] - {group})
    return is_base and is_robot and not physics.scene.dialect.states_base


def is_bare_base(physics: Physics, body: Body) -> bool:
    """Such a base without mass can only be fixed."""
    return (
        is_open_base(physics, body)
        and not physics.masses.per_welded_group[physics.graph.welds[body]]
    )


def can_fall(physics: Physics, body: Body) -> bool:
    is_held_up = body.amount(Quantity.GRAVITY_COMPENSATION) >= 1 or body.amount(
        Quantity.LOCKED_SLIDES
    )
    is_loose = body.kind == "dynamic" and not is_bare_base(physics, body)
    return is_loose and body.amount(Quantity.FALLS) and not is_held_up


def outlines(physics: Physics) -> Array:
    """(bodies, 8, 3): the corners of a box round each body's colliders, or else its origin."""
    solids, colliders = physics.solids, physics.scene.colliders
    enabled = np.array([collider.enabled for collider in colliders], bool)
    rows = np.flatnonzero((physics.owners >= 0) & solids.finite & enabled)
    low, high = np.full((2, len(physics.positions), 3), np.nan)
    np.fmin.at(low, physics.owners[rows], solids.bounds[0][rows])
    np.fmax.at(high, physics.owners[rows], solids.bounds[1][rows])
    low, high = (np.where(np.isnan(end), physics.positions, end) for end in (low, high))
    return (low + high)[:, None] / 2 + CORNERS * (high - low)[:, None] / 2


def mechanisms_of(physics: Physics, corners: Array) -> list[Mechanism]:
    """`corners` are the `outlines`."""
    scene, graph = physics.scene, physics.graph
    bodies: dict[Node, list[Body]] = defaultdict(list)
    joints: dict[Node, list[Joint]] = defaultdict(list)
    for body in scene.bodies:
        bodies[graph.mechanisms[body]].append(body)
    for joint in graph.joints:
        joints[graph.mechanisms[joint.bodies[0]]].append(joint)
    steps = [[step.through for step in tendon.steps] for tendon in scene.tendons]
    ropes = [{graph.mechanisms[s.body] for s in own if isinstance(s, Site)} for own in steps]
    hung = {key for keys in ropes if len(keys) > 1 for key in keys}
    found = []
    for key, own in bodies.items():
        if any(body.kind == "dynamic" for body in own):  # a weld that holds it may snap or break
            rows = physics.rows(own)
            size = float(np.linalg.norm(np.ptp(corners[rows].reshape(-1, 3), axis=0)))
            is_held = key in hung or any(len(joint.bodies) == 1 for joint in joints[key])
            is_free = not is_held and all(can_fall(physics, body) for body in own)
            found.append(Mechanism(own, joints[key], rows, max(size, LEAST_SIZE), is_free))
    return found
