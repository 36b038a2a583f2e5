"""The physics that a prim authors and that the reader did not consume."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import numpy as np
from pxr import Usd, UsdGeom

from rigidlint.scene import Entity, Unexamined
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes, core_definitions
from rigidlint_adapters.usd.physics_names import BINDING, ROLES
from rigidlint_adapters.usd.texts import (
    is_own,
    place_text,
    samples_text,
    shapes_text,
    spline_text,
    value_text,
)
from rigidlint_adapters.usd.traversal import has_physics, schemas_of


@cache
def core_fallback(name: str) -> str | None:
    if name.startswith("state:"):
        return "0"  # a joint that stands still, which importers write for every joint
    values = (definition.GetAttributeFallbackValue(name) for definition in core_definitions())
    return next((value_text(value) for value in values if value is not None), None)


def presence_text(prim: Any, *, is_deformable: bool = False) -> str:
    """The shape or place of a prim, unless it is a body or a collider, which are compared."""
    apis = schemas_of(prim)[1]
    if (is_deformable or schema.COLLISION not in apis) and prim.IsA(UsdGeom.Gprim):
        return f" on {shapes_text(prim)}"
    is_free = apis.isdisjoint(ROLES) and prim.IsA(UsdGeom.Xformable)
    return f" at {place}" if is_free and (place := place_text(prim)) else ""


def unconsumed_property(attributes: Attributes, name: str, entity: Entity) -> Iterator[Unexamined]:
    """Nothing for one that is only declared, or that repeats a default that no engine changes."""
    found = attributes.prim.GetProperty(name)
    if isinstance(found, Usd.Relationship):
        if paths := tuple(map(attributes.context.name, found.GetTargets())):
            yield Unexamined(entity, name, " ".join(paths), paths)
        targets = filter(None, map(attributes.prim.GetStage().GetPrimAtPath, found.GetTargets()))
        if where := "".join(map(presence_text, targets)):  # such as the sites of a tendon
            yield Unexamined(entity, f"{name}.targets", where.strip())
    elif found.HasSpline():
        yield Unexamined(entity, f"{name}.spline", spline_text(found))
    elif (value := found.Get()) is not None:
        text = value_text(value)
        if text != core_fallback(name) or name == attributes.physics.without_schema:
            yield Unexamined(entity, name, text)


def time_samples(
    attributes: Attributes, names: Iterable[str], entity: Entity
) -> Iterator[Unexamined]:
    """Only default values are read."""
    for name in sorted(names):
        found = attributes.prim.GetProperty(name)
        if isinstance(found, Usd.Attribute) and found.GetNumTimeSamples():
            yield Unexamined(entity, f"{name}.timeSamples", samples_text(found))


def transform_names(attributes: Attributes) -> list[str]:
    return [name for name in attributes.authored if name.startswith("xformOp:")]


def carrying_motion(attributes: Attributes) -> list[Unexamined]:
    """For a prim that is no physics itself: its animation, if that moves physics below it."""
    names = transform_names(attributes)
    found = list(time_samples(attributes, names, Entity(**attributes.identity()))) if names else []
    return found if found and has_physics(attributes.prim) else []


def instance_velocities(attributes: Attributes) -> Iterator[Unexamined]:
    """Of a point instancer whose prototypes have physics."""
    entity = Entity(**attributes.identity())
    for name in sorted(attributes.authored & {"velocities", "angularVelocities"}):
        if np.any(attributes.prim.GetAttribute(name).Get()):
            yield from unconsumed_property(attributes, name, entity)


def open_to_unknown_schemas(attributes: Attributes) -> set[str]:
    """What a schema that is not known may read, besides the names in its own namespace."""
    states = {state for _, state in attributes.physics.schemas}
    if states <= {"missing"} or not attributes.apis.isdisjoint(ROLES):
        return set()
    is_shape = attributes.prim.IsA(UsdGeom.Gprim)  # `presence_text` stands for its attributes
    return {
        name
        for name in attributes.authored
        if BINDING.match(name)
        or (is_own(name) and not is_shape)
        or ("defined" in states and name.startswith("isaac:"))
    }


def owner_of(name: str, entities: dict[str, Entity]) -> Entity:
    """One prim can be several things. `entities` has them by a word that their names contain."""
    words = (entity for word, entity in entities.items() if word in name.lower())
    return next(words, None) or next(iter(entities.values()))


def unexamined_of(
    attributes: Attributes, entities: dict[str, Entity], *, animated: bool
) -> Iterator[Unexamined]:
    """Call once all of the prim has been read. `entities` may be empty."""
    physics = attributes.physics
    if attributes.context.is_deformable and schema.COLLISION in attributes.apis:
        physics = physics._replace(schemas=(*physics.schemas, (schema.COLLISION, "applied")))
    left = physics.properties - attributes.consumed
    if not (left or physics.schemas or animated):
        return
    entities = entities or {"": Entity(**attributes.identity())}
    for name, state in physics.schemas:
        where = presence_text(attributes.prim, is_deformable=attributes.context.is_deformable)
        yield Unexamined(owner_of(name, entities), name, state + where * (state != "missing"))
    for name in sorted(left | open_to_unknown_schemas(attributes)):
        yield from unconsumed_property(attributes, name, owner_of(name, entities))
    if animated:
        shape = filter(is_own, attributes.authored) if schema.COLLISION in attributes.apis else ()
        names = {*physics.properties, *transform_names(attributes), *shape}
        yield from time_samples(attributes, names, owner_of("", entities))
