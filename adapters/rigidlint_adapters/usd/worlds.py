"""A PhysicsScene: gravity and the solvers' settings."""

from collections.abc import Sequence
from math import dist, hypot, inf
from typing import NamedTuple

from msgspec.structs import replace
from pxr import Vt

from rigidlint.scene import Quantity, ReadIssueKind, Repair, Setting, Value, Vector, World
from rigidlint.scene.edits import rounded
from rigidlint.scene.engines import PHYSX
from rigidlint.scene.graph import EARTH
from rigidlint_adapters.common.issues import own_repair
from rigidlint_adapters.common.mujoco_fields import FLAG_FIELDS, OPTION_FIELDS
from rigidlint_adapters.common.parameters import STEP_RATE
from rigidlint_adapters.common.switches import SWITCHES
from rigidlint_adapters.usd.attributes import Attributes, applied
from rigidlint_adapters.usd.mujoco_masses import MassOptions, read_mass_options
from rigidlint_adapters.usd.mujoco_values import MujocoValues
from rigidlint_adapters.usd.schema import GRAVITY

MUJOCO_RATE = replace(STEP_RATE, default=500)
GRAVITY_SWITCH = "newton:gravityEnabled"
DIRECTION = "physics:gravityDirection"
PHYSX_SCENE = "PhysxSceneAPI"
LENGTH_TOLERANCE = 0.005  # relative; 9.8 and 0.707 are rounded by less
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


def is_left_to_newton(attributes: Attributes) -> bool:
    """PhysX 0.7 passes over a scene that has Newton's schema and not its own, and makes one up."""
    has_newton = any(api.startswith("Newton") for api in attributes.apis)
    return has_newton and PHYSX_SCENE not in attributes.apis


def read_gravity(attributes: Attributes, up: Vector) -> Value[Vector]:
    """A zero direction means down, and a magnitude of minus infinity means Earth's.

    The schema says that of any negative magnitude, but PhysX and Newton multiply by it.
    """
    direction = attributes.vector(DIRECTION)
    magnitude = attributes.number(GRAVITY, attributes.units.length)
    direction = direction if direction and any(direction.si) else None
    magnitude = magnitude if magnitude and magnitude.si != -inf else None
    if attributes.is_surely_read(GRAVITY_SWITCH) and not attributes.flag(GRAVITY_SWITCH, True):
        return Value((0.0, 0.0, 0.0), GRAVITY_SWITCH, False)
    toward = direction.si if direction else tuple(-part for part in up)
    if LENGTH_TOLERANCE < abs((length := hypot(*toward)) - 1) < inf:
        detail = f"{DIRECTION} has the length {length:.3g}, by which PhysX multiplies gravity."
        repair = own_repair(DIRECTION, rounded([part / length for part in toward]), toward)
        note_for_physx(attributes, detail, "write a unit vector.", DIRECTION, repair)
        length = 1.0 if attributes.context.engine is PHYSX else length
    strength = (magnitude.si if magnitude else EARTH) / length
    gravity = tuple(part * strength + 0.0 for part in toward)
    if stated := magnitude or direction:
        return Value(gravity, stated.field, stated.written)
    return Value(gravity, GRAVITY, authored=False)


def note_for_physx(
    attributes: Attributes, detail: str, remedy: str, field: str, repair: Repair
) -> None:
    kind = ReadIssueKind.NO_EFFECT
    attributes.issues.add(kind, detail, remedy, field, engines=(PHYSX,), repair=repair)


def gravity_in_force(attributes: Attributes, up: Vector) -> Value[Vector]:
    stated, usual = read_gravity(attributes, up), tuple(-EARTH * part + 0.0 for part in up)
    if not (is_left_to_newton(attributes) and dist(stated.si, usual) > LENGTH_TOLERANCE * EARTH):
        return stated
    detail = (
        f"It has Newton's schema without {PHYSX_SCENE}. Where Newton's schemas are registered, "
        "PhysX then takes Earth's gravity."
    )
    note_for_physx(attributes, detail, f"apply {PHYSX_SCENE}.", stated.field, applied(PHYSX_SCENE))
    return Value(usual, GRAVITY, authored=False) if attributes.context.engine is PHYSX else stated


def read_world(attributes: Attributes, up: Vector) -> World:
    settings = attributes.settings("physxScene:", "newton:", "mjc:option:")
    settings += MujocoValues(attributes, "mjc:option:").settings(OPTION_FIELDS)
    settings += MujocoValues(attributes, "mjc:flag:").settings(FLAG_FIELDS)
    world = World(
        **attributes.identity(),
        gravity=gravity_in_force(attributes, up),
        settings=settings,
        direction_field=DIRECTION,
    )
    if (step := world.setting(Quantity.TIME_STEP)) and 0 < step.si < inf:
        settings.append(Setting(MUJOCO_RATE, Value(1 / step.si, step.field, step.written)))
    return world
