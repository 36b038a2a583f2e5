"""Quantities that several formats have."""

from math import inf

from rigidlint.scene import Parameter

ABOVE_ZERO = 1e-300

STIFFNESS = Parameter("stiffness", "joint", 0)
DRIVE_DAMPING = Parameter("drive-damping", "joint", 0)
MAX_FORCE = Parameter("max-force", "joint", 0, sentinels=(inf,))
TARGET = Parameter("target", "joint")
TARGET_VELOCITY = Parameter("target-velocity", "joint")
MOTOR_GAIN = Parameter("motor-gain", "joint")
EFFORT_OFFSET = Parameter("effort-offset", "joint")  # the middle of a lopsided range of effort
REST = Parameter("rest", "joint")  # where springs and servos pull to, from the start pose
SPRING = Parameter("spring", "joint")
DAMPING = Parameter("damping", "joint", 0)
FRICTION = Parameter("friction", "joint", 0)
ARMATURE = Parameter("armature", "joint", 0)
EFFORT_LIMIT = Parameter("effort-limit", "joint", 0, sentinels=(inf,))
SPEED_LIMIT = Parameter("speed-limit", "joint", 0, sentinels=(inf,))

STATIC_FRICTION = Parameter("static-friction", "material", 0)
DYNAMIC_FRICTION = Parameter("dynamic-friction", "material", 0)
RESTITUTION = Parameter("restitution", "material", 0, 1)

VELOCITY = Parameter("velocity", "body", unit="m/s")
ANGULAR_VELOCITY = Parameter("angular-velocity", "body", unit="rad/s")
FALLS = Parameter("falls", "body")

ITERATIONS = Parameter("iterations", "solver", 0)
STEP_RATE = Parameter("step-rate", "solver", ABOVE_ZERO, unit="steps/s")

JOINT_QUANTITIES = frozenset(
    parameter.quantity
    for parameter in (STIFFNESS, DRIVE_DAMPING, MAX_FORCE, SPRING, DAMPING, FRICTION, ARMATURE)
) | {
    EFFORT_LIMIT.quantity,
    SPEED_LIMIT.quantity,
    MOTOR_GAIN.quantity,
    EFFORT_OFFSET.quantity,
    "mimic",
}


def is_unit(factor: float) -> bool:
    """Whether this many metres, kilograms or radians can be a unit of a real scene."""
    return 1e-30 < factor < 1e30
