"""The arithmetic of mass properties: densities, shares, tensors and how they add up."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

import numpy as np

from rigidlint.scene import Array, Collider, Inertial, Quantity, Value
from rigidlint.scene.poses import apply, quaternion_matrix, turned

DEFAULT_DENSITY = 1000.0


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
        (
            collider.material.setting(Quantity.DENSITY) if collider.material else None,
            "material density",
        ),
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
