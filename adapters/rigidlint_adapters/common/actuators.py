"""MuJoCo's actuators as joint drives, whether they come from MJCF or from USD."""

from collections.abc import Iterable, Sequence
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from rigidlint.scene import Setting, Value
from rigidlint_adapters.common.parameters import (
    DRIVE_DAMPING,
    EFFORT_OFFSET,
    MAX_FORCE,
    MOTOR_GAIN,
    STIFFNESS,
)

Range = tuple[float, float]
UNLIMITED = (-inf, inf)


# What the actuators of a joint add up to, by the field that mostly gives it.
ACTUATOR_FIELDS = {
    "kp": STIFFNESS,
    "kv": DRIVE_DAMPING,
    "gear": MOTOR_GAIN,
    "forcerange": MAX_FORCE,
    "ctrlrange": EFFORT_OFFSET,
}


class Actuator(Struct):
    """Its force is `gain * control + bias . (1, length, speed)`, and its length is `gear * q`."""

    name: str
    gear: float
    gain: float
    bias: Sequence[float]
    force_range: Range
    control_range: Range
    integrates: bool = False  # its control is the speed of its target

    @property
    def is_motor(self) -> bool:
        """Only a motor's control range shows in `drive_settings`: a servo's limits its target."""
        return not any(self.bias)

    @property
    def is_plain(self) -> bool:
        """Whether `drive_settings` tells its gain and bias: a motor, or a usual servo."""
        offset, position, speed = self.bias
        return self.is_motor or (not offset and self.gain == -(position or speed))

    @property
    def is_position_servo(self) -> bool:
        """Whether its control, over its gear, is where it sends its joint."""
        return bool(self.bias[1] and self.gear) and self.is_plain and not self.integrates

    @property
    def scales_target(self) -> bool:
        """A servo's gear scales and turns its target, which `drive_settings` does not tell."""
        return not self.is_motor and self.gear not in (0, 1)

    @property
    def efforts(self) -> list[float]:
        """The least and the most that it can put on its joint."""
        low, high = self.force_range
        if self.is_motor and self.gain:
            motor_range = sorted(self.gain * end for end in self.control_range)
            low, high = max(low, motor_range[0]), min(high, motor_range[1])
        return sorted((low * self.gear, high * self.gear))


def has_several_motors(actuators: Iterable[Actuator]) -> bool:
    """Each has a control of its own, so their sum does not tell all."""
    return sum(actuator.is_motor and bool(actuator.gear) for actuator in actuators) > 1


def drive_settings(actuators: Sequence[Actuator], engine: str) -> list[Setting]:
    """What the actuators of one joint add up to."""
    acting = [actuator for actuator in actuators if actuator.gear]
    low, high = (sum(actuator.efforts[end] for actuator in acting) for end in (0, 1))
    totals = {
        "kp": sum(-a.bias[1] * a.gear**2 for a in acting),
        "kv": sum(-a.bias[2] * a.gear**2 for a in acting),
        "gear": sum(a.gain * a.gear for a in acting if a.is_motor),
        "forcerange": max(-low, high),
        "ctrlrange": (low + high) / 2,
    }
    names = " + ".join(actuator.name for actuator in acting)
    return [
        Setting(replace(kind, engine=engine), Value(float(total), f"{kind.quantity} of {names}"))
        for field, kind in ACTUATOR_FIELDS.items()
        if 0 < abs(total := totals[field]) < inf
    ]
