"""A model as MuJoCo has compiled it, and the helpers that every part of the reader needs."""

from typing import Any

import mujoco

from rigidlint.scene import Body, Entity, Setting, Site
from rigidlint.scene.poses import IDENTITY, pose, quaternion_matrix
from rigidlint_adapters.common.mujoco_fields import UNLIMITED, Table, stated

# The attributes that MjSpec names otherwise than the XML does, by their names there.
SPEC_NAMES = {
    "actuatorfrcrange": "actfrcrange",
    "actuatorgravcomp": "actgravcomp",
    "actuatorgroupdisable": "disableactuator",
    "fluidshape": "fluid_ellipsoid",
    "fluidcoef": "fluid_coefs",
    **{a + b: f"{a}_{b}" for a in ("solref", "solimp") for b in ("limit", "friction")},
}


def identity(tag: str, name: str, index: int, within: str = "") -> dict[str, Any]:
    label = name or f"{tag}[{index}]"
    return {
        "path": f"{within}/{label}" if within else label,
        "name": label,
        "origin": (tag, name, index),
    }


def word_of(member: Any) -> str:
    """An enum's member as the XML has it, such as "rk4"."""
    return member.name.partition("_")[2].lower()


def bounds(limited: Any, ends: Any) -> tuple[float, ...]:
    """An actuator with several controls has a range for each."""
    return tuple(ends.ravel().tolist()) if limited.any() else UNLIMITED


def settings_of(table: Table, element: Any) -> list[Setting]:
    """Those of a table's fields that this element of the spec has, as they are written."""
    names = {field: SPEC_NAMES.get(field, field) for field in table}
    return stated(
        table, {field: getattr(element, n) for field, n in names.items() if hasattr(element, n)}
    )


class CompiledModel:
    def __init__(self, spec: Any, model: Any) -> None:
        self.spec, self.model = spec, model
        self.in_degrees = bool(spec.compiler.degree)
        self.bodies: dict[int, Body] = {}  # by their index in the model
        # What has gone into the graph, by its tag and index.
        self.entities: dict[tuple[str, int], Any] = {}
        self.sites: dict[tuple[str, int], Site] = {}

    def is_off(self, flag: str) -> bool:
        bit = getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag.upper()}")
        return bool(self.model.opt.disableflags & int(bit))

    def entity(self, tag: str, element: Any) -> Entity:
        """The one that stands for an element of the spec, or else a plain one."""
        known = self.entities.get((tag, element.id))
        return known or Entity(**identity(tag, element.name, element.id))

    def site(self, tag: str, index: int) -> Site:
        """Of a site or a geom."""
        if (tag, index) not in self.sites:
            view = getattr(self.model, tag)(index)
            body = self.bodies.get(int(view.bodyid[0]))
            placed = (body.pose if body else IDENTITY) @ pose(
                quaternion_matrix(view.quat), view.pos
            )
            self.sites[tag, index] = Site(**identity(tag, view.name, index), body=body, pose=placed)
        return self.sites[tag, index]
