"""A PhysicsScene: gravity and the solvers' settings."""

from collections.abc import Sequence
from math import hypot, inf
from typing import NamedTuple

from msgspec.structs import replace
from pxr import Vt

from rigidlint.scene import Quantity, Setting, Value, Vector, World
from rigidlint.scene.engines import PHYSX
from rigidlint.scene.graph import EARTH
from rigidlint_adapters.common.mujoco_fields import FLAG_FIELDS, OPTION_FIELDS
from rigidlint_adapters.common.parameters import STEP_RATE
from rigidlint_adapters.common.switches import SWITCHES
from rigidlint_adapters.usd.attributes import Attributes
from rigidlint_adapters.usd.mujoco_masses import MassOptions, read_mass_options
from rigidlint_adapters.usd.mujoco_values import MujocoValues
from rigidlint_adapters.usd.schema import GRAVITY

MUJOCO_RATE = replace(STEP_RATE, default=500)
GRAVITY_SWITCH = "newton:gravityEnabled"
INVERTED_GROUPS = "physxScene:invertCollisionGroupFilter"


class Options(NamedTuple):
    """What a PhysicsScene says about how other prims are to be read."""

    inverts_groups: bool = False  # for PhysX
    mujoco_degrees: bool = True  # whether the angles that MuJoCo compiles are in degrees
    flags_off: Sequence[str] = ()
    actuator_groups_off: Sequence[int] = ()
    masses: MassOptions = MassOptions()


def read_options(attributes: Attributes) -> Options:
    inverts_groups = attributes.flag(INVERTED_GROUPS, False)
    if not attributes.is_surely_read(INVERTED_GROUPS):
        attributes.put_back(INVERTED_GROUPS)  # the standard reading does not tell it
    flags = [flag for flag in SWITCHES if attributes.is_surely_read(f"mjc:flag:{flag}")]
    return Options(
        inverts_groups,
        attributes.get("mjc:compiler:angle", str) != "radian",
        [flag for flag in flags if not attributes.flag(f"mjc:flag:{flag}", True)],
        list(attributes.get("mjc:option:actuatorgroupdisable", Vt.IntArray, ())),
        read_mass_options(attributes),
    )


def is_gravity_off(attributes: Attributes) -> bool:
    """PhysX 0.7 obeys Newton's switch only on a scene without Newton's schema."""
    is_off = attributes.is_surely_read(GRAVITY_SWITCH) and not attributes.flag(GRAVITY_SWITCH, True)
    return is_off and not (
        attributes.context.engine is PHYSX and "NewtonSceneAPI" in attributes.apis
    )


def read_gravity(attributes: Attributes, up: Vector) -> Value[Vector]:
    """A zero direction means down, and a magnitude of minus infinity means Earth's.

    The schema says that of any negative magnitude, but PhysX and Newton multiply by it.
    """
    direction = attributes.vector("physics:gravityDirection")
    magnitude = attributes.number(GRAVITY, attributes.units.length)
    direction = direction if direction and any(direction.si) else None
    magnitude = magnitude if magnitude and magnitude.si != -inf else None
    if is_gravity_off(attributes):
        return Value((0.0, 0.0, 0.0), GRAVITY_SWITCH, False)
    toward = direction.si if direction else tuple(-part for part in up)
    strength = (magnitude.si if magnitude else EARTH) / hypot(*toward)
    gravity = tuple(part * strength + 0.0 for part in toward)
    if stated := magnitude or direction:
        return Value(gravity, stated.field, stated.written)
    return Value(gravity, GRAVITY, authored=False)


def read_world(attributes: Attributes, up: Vector) -> World:
    settings = attributes.settings("physxScene:", "newton:", "mjc:option:")
    settings += MujocoValues(attributes, "mjc:option:").settings(OPTION_FIELDS)
    settings += MujocoValues(attributes, "mjc:flag:").settings(FLAG_FIELDS)
    world = World(
        **attributes.identity(),
        gravity=read_gravity(attributes, up),
        settings=settings,
        direction_field="physics:gravityDirection",
    )
    if (step := world.setting(Quantity.TIME_STEP)) and 0 < step.si < inf:
        settings.append(Setting(MUJOCO_RATE, Value(1 / step.si, step.field, step.written)))
    return world
