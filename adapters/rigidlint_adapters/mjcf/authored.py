"""Which attributes of an element are set, apart from those that the reader takes.

An element is compared with a blank one of its kind, attribute by attribute. So default classes are
resolved, and an attribute that MuJoCo adds later is found all the same.
"""

from collections.abc import Collection
from functools import cache
from typing import Any

import mujoco
import numpy as np

from rigidlint_adapters.common.mujoco_fields import (
    ACTUATOR_FIELDS,
    CONTACT_FIELDS,
    JOINT_FIELDS,
    OPTION_FIELDS,
    TENDON_FIELDS,
    Table,
)
from rigidlint_adapters.mjcf.compiled import SPEC_NAMES, word_of
from rigidlint_adapters.mjcf.fields import PAIR_FIELDS

# Looks, sensors, plugins and bookkeeping, on any element.
NOT_PHYSICS = frozenset(
    {"name", "id", "info", "signature", "compiler", "classname", "childclass", "parent", "frame"}
    | {"userdata", "plugin", "material", "rgba", "castshadow", "width", "flatskin"}
    | {"texcoord", "elemtexcoord"}
    | {"bodies", "cameras", "lights", "joints", "geoms", "sites", "frames", "magnetic"}
)
PLACEMENT = ("pos", "quat", "alt")
POLYNOMIALS = {"stiffness", "damping"}  # only their linear term is examined


def in_spec(table: Table) -> set[str]:
    return {SPEC_NAMES.get(field, field) for field in table}


# What the reader takes from the compiled model, whatever the element.
CONSUMED: dict[str, Collection[str]] = {
    "option": {"gravity", "timestep", "iterations", *OPTION_FIELDS}
    | {"disableflags", "enableflags", "disableactuator"},  # the first two are listed flag by flag
    "body": {*PLACEMENT, "mocap", "gravcomp", "fuse"}
    | {"mass", "ipos", "iquat", "ialt", "inertia", "fullinertia", "explicitinertial"},
    "geom": {*PLACEMENT, "type", "fromto", "size", "meshname", "hfieldname", "fitscale"}
    | {"mass", "density", "typeinertia", "group", "friction", "contype", "conaffinity"}
    | {*CONTACT_FIELDS},
    "joint": {"type", "pos", "axis", "ref", "align", "limited", "range", "group"}
    | {"springref", "armature", "actfrclimited", "actfrcrange"}
    | in_spec(JOINT_FIELDS),
    "tendon": {"group", "path", "limited", "actfrclimited"} | in_spec(TENDON_FIELDS) - POLYNOMIALS,
    "actuator": {"type", "inheritrange", "trntype", "target", "refsite", "slidersite", "group"}
    | {"ctrllimited", "forcelimited", "actlimited", "actdim"}
    | in_spec(ACTUATOR_FIELDS) - POLYNOMIALS,
    "pair": {"geomname1", "geomname2", *PAIR_FIELDS},
    "flex": {"group"},
}


def plain(value: Any) -> Any:
    """As a value that `==` compares whole. An enum's member becomes its word, such as "rk4"."""
    if isinstance(value, np.ndarray):
        return value.tolist()
    if isinstance(value, float | int | str):
        return value
    if hasattr(value, "__members__"):
        return word_of(value)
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
    for name in POLYNOMIALS & found.keys() if tag != "flex" else ():
        if not any(found[name][1:]):
            del found[name]
    return found
