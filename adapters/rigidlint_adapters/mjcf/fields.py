"""The MJCF attributes that become settings."""

from rigidlint.scene import Dialect, Parameter, Quantity
from rigidlint.scene.engines import MUJOCO
from rigidlint_adapters.common import parameters as common
from rigidlint_adapters.common.actuators import ACTUATOR_FIELDS

MEDIUM_FIELDS = {
    "density": Parameter(Quantity.MEDIUM_DENSITY),
    "viscosity": Parameter(Quantity.MEDIUM_VISCOSITY),
    "wind": Parameter(Quantity.MEDIUM_WIND),
}
SOLVER_FIELDS = {"iterations": common.ITERATIONS, "timestep": common.STEP_RATE}
BODY_FIELDS = {"gravcomp": Parameter(Quantity.GRAVITY_COMPENSATION)}
FREE_JOINT_FIELDS = {
    "damping": Parameter(Quantity.FREE_JOINT_DAMPING),
    "armature": Parameter(Quantity.FREE_JOINT_ARMATURE),
}
JOINT_FIELDS = {
    "stiffness": common.SPRING,
    "damping": common.DAMPING,
    "frictionloss": common.FRICTION,
    "armature": common.ARMATURE,
    "actuatorfrcrange": common.EFFORT_LIMIT,
    "springref": common.REST,
}
# By integrator, the gains that it steps explicitly. The others are not judged.
EXPLICIT_GAINS = {
    "euler": (Quantity.STIFFNESS, Quantity.SPRING, Quantity.DRIVE_DAMPING),
    "implicit": (Quantity.STIFFNESS, Quantity.SPRING),
    "implicitfast": (Quantity.STIFFNESS, Quantity.SPRING),
}
SERVO_FIELDS = {"ref": common.TARGET}  # a servo at rest pulls to 0, wherever the joint starts
# The three numbers of a geom's `friction`, each with its default.
FRICTIONS = {
    common.DYNAMIC_FRICTION: 1.0,
    common.TORSIONAL_FRICTION: 0.005,
    common.ROLLING_FRICTION: 0.0001,
}

_TABLES = (
    MEDIUM_FIELDS,
    SOLVER_FIELDS,
    BODY_FIELDS,
    FREE_JOINT_FIELDS,
    JOINT_FIELDS,
    SERVO_FIELDS,
    ACTUATOR_FIELDS,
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
        # These reach the graph as records of their own, not as settings.
        ("gravity", common.GRAVITY),
        ("polycoef", common.MIMIC_RATIO),
        ("polycoef", common.MIMIC_OFFSET),
        ("contype", common.COLLISION_FILTER),
    ],
    joint_kinds=("fixed", "hinge", "slider", "ball"),
)
