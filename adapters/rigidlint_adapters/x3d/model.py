"""The nodes of X3D: field types and defaults from the x3d package, and what it does not know."""

import io
from contextlib import redirect_stdout
from functools import cache
from math import inf, pi
from typing import Any, NamedTuple

from msgspec.structs import replace

from rigidlint.scene import Dialect, JointKind, Parameter
from rigidlint_adapters.common import parameters as common

with redirect_stdout(io.StringIO()):  # it prints a banner
    from x3d import x3d

JOINT_KINDS: dict[str, JointKind] = {
    "BallJoint": "ball",
    "SingleAxisHingeJoint": "hinge",
    "DoubleAxisHingeJoint": "double-hinge",
    "SliderJoint": "slider",
    "UniversalJoint": "universal",
    "MotorJoint": "motor",
}
COLLIDABLES = frozenset({"CollidableShape", "CollidableOffset"})
PHYSICS_NODES = frozenset(
    {*JOINT_KINDS, *COLLIDABLES, "RigidBody", "RigidBodyCollection"}
    | {"CollisionCollection", "CollisionSpace", "CollisionSensor"}
)


def _subclasses(base: type) -> frozenset[str]:
    found = (
        name
        for name, kind in vars(x3d).items()
        if isinstance(kind, type) and issubclass(kind, base)
    )
    return frozenset(name for name in found if not name.startswith("_"))


GEOMETRY_NODES = _subclasses(x3d._X3DGeometryNode)
COORDINATE_NODES = frozenset({"Coordinate", "CoordinateDouble"})
MESH_NODES = GEOMETRY_NODES | COORDINATE_NODES

# The fields of each node that hold nodes which matter to physics, and the kinds that they take.
NODE_FIELDS: dict[str, dict[str, frozenset[str]]] = {
    "RigidBodyCollection": {
        "bodies": frozenset({"RigidBody"}),
        "joints": frozenset(JOINT_KINDS),
        "collider": frozenset({"CollisionCollection"}),
    },
    "RigidBody": {
        "geometry": COLLIDABLES,
        "massDensityModel": frozenset({"Sphere", "Box", "Cone"}),
    },
    "CollidableShape": {"shape": frozenset({"Shape"})},
    "CollidableOffset": {"collidable": COLLIDABLES},
    "CollisionCollection": {"collidables": COLLIDABLES | {"CollisionSpace"}},
    "CollisionSpace": {"collidables": COLLIDABLES | {"CollisionSpace"}},
    "Shape": {"geometry": GEOMETRY_NODES},
    **{kind: dict.fromkeys(("body1", "body2"), frozenset({"RigidBody"})) for kind in JOINT_KINDS},
    **{kind: {"coord": COORDINATE_NODES} for kind in GEOMETRY_NODES if kind.endswith("Set")},
}
DEFAULT_CONTAINERS = {
    "RigidBody": "bodies",
    "CollisionCollection": "collider",
    **dict.fromkeys(JOINT_KINDS, "joints"),
    **dict.fromkeys(GEOMETRY_NODES, "geometry"),
    **dict.fromkeys(COORDINATE_NODES, "coord"),
}
OLD_NAMES = {
    "mustOutput": "forceOutput",
    "collidables": "collider",
    **{
        f"stop{name}{axis}": f"stop{axis}{name}"
        for name in ("Bounce", "ConstantForceMix", "ErrorCorrection")
        for axis in "123"
    },
}
# Before 4.0 these default to zero, except on a SliderJoint.
OLD_ZERO_AXES = frozenset({"axis", "axis1", "axis2", "motor1Axis", "motor2Axis", "motor3Axis"})
APPLIED_PARAMETERS = (
    *("BOUNCE", "USER_FRICTION", "FRICTION_COEFFICIENT_2", "ERROR_REDUCTION", "CONSTANT_FORCE"),
    *("SPEED_1", "SPEED_2", "SLIP_1", "SLIP_2"),
)


def node_names() -> list[str]:
    return [name for name, kind in vars(x3d).items() if hasattr(kind, "FIELD_DECLARATIONS")]


@cache
def declarations(kind: str) -> dict[str, tuple[str, Any]]:
    """Each field's type and default."""
    declare = getattr(getattr(x3d, kind, None), "FIELD_DECLARATIONS", list)
    return {name.rstrip("_"): (typed(), default) for name, default, typed, *_ in declare()}


class Field(NamedTuple):
    """A parameter, with the UNIT categories in which it is written."""

    parameter: Parameter
    units: tuple[str, ...] = ()


LENGTH, ANGLE, MASS, FORCE = ("length",), ("angle",), ("mass",), ("force",)
TORQUE = FORCE + LENGTH

SLEEP_FIELDS = {
    "autoDisable": Field(Parameter("auto-disable", "solver")),
    "disableTime": Field(Parameter("sleep-time", "solver", 0)),
    "disableLinearSpeed": Field(Parameter("sleep-linear-speed", "solver", 0, unit="m/s"), LENGTH),
    "disableAngularSpeed": Field(
        Parameter("sleep-angular-speed", "solver", 0, unit="rad/s"), ANGLE
    ),
}
WORLD_FIELDS = SLEEP_FIELDS | {
    "enabled": Field(Parameter("enabled", "solver", default=True)),
    "iterations": Field(common.ITERATIONS),
    "errorCorrection": Field(Parameter("error-correction", "solver", 0, 1)),
    "constantForceMix": Field(Parameter("constant-force-mix", "solver", 0)),
    "contactSurfaceThickness": Field(Parameter("contact-thickness", "solver", 0, unit="m"), LENGTH),
    "maxCorrectionSpeed": Field(
        Parameter("correction-speed", "solver", 0, inf, (-1,), "m/s"), LENGTH
    ),
}
BODY_FIELDS = SLEEP_FIELDS | {
    "linearDampingFactor": Field(Parameter("linear-damping-factor", "body", 0, 1, default=0.001)),
    "angularDampingFactor": Field(Parameter("angular-damping-factor", "body", 0, 1, default=0.001)),
    "autoDamp": Field(Parameter("auto-damp", "body")),
    "finiteRotationAxis": Field(Parameter("finite-rotation-axis", "body")),
    "linearVelocity": Field(common.VELOCITY, LENGTH),
    "angularVelocity": Field(common.ANGULAR_VELOCITY, ANGLE),
    "forces": Field(Parameter("forces", "body"), FORCE),
    "torques": Field(Parameter("torques", "body"), TORQUE),
    "useGlobalGravity": Field(common.FALLS),
}
CONTACT_FIELDS = {
    "bounce": Field(common.RESTITUTION),
    "frictionCoefficients": Field(common.DYNAMIC_FRICTION),
    "minBounceSpeed": Field(Parameter("bounce-speed", "material", 0, unit="m/s"), LENGTH),
    "softnessConstantForceMix": Field(Parameter("contact-force-mix", "material", 0, 1)),
    "softnessErrorCorrection": Field(Parameter("contact-error-correction", "material", 0, 1)),
    "slipFactors": Field(Parameter("slip", "material")),
    "surfaceSpeed": Field(Parameter("surface-speed", "material"), LENGTH),
}
# 3.15 is still a way to write pi.
_ANGLE = Field(
    Parameter("angle", "joint", -pi - 0.01, pi + 0.01, unit="rad", tolerated=True), ANGLE
)
_SEPARATION = Field(Parameter("separation", "joint", 0, unit="m", tolerated=True), LENGTH)
JOINT_FIELDS = {
    **{
        f"stop{axis}{name}": Field(
            Parameter(f"stop{axis}-{quantity}", "joint", 0, high, default=usual)
        )
        for axis in ("", "1", "2", "3")
        for name, quantity, high, usual in (
            ("Bounce", "bounce", 1, 0),
            ("ErrorCorrection", "error-correction", 1, 0.8),
            ("ConstantForceMix", "force-mix", inf, 0.001),
        )
    },
    **dict.fromkeys(("minAngle", "maxAngle", "minAngle1", "maxAngle1"), _ANGLE),
    **dict.fromkeys(("axis1Angle", "axis2Angle", "axis3Angle"), _ANGLE),
    **dict.fromkeys(("minSeparation", "maxSeparation"), _SEPARATION),
    "suspensionErrorCorrection": Field(
        Parameter("suspension-error-correction", "joint", 0, 1, default=0.8)
    ),
    "suspensionForce": Field(Parameter("suspension-force", "joint", 0), FORCE),
    "sliderForce": Field(Parameter("slider-force", "joint"), FORCE),
    "enabledAxes": Field(Parameter("enabled-axes", "joint", 0, 3)),
}
MOTOR_TORQUE = Field(Parameter("torque", "joint"), TORQUE)
MOTOR_SPEED = Field(common.TARGET_VELOCITY, ANGLE)
MOTOR_LIMIT = Field(replace(common.MAX_FORCE, sentinels=()), TORQUE)

DIALECT = Dialect(
    name="X3D",
    relative_masses=True,
    constant_inertia=True,
    joins_world=False,
    reversed_slider_is_free=True,
    full_turn_is_free=True,
    quantities=frozenset(
        field.parameter.quantity
        for fields in (WORLD_FIELDS, BODY_FIELDS, CONTACT_FIELDS, JOINT_FIELDS)
        for field in (*fields.values(), MOTOR_TORQUE)
    )
    | {"motor"},
)
