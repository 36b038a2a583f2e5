"""The physics in a MuJoCo model that the reader did not consume.

Each element of the model is compared with a blank one of its kind, attribute by attribute. So
default classes are resolved, and an attribute that MuJoCo adds later is found all the same.
"""

from collections.abc import Collection
from functools import cache
from typing import Any

import mujoco
import numpy as np

from rigidlint.scene import Entity, Unexamined
from rigidlint_adapters.common.unexamined import as_text
from rigidlint_adapters.mjcf.compiled import CompiledModel, identity

# Looks, sensors, plugins and bookkeeping, on any element.
NOT_PHYSICS = frozenset(
    {"name", "id", "info", "signature", "compiler", "classname", "childclass", "parent", "frame"}
    | {
        "userdata",
        "plugin",
        "material",
        "rgba",
        "castshadow",
        "width",
        "flatskin",
        "texcoord",
        "elemtexcoord",
    }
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
    "actuator": {"type"},  # the shortcut that filled in the rest
    "flex": {"group"},
}
EXAMINED_FLAGS = (
    "gravity",
    "contact",
    "limit",
    "equality",
    "actuation",
    "sensor",
    "energy",
    "fwdinv",
)
# Each switch with the range that it turns on. Only the range that is in force is listed.
SWITCHES = {
    "limited": "range",
    "actfrclimited": "actfrcrange",
    "ctrllimited": "ctrlrange",
    "forcelimited": "forcerange",
    "actlimited": "actrange",
}
XML_NAMES = {
    "actfrcrange": "actuatorfrcrange",
    "actgravcomp": "actuatorgravcomp",
    "disableactuator": "actuatorgroupdisable",
    "fluid_ellipsoid": "fluidshape",
    "fluid_coefs": "fluidcoef",
    "geomname1": "geom1",
    "geomname2": "geom2",
    **{f"{a}_{b}": a + b for a in ("solref", "solimp") for b in ("limit", "friction")},
}
# Attributes that name another element.
REFERENCES = ("target", "refsite", "slidersite", "geomname1", "geomname2", "name1", "name2")
OPTION_ENUMS = {
    "integrator": "mjtIntegrator",
    "cone": "mjtCone",
    "jacobian": "mjtJacobian",
    "solver": "mjtSolver",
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


def without_trailing_zeros(value: Any) -> Any:
    if isinstance(value, list) and len(value) > 5 and isinstance(value[0], float):
        return np.trim_zeros(np.array(value), "b").tolist() or [0.0]
    return value


class Leftovers:
    def __init__(self, compiled: CompiledModel) -> None:
        self.compiled, self.spec, self.entities = compiled, compiled.spec, compiled.entities
        self.found: list[Unexamined] = []
        self.paths = {(tag, entity.name): entity.path for (tag, _), entity in self.entities.items()}
        self.used_sites: set[str] = set()

    def entity(self, tag: str, element: Any) -> Entity:
        known = self.entities.get((tag, element.id))
        return known or Entity(**identity(tag, element.name, element.id))

    def path_of(self, name: str, kinds: Collection[str] = ("joint", "geom", "body")) -> str:
        return next((self.paths[kind, name] for kind in kinds if (kind, name) in self.paths), name)

    def add(self, entity: Entity, tag: str, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            names = [value] if name in REFERENCES else []
            self.used_sites.update(names)
            text = as_text(without_trailing_zeros(value))
            field = f"{tag}/@{XML_NAMES.get(name, name)}"
            self.found.append(Unexamined(entity, field, text, tuple(map(self.path_of, names))))

    def add_whole(self, tag: str, element: Any) -> Entity:
        """For an element of which the graph holds nothing."""
        entity = self.entity(tag, element)
        self.found.append(Unexamined(entity, tag, ""))
        self.add(entity, tag, authored(tag, element))
        return entity

    def collect(self) -> list[Unexamined]:
        spec = self.spec
        self.add_options()
        for body in spec.bodies[1:]:
            self.add(self.entity("body", body), "body", authored("body", body))
        for joint in spec.joints:
            self.add_joint(joint)
        for geom in spec.geoms:
            self.add_geom(geom)
        for actuator in spec.actuators:
            self.add_actuator(actuator)
        for equality in spec.equalities:
            self.add_equality(equality)
        for tendon in spec.tendons:
            self.add_tendon(tendon)
        keys = [key for key in spec.keys if authored("key", key)]  # <size> can reserve empty ones
        for tag, elements in (("pair", spec.pairs), ("flex", spec.flexes), ("key", keys)):
            for element in elements:
                self.add_whole(tag, element)
        self.add_sites()
        return self.found

    def add_options(self) -> None:
        world, option = self.entities["option", 0], self.spec.option
        attributes = authored("option", option)
        for name in attributes.keys() & OPTION_ENUMS:
            attributes[name] = plain(getattr(mujoco, OPTION_ENUMS[name])(attributes[name]))
        self.add(world, "option", attributes)
        for bits, flags, state in (
            (mujoco.mjtDisableBit, option.disableflags, "disable"),
            (mujoco.mjtEnableBit, option.enableflags, "enable"),
        ):
            names = [plain(bit) for bit in bits.__members__.values() if flags & int(bit)]
            self.add(
                world,
                "flag",
                {name: state for name in names if name and name not in EXAMINED_FLAGS},
            )

    def add_joint(self, joint: Any) -> None:
        attributes, is_free = authored("joint", joint), joint.type == mujoco.mjtJoint.mjJNT_FREE
        for name in ("damping",) if is_free else ("damping", "stiffness"):
            if not any(attributes.get(name, ())[1:]):  # only the linear term is examined
                attributes.pop(name, None)
        if not is_free:
            attributes.pop("frictionloss", None)
            if not sum(attributes.get("actfrcrange", ())):  # only its larger end is examined
                attributes.pop("actfrcrange", None)
        owner = self.entity("body", joint.parent) if is_free else self.entity("joint", joint)
        self.add(owner, "joint", attributes)

    def add_geom(self, geom: Any) -> None:
        attributes = authored("geom", geom)
        if collider := self.entities.get(("geom", geom.id)):
            self.add(collider, "geom", attributes)
            mesh = self.spec.mesh(geom.meshname) if geom.meshname else None
            if mesh and mesh.maxhullvert >= 0:
                self.add(collider, "mesh", {"maxhullvert": mesh.maxhullvert})
        elif geom.fluid_ellipsoid and geom.parent.id:  # it touches nothing, but the medium drags it
            drag = {"fluid_ellipsoid": [*geom.size, *geom.fluid_coefs]}
            self.add(self.entity("body", geom.parent), "geom", drag)

    def add_actuator(self, element: Any) -> None:
        actuator = self.compiled.actuators.get(element.id)
        if not actuator:
            self.add_whole("actuator", element)
            return
        attributes = authored("actuator", element)
        consumed = ["trntype", "target", "gear", "forcerange", "ctrlspec"]
        if attributes.get("biastype") == "affine":
            consumed.append("biastype")
        if actuator.is_motor:
            consumed.append("ctrlrange")
        if actuator.is_plain and not (element.gainprm[1:].any() or element.biasprm[3:].any()):
            consumed += ["gainprm", "biasprm"]
        left = {name: value for name, value in attributes.items() if name not in consumed}
        self.add(
            self.entities["joint", int(self.compiled.model.actuator_trnid[element.id, 0])],
            "actuator",
            left,
        )

    def add_equality(self, element: Any) -> None:
        entity = self.entities.get(("equality", element.id))
        if not entity:
            self.add_whole("equality", element)
            return
        attributes = authored("equality", element)
        for name in ("type", "data", "active", "name1", "name2", "objtype"):
            attributes.pop(name, None)
        if element.type == mujoco.mjtEq.mjEQ_WELD and element.data[10] != 1:
            attributes["torquescale"] = float(element.data[10])
        self.add(entity, "equality", attributes)

    def add_tendon(self, tendon: Any) -> None:
        entity, wraps = self.add_whole("tendon", tendon), list(tendon.path)
        names = [e.name for wrap in wraps for e in (wrap.target, wrap.sidesite) if e is not None]
        self.used_sites.update(names)
        paths = tuple(map(self.path_of, names))
        self.found.append(Unexamined(entity, "tendon/path", " ".join(names), paths))
        for name in ("coef", "divisor", "capstan", "turns"):
            figures = np.nan_to_num([getattr(wrap, name, None) or 0.0 for wrap in wraps])
            if figures.any():
                self.found.append(Unexamined(entity, f"tendon/path/@{name}", as_text(figures)))

    def add_sites(self) -> None:
        """Sites are mostly for sensors and looks. Those that carry a force are physics."""
        model = self.compiled.model
        for site in (site for site in self.spec.sites if site.name in self.used_sites):
            entity, body = self.entity("site", site), self.entities.get(("body", site.parent.id))
            place = {
                "pos": model.site_pos[site.id].tolist(),
                "quat": model.site_quat[site.id].tolist(),
            }
            self.add(entity, "site", place)
            path = body.path if body else "worldbody"
            self.found.append(Unexamined(entity, "site/body", path, (path,)))
