"""What tells MuJoCo's compiler to weigh a stage otherwise than UsdPhysics does."""

from typing import NamedTuple

from rigidlint.scene import Filling, Inertial, Scene, Trait, Value
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes
from rigidlint_adapters.usd.masses import DENSITY, MASS

MASS_MODEL, MESH_INERTIA = "newton:massModel", "mjc:inertia"
FROM_GEOMS, TOTAL_MASS = "mjc:compiler:inertiaFromGeom", "mjc:compiler:setTotalMass"
MESH_FILLINGS: dict[str, Filling] = {
    "legacy": "fan",
    "exact": "enclosed",
    "convex": "hull",
    "shell": "shell",
}


class MassOptions(NamedTuple):
    total: Value[float] | None = None
    prefers_colliders: bool = False  # to what a body states itself


def read_mass_options(attributes: Attributes) -> MassOptions:
    if not attributes.context.reads_with(Trait.COMPILES_MASSES):
        return MassOptions()
    total = attributes.any_number(TOTAL_MASS, attributes.units.mass)
    if (from_geoms := attributes.get(FROM_GEOMS, str)) == "false":
        attributes.put_back(FROM_GEOMS)
    return MassOptions(total if total and total.si > 0 else None, from_geoms == "true")


def read_filling(attributes: Attributes) -> Filling | None:
    """Of a collider. A mass or a density of 0 is meant there, and not unset."""
    if not attributes.context.reads_with(Trait.COMPILES_MASSES):
        return None
    filling = MESH_FILLINGS.get(attributes.get(MESH_INERTIA, str, ""))
    is_shell = attributes.get(MASS_MODEL, str) == "shell"
    amounts = (attributes.peek(name) for name in (MASS, DENSITY) if schema.MASS in attributes.apis)
    if next((amount for amount in amounts if amount is not None), None) == 0:
        return "none"
    return filling or ("shell" if is_shell else None)


def apply_mass_options(scene: Scene, options: MassOptions) -> None:
    scene.total_mass = options.total
    for body in scene.bodies if options.prefers_colliders else ():
        if any(collider.filling != "none" for collider in body.colliders):
            body.inertial = Inertial()
