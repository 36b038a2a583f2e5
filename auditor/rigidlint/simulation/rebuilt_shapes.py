"""The colliders of a rebuilt model, and which of its bodies may touch."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, product
from typing import Any

import mujoco
import numpy as np

from rigidlint.physics import Physics
from rigidlint.physics.contacts import Contacts
from rigidlint.physics.solids import OUTLINE, Form
from rigidlint.scene import Array, Collider, Quantity
from rigidlint.scene.poses import matrix_quaternion, rotation_of

Geom = mujoco.mjtGeom
THICKNESS = 0.001  # metres, for a flat mesh: MuJoCo needs a hull with volume
# With less, MuJoCo's contacts throw things into the air. With more, they let them sink.
LEAST_FRICTION, MOST_FRICTION = 0.01, 2.0
ONLY_THE_FLOOR = {"contype": 2, "conaffinity": 0}


def primitive(physics: Physics, row: int) -> dict[str, Any] | None:
    """None for a shape that MuJoCo has only as a mesh."""
    solids, shape = physics.solids, physics.scene.colliders[row].shape
    form, (bottom, top, half_height) = solids.form[row], solids.size[row]
    if form == Form.PLANE:
        return {"type": Geom.mjGEOM_PLANE, "size": (0, 0, 1)}
    if form == Form.BOX:
        return {"type": Geom.mjGEOM_BOX, "size": np.maximum(solids.extents[row] / 2, THICKNESS / 2)}
    if form == Form.MESH or not (shape and shape.kind != "ellipsoid" and bottom == top > 0):
        return None
    if form == Form.CAPPED and not half_height:
        return {"type": Geom.mjGEOM_SPHERE, "size": (bottom, 0, 0)}
    kind = Geom.mjGEOM_CAPSULE if form == Form.CAPPED else Geom.mjGEOM_CYLINDER
    return {"type": kind, "size": (bottom, max(half_height, THICKNESS / 2), 0)}


def hull_corners(physics: Physics, row: int) -> Array:
    points = np.unique(physics.solids.support(np.array([row]), OUTLINE)[0], axis=0)
    if len(points) > 3 and physics.solids.has_volume[row]:
        return points
    return (points[:, None] + THICKNESS * np.vstack([np.eye(3), -np.eye(3)])).reshape(-1, 3)


def add_geom(physics: Physics, spec: Any, holder: Any, collider: Collider, origin: Array) -> None:
    """`holder` is a body that stands at `origin`, and is not turned."""
    row, solids = physics.row[collider], physics.solids
    if shape := primitive(physics, row):
        turn = matrix_quaternion(rotation_of(solids.basis[row]))
        shape |= {"pos": solids.center[row] - origin, "quat": turn}
    else:
        mesh = spec.add_mesh(name=f"hull{row}", inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
        mesh.uservert = (hull_corners(physics, row) - origin).ravel()
        shape = {"type": Geom.mjGEOM_MESH, "meshname": mesh.name}
    geom = holder.add_geom(
        name=f"geom{row}", density=0, **shape, **({} if collider.listed else ONLY_THE_FLOOR)
    )
    friction = (collider.material or collider).setting(Quantity.DYNAMIC_FRICTION)
    if friction and (sliding := np.ravel(friction.si)[0]) > LEAST_FRICTION:
        geom.friction[0] = min(sliding, MOST_FRICTION)
    elif friction:
        geom.condim, geom.friction[0] = 1, 0


def is_hulled(physics: Physics, collider: Collider) -> bool:
    """Whether it collides as a hull only because it is rebuilt."""
    is_mesh = physics.solids.form[physics.row[collider]] == Form.MESH
    return (
        is_mesh
        and physics.scene.dialect.states_approximation
        and collider.approximated_as != "hull"
    )


def filtered_pairs(physics: Physics, holders: Mapping[Collider, str]) -> Iterator[tuple[str, str]]:
    """Of the model's bodies, by name. A pair collides if any two of its colliders may."""
    contacts, scene = Contacts(physics, physics.scene.engine), physics.scene
    held: dict[str, list[Collider]] = defaultdict(list)
    mechanisms: dict[object, dict[str, None]] = defaultdict(dict)
    for collider, name in holders.items():
        held[name].append(collider)
        mechanisms[physics.graph.mechanisms[collider.body] or collider][name] = None
    has_rules = scene.filters or scene.worlds[1:] or contacts.mounts
    for names in [held] if has_rules else mechanisms.values():
        for first, second in combinations(names, 2):
            if not any(contacts.allowed(*pair) for pair in product(held[first], held[second])):
                yield first, second


def pairs_inside_hulls(physics: Physics, model: Any) -> set[tuple[str, str]]:
    """The bodies that start inside each other, perhaps only since a hollow has been filled."""
    data, colliders, found = mujoco.MjData(model), physics.scene.colliders, set()
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    for pair in data.contact.geom[data.contact.dist < -THICKNESS]:
        geoms = [model.geom(row) for row in pair]
        if any(is_hulled(physics, colliders[int(g.name.removeprefix("geom"))]) for g in geoms):
            first, second = sorted(model.body(geom.bodyid[0]).name for geom in geoms)
            found.add((first, second))
    return found
