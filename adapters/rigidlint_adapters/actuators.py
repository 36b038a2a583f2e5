"""MuJoCo's actuators as joint drives, whether they come from MJCF or from USD."""

from collections.abc import Sequence
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from rigidlint.scene import Setting, Value
from rigidlint_adapters.parameters import DRIVE_DAMPING, MAX_FORCE, STIFFNESS


class Actuator(Struct):
    """Its force is `gain * control + bias . (1, length, speed)`, and its length is `gear * q`."""

    name: str
    gear: float
    gain: float
    bias: Sequence[float]
    force_limit: float
    control_limit: float

    @property
    def most_force(self) -> float:
        from_control = inf if any(self.bias) else abs(self.gain) * self.control_limit
        return min(self.force_limit, from_control) * abs(self.gear)


def drive_settings(actuators: Sequence[Actuator], engine: str) -> list[Setting]:
    """What the actuators of one joint add up to."""
    totals = {
        STIFFNESS: sum(-a.bias[1] * a.gear**2 for a in actuators),
        DRIVE_DAMPING: sum(-a.bias[2] * a.gear**2 for a in actuators),
        MAX_FORCE: sum(a.most_force for a in actuators),
    }
    names = " + ".join(actuator.name for actuator in actuators)
    return [
        Setting(replace(kind, engine=engine), Value(float(total), f"{kind.quantity} of {names}"))
        for kind, total in totals.items()
        if 0 < abs(total) < inf
    ]
