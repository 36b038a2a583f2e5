"""The physics in a URDF that the reader did not consume, vendors' elements included."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator
from contextlib import suppress
from typing import Any

from rigidlint.scene import Entity, Unexamined
from rigidlint_adapters.common.unexamined import as_text

# Looks, sensors, plugins and bookkeeping, in URDF itself and in <gazebo> and <mujoco>.
NOT_PHYSICS = frozenset(
    {"visual", "material", "texture", "light", "projector", "audio_source", "verbose"}
    | {"sensor", "camera", "provideFeedback", "laserRetro", "calibration", "custom", "statistic"}
    | {"plugin", "controller", "ros2_control", "extension", "hardwareInterface", "robotNamespace"}
    | {"@reference", "@meshdir", "@texturedir", "@assetdir", "@strippath", "@discardvisual"}
    | {"@schemaLocation"}
)
# An empty one says nothing, unlike a vendor's switch such as <friction_anchor/>.
CONTAINERS = frozenset(
    {"inertial", "origin", "mass", "inertia", "collision", "geometry", "contact", "gazebo"}
    | {"parent", "child", "axis", "limit", "dynamics", "mimic", "safety_controller"}
    | {"mujoco", "compiler"}
)

Consumed = Container[tuple[Any, str]]  # elements, each with an attribute's name


def local_name(name: str) -> str:
    return name.rpartition("}")[2]


def is_physics(name: str) -> bool:
    """Old Gazebo tags have a prefix, as in <sensor:camera>."""
    return local_name(name).partition(":")[0] not in NOT_PHYSICS


def leftovers(
    element: Any, path: str, consumed: Consumed, skip: Container[Any] = ()
) -> Iterator[tuple[str, str]]:
    """The name and value of all that is unconsumed in an element and below it."""
    if path == "mujoco/size/":  # of its buffers
        return
    # A name only labels its element, unless it is all that an inner one has: then it refers.
    refers = path.count("/") > 1 and element.keys() == ["name"] and not len(element)
    for attribute, value in element.items():
        if attribute == "name" and not refers:
            continue
        if (element, attribute) not in consumed and is_physics(f"@{local_name(attribute)}"):
            yield f"{path}@{local_name(attribute)}", as_text(value)
    text = (element.text or "").strip()
    is_switch = not (len(element) or element.keys() or element.tag in CONTAINERS)
    if path and ((text and not len(element)) or is_switch):
        yield path.rstrip("/"), as_text(text)
    earlier = Counter[str]()
    for child in element.iterchildren("*"):
        if child not in skip and is_physics(child.tag) and child.prefix not in NOT_PHYSICS:
            yield from numbered_leftovers(child, path, consumed, earlier)


def numbered_leftovers(
    element: Any, path: str, consumed: Consumed, earlier: Counter[str]
) -> list[tuple[str, str]]:
    """A repeated element is numbered, as in `joint[2]`, so that each keeps its own values.

    `earlier` counts, by tag, those beside it that had any.
    """
    tag = local_name(element.tag)
    number = f"[{earlier[tag] + 1}]" if earlier[tag] else ""
    found = list(leftovers(element, f"{path}{tag}{number}/", consumed))
    earlier[tag] += bool(found)
    return found


def gearing(transmission: Any) -> Iterator[tuple[str, str]]:
    """A transmission wires a joint to a controller. Only its reduction is physics, and what a
    vendor adds in a namespace, such as Drake's rotor inertia.
    """
    for reduction in transmission.iter("mechanicalReduction"):
        text = as_text(reduction.text or "")
        with suppress(ValueError):
            if float(text or 1) == 1:
                continue
        yield "transmission/mechanicalReduction", text
    for added in transmission.xpath(".//*[contains(name(), ':')]"):
        yield from leftovers(added, f"transmission/{local_name(added.tag)}/", ())


def unexamined_in(
    root: Any, entities: dict[Any, Entity], robot: Entity, consumed: Consumed
) -> Iterator[Unexamined]:
    """`entities` are the links, joints and colliders, by their elements."""
    by_name = {e.name: e for element, e in reversed(entities.items()) if element.tag != "collision"}
    for element, entity in entities.items():
        for name, value in leftovers(element, "", consumed, skip=entities):
            yield Unexamined(entity, name, value)
    earlier: dict[Entity | None, Counter[str]] = defaultdict(Counter)  # by their owner
    for element in root.iterchildren("*"):
        if element.tag == "transmission":
            owner, found = by_name.get(element.xpath("string(joint/@name)")), gearing(element)
        elif element not in entities and is_physics(element.tag):
            owner = by_name.get(element.get("reference"))
            found = iter(numbered_leftovers(element, "", consumed, earlier[owner]))
        else:
            continue
        for name, value in found:
            named = (by_name[value].path,) if value in by_name else ()
            yield Unexamined(owner or robot, name, value, named)
