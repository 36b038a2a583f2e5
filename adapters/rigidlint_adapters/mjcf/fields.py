"""The MJCF attributes that become settings, besides those that USD has under the same name."""

from rigidlint.scene import Dialect, Parameter, Quantity
from rigidlint.scene.engines import MUJOCO
from rigidlint_adapters.common import mujoco_fields as shared
from rigidlint_adapters.common import parameters as common
from rigidlint_adapters.common.actuators import DRIVE_FIELDS, SERVO_TARGET, ZERO

SOLVER_FIELDS = {"iterations": common.ITERATIONS, "timestep": common.STEP_RATE}
BODY_FIELDS = {"gravcomp": Parameter(Quantity.GRAVITY_COMPENSATION)}
FREE_JOINT_FIELDS = {
    "damping": Parameter(Quantity.FREE_JOINT_DAMPING),
    "armature": Parameter(Quantity.FREE_JOINT_ARMATURE),
}
AXIS_FIELDS = {
    "stiffness": common.SPRING,
    "damping": common.DAMPING,
    "frictionloss": common.FRICTION,
    "armature": common.ARMATURE,
    "actuatorfrcrange": common.EFFORT_LIMIT,
    "springref": common.REST,
}
LOPSIDED_RANGE = {"actuatorfrcrange": common.EFFORT_OFFSET}
# The three numbers of a geom's `friction`, each with its default.
FRICTIONS = {
    common.DYNAMIC_FRICTION: 1.0,
    common.TORSIONAL_FRICTION: 0.005,
    common.ROLLING_FRICTION: 0.0001,
}
# A pair has the sliding and the rolling friction once for each direction.
PAIR_FIELDS = {
    **shared.CONTACT_FIELDS,
    "friction": Parameter(Quantity.PAIR_FRICTION),
    "solreffriction": Parameter(Quantity.FRICTION_SOFTNESS, default=()),
}

_TABLES = (
    *(SOLVER_FIELDS, BODY_FIELDS, FREE_JOINT_FIELDS, AXIS_FIELDS, PAIR_FIELDS, DRIVE_FIELDS),
    *(shared.OPTION_FIELDS, shared.FLAG_FIELDS, shared.JOINT_FIELDS, shared.EQUALITY_FIELDS),
    *(shared.TENDON_FIELDS, shared.ACTUATOR_FIELDS),
)
DIALECT = Dialect(
    name="MJCF",
    zero_mass="massless",
    collides_by_default=True,
    has_kinematic=True,
    engines=(MUJOCO,),
    fields=[
        *(field for table in _TABLES for field in table.items()),
        *(("friction", parameter) for parameter in FRICTIONS),
        ("ref", SERVO_TARGET),
        ("ref", ZERO),
        # These reach the graph as records of their own, not as settings.
        ("gravity", common.GRAVITY),
        ("polycoef", common.MIMIC_RATIO),
        ("polycoef", common.MIMIC_OFFSET),
        ("contype", common.COLLISION_FILTER),
    ],
    joint_kinds=("fixed", "hinge", "slider", "ball"),
)
