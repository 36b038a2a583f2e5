"""The freedoms of the six joints. Angles and separations are body2's, relative to body1."""

from rigidlint.scene import Axis, Setting
from rigidlint_adapters.common.frames import free_axes
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.fields import Fields


def axis_settings(
    fields: Fields, table: dict[str, model.Field], number: int, *, defaults: bool = False
) -> list[Setting]:
    numbered = {name.format(number): field for name, field in table.items()}
    return fields.settings(numbered, defaults=defaults)


def read_axes(fields: Fields) -> list[Axis]:
    value, kind = fields.value, model.JOINT_KINDS[fields.node.kind]
    if kind == "hinge":
        return [
            Axis(
                "turn",
                value("axis"),
                value("minAngle", model.ANGLE),
                value("maxAngle", model.ANGLE),
            )
        ]
    if kind == "slider":
        limits = (value(f"{end}Separation", model.LENGTH) for end in ("min", "max"))
        return [Axis("slide", value("axis"), next(limits), next(limits))]
    if kind == "ball":
        return free_axes("turn")
    if kind == "motor":
        return [
            Axis(
                "turn",
                value(f"motor{n}Axis"),
                settings=axis_settings(fields, model.MOTOR_FIELDS, n),
            )
            for n in range(1, min(fields["enabledAxes"], 3) + 1)
        ]
    axes = [Axis("turn", value("axis1")), Axis("turn", value("axis2"))]
    if kind == "double-hinge":
        axes[0].lower, axes[0].upper = (
            value("minAngle1", model.ANGLE),
            value("maxAngle1", model.ANGLE),
        )
        for n, axis in enumerate(axes, 1):
            motor = axis_settings(fields, model.WHEEL_FIELDS, n, defaults=True)
            axis.settings = motor if any(setting.value.si for setting in motor) else []
    return axes
