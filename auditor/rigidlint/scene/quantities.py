"""The registry of quantities: everything that a setting can be, in any format."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from math import inf, isfinite, nan
from typing import Literal, Self, TypeAlias

from msgspec import Struct

Topic: TypeAlias = Literal["solver", "body", "material", "joint"]  # whose rule checks its range


class Definition(Struct, frozen=True):
    topic: Topic
    unit: str = ""  # on a joint, that of a turn
    slide_unit: str = ""
    type: "type[float] | type[bool] | type[tuple[float, ...]]" = float
    default: float = 0.0  # what holds where it is left out, unless its format says otherwise
    tuning: bool = False  # it changes how well motion is solved, not which motion is meant
    # For what acts on a freedom: how its values merge into one effect, and that effect's name
    # where several quantities share it. A spring and a position drive, for one, pull alike.
    combine: Callable[[Iterable[float]], float] | None = None
    effect: str | None = None
    signed: bool = False  # it has the direction of its axis


def _acting(
    turn: str = "", slide: str = "", *, effect: str | None = None, signed: bool = False
) -> Definition:
    return Definition("joint", turn, slide, combine=sum, effect=effect, signed=signed)


def _limiting(turn: str, slide: str, *, effect: str | None = None) -> Definition:
    return Definition("joint", turn, slide, default=inf, combine=min, effect=effect)


def _tuning(unit: str = "", *, default: float = nan) -> Definition:
    return Definition("solver", unit, default=default, tuning=True)


class Quantity(StrEnum):
    """As text, a quantity is its key in JSON and in baselines, so that text must not change."""

    definition: Definition

    def __new__(cls, key: str, definition: Definition) -> Self:
        quantity = str.__new__(cls, key)
        quantity._value_, quantity.definition = key, definition
        return quantity

    # What acts on one freedom of a joint.
    STIFFNESS = "stiffness", _acting("N·m/rad", "N/m")
    SPRING = "spring", _acting("N·m/rad", "N/m", effect="stiffness")
    DRIVE_DAMPING = "drive-damping", _acting("N·m·s/rad", "N·s/m", effect="damping")
    DAMPING = "damping", _acting("N·m·s/rad", "N·s/m")
    FRICTION = "friction", _acting("N·m", "N")
    FRICTION_COEFFICIENT = "friction-coefficient", _acting()
    ARMATURE = "armature", _acting("kg·m²", "kg")
    MAX_FORCE = "max-force", _limiting("N·m", "N", effect="effort-limit")
    EFFORT_LIMIT = "effort-limit", _limiting("N·m", "N")
    SPEED_LIMIT = "speed-limit", _limiting("rad/s", "m/s")
    TARGET = "target", _acting("rad", "m", signed=True)
    TARGET_VELOCITY = "target-velocity", _acting("rad/s", "m/s", signed=True, effect="target-speed")
    TORQUE = "torque", _acting("N·m", "N", signed=True)
    SLIDER_FORCE = "slider-force", _acting("N", "N", signed=True)
    REST = "rest", _acting("rad", "m", signed=True, effect="rest-position")  # of a spring
    MOTOR_GAIN = "motor-gain", _acting("N·m", "N", signed=True)
    MOTOR_ANGLE = "motor-angle", _acting("rad", "m", signed=True)
    EFFORT_OFFSET = "effort-offset", _acting("N·m", "N", signed=True)  # of a lopsided range
    BREAK_FORCE = "break-force", _limiting("N", "N")
    BREAK_TORQUE = "break-torque", _limiting("N·m", "N·m")
    DRIVES_ACCELERATION = "drives-acceleration", Definition("joint", type=bool, combine=sum)

    # A joint as a whole.
    ANGLE = "angle", Definition("joint", "rad")  # a limit, as its field is written
    SEPARATION = "separation", Definition("joint", "m")  # likewise
    ENABLED_AXES = "enabled-axes", Definition("joint")
    MIMIC_RATIO = "mimic-ratio", Definition("joint", default=1.0)
    MIMIC_OFFSET = "mimic-offset", Definition("joint")
    SUSPENSION_FORCE = "suspension-force", Definition("joint", "N")
    SUSPENSION_ERROR_CORRECTION = "suspension-error-correction", Definition("joint", tuning=True)
    STOP_BOUNCE = "stop-bounce", Definition("joint")
    STOP_ERROR_CORRECTION = "stop-error-correction", Definition("joint", tuning=True)
    STOP1_BOUNCE = "stop1-bounce", Definition("joint")
    STOP1_ERROR_CORRECTION = "stop1-error-correction", Definition("joint", tuning=True)
    STOP1_FORCE_MIX = "stop1-force-mix", Definition("joint", tuning=True)
    STOP2_BOUNCE = "stop2-bounce", Definition("joint")
    STOP2_ERROR_CORRECTION = "stop2-error-correction", Definition("joint", tuning=True)
    STOP3_BOUNCE = "stop3-bounce", Definition("joint")
    STOP3_ERROR_CORRECTION = "stop3-error-correction", Definition("joint", tuning=True)

    # Contact.
    STATIC_FRICTION = "static-friction", Definition("material")
    DYNAMIC_FRICTION = "dynamic-friction", Definition("material")
    TORSIONAL_FRICTION = "torsional-friction", Definition("material", "m", default=0.005)
    ROLLING_FRICTION = "rolling-friction", Definition("material", "m", default=0.0001)
    RESTITUTION = "restitution", Definition("material")
    BOUNCE_SPEED = "bounce-speed", Definition("material", "m/s")
    CONTACT_FORCE_MIX = "contact-force-mix", Definition("material")
    CONTACT_ERROR_CORRECTION = "contact-error-correction", Definition("material")
    SLIP = "slip", Definition("material", type=tuple)
    SURFACE_SPEED = "surface-speed", Definition("material", "m/s", type=tuple)
    DENSITY = "density", Definition("material", "kg/m³")
    COLLISION_FILTER = (
        "collision-filter",
        Definition("material", type=bool),
    )  # in the graph as filters and masks
    REST_OFFSET = "rest-offset", Definition("solver", "m")
    CONTACT_MARGIN = "contact-margin", Definition("solver", "m")
    CONTACT_OFFSET = "contact-offset", _tuning("m", default=-inf)
    CONTACT_GAP = "contact-gap", _tuning("m", default=-inf)

    # Bodies, and what surrounds them.
    GRAVITY = "gravity", Definition("body", "m/s²", type=tuple)  # in the graph as `World.gravity`
    VELOCITY = "velocity", Definition("body", "m/s", type=tuple)
    ANGULAR_VELOCITY = "angular-velocity", Definition("body", "rad/s", type=tuple)
    FORCES = "forces", Definition("body", "N", type=tuple)
    TORQUES = "torques", Definition("body", "N·m", type=tuple)
    FALLS = "falls", Definition("body", type=bool, default=True)
    LOCKED_SLIDES = "locked-slides", Definition("body")  # a bit for each of the world's axes
    LOCKED_TURNS = "locked-turns", Definition("body")
    GRAVITY_COMPENSATION = "gravity-compensation", Definition("body")
    LINEAR_DAMPING = "linear-damping", Definition("body", "1/s")
    ANGULAR_DAMPING = "angular-damping", Definition("body", "1/s", default=0.05)
    AUTO_DAMP = "auto-damp", Definition("body", type=bool)
    LINEAR_DAMPING_FACTOR = "linear-damping-factor", Definition("body")
    ANGULAR_DAMPING_FACTOR = "angular-damping-factor", Definition("body")
    FREE_JOINT_DAMPING = "free-joint-damping", Definition("body")
    FREE_JOINT_ARMATURE = "free-joint-armature", Definition("body")
    FINITE_ROTATION_AXIS = "finite-rotation-axis", Definition("body", type=tuple, tuning=True)
    MEDIUM_DENSITY = "medium-density", Definition("body", "kg/m³")
    MEDIUM_VISCOSITY = "medium-viscosity", Definition("body", "Pa·s")
    MEDIUM_WIND = "medium-wind", Definition("body", "m/s", type=tuple)

    # Solvers. A default of NaN means that each engine has its own.
    ENABLED = "enabled", Definition("solver", type=bool, default=True)
    STEP_RATE = "step-rate", _tuning("steps/s")
    TIME_STEP = "time-step", _tuning("s")
    ITERATIONS = "iterations", _tuning()
    VELOCITY_ITERATIONS = "velocity-iterations", _tuning(default=1)
    MIN_POSITION_ITERATIONS = "min-position-iterations", _tuning(default=1)
    MAX_POSITION_ITERATIONS = "max-position-iterations", _tuning(default=255)
    MIN_VELOCITY_ITERATIONS = "min-velocity-iterations", _tuning(default=0)
    MAX_VELOCITY_ITERATIONS = "max-velocity-iterations", _tuning(default=255)
    ERROR_CORRECTION = "error-correction", _tuning()
    CONSTANT_FORCE_MIX = "constant-force-mix", _tuning()
    CFM_SCALE = "cfm-scale", _tuning(default=0.025)
    MAX_BIAS = "max-bias", _tuning(default=inf)
    CONTACT_THICKNESS = "contact-thickness", _tuning("m", default=0)
    CORRECTION_SPEED = "correction-speed", _tuning("m/s")
    DEPENETRATION_SPEED = "depenetration-speed", _tuning("m/s")
    AUTO_DISABLE = "auto-disable", Definition("solver", type=bool, tuning=True)
    SLEEP_TIME = "sleep-time", _tuning("s", default=0)
    SLEEP_LINEAR_SPEED = "sleep-linear-speed", _tuning("m/s", default=0)
    SLEEP_ANGULAR_SPEED = "sleep-angular-speed", _tuning("rad/s", default=0)
    SLEEP_ENERGY = "sleep-energy", _tuning("m²/s²")
    STABILIZATION_ENERGY = "stabilization-energy", _tuning("m²/s²")
    KAMINO_ALPHA = "kamino-alpha", _tuning(default=0.01)
    KAMINO_BETA = "kamino-beta", _tuning(default=0.01)
    KAMINO_GAMMA = "kamino-gamma", _tuning(default=0.01)
    XPBD_CONTACT_RELAXATION = "xpbd-rigidContact-relaxation", _tuning(default=0.8)
    XPBD_LINEAR_RELAXATION = "xpbd-jointLinear-relaxation", _tuning(default=0.7)
    XPBD_ANGULAR_RELAXATION = "xpbd-jointAngular-relaxation", _tuning(default=0.4)
    XPBD_LINEAR_COMPLIANCE = "xpbd-jointLinear-compliance", _tuning(default=0)
    XPBD_ANGULAR_COMPLIANCE = "xpbd-jointAngular-compliance", _tuning(default=0)


class Parameter(Struct, frozen=True):
    """How one field of a format states a quantity, and the range that the format allows."""

    quantity: Quantity
    low: float = -inf
    high: float = inf
    sentinels: tuple[float, ...] = ()  # legal although out of range: "unset", "unlimited"
    engine: str = ""  # the only engine that reads it, if it is a vendor's
    tolerated: bool = False  # engines accept values out of range
    default: float | tuple[float, ...] | None = None  # where it is not the quantity's own
    joint_kind: str | None = None  # the only kind of joint that has this field

    def allows(self, amount: float) -> bool:
        return amount in self.sentinels or (isfinite(amount) and self.low <= amount <= self.high)
