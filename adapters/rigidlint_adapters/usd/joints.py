"""Joints, with their limits, drives and actuators."""

from functools import cache
from math import inf
from typing import Any

from pxr import Vt

from rigidlint.scene import (
    Axis,
    JointKind,
    Motion,
    Quantity,
    Setting,
    Value,
    first_value,
)
from rigidlint_adapters.common.actuators import UNLIMITED, Actuator, Range
from rigidlint_adapters.common.frames import UNIT_VECTORS
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import DEGREE, Attributes, Units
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


def add_spring_rest(attributes: Attributes, axes: list[Axis], *, in_degrees: bool) -> None:
    """MuJoCo counts a spring's rest from the joint's zero, and the start pose lies at `mjc:ref`."""
    if len(axes) != 1 or not (spring := first_value(axes[0].settings, Quantity.SPRING)):
        return
    rest, start = (attributes.get(name, float, 0.0) for name in (schema.SPRING_REST, "mjc:ref"))
    attributes.put_back("mjc:ref")
    is_radians = axes[0].motion == "turn" and not in_degrees
    unit = 1.0 if is_radians else coordinate_unit(attributes.units, axes[0].motion)
    if spring.si and rest != start:
        value = Value((rest - start) * unit, schema.SPRING_REST, rest)
        axes[0].settings.append(Setting(schema.SINGLE_FIELDS[schema.SPRING_REST], value))


def read_actuator(attributes: Attributes) -> Actuator:
    def numbers(name: str) -> Any:
        return list(attributes.get(f"mjc:{name}", (Vt.DoubleArray, Vt.FloatArray), ()))

    def limit(name: str) -> Range:
        low, high = (attributes.get(f"mjc:{name}Range:{end}", float, 0.0) for end in ("min", "max"))
        on = low < high and attributes.get(f"mjc:{name}Limited", str) != "false"
        return (low, high) if on else UNLIMITED

    affine = attributes.get("mjc:biasType", str) == "affine"
    actuator = Actuator(
        name=attributes.prim.GetName(),
        gear=[*numbers("gear"), 1.0][0],
        gain=[*numbers("gainPrm"), 1.0][0],
        bias=[*(numbers("biasPrm") if affine else ()), 0.0, 0.0, 0.0][:3],
        force_range=limit("force"),
        control_range=limit("ctrl"),
    )
    if not actuator.is_motor:
        attributes.put_back("mjc:ctrlRange:min", "mjc:ctrlRange:max", "mjc:ctrlLimited")
    if actuator.scales_target:
        attributes.put_back("mjc:gear")
    if not actuator.is_plain or any(numbers("gainPrm")[1:]) or any(numbers("biasPrm")[3:]):
        attributes.put_back("mjc:gainPrm", "mjc:biasPrm")
    if attributes.get("mjc:biasType", str) not in (None, "none", "affine"):
        attributes.put_back("mjc:biasType", "mjc:biasPrm")
    return actuator
