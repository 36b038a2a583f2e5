"""Parameters that several formats have in common."""

from math import inf

from rigidlint.scene import Parameter, Quantity

ABOVE_ZERO = 1e-300

STIFFNESS = Parameter(Quantity.STIFFNESS, 0)
DRIVE_DAMPING = Parameter(Quantity.DRIVE_DAMPING, 0)
MAX_FORCE = Parameter(Quantity.MAX_FORCE, 0, sentinels=(inf,))
TARGET = Parameter(Quantity.TARGET)
TARGET_VELOCITY = Parameter(Quantity.TARGET_VELOCITY)
MOTOR_GAIN = Parameter(Quantity.MOTOR_GAIN)
EFFORT_OFFSET = Parameter(Quantity.EFFORT_OFFSET)
REST = Parameter(Quantity.REST)
SPRING = Parameter(Quantity.SPRING)
DAMPING = Parameter(Quantity.DAMPING, 0)
FRICTION = Parameter(Quantity.FRICTION, 0)
ARMATURE = Parameter(Quantity.ARMATURE, 0)
EFFORT_LIMIT = Parameter(Quantity.EFFORT_LIMIT, 0, sentinels=(inf,))
SPEED_LIMIT = Parameter(Quantity.SPEED_LIMIT, 0, sentinels=(inf,))

STATIC_FRICTION = Parameter(Quantity.STATIC_FRICTION, 0)
DYNAMIC_FRICTION = Parameter(Quantity.DYNAMIC_FRICTION, 0)
TORSIONAL_FRICTION = Parameter(Quantity.TORSIONAL_FRICTION, 0)
ROLLING_FRICTION = Parameter(Quantity.ROLLING_FRICTION, 0)
RESTITUTION = Parameter(Quantity.RESTITUTION, 0, 1)

VELOCITY = Parameter(Quantity.VELOCITY)
ANGULAR_VELOCITY = Parameter(Quantity.ANGULAR_VELOCITY)
FALLS = Parameter(Quantity.FALLS)

ITERATIONS = Parameter(Quantity.ITERATIONS, 0)
STEP_RATE = Parameter(Quantity.STEP_RATE, ABOVE_ZERO)

MIMIC_RATIO = Parameter(Quantity.MIMIC_RATIO)
MIMIC_OFFSET = Parameter(Quantity.MIMIC_OFFSET)
COLLISION_FILTER = Parameter(Quantity.COLLISION_FILTER)
GRAVITY = Parameter(Quantity.GRAVITY)


def is_unit(factor: float) -> bool:
    """Whether this many metres, kilograms or radians can be a unit of a real scene."""
    return 1e-30 < factor < 1e30
