"""Repairs of mass properties. Each gives None where nothing sensible can be worked out."""

from __future__ import annotations

from math import inf, log
from typing import TYPE_CHECKING

from rigidlint.findings.wording import number
from rigidlint.scene import TRIANGLES, Body, Collider, Repair, Scene, Value, set_value

if TYPE_CHECKING:
    from rigidlint.physics import Physics
    from rigidlint.physics.suggestions import Suggestion

OSMIUM = 22_600.0  # kg/m³, the densest element
AIR = 1.2  # kg/m³
WATER = 1000.0  # kg/m³
USUAL_DENSITIES = (100.0, 10_000.0)  # of a hull: from a thin shell to solid steel
MASS_UNITS = {0.001: "grams", 1000.0: "tonnes"}


def inertia_from_shape(
    scene: Scene, body: Body, mass: float, found: Suggestion | None
) -> Repair | None:
    if not (found and mass > 0):
        return None
    edits = scene.editor.mass(body, inertia=found.inertia_per_kg * mass)
    return Repair(edits, f"its mass fills its {found.source} evenly")


def inertia_made_possible(scene: Scene, physics: Physics, owner: Body | Collider) -> Repair | None:
    """For where there is no shape to go by."""
    tensor = physics.nearest_solid(owner.inertial) if owner.inertial else None
    if tensor is None:
        return None
    return Repair(scene.editor.mass(owner, inertia=tensor), "a possible tensor close to it will do")


def center_from_shape(scene: Scene, body: Body, found: Suggestion | None) -> Repair | None:
    if not found:
        return None
    return Repair(
        scene.editor.mass(body, center=found.center), f"its mass fills its {found.source} evenly"
    )


def mass_from_density(scene: Scene, physics: Physics, body: Body, density: float) -> Repair | None:
    """With a centre and an inertia too, where no engine would derive those."""
    if not (density > 0 and (found := physics.suggest([body]).get(body))):
        return None
    mass, stated = density * found.volume, body.inertial
    is_derived = scene.dialect.derives_mass and found.source == "colliders"
    if is_derived or (stated.inertia and stated.inertia.authored):
        edits = scene.editor.mass(body, mass)
    else:
        edits = scene.editor.mass(body, mass, found.center, found.inertia_per_kg * mass)
    return Repair(edits, f"its {found.source} are solid, at {number(density)} kg/m³")


def valid_mass(
    scene: Scene, physics: Physics, owner: Body | Collider, value: Value[float], density: float
) -> Repair | None:
    """For a mass or a density that is not above 0, or not finite."""
    if -inf < value.si < 0:
        return Repair([set_value(owner, value, -value.si)], "only its sign is wrong")
    is_mass = isinstance(owner, Body) and value is owner.inertial.mass
    return (
        mass_from_density(scene, physics, owner, density)
        if isinstance(owner, Body) and is_mass
        else None
    )


def mass_in_kilograms(scene: Scene, physics: Physics, body: Body, volume: float) -> Repair | None:
    """The inertia is scaled too, if it fits the body's shape better so."""
    mass, stated, (low, high) = physics.mass_of(body), body.inertial, USUAL_DENSITIES
    factor = next((f for f in MASS_UNITS if low <= f * mass / volume <= high), None)
    if not (factor and stated.mass) or mass == 1:  # a placeholder, in whatever unit
        return None
    tensor = None
    if stated.inertia and stated.inertia.authored and (found := physics.suggest([body]).get(body)):
        own = physics.stated_tensor(stated)
        excess = own.trace() / (found.inertia_per_kg.trace() * mass * factor)
        tensor = (
            own * factor if excess > 0 and abs(log(excess * factor)) < abs(log(excess)) else None
        )
    edits = scene.editor.mass(body, mass * factor, inertia=tensor)
    return Repair(edits, f"its mass was written in {MASS_UNITS[factor]}")


def mass_written_out(
    scene: Scene, physics: Physics, body: Body, *, is_suspect: bool
) -> Repair | None:
    """It is safe where every engine derives this very mass."""
    inertials = filter(None, (body.inertial, *(collider.inertial for collider in body.colliders)))
    stated = (inertial.density for inertial in inertials)
    is_absurd = any(density and not AIR <= density.si <= OSMIUM for density in stated)
    if is_absurd or body in physics.with_duplicates:
        return None
    meshes = [c for c in body.colliders if c.shape and c.shape.mesh]
    is_disputed = not all(collider.enabled for collider in body.colliders) or any(
        not physics.solids.measures[physics.row[c]].convex
        for c in meshes
        if c.approximated_as in TRIANGLES
    )
    assumption = "the derived mass is the one that is meant" if is_suspect or is_disputed else None
    return Repair(scene.editor.mass(body, physics.mass_of(body)), assumption)
