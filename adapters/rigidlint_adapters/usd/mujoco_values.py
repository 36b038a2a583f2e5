"""The attributes under `mjc:` that have the name and the meaning of MJCF's."""

from collections.abc import Mapping
from functools import cache
from typing import Any

from msgspec.structs import replace
from pxr import Gf, Vt

from rigidlint.scene import Parameter, Setting
from rigidlint_adapters.common.mujoco_fields import UNLIMITED, Table, stated
from rigidlint_adapters.usd.attributes import Attributes

ENGINE = "MuJoCo"
FIGURES = (Vt.DoubleArray, Vt.FloatArray, Gf.Vec2d, Gf.Vec2f, Gf.Vec3d, Gf.Vec3f)
WRITTEN_AS: dict[type, Any] = {float: (float, int), bool: bool, str: str, tuple: FIGURES}


@cache
def by_mjcf_name(authored: frozenset[str], prefix: str) -> dict[str, str]:
    """`mjc:ctrlRange:min` is there as `ctrlrange:min`."""
    return {name.removeprefix(prefix).lower(): name for name in authored if name.startswith(prefix)}


class MujocoValues:
    def __init__(self, attributes: Attributes, prefix: str = "mjc:") -> None:
        self.attributes, self.names = attributes, by_mjcf_name(attributes.authored, prefix)

    def get(self, field: str, kind: Any, default: Any = None) -> Any:
        """One of another type stays unexamined, since its readers differ in what they accept."""
        name = self.names.get(field)
        is_read = name and isinstance(self.attributes.peek(name), kind)
        return self.attributes.get(name, kind) if name and is_read else default

    def range(self, field: str) -> tuple[float, float]:
        """Such as `ctrlrange`, if `ctrllimited` leaves it in force."""
        low, high = (self.get(f"{field}:{end}", (float, int), 0.0) for end in ("min", "max"))
        is_off = self.get(field.replace("range", "limited"), str) == "false"
        return (low, high) if low < high and not is_off else UNLIMITED

    def value(self, field: str, parameter: Parameter) -> Any:
        if field.endswith("range"):
            return self.range(field)
        value = self.get(field, WRITTEN_AS[parameter.quantity.definition.type])
        return list(value) if isinstance(value, FIGURES) else value

    def values(self, table: Table) -> dict[str, Any]:
        found = {field: self.value(field, parameter) for field, parameter in table.items()}
        return {field: value for field, value in found.items() if value is not None}

    def as_settings(self, table: Table, values: Mapping[str, Any]) -> list[Setting]:
        settings = stated(table, values)
        for setting in settings:
            field = setting.value.field
            setting.parameter = replace(setting.parameter, engine=ENGINE)
            setting.value.field = self.names.get(field) or self.names.get(f"{field}:max") or field
        return settings

    def settings(self, table: Table) -> list[Setting]:
        return self.as_settings(table, self.values(table)) if self.names else []
