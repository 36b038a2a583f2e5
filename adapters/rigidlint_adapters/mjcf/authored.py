"""Which attributes of an element are set, apart from those that the reader takes.

An element is compared with a blank one of its kind, attribute by attribute. So default classes are
resolved, and an attribute that MuJoCo adds later is found all the same.
"""

from collections.abc import Collection
from functools import cache
from typing import Any

import mujoco
import numpy as np

# Looks, sensors, plugins and bookkeeping, on any element.
NOT_PHYSICS = frozenset(
    {"name", "id", "info", "signature", "compiler", "classname", "childclass", "parent", "frame"}
    | {"userdata", "plugin", "material", "rgba", "castshadow", "width", "flatskin"}
    | {"texcoord", "elemtexcoord"}
    | {"bodies", "cameras", "lights", "joints", "geoms", "sites", "frames", "magnetic"}
)
PLACEMENT = ("pos", "quat", "alt")
# What the reader takes from the compiled model, whatever the element.
CONSUMED: dict[str, Collection[str]] = {
    "option": {"gravity", "timestep", "iterations", "density", "viscosity", "wind"}
    | {"disableflags", "enableflags"},  # these two are listed flag by flag
    "body": {*PLACEMENT, "mocap", "gravcomp", "fuse"}
    | {"mass", "ipos", "iquat", "ialt", "inertia", "fullinertia", "explicitinertial"},
    "geom": {*PLACEMENT, "type", "fromto", "size", "meshname", "hfieldname", "fitscale"}
    | {"mass", "density", "typeinertia", "group", "friction", "contype", "conaffinity"},
    "joint": {"type", "pos", "axis", "ref", "align", "range", "group"}
    | {"springref", "springdamper", "armature"},
    "tendon": {"group", "path"},
    "actuator": {"type", "inheritrange"},  # shortcuts that fill in the rest
    "pair": {"geomname1", "geomname2"},
    "flex": {"group"},
}
# Each switch with the range that it turns on. Only the range that is in force is listed.
SWITCHES = {
    "limited": "range",
    "actfrclimited": "actfrcrange",
    "ctrllimited": "ctrlrange",
    "forcelimited": "forcerange",
    "actlimited": "actrange",
}


def plain(value: Any) -> Any:
    """As a value that `==` compares whole. An enum's member becomes its word, such as "rk4"."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, float | int | str):
        return value
    if hasattr(value, "__members__"):
        return value.name.partition("_")[2].lower()
    return list(value) if hasattr(value, "__len__") else type(value).__name__


@cache
def blank(tag: str) -> dict[str, Any]:
    """The attributes of an element of this kind that can be physics, as nothing has set them."""
    spec = mujoco.MjSpec()
    parent = spec.worldbody if hasattr(spec.worldbody, f"add_{tag}") else spec
    element = spec.option if tag == "option" else getattr(parent, f"add_{tag}")()
    names = (name for name, member in vars(type(element)).items() if isinstance(member, property))
    return {
        name: plain(getattr(element, name))
        for name in names
        if name not in NOT_PHYSICS and name not in CONSUMED.get(tag, ())
    }


def authored(tag: str, element: Any) -> dict[str, Any]:
    """The attributes that differ from a blank element's."""
    found = {}
    for name, default in blank(tag).items():
        value = plain(getattr(element, name))
        if value != default and str(value) != str(default):  # NaN stands for "not set"
            found[name] = value
    for switch, limits in SWITCHES.items():
        if found.pop(switch, None) == "false":
            found.pop(limits, None)
    return found
