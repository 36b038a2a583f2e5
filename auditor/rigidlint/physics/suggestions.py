"""The mass properties that a body's geometry suggests, whatever it states."""

from collections.abc import Container, Sequence
from typing import NamedTuple

import numpy as np

from rigidlint.physics.mass_properties import MassTable, combine, inertia_from_moment
from rigidlint.physics.masses import Masses
from rigidlint.physics.solids import Solids
from rigidlint.scene import Array, Body, Vector
from rigidlint.scene.poses import turned


class Suggestion(NamedTuple):
    """For an even density, in the body's own frame."""

    source: str  # "colliders", or "visuals" where no collider has volume
    volume: float
    center: Vector
    inertia_per_kg: Array  # (3, 3)


def filled(volume: Array, centroid: Array, moment: Array) -> MassTable:
    """One row, at a density of 1."""
    parts = MassTable(volume, centroid, inertia_from_moment(moment))
    return combine(parts, np.zeros(len(volume), int), 1)


def suggest(
    masses: Masses, bodies: Sequence[Body], unread: Container[object]
) -> dict[Body, Suggestion]:
    """Only for the bodies that have some volume, and are not among those partly `unread`."""
    arrays, found = masses.arrays, {}
    for body in (body for body in bodies if body not in unread):
        source, table = "colliders", filled(*masses.integrals(masses.weighed(body)))
        if not table.mass[0] > 0:
            seen = Solids(arrays.scene.visuals(body), arrays.meshes)
            source, table = (
                "visuals",
                filled(*seen.integrals(np.arange(len(seen) * seen.finite.all()))),
            )
        linear, row = body.pose[:3, :3], arrays.row[body]
        if table.mass[0] > 0 and abs(np.linalg.det(linear)) > 0:
            center = np.linalg.solve(linear, table.center[0] - arrays.positions[row]).round(9) + 0.0
            tensor = turned(arrays.rotations[row].T, table.inertia[0]) / table.mass[0]
            found[body] = Suggestion(source, float(table.mass[0]), tuple(center.tolist()), tensor)
    return found
