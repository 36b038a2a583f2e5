"""MuJoCo's actuators, and the drives that they add up to, whether from MJCF or from USD."""

from collections import defaultdict
from collections.abc import Sequence
from math import inf
from typing import Any

from msgspec.structs import replace

from rigidlint.scene import (
    Actuator,
    Axis,
    Command,
    Joint,
    Parameter,
    Quantity,
    Scene,
    Setting,
    Value,
)
from rigidlint_adapters.common import parameters as common
from rigidlint_adapters.common.mujoco_fields import UNLIMITED

# What the actuators of a joint add up to, by the field that mostly gives it.
DRIVE_FIELDS = {
    "kp": common.STIFFNESS,
    "kv": common.DRIVE_DAMPING,
    "dampratio": Parameter(Quantity.DAMPING_RATIO),
    "gear": common.MOTOR_GAIN,
    "forcerange": common.MAX_FORCE,
    "ctrlrange": common.EFFORT_OFFSET,
}
SERVO_TARGET = common.TARGET  # a servo at rest pulls to 0, wherever the joint starts
ZERO = Parameter(Quantity.ZERO)
Geared = tuple[Actuator, float]  # with its gear on one axis


def in_effect(values: dict[str, Any]) -> dict[str, Any]:
    """An actuator's fields without those that its kinds leave unused, and with `kv` apart.

    On a position servo, a positive third bias term is a damping ratio.
    """
    values = dict(values)
    if values.get("dyntype", "none") in ("none", "integrator"):
        values.pop("dynprm", None)
    if values.get("gaintype", "fixed") == "fixed" and "gainprm" in values:
        values["gainprm"] = values["gainprm"][:1]
    if values.get("biastype") == "affine":
        offset, position, speed = [*values.get("biasprm", ()), 0, 0, 0][:3]
        is_ratio = speed > 0 and -position in values.get("gainprm", (1,))[:1]
        values["biasprm"] = offset, position
        values |= {"dampratio": speed} if is_ratio else {"kv": -speed}
    elif values.get("biastype", "none") == "none":
        values.pop("biasprm", None)
    return values


def efforts(actuator: Actuator, gear: float) -> list[float]:
    """The least and the most that it can put on its joint."""
    low, high = actuator.amount(Quantity.FORCE_RANGE)
    is_bounded = actuator.amount(Quantity.DYNAMICS_KIND) in ("none", "filter", "filterexact")
    if actuator.is_motor and actuator.gain and is_bounded:
        least, most = sorted(actuator.gain * end for end in actuator.amount(Quantity.CONTROL_RANGE))
        low, high = max(low, least), min(high, most)
    return sorted((low * gear, high * gear))


def drive_settings(acting: Sequence[Geared], engine: str) -> list[Setting]:
    low, high = (sum(efforts(*geared)[end] for geared in acting) for end in (0, 1))
    totals = {
        "kp": sum(a.stiffness * gear**2 for a, gear in acting),
        "kv": sum(a.amount(Quantity.DRIVE_DAMPING) * gear**2 for a, gear in acting),
        "dampratio": sum(a.amount(Quantity.DAMPING_RATIO) for a, _ in acting),
        "gear": sum(a.gain * gear for a, gear in acting if a.is_motor),
        "forcerange": max(-low, high),
        "ctrlrange": (low + high) / 2,
    }
    names = " + ".join(actuator.name for actuator, _ in acting)
    return [
        Setting(replace(kind, engine=engine), Value(float(total), f"{kind.quantity} of {names}"))
        for field, kind in DRIVE_FIELDS.items()
        if 0 < abs(total := totals[field]) < inf
    ]


def commands(axis: Axis, acting: Sequence[Geared]) -> list[Command]:
    found = []
    for servo, gear in acting:
        if servo.is_position_servo and (ends := servo.amount(Quantity.CONTROL_RANGE)) != UNLIMITED:
            lower, upper = sorted(end / gear - axis.zero for end in ends)
            found.append(Command(f"the control range of {servo.name}", lower, upper, "ctrlrange"))
    return found


def add_drives(scene: Scene, engine: str = "") -> None:
    """Give each axis what its actuators add up to. `engine` is the vendor of their fields."""
    acting: dict[Axis, list[Geared]] = defaultdict(list)
    counted: list[object] = [step.through for tendon in scene.tendons for step in tendon.steps]
    for actuator in (actuator for actuator in scene.actuators if actuator.enabled):
        if not actuator.is_affine:
            counted.append(actuator.target)
        elif isinstance(joint := actuator.target, Joint):
            for axis, gear in zip(joint.axes, actuator.terms(Quantity.GEAR, 3)):
                acting[axis] += [(actuator, gear)] * bool(gear)
    for axis, geared in acting.items():
        axis.settings += drive_settings(geared, engine)
        axis.commands += commands(axis, geared)
        if axis.zero and any(actuator.stiffness for actuator, _ in geared):
            target = replace(SERVO_TARGET, engine=engine)
            axis.settings.append(Setting(target, Value(-axis.zero, "ref")))
    for joint in dict.fromkeys(joint for joint in counted if isinstance(joint, Joint)):
        for axis in (axis for axis in joint.axes if axis.zero):
            axis.settings.append(Setting(replace(ZERO, engine=engine), Value(axis.zero, "ref")))
