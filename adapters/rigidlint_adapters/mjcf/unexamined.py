"""The physics in a MuJoCo model that the reader did not consume."""

from typing import Any

import mujoco
import numpy as np

from rigidlint.scene import Entity, Unexamined
from rigidlint_adapters.common.mujoco_fields import FLAG_FIELDS, SOFTNESS_FIELDS
from rigidlint_adapters.common.switches import SWITCHES
from rigidlint_adapters.common.unexamined import as_text
from rigidlint_adapters.mjcf.authored import authored
from rigidlint_adapters.mjcf.compiled import SPEC_NAMES, CompiledModel, word_of

FREE = mujoco.mjtJoint.mjJNT_FREE
SENSOR_FLAGS = ("sensor", "energy", "fwdinv")
XML_NAMES = {name: field for field, name in SPEC_NAMES.items()}
REFERENCES = ("name1", "name2")  # the attributes of an equality that name other elements


def without_trailing_zeros(value: Any) -> Any:
    if isinstance(value, list) and len(value) > 5 and isinstance(value[0], float):
        return np.trim_zeros(np.array(value), "b").tolist() or [0.0]
    return value


class Leftovers:
    def __init__(self, compiled: CompiledModel) -> None:
        self.compiled, self.spec, self.entities = compiled, compiled.spec, compiled.entities
        self.entity = compiled.entity
        self.found: list[Unexamined] = []
        self.joint_paths = {j.name: self.owner_of(j).path for j in self.spec.joints if j.name}

    def owner_of(self, joint: Any) -> Entity:
        """A free joint is in the graph as its body."""
        is_free = joint.type == FREE
        return self.entity("body", joint.parent) if is_free else self.entity("joint", joint)

    def add(self, entity: Entity, tag: str, attributes: dict[str, Any]) -> None:
        for name, value in attributes.items():
            paths = (self.joint_paths.get(value, value),) if name in REFERENCES else ()
            text = as_text(without_trailing_zeros(value))
            self.found.append(
                Unexamined(entity, f"{tag}/@{XML_NAMES.get(name, name)}", text, paths)
            )

    def add_whole(self, tag: str, element: Any) -> None:
        """For an element of which the graph holds nothing."""
        entity = self.entity(tag, element)
        self.found.append(Unexamined(entity, tag, ""))
        self.add(entity, tag, authored(tag, element))

    def collect(self) -> list[Unexamined]:
        spec = self.spec
        self.add_options()
        for tag, elements in (("body", spec.bodies[1:]), ("pair", spec.pairs)):
            for element in elements:
                self.add(self.entity(tag, element), tag, authored(tag, element))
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
        for tag, elements in (("flex", spec.flexes), ("key", keys)):
            for element in elements:
                self.add_whole(tag, element)
        if any(len(key.qpos) or len(key.qvel) for key in keys):
            self.add_key_frame_of_reference()
        for item in self.found:
            item.is_stored_state = item.name.partition("/")[0] == "key"
        return self.found

    def add_options(self) -> None:
        world, option = self.entities["option", 0], self.spec.option
        self.add(world, "option", authored("option", option))
        for bits, flags, state in (
            (mujoco.mjtDisableBit, option.disableflags, "disable"),
            (mujoco.mjtEnableBit, option.enableflags, "enable"),
        ):
            names = [word_of(bit) for bit in bits.__members__.values() if flags & int(bit)]
            left = (n for n in names if n not in ("", *SWITCHES, *FLAG_FIELDS, *SENSOR_FLAGS))
            self.add(world, "flag", dict.fromkeys(left, state))

    def add_joint(self, joint: Any) -> None:
        attributes = authored("joint", joint)
        if joint.type != FREE:
            attributes.pop("frictionloss", None)
        elif joint.stiffness.any():
            attributes["stiffness"] = joint.stiffness.tolist()
        self.add(self.owner_of(joint), "joint", attributes)

    def add_geom(self, geom: Any) -> None:
        if collider := self.entities.get(("geom", geom.id)):
            self.add(collider, "geom", authored("geom", geom))
        elif geom.fluid_ellipsoid and geom.parent.id:  # it touches nothing, but the medium drags it
            shape = self.compiled.model.geom(geom.id)
            drag = {"fluid_ellipsoid": [*shape.size, *shape.pos, *shape.quat, *geom.fluid_coefs]}
            self.add(self.entity("body", geom.parent), "geom", drag)

    def add_actuator(self, element: Any) -> None:
        attributes = authored("actuator", element)
        if self.compiled.model.actuator_ctrlnum[element.id] == 1:
            attributes.pop("ctrlspec", None)  # the shortcuts for servos fill it in
        if element.trntype == mujoco.mjtTrn.mjTRN_BODY:  # adhesion reaches as far as the gap
            attributes["gap"] = [geom.gap for geom in self.spec.body(element.target).geoms]
        self.add(self.entity("actuator", element), "actuator", attributes)

    def add_equality(self, element: Any) -> None:
        if not (entity := self.entities.get(("equality", element.id))):
            self.add_whole("equality", element)
            return
        attributes = authored("equality", element)
        for name in ("type", "data", "active", "objtype", *REFERENCES, *SOFTNESS_FIELDS):
            attributes.pop(name, None)
        if element.type == mujoco.mjtEq.mjEQ_WELD and element.data[:3].any():
            attributes["anchor"] = element.data[:3].tolist()  # a weld is soft, and gives about it
        self.add(entity, "equality", attributes)

    def add_tendon(self, tendon: Any) -> None:
        entity, wraps = self.entity("tendon", tendon), list(tendon.path)
        self.add(entity, "tendon", authored("tendon", tendon))
        for name in ("capstan", "turns"):
            figures = np.nan_to_num([getattr(wrap, name, None) or 0.0 for wrap in wraps])
            if figures.any():
                self.found.append(Unexamined(entity, f"tendon/path/@{name}", as_text(figures)))

    def add_key_frame_of_reference(self) -> None:
        """A key's figures go to the joints in their order, and count from each joint's zero."""
        joints = sorted(self.spec.joints, key=lambda joint: joint.id)
        paths = tuple(self.owner_of(joint).path for joint in joints)
        self.found.append(
            Unexamined(self.entities["option", 0], "key/joints", " ".join(paths), paths)
        )
        for joint in (joint for joint in joints if joint.ref and joint.type != FREE):
            zero = self.compiled.model.joint(joint.id).qpos0
            self.add(self.owner_of(joint), "key/joint", {"ref": zero})
