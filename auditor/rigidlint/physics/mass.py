"""Each body's effective mass properties, and where they come from."""

from collections.abc import Sequence
from math import inf
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rigidlint.physics.solids import Solids
from rigidlint.scene import Array, Body, Collider, Geometry, Inertial, Value
from rigidlint.scene.poses import IDENTITY, apply, quaternion_matrix, rotation_of, stacked, turned

if TYPE_CHECKING:
    from rigidlint.physics.model import Physics

DEFAULT_DENSITY = 1000.0
# With a mass and nothing to spread it over, OpenUSD, PhysX and Newton assume a 0.1 m sphere.
FALLBACK_INERTIA_PER_KG = 0.4 * 0.1**2


class Share(NamedTuple):
    """What one collider weighs before the body's own mass rescales it."""

    collider: Collider
    mass: float
    volume: float
    density: float | None  # None where the collider states its mass
    source: str


class MassTable(NamedTuple):
    """In the world frame. NaN where a body has no usable mass."""

    mass: Array  # (n,)
    center: Array  # (n, 3)
    inertia: Array  # (n, 3, 3), about the centre


def positive(value: Value[float] | None) -> float | None:
    """Engines treat any other mass or density as unset."""
    return value.si if value is not None and 0 < value.si < inf else None


def density_of(collider: Collider) -> tuple[float, str]:
    candidates = (
        (collider.inertial.density if collider.inertial else None, "collider density"),
        (collider.body.inertial.density if collider.body else None, "body density"),
        (collider.material.setting("density") if collider.material else None, "material density"),
    )
    for value, source in candidates:
        if density := positive(value):
            return density, source
    return DEFAULT_DENSITY, "default density"


def share_of(collider: Collider, volume: float) -> Share:
    if collider.inertial and (mass := positive(collider.inertial.mass)):
        return Share(collider, mass, volume, None, "collider mass")
    density, source = density_of(collider)
    return Share(collider, density * volume, volume, density, source)


def inertia_from_moment(moment: Array) -> Array:
    return np.trace(moment, axis1=-2, axis2=-1)[..., None, None] * np.eye(3) - moment


def point_inertia(mass: Array, offset: Array) -> Array:
    """The parallel-axis term: (n,), (n, 3) -> (n, 3, 3)."""
    return inertia_from_moment(mass[:, None, None] * offset[:, :, None] * offset[:, None, :])


def combine(parts: MassTable, owner: Array, count: int) -> MassTable:
    """Merge the parts that have one owner. Parts without mass add nothing."""
    weighty = parts.mass > 0
    mass, center, inertia, owner = (column[weighty] for column in (*parts, owner))
    total = np.bincount(owner, mass, count).astype(float)
    common, tensor = np.zeros((count, 3)), np.zeros((count, 3, 3))
    np.add.at(common, owner, mass[:, None] * center)
    common /= np.where(total > 0, total, np.nan)[:, None]
    np.add.at(tensor, owner, inertia + point_inertia(mass, center - common[owner]))
    return MassTable(total, common, tensor)


def stated_tensors(inertials: Sequence[Inertial]) -> Array:
    """(n, 3, 3) in their owners' frames; NaN where none is stated."""
    tensors = [part.inertia.si if part.inertia else (np.nan,) * 9 for part in inertials]
    axes = [part.axes.si if part.axes else (1, 0, 0, 0) for part in inertials]
    return turned(quaternion_matrix(np.reshape(axes, (-1, 4))), np.reshape(tensors, (-1, 3, 3)))


def stated_properties(
    inertials: Sequence[Inertial], poses: Array, rotations: Array
) -> tuple[Array, Array]:
    """Centres and tensors in the world; NaN where not stated. Only the centre takes scale."""
    centers = [part.center.si if part.center else (np.nan,) * 3 for part in inertials]
    return (
        poses[:, :3, 3] + apply(poses[:, :3, :3], np.reshape(centers, (-1, 3))),
        turned(rotations, stated_tensors(inertials)),
    )


def prefer(stated: Array, derived: Array) -> Array:
    known = np.isfinite(stated).all(axis=tuple(range(1, stated.ndim)), keepdims=True)
    return np.where(known, stated, derived)


def weigh_colliders(physics: "Physics", bodies: Sequence[Body]) -> MassTable:
    """What the bodies' colliders add up to, whatever the bodies state themselves."""
    pairs = [(index, c) for index, body in enumerate(bodies) for c in body.colliders if c.enabled]
    colliders = [collider for _, collider in pairs]
    volume, centroid, moment = physics.solids.integrals(physics.rows(colliders))
    mass = np.array([share_of(c, v).mass for c, v in zip(colliders, volume.tolist())], float)
    inertia = inertia_from_moment(moment) * (mass / np.where(volume > 0, volume, 1))[:, None, None]
    if any(collider.inertial for collider in colliders):
        inertials = [collider.inertial or Inertial() for collider in colliders]
        poses = stacked([collider.pose for collider in colliders])
        center, tensor = stated_properties(inertials, poses, rotation_of(poses[:, :3, :3]))
        centroid, inertia = prefer(center, centroid), prefer(tensor, inertia)
    parts = MassTable(mass, centroid, inertia)
    return combine(parts, np.array([index for index, _ in pairs], int), len(bodies))


def resolve(physics: "Physics", bodies: Sequence[Body]) -> MassTable:
    """Stated values win one by one; the colliders give the rest, scaled to the stated mass."""
    rows = physics.rows(bodies)
    inertials = [body.inertial for body in bodies]
    mass = np.array([positive(part.mass) or np.nan for part in inertials], float)
    center, inertia = (column[rows] for column in physics.stated)
    open_rows = np.flatnonzero(~np.isfinite(mass + center.sum(1) + inertia.sum((1, 2))))
    if physics.scene.dialect.derives_mass and len(open_rows):
        summed = weigh_colliders(physics, [bodies[row] for row in open_rows.tolist()])
        total = prefer(mass[open_rows], np.where(summed.mass > 0, summed.mass, np.nan))
        middle = prefer(
            center[open_rows], prefer(summed.center, physics.positions[rows[open_rows]])
        )
        spread = summed.inertia + point_inertia(summed.mass, summed.center - middle)
        per_kg = prefer(spread / summed.mass[:, None, None], FALLBACK_INERTIA_PER_KG * np.eye(3))
        inertia[open_rows] = prefer(inertia[open_rows], per_kg * total[:, None, None])
        mass[open_rows], center[open_rows] = total, middle
    modelled = [row for row, part in enumerate(inertials) if part.model]
    if modelled:
        models = [Geometry(part.model, IDENTITY) for part in inertials if part.model]
        volume, _, moment = Solids(models, physics.meshes).integrals(np.arange(len(models)))
        tensor = inertia_from_moment(moment) * (mass[modelled] / volume)[:, None, None]
        inertia[modelled] = turned(physics.rotations[rows[modelled]], tensor)
    weightless = np.isnan(mass)
    center[weightless], inertia[weightless] = np.nan, np.nan
    return MassTable(mass, center, inertia)
