"""The physics in a MuJoCo model that the reader did not consume."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

import mujoco
import numpy as np

from rigidlint.scene import Entity, Unexamined
from rigidlint_adapters.common.actuators import Actuator, has_several_motors
from rigidlint_adapters.common.unexamined import as_text
from rigidlint_adapters.mjcf.authored import authored, plain
from rigidlint_adapters.mjcf.compiled import CompiledModel, identity

FREE, BALL = mujoco.mjtJoint.mjJNT_FREE, mujoco.mjtJoint.mjJNT_BALL
EXAMINED_FLAGS = ("gravity", "contact", "limit", "equality", "actuation")
SENSOR_FLAGS = ("sensor", "energy", "fwdinv")
XML_NAMES = {
    "actfrcrange": "actuatorfrcrange",
    "actgravcomp": "actuatorgravcomp",
    "disableactuator": "actuatorgroupdisable",
    "fluid_ellipsoid": "fluidshape",
    "fluid_coefs": "fluidcoef",
    **{f"{a}_{b}": a + b for a in ("solref", "solimp") for b in ("limit", "friction")},
}
# Attributes that name another element.
REFERENCES = ("target", "refsite", "slidersite", "geom1", "geom2", "name1", "name2")
OPTION_ENUMS = {
    "integrator": "mjtIntegrator",
    "cone": "mjtCone",
    "jacobian": "mjtJacobian",
    "solver": "mjtSolver",
}


def without_trailing_zeros(value: Any) -> Any:
    if isinstance(value, list) and len(value) > 5 and isinstance(value[0], float):
        return np.trim_zeros(np.array(value), "b").tolist() or [0.0]
    return value


def consumed_by_drive(actuator: Actuator, element: Any, *, on_ball: bool) -> list[str]:
    """The attributes of an actuator that its joint's drive tells."""
    consumed = ["target", "forcerange", "ctrlspec"]
    if element.biastype == mujoco.mjtBias.mjBIAS_AFFINE:
        consumed.append("biastype")
    if actuator.is_motor:
        consumed.append("ctrlrange")
    if not on_ball:  # there, the gear is a direction in the frame that the type names
        consumed += ["trntype"] if actuator.scales_target else ["trntype", "gear"]
    if actuator.is_plain and not (element.gainprm[1:].any() or element.biasprm[3:].any()):
        consumed += ["gainprm", "biasprm"]
    return consumed


class Leftovers:
    def __init__(self, compiled: CompiledModel) -> None:
        self.compiled, self.spec, self.entities = compiled, compiled.spec, compiled.entities
        self.found: list[Unexamined] = []
        self.paths = {(tag, entity.name): entity.path for (tag, _), entity in self.entities.items()}
        for joint in (j for j in self.spec.joints if j.name and j.type == FREE):
            self.paths["joint", joint.name] = self.entity("body", joint.parent).path
        # What the unexamined elements name. A tendon only passes through its sites, so how
        # those are turned does not matter.
        self.named: set[str] = set()
        self.on_tendons: set[str] = set()

    def entity(self, tag: str, element: Any) -> Entity:
        known = self.entities.get((tag, element.id))
        return known or Entity(**identity(tag, element.name, element.id))

    def path_of(self, name: str, kinds: Collection[str] = ("joint", "geom", "body")) -> str:
        return next((self.paths[kind, name] for kind in kinds if (kind, name) in self.paths), name)

    def add(self, entity: Entity, tag: str, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            names = [value] if name in REFERENCES else []
            self.named.update(names)
            text = as_text(without_trailing_zeros(value))
            field = f"{tag}/@{XML_NAMES.get(name, name)}"
            self.found.append(Unexamined(entity, field, text, tuple(map(self.path_of, names))))

    def add_whole(self, tag: str, element: Any, attributes: dict[str, Any]) -> Entity:
        """For an element of which the graph holds nothing."""
        entity = self.entity(tag, element)
        self.found.append(Unexamined(entity, tag, ""))
        self.add(entity, tag, attributes)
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
        self.add_shared_joints()
        for equality in spec.equalities:
            self.add_equality(equality)
        for tendon in spec.tendons:
            self.add_tendon(tendon)
        for pair in spec.pairs:
            first, second = sorted((pair.geomname1, pair.geomname2), key=lambda n: spec.geom(n).id)
            self.add_whole(
                "pair", pair, {"geom1": first, "geom2": second, **authored("pair", pair)}
            )
        keys = [key for key in spec.keys if authored("key", key)]  # <size> can reserve empty ones
        for tag, elements in (("flex", spec.flexes), ("key", keys)):
            for element in elements:
                self.add_whole(tag, element, authored(tag, element))
        self.add_key_orders(keys)
        self.add_what_is_named()
        self.add_joint_zeros()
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
            left = (name for name in names if name not in ("", *EXAMINED_FLAGS, *SENSOR_FLAGS))
            self.add(world, "flag", dict.fromkeys(left, state))

    def add_joint(self, joint: Any) -> None:
        attributes, is_free = authored("joint", joint), joint.type == FREE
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
            if geom.hfieldname:  # the depth of its base
                self.add(collider, "hfield", {"size": self.spec.hfield(geom.hfieldname).size[3]})
        elif geom.fluid_ellipsoid and geom.parent.id:  # it touches nothing, but the medium drags it
            shape = self.compiled.model.geom(geom.id)
            drag = {"fluid_ellipsoid": [*shape.size, *shape.pos, *shape.quat, *geom.fluid_coefs]}
            self.add(self.entity("body", geom.parent), "geom", drag)

    def add_actuator(self, element: Any) -> None:
        model, attributes = self.compiled.model, authored("actuator", element)
        if not self.spec.option.disableactuator:  # only then can its group switch it off
            attributes.pop("group", None)
        for name in ("ctrlrange", "actrange") if element.inheritrange else ():
            if (ends := getattr(model.actuator(element.id), name)).any():
                attributes[name] = ends.ravel().tolist()
        if actuator := self.compiled.actuators.get(element.id):
            on_ball = model.jnt_type[model.actuator_trnid[element.id, 0]] == BALL
            consumed = consumed_by_drive(actuator, element, on_ball=on_ball)
            left = {name: value for name, value in attributes.items() if name not in consumed}
            self.add(self.joint_of(element.id), "actuator", left)
        else:
            self.add_whole("actuator", element, attributes)

    def joint_of(self, actuator: int) -> Entity:
        return self.entities["joint", int(self.compiled.model.actuator_trnid[actuator, 0])]

    def add_shared_joints(self) -> None:
        acting = defaultdict(list)
        for index, actuator in self.compiled.actuators.items():
            acting[self.joint_of(index)].append(actuator)
        for joint, actuators in acting.items():
            if has_several_motors(actuators):
                self.add(joint, "actuator", {"gear": [a.gain * a.gear for a in actuators]})

    def add_equality(self, element: Any) -> None:
        entity = self.entities.get(("equality", element.id))
        if not entity:
            self.add_whole("equality", element, authored("equality", element))
            return
        attributes = authored("equality", element)
        for name in ("type", "data", "active", "name1", "name2", "objtype"):
            attributes.pop(name, None)
        if element.type == mujoco.mjtEq.mjEQ_WELD and element.data[10] != 1:
            attributes["torquescale"] = float(element.data[10])
        if element.type == mujoco.mjtEq.mjEQ_WELD and element.data[:3].any():
            attributes["anchor"] = element.data[:3].tolist()  # a weld is soft, and gives about it
        self.add(entity, "equality", attributes)

    def add_tendon(self, tendon: Any) -> None:
        model, attributes = self.compiled.model, authored("tendon", tendon)
        if np.allclose(model.tendon_lengthspring[tendon.id], model.tendon_length0[tendon.id]):
            attributes.pop("springlength", None)  # as MuJoCo writes its default when it saves
        entity, wraps = self.add_whole("tendon", tendon, attributes), list(tendon.path)
        names = [e.name for wrap in wraps for e in (wrap.target, wrap.sidesite) if e is not None]
        self.on_tendons.update(names)
        paths = tuple(map(self.path_of, names))
        self.found.append(Unexamined(entity, "tendon/path", " ".join(names), paths))
        for name in ("coef", "divisor", "capstan", "turns"):
            figures = np.nan_to_num([getattr(wrap, name, None) or 0.0 for wrap in wraps])
            if figures.any():
                self.found.append(Unexamined(entity, f"tendon/path/@{name}", as_text(figures)))

    def add_key_orders(self, keys: list[Any]) -> None:
        """A key's figures go to the joints and the actuators in the order in which those stand."""
        joints = sorted(self.spec.joints, key=lambda joint: joint.id)
        owners = (
            self.entity("body", j.parent) if j.type == FREE else self.entity("joint", j)
            for j in joints
        )
        orders = (
            {
                "key/joints": (("qpos", "qvel"), tuple(owner.path for owner in owners)),
                "key/actuators": (
                    ("ctrl", "act"),
                    tuple(self.path_of(a.target) for a in self.spec.actuators),
                ),
            }
            if keys
            else {}
        )
        for name, (fields, paths) in orders.items():
            if any(len(getattr(key, field)) for key in keys for field in fields):
                self.found.append(
                    Unexamined(self.entities["option", 0], name, " ".join(paths), paths)
                )

    def add_what_is_named(self) -> None:
        """Sites and looks that carry a force are physics."""
        model, used = self.compiled.model, self.named | self.on_tendons
        for site in (site for site in self.spec.sites if site.name in used):
            turn = {"quat": model.site_quat[site.id].tolist()} if site.name in self.named else {}
            self.add_fixture("site", site, {"pos": model.site_pos[site.id].tolist(), **turn})
        for geom in (geom for geom in self.spec.geoms if geom.name in self.on_tendons):
            if ("geom", geom.id) not in self.entities:
                names = ("type", "size", "pos", "quat")
                shape = {name: getattr(model.geom(geom.id), name).tolist() for name in names}
                self.add_fixture("geom", geom, shape)

    def add_joint_zeros(self) -> None:
        """The graph counts from the start pose, but tendons, keys and actuators count from zero."""
        used = self.named | self.on_tendons
        driven = {item.entity for item in self.found if item.name.startswith("actuator/")}
        has_keys = any(item.name == "key/@qpos" for item in self.found)
        for joint in (joint for joint in self.spec.joints if joint.ref and joint.type != FREE):
            entity = self.entity("joint", joint)
            if has_keys or joint.name in used or entity in driven:
                self.add(entity, "joint", {"ref": self.compiled.model.joint(joint.id).qpos0})

    def add_fixture(self, tag: str, element: Any, place: dict[str, Any]) -> None:
        entity, body = self.entity(tag, element), self.entities.get(("body", element.parent.id))
        self.add(entity, tag, place)
        path = body.path if body else "worldbody"
        self.found.append(Unexamined(entity, f"{tag}/body", path, (path,)))
