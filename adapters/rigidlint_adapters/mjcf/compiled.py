"""A model as MuJoCo has compiled it, and the helpers that every part of the reader needs."""

from math import inf
from typing import Any

import numpy as np

from rigidlint.scene import Body, Parameter, Setting, Value


def identity(tag: str, name: str, index: int, within: str = "") -> dict[str, Any]:
    label = name or f"{tag}[{index}]"
    return {
        "path": f"{within}/{label}" if within else label,
        "name": label,
        "origin": (tag, name),
    }


def nonzero(amounts: dict[str, tuple[Parameter, Any]]) -> list[Setting]:
    """Settings by their fields, without those that MuJoCo leaves at zero or unlimited."""
    return [
        Setting(
            parameter, Value(tuple(amount.tolist()) if np.ndim(amount) else float(amount), field)
        )
        for field, (parameter, amount) in amounts.items()
        if 0 < np.abs(amount).max() < inf
    ]


class CompiledModel:
    def __init__(self, spec: Any, model: Any) -> None:
        self.spec, self.model = spec, model
        self.in_degrees = bool(spec.compiler.degree)
        self.bodies: dict[int, Body] = {}  # by their index in the model

    def is_off(self, flag: str) -> bool:
        import mujoco

        return bool(
            self.model.opt.disableflags & int(getattr(mujoco.mjtDisableBit, f"mjDSBL_{flag}"))
        )
