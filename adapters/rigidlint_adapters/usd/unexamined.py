"""The physics that a prim authors and that the reader did not consume."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from pxr import Gf, Sdf, Usd, UsdGeom

from rigidlint.scene import Entity, Unexamined
from rigidlint_adapters.common.unexamined import as_text, hashed
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Attributes, core_definitions
from rigidlint_adapters.usd.traversal import DEFINED

NOT_SHAPE = ("primvars:", "material:", "normals", "visibility", "purpose", "extent", "doubleSided")


def value_text(value: Any) -> str:
    if isinstance(value, Gf.Quatf | Gf.Quatd | Gf.Quath):
        value = [value.real, *value.imaginary]
    return as_text(value.path if isinstance(value, Sdf.AssetPath) else value)


def samples_text(attribute: Any) -> str:
    times = attribute.GetTimeSamples()
    return as_text([f"{time:g}: {value_text(attribute.Get(time))}" for time in times])


@cache
def core_fallback(name: str) -> str | None:
    if name.startswith("state:"):
        return "0"  # a joint that stands still, which importers write for every joint
    values = (definition.GetAttributeFallbackValue(name) for definition in core_definitions())
    return next((value_text(value) for value in values if value is not None), None)


def shapes_text(prim: Any) -> str:
    """A hash of the shapes on and below a prim, for geometry that is physical and not measured."""
    transforms, parts = UsdGeom.XformCache(), []
    for shape in (below for below in Usd.PrimRange(prim, DEFINED) if below.IsA(UsdGeom.Gprim)):
        own = (a for a in shape.GetAuthoredAttributes() if ":" not in a.GetName())
        values = [
            (a.GetName(), value_text(a.Get()))
            for a in own
            if not a.GetName().startswith((*NOT_SHAPE, "xformOp"))
        ]
        matrix = [
            round(x, 5) + 0.0 for row in transforms.GetLocalToWorldTransform(shape) for x in row
        ]
        parts.append(ascii((shape.GetTypeName(), values, matrix)))
    return f"{len(parts)} shapes {hashed(''.join(sorted(parts)).encode())}" if parts else ""


def unconsumed_property(attributes: Attributes, name: str, entity: Entity) -> Iterator[Unexamined]:
    """Nothing for one that is only declared, or that repeats a default that no engine changes."""
    found = attributes.prim.GetProperty(name)
    if isinstance(found, Usd.Relationship):
        if paths := tuple(map(attributes.context.name, found.GetTargets())):
            yield Unexamined(entity, name, " ".join(paths), paths)
    elif (value := found.Get()) is not None:
        text = value_text(value)
        if text != core_fallback(name) or name == attributes.physics.without_schema:
            yield Unexamined(entity, name, text)


def animation(attributes: Attributes, entity: Entity) -> Iterator[Unexamined]:
    """Only default values are read. A moving transform is physics on a body or a collider."""
    is_placed = not attributes.apis.isdisjoint((schema.BODY, schema.COLLISION))
    for name in sorted(attributes.authored):
        if name in attributes.physics.properties or (is_placed and name.startswith("xformOp:")):
            found = attributes.prim.GetProperty(name)
            if isinstance(found, Usd.Attribute) and found.GetNumTimeSamples():
                yield Unexamined(entity, f"{name}.timeSamples", samples_text(found))


def owner_of(name: str, entities: dict[str, Entity]) -> Entity:
    """One prim can be several things. `entities` has them by a word that their names contain."""
    words = (entity for word, entity in entities.items() if word in name.lower())
    return next(words, None) or next(iter(entities.values()))


def unexamined_of(
    attributes: Attributes, entities: dict[str, Entity], *, animated: bool
) -> Iterator[Unexamined]:
    """Call once all of the prim has been read. `entities` may be empty."""
    left = attributes.physics.properties - attributes.consumed
    if not (left or attributes.physics.schemas or animated):
        return
    entities = entities or {"": Entity(**attributes.identity())}
    for name, state in attributes.physics.schemas:
        # What an unknown schema does with the prim's geometry is not known either.
        uses_shapes = (
            state != "missing"
            and schema.COLLISION not in attributes.apis
            and attributes.prim.IsA(UsdGeom.Gprim)
        )
        text = f"{state} on {shapes_text(attributes.prim)}" if uses_shapes else state
        yield Unexamined(owner_of(name, entities), name, text)
    for name in sorted(left):
        yield from unconsumed_property(attributes, name, owner_of(name, entities))
    if animated:
        yield from animation(attributes, owner_of("", entities))
