"""A PhysicsScene: gravity and the solvers' settings."""

from math import hypot, inf

from rigidlint.scene import Quantity, Setting, Value, Vector, World
from rigidlint.scene.graph import EARTH
from rigidlint_adapters.common.parameters import STEP_RATE
from rigidlint_adapters.usd.attributes import Attributes
from rigidlint_adapters.usd.schema import GRAVITY


def read_gravity(attributes: Attributes, up: Vector) -> Value[Vector]:
    """A zero direction means down, and a magnitude of minus infinity means Earth's.

    The schema says that of any negative magnitude, but PhysX and Newton multiply by it.
    """
    direction = attributes.vector("physics:gravityDirection")
    magnitude = attributes.number(GRAVITY, attributes.units.length)
    direction = direction if direction and any(direction.si) else None
    magnitude = magnitude if magnitude and magnitude.si != -inf else None
    toward = direction.si if direction else tuple(-part for part in up)
    strength = (magnitude.si if magnitude else EARTH) / hypot(*toward)
    gravity = tuple(part * strength + 0.0 for part in toward)
    if stated := magnitude or direction:
        return Value(gravity, stated.field, stated.written)
    return Value(gravity, GRAVITY, authored=False)


def read_world(attributes: Attributes, up: Vector) -> World:
    settings = attributes.settings("physxScene:", "newton:", "mjc:option:")
    world = World(
        **attributes.identity(),
        gravity=read_gravity(attributes, up),
        settings=settings,
        direction_field="physics:gravityDirection",
    )
    if (step := world.setting(Quantity.TIME_STEP)) and 0 < step.si < inf:
        settings.append(Setting(STEP_RATE, Value(1 / step.si, step.field, step.written)))
    return world
