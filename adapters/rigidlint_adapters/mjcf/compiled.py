"""A model as MuJoCo has compiled it, and the helpers that every part of the reader needs."""

from math import inf
from typing import Any

import mujoco
import numpy as np

from rigidlint.scene import Body, Entity, Parameter, Setting, Value
from rigidlint_adapters.common.actuators import Actuator


def identity(tag: str, name: str, index: int, within: str = "") -> dict[str, Any]:
    label = name or f"{tag}[{index}]"
    return {
        "path": f"{within}/{label}" if within else label,
        "name": label,
        "origin": (tag, name, index),
    }


def nonzero(table: dict[str, Parameter], amounts: dict[str, Any]) -> list[Setting]:
    """The settings of these fields, without those that MuJoCo leaves at zero or unlimited."""
    return [
        Setting(
            table[field], Value(tuple(amount.tolist()) if np.ndim(amount) else float(amount), field)
        )
        for field, amount in amounts.items()
        if np.abs(amount).max() not in (0, inf)
    ]


class CompiledModel:
    def __init__(self, spec: Any, model: Any) -> None:
        self.spec, self.model = spec, model
        self.in_degrees = bool(spec.compiler.degree)
        self.bodies: dict[int, Body] = {}  # by their index in the model
        # What has gone into the graph: entities by their tag and index, and actuators by theirs.
        self.entities: dict[tuple[str, int], Entity] = {}
        self.actuators: dict[int, Actuator] = {}

    def is_off(self, flag: str) -> bool:
        return bool(
            self.model.opt.disableflags & int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}"))
        )
