"""The registry of quantities: everything that a setting can be, in any format."""

from collections.abc import Callable, Iterable
from enum import StrEnum
from math import inf, isfinite, nan
from typing import Any, Literal, Self, TypeAlias

from msgspec import Struct

Topic: TypeAlias = Literal["solver", "body", "material", "joint"]  # whose rule checks its range


class Definition(Struct, frozen=True):
    topic: Topic
    unit: str = ""  # on a joint, that of a turn
    slide_unit: str = ""
    type: "type[float] | type[bool] | type[str] | type[tuple[float, ...]]" = float
    default: Any = 0.0  # what holds where it is left out, unless its format says otherwise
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


def _word(topic: Topic, default: str, *, tuning: bool = False) -> Definition:
    return Definition(topic, type=str, default=default, tuning=tuning)


def _figures(topic: Topic, *default: float) -> Definition:
    return Definition(topic, type=tuple, default=default)


def _switch(*, tuning: bool = False) -> Definition:
    """A solver's feature that is on unless it is turned off."""
    return Definition("solver", type=bool, default=True, tuning=tuning)


# A soft constraint gives way as a spring of some time constant and damping ratio does. Its
# impedance is the share of it that is enforced: at least, at most, and how that rises with depth.
USUAL_SOFTNESS = (0.02, 1.0)
USUAL_IMPEDANCE = (0.9, 0.95, 0.001, 0.5, 2.0)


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
    DAMPING_RATIO = "damping-ratio", _acting()  # of a servo, in place of its damping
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

    ZERO = "zero", _acting("rad", "m", signed=True)  # `Axis.zero`, where something uses it
    SPRING_DAMPER = "spring-damper", _figures("joint")  # time constant and ratio, in place of gains
    COMPENSATES_BY_ACTUATOR = "compensates-by-actuator", Definition("joint", type=bool)
    TORQUE_SCALE = "torque-scale", Definition("joint", "m", default=1.0)  # of a soft weld

    # The stops and the friction of a joint or a tendon.
    LIMIT_MARGIN = "limit-margin", Definition("joint")
    LIMIT_SOFTNESS = "limit-softness", _figures("joint", *USUAL_SOFTNESS)
    LIMIT_IMPEDANCE = "limit-impedance", _figures("joint", *USUAL_IMPEDANCE)
    FRICTION_SOFTNESS = "friction-softness", _figures("joint", *USUAL_SOFTNESS)
    FRICTION_IMPEDANCE = "friction-impedance", _figures("joint", *USUAL_IMPEDANCE)

    # Actuators and tendons.
    GEAR = "gear", _figures("joint", 1.0)
    GAIN_KIND = "gain-kind", _word("joint", "fixed")
    GAIN = "gain", _figures("joint", 1.0)
    BIAS_KIND = "bias-kind", _word("joint", "none")
    BIAS = "bias", _figures("joint")
    DYNAMICS_KIND = "dynamics-kind", _word("joint", "none")
    DYNAMICS = "dynamics", _figures("joint", 1.0)
    CONTROL_RANGE = "control-range", _figures("joint", -inf, inf)
    FORCE_RANGE = "force-range", _figures("joint", -inf, inf)
    ACTIVATION_RANGE = "activation-range", _figures("joint", -inf, inf)
    LENGTH_RANGE = "length-range", _figures("joint", -inf, inf)
    REST_LENGTH = "rest-length", _figures("joint")  # the range in which a spring is slack
    CRANK_LENGTH = "crank-length", Definition("joint", "m")
    ACTS_EARLY = "acts-early", Definition("joint", type=bool)
    IN_PARENT_FRAME = "in-parent-frame", Definition("joint", type=bool)

    # Contact.
    STATIC_FRICTION = "static-friction", Definition("material")
    DYNAMIC_FRICTION = "dynamic-friction", Definition("material")
    TORSIONAL_FRICTION = "torsional-friction", Definition("material", "m", default=0.005)
    ROLLING_FRICTION = "rolling-friction", Definition("material", "m", default=0.0001)
    PAIR_FRICTION = "pair-friction", _figures("material", 1.0, 1.0, 0.005, 0.0001, 0.0001)
    RESTITUTION = "restitution", Definition("material")
    BOUNCE_SPEED = "bounce-speed", Definition("material", "m/s")
    CONTACT_FORCE_MIX = "contact-force-mix", Definition("material")
    CONTACT_ERROR_CORRECTION = "contact-error-correction", Definition("material")
    SLIP = "slip", Definition("material", type=tuple)
    SURFACE_SPEED = "surface-speed", Definition("material", "m/s", type=tuple)
    FRICTION_COMBINATION = "friction-combination", _word("material", "average")
    RESTITUTION_COMBINATION = "restitution-combination", _word("material", "average")
    CONTACT_STIFFNESS = "contact-stiffness", Definition("material", "N/m")
    CONTACT_DAMPING = "contact-damping", Definition("material", "N·s/m")
    # 1 has no friction, 3 has sliding friction, 4 adds torsional and 6 rolling friction.
    CONTACT_DIMENSIONS = "contact-dimensions", Definition("material", default=3)
    CONTACT_PRIORITY = "contact-priority", Definition("material")  # the higher one's settings hold
    CONTACT_WEIGHT = "contact-weight", Definition("material", default=1.0)  # when two are mixed
    SOFTNESS = "softness", _figures("material", *USUAL_SOFTNESS)  # also of a mimic or a loop
    IMPEDANCE = "impedance", _figures("material", *USUAL_IMPEDANCE)
    HULL_CORNERS = "hull-corners", Definition("material", default=-1)  # at most; -1 for any
    APPLIED_PARAMETERS = "applied-parameters", _word("material", "BOUNCE")  # those that hold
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
    FORCES = "forces", Definition("body", "N", type=tuple)  # their sum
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
    INTEGRATOR = "integrator", _word("solver", "euler")
    IMPLICIT_DAMPING = "implicit-damping", _switch()  # of joints, under Euler
    CLAMPS_CONTROLS = "clamps-controls", _switch()
    LIMITS_SOFTNESS = "limits-softness", _switch()  # to what the step can resolve
    MULTIPLE_CONTACTS = "multiple-contacts", _switch()  # between two convex shapes
    FRICTION_CONE = "friction-cone", _word("solver", "pyramidal")
    FRICTION_HARDNESS = "friction-hardness", Definition("solver", default=1.0)
    NO_SLIP_ITERATIONS = "no-slip-iterations", Definition("solver")
    NO_SLIP_TOLERANCE = "no-slip-tolerance", _tuning(default=1e-6)
    ALGORITHM = "algorithm", _word("solver", "newton", tuning=True)
    JACOBIAN = "jacobian", _word("solver", "auto", tuning=True)
    TOLERANCE = "tolerance", _tuning(default=1e-8)
    SEARCH_ITERATIONS = "search-iterations", _tuning(default=50)
    SEARCH_TOLERANCE = "search-tolerance", _tuning(default=0.01)
    WARM_START = "warm-start", _switch(tuning=True)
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

    @property
    def usual(self) -> Any:
        """What holds where the field is left out."""
        return self.quantity.definition.default if self.default is None else self.default

    def allows(self, amount: float | str) -> bool:
        if isinstance(amount, str):
            return True
        return amount in self.sentinels or (isfinite(amount) and self.low <= amount <= self.high)
