"""Joints, with their limits, drives and actuators."""

from functools import cache
from math import inf

from rigidlint.scene import (
    Axis,
    JointKind,
    Motion,
    Quantity,
    ReadIssueKind,
    Setting,
    Trait,
    Value,
    first_value,
)
from rigidlint.scene.engines import PHYSX
from rigidlint_adapters.common.frames import UNIT_VECTORS
from rigidlint_adapters.common.mujoco_fields import UNLIMITED
from rigidlint_adapters.common.parameters import EFFORT_LIMIT
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import DEGREE, Attributes, Units
from rigidlint_adapters.usd.mujoco_values import MujocoValues
from rigidlint_adapters.usd.schema import AXIS_FIELDS, DRIVE_FIELDS, DRIVES_ACCELERATION, AxisField

DIRECTIONS = [Value(direction, "physics:axis") for direction in UNIT_VECTORS]
BALL_JOINT = "PhysicsSphericalJoint"  # no engine gives it a drive
DRIVE_TYPES = ("force", "acceleration")
GENERIC_AXES: dict[str, tuple[Motion, int]] = {
    "transX": ("slide", 0),
    "transY": ("slide", 1),
    "transZ": ("slide", 2),
    "rotX": ("turn", 0),
    "rotY": ("turn", 1),
    "rotZ": ("turn", 2),
    "distance": ("distance", 0),
}


def coordinate_unit(units: Units, motion: Motion) -> float:
    return DEGREE if motion == "turn" else units.length


def axis_factor(units: Units, motion: Motion, field: AxisField) -> float:
    turns = motion == "turn"
    effort = units.mass * units.length ** (2 if turns else 1)
    coordinate = 1.0 if turns and not field.in_degrees else coordinate_unit(units, motion)
    return effort**field.effort * coordinate**field.coordinate


@cache
def axis_fields(
    authored: frozenset[str], name: str, *, driven: bool, tuned: bool
) -> dict[str, AxisField]:
    """`driven` and `tuned` say whether the axis has DriveAPI and PhysxJointAxisAPI."""
    fields = dict(AXIS_FIELDS)
    if driven:
        fields = {f"drive:{name}:physics:{key}": f for key, f in DRIVE_FIELDS.items()} | fields
    if tuned:
        fields = {
            f"physxJointAxis:{name}:{key}": f for key, f in schema.PHYSX_AXIS_FIELDS.items()
        } | fields
    return {key: field for key, field in fields.items() if key in authored}


def check_static_friction(attributes: Attributes, axis: Axis, prefix: str) -> None:
    """The graph has one friction, so a higher static one stays unexamined."""
    static, dynamic = (f"{prefix}{kind}FrictionEffort" for kind in ("static", "dynamic"))
    sliding = next((s for s in axis.settings if s.value.field == dynamic), None)
    if not sliding:
        return
    at_rest = attributes.get(static, float, 0.0)
    if at_rest > sliding.value.written:
        attributes.put_back(static)
    elif at_rest < sliding.value.written:
        axis.settings.remove(sliding)
        axis.idle += (sliding,)
        detail = f"{dynamic} is above the static one, so PhysX applies no friction."
        remedy = f"write a {static} that is at least as high."
        attributes.issues.add(
            ReadIssueKind.NO_EFFECT, detail, remedy, dynamic, engines=(PHYSX,), shared_cause=remedy
        )


def read_axis(attributes: Attributes, name: str, motion: Motion, index: int) -> Axis:
    """`name` is the instance name of the axis's schemas, such as "angular" or "rotX"."""
    axis, units = Axis(motion, DIRECTIONS[index]), attributes.units
    driven = f"PhysicsDriveAPI:{name}" in attributes.apis and attributes.kind != BALL_JOINT
    tuned = f"PhysxJointAxisAPI:{name}" in attributes.apis
    accelerates = (
        driven and attributes.token(f"drive:{name}:physics:type", DRIVE_TYPES) == "acceleration"
    )
    for key, field in axis_fields(attributes.authored, name, driven=driven, tuned=tuned).items():
        factor = axis_factor(units, motion, field)
        if accelerates and key.startswith("drive:") and field.effort and field.coordinate:
            factor = 1.0 if motion != "turn" else 1 / DEGREE  # per unit of inertia
        if value := attributes.number(key, factor):
            axis.settings.append(Setting(field.parameter, value))
    if tuned:
        check_static_friction(attributes, axis, f"physxJointAxis:{name}:")
    if accelerates:
        axis.settings.append(
            Setting(DRIVES_ACCELERATION, Value(True, f"drive:{name}:physics:type"))
        )
    if f"PhysicsJointStateAPI:{name}" in attributes.apis:
        axis.state = attributes.number(
            f"state:{name}:physics:position", coordinate_unit(units, motion)
        )
    return axis


def limited(axis: Axis, attributes: Attributes, lower: str, upper: str) -> Axis:
    unit = coordinate_unit(attributes.units, axis.motion)
    low, high = attributes.number(lower, unit), attributes.number(upper, unit)
    axis.lower = low if low and low.si != -inf else None
    axis.upper = high if high and high.si != inf else None
    return axis


def generic_axes(attributes: Attributes) -> list[Axis]:
    axes = []
    for name, (motion, index) in GENERIC_AXES.items():
        axis = read_axis(attributes, name, motion, index)
        if f"PhysicsLimitAPI:{name}" in attributes.apis:
            limited(axis, attributes, f"limit:{name}:physics:low", f"limit:{name}:physics:high")
        elif motion == "distance":
            continue
        if not (axis.lower and axis.upper and is_locked(axis.lower.si, axis.upper.si)):
            axes.append(axis)
    return axes


def is_locked(low: float, high: float) -> bool:
    return low > high or low == high == 0


def ball_axes(attributes: Attributes) -> list[Axis]:
    """A twist about the joint's axis, then the two swings that its cone limits."""
    twist = attributes.axis("physics:axis", 0)
    indices = [(twist + step) % 3 for step in range(3)]
    axes = [read_axis(attributes, f"rot{'XYZ'[i]}", "turn", i) for i in indices]
    found = (attributes.number(f"physics:coneAngle{n}Limit", DEGREE) for n in (0, 1))
    angles = [angle for angle in found if angle and not angle.si < 0]
    if len(angles) == 1:  # one alone is taken to be off
        attributes.put_back(angles.pop().field)
    for axis, angle in zip(axes[1:], angles):
        axis.lower, axis.upper = Value(-angle.si, angle.field, -angle.written), angle
    return axes


def read_axes(attributes: Attributes, kind: JointKind) -> list[Axis]:
    if kind in ("hinge", "slider"):
        index = attributes.axis("physics:axis", 0)
        if kind == "hinge":
            axis = read_axis(attributes, "angular", "turn", index)
        else:
            axis = read_axis(attributes, "linear", "slide", index)
        return [limited(axis, attributes, "physics:lowerLimit", "physics:upperLimit")]
    if kind == "distance":
        axis = read_axis(attributes, "distance", "distance", 0)
        limited(axis, attributes, "physics:minDistance", "physics:maxDistance")
        axis.lower, axis.upper = (
            v if v and not v.si < 0 else None for v in (axis.lower, axis.upper)
        )
        return [axis]
    if kind == "ball":
        return ball_axes(attributes)
    return generic_axes(attributes) if kind == "generic" else []


def add_mujoco_values(attributes: Attributes, axes: list[Axis], *, in_degrees: bool) -> None:
    """Those that take more than a field. `in_degrees` is how MuJoCo is to compile angles."""
    values = MujocoValues(attributes)
    if len(axes) != 1 or not values.names:
        return
    (axis,) = axes
    is_radians = axis.motion == "turn" and not in_degrees
    unit = 1.0 if is_radians else coordinate_unit(attributes.units, axis.motion)
    rest, zero = (values.get(name, float, 0.0) for name in ("springref", "ref"))
    spring = first_value(axis.settings, Quantity.SPRING)
    if spring and spring.si and rest != zero:
        value = Value((rest - zero) * unit, schema.SPRING_REST, rest)
        axis.settings.append(Setting(schema.SINGLE_FIELDS[schema.SPRING_REST], value))
    if attributes.context.reads_with(Trait.READS_JOINT_ZERO):
        axis.zero = zero * unit
        for limit in filter(None, (axis.lower, axis.upper)):
            limit.si -= axis.zero
    elif zero:
        attributes.put_back("mjc:ref")
    if (ends := values.range("actuatorfrcrange")) != UNLIMITED:
        factor = axis_factor(attributes.units, axis.motion, AxisField(EFFORT_LIMIT, 1))
        amounts = zip(schema.EFFORT_RANGE.items(), (max(map(abs, ends)), sum(ends) / 2))
        axis.settings += [
            Setting(parameter, Value(amount * factor, field, amount))
            for (field, parameter), amount in amounts
            if amount
        ]
