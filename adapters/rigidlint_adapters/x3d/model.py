"""The nodes of X3D: field types and defaults from the x3d package, and what it does not know."""

import io
import re
from contextlib import redirect_stdout
from functools import cache
from math import inf, pi
from typing import Any, NamedTuple

from msgspec.structs import replace

from rigidlint.scene import Dialect, JointKind, Parameter, Quantity, Remedies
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
# Attributes that web pages and x3dom put on any node.
PAGE_ATTRIBUTES = ("on", "data-", "{", "xml", "render", "transform", "USE")
# Looks, outputs and bookkeeping.
NOT_PHYSICS = frozenset(
    {"bboxCenter", "bboxSize", "bboxDisplay", "visible", "forceOutput", "mustOutput"}
    | {"description", "metadata", "class", "id", "style"}
)
# Before 4.0 these default to zero, except on a SliderJoint.
OLD_ZERO_AXES = frozenset({"axis", "axis1", "axis2", "motor1Axis", "motor2Axis", "motor3Axis"})
APPLIED_PARAMETERS = (
    *("BOUNCE", "USER_FRICTION", "FRICTION_COEFFICIENT_2", "ERROR_REDUCTION", "CONSTANT_FORCE"),
    *("SPEED_1", "SPEED_2", "SLIP_1", "SLIP_2"),
)


# What a joint sends if its forceOutput names it. The x3d package lists no events.
_ANCHORS = ("body1AnchorPoint", "body2AnchorPoint")
_AXES = ("body1Axis", "body2Axis")
OUTPUTS = {
    "BallJoint": _ANCHORS,
    "SingleAxisHingeJoint": (*_ANCHORS, "angle", "angleRate"),
    "DoubleAxisHingeJoint": (
        *_ANCHORS,
        *_AXES,
        "hinge1Angle",
        "hinge1AngleRate",
        "hinge2Angle",
        "hinge2AngleRate",
    ),
    "SliderJoint": ("separation", "separationRate"),
    "UniversalJoint": (*_ANCHORS, *_AXES),
    "MotorJoint": tuple(f"motor{n}Angle{rate}" for n in "123" for rate in ("", "Rate")),
    "CollisionSensor": ("contacts", "intersections", "isActive"),
}
INPUTS = {"RigidBodyCollection": ("contacts",)}
# The events of the other nodes that are most often routed to or from those.
_INTERPOLATORS = [f"{kind}Interpolator" for kind in ("Position", "Orientation", "Scalar")]
OTHER_OUTPUTS = {"Transform": (), **dict.fromkeys(_INTERPOLATORS, ("value_changed",))}
OTHER_INPUTS = {
    "Transform": ("addChildren", "removeChildren"),
    **dict.fromkeys(_INTERPOLATORS, ("set_fraction",)),
}


def spelt(option: str, version: float) -> str:
    """One of `APPLIED_PARAMETERS` as a version writes it. Before 4.1, a hyphen precedes a digit."""
    return option if version >= 4.1 else re.sub(r"_(?=\d)", "-", option)


def node_names() -> list[str]:
    return [name for name, kind in vars(x3d).items() if hasattr(kind, "FIELD_DECLARATIONS")]


@cache
def declarations(kind: str) -> dict[str, tuple[str, Any]]:
    """Each field's type and default."""
    declare = getattr(getattr(x3d, kind, None), "FIELD_DECLARATIONS", list)
    fields = (field for field in declare() if not field[0].startswith("_"))
    return {name.rstrip("_"): (typed(), default) for name, default, typed, *_ in fields}


def is_routable(kind: str, field: str) -> bool:
    """Whether a field that a node declares takes and sends events."""
    declared = getattr(x3d, kind).FIELD_DECLARATIONS()
    return all(access() == "inputOutput" for name, _, _, access, *_ in declared if name == field)


class Field(NamedTuple):
    """A parameter, with the UNIT categories in which it is written."""

    parameter: Parameter
    units: tuple[str, ...] = ()


LENGTH, ANGLE, MASS, FORCE = ("length",), ("angle",), ("mass",), ("force",)
TORQUE = FORCE + LENGTH

SLEEP_FIELDS = {
    "autoDisable": Field(Parameter(Quantity.AUTO_DISABLE)),
    "disableTime": Field(Parameter(Quantity.SLEEP_TIME, 0)),
    "disableLinearSpeed": Field(Parameter(Quantity.SLEEP_LINEAR_SPEED, 0), LENGTH),
    "disableAngularSpeed": Field(Parameter(Quantity.SLEEP_ANGULAR_SPEED, 0), ANGLE),
}
WORLD_FIELDS = SLEEP_FIELDS | {
    "enabled": Field(Parameter(Quantity.ENABLED)),
    "iterations": Field(common.ITERATIONS),
    "errorCorrection": Field(Parameter(Quantity.ERROR_CORRECTION, 0, 1)),
    "constantForceMix": Field(Parameter(Quantity.CONSTANT_FORCE_MIX, 0)),
    "contactSurfaceThickness": Field(Parameter(Quantity.CONTACT_THICKNESS, 0), LENGTH),
    "maxCorrectionSpeed": Field(Parameter(Quantity.CORRECTION_SPEED, 0, inf, (-1,)), LENGTH),
}
BODY_FIELDS = SLEEP_FIELDS | {
    "linearDampingFactor": Field(Parameter(Quantity.LINEAR_DAMPING_FACTOR, 0, 1)),
    "angularDampingFactor": Field(Parameter(Quantity.ANGULAR_DAMPING_FACTOR, 0, 1)),
    "autoDamp": Field(Parameter(Quantity.AUTO_DAMP)),
    "finiteRotationAxis": Field(Parameter(Quantity.FINITE_ROTATION_AXIS)),
    "linearVelocity": Field(common.VELOCITY, LENGTH),
    "angularVelocity": Field(common.ANGULAR_VELOCITY, ANGLE),
    "forces": Field(Parameter(Quantity.FORCES), FORCE),
    "torques": Field(Parameter(Quantity.TORQUES), TORQUE),
    "useGlobalGravity": Field(common.FALLS),
}
CONTACT_FIELDS = {
    "bounce": Field(common.RESTITUTION),
    "frictionCoefficients": Field(common.DYNAMIC_FRICTION),
    "minBounceSpeed": Field(Parameter(Quantity.BOUNCE_SPEED, 0), LENGTH),
    "softnessConstantForceMix": Field(Parameter(Quantity.CONTACT_FORCE_MIX, 0, 1)),
    "softnessErrorCorrection": Field(Parameter(Quantity.CONTACT_ERROR_CORRECTION, 0, 1)),
    "slipFactors": Field(Parameter(Quantity.SLIP)),
    "surfaceSpeed": Field(Parameter(Quantity.SURFACE_SPEED), LENGTH),
}
# 3.15 is still a way to write pi.
_ANGLE = Field(Parameter(Quantity.ANGLE, -pi - 0.01, pi + 0.01, tolerated=True), ANGLE)
_SEPARATION = Field(Parameter(Quantity.SEPARATION, 0, tolerated=True), LENGTH)
JOINT_FIELDS = {
    **{
        f"stop{axis}{name}": Field(Parameter(Quantity[f"STOP{axis}_{quantity}"], 0, 1))
        for axis in ("", "1", "2", "3")
        for name, quantity in (
            ("Bounce", "BOUNCE"),
            ("ErrorCorrection", "ERROR_CORRECTION"),
        )
    },
    "stop1ConstantForceMix": Field(Parameter(Quantity.STOP1_FORCE_MIX, 0)),
    **dict.fromkeys(("minAngle", "maxAngle", "minAngle1", "maxAngle1"), _ANGLE),
    **dict.fromkeys(("minSeparation", "maxSeparation"), _SEPARATION),
    "suspensionErrorCorrection": Field(Parameter(Quantity.SUSPENSION_ERROR_CORRECTION, 0, 1)),
    "suspensionForce": Field(Parameter(Quantity.SUSPENSION_FORCE, 0), FORCE),
    "sliderForce": Field(Parameter(Quantity.SLIDER_FORCE, joint_kind="slider"), FORCE),
    "enabledAxes": Field(Parameter(Quantity.ENABLED_AXES, 0, 3)),
}
# Those of one axis, with `{}` in place of its number.
MOTOR_FIELDS = {
    "axis{}Torque": Field(Parameter(Quantity.TORQUE, joint_kind="motor"), TORQUE),
    "axis{}Angle": Field(
        replace(_ANGLE.parameter, quantity=Quantity.MOTOR_ANGLE, joint_kind="motor"), ANGLE
    ),
}
WHEEL_FIELDS = {
    "desiredAngularVelocity{}": Field(
        replace(common.TARGET_VELOCITY, joint_kind="double-hinge"), ANGLE
    ),
    "maxTorque{}": Field(Parameter(Quantity.MAX_FORCE, 0, joint_kind="double-hinge"), TORQUE),
}
GRAVITY, SWITCHES = "gravity", "appliedParameters"
APPLIED = Parameter(Quantity.APPLIED_PARAMETERS)
_TABLES = (WORLD_FIELDS, BODY_FIELDS, CONTACT_FIELDS, JOINT_FIELDS, MOTOR_FIELDS, WHEEL_FIELDS)

DIALECT = Dialect(
    name="X3D",
    relative_masses=True,
    constant_inertia=True,
    joins_world=False,
    free_when_reversed=("slide",),
    full_turn_is_free=True,
    signs_disputed=True,
    fields=[
        (GRAVITY, common.GRAVITY),
        (SWITCHES, APPLIED),
        *((name, field.parameter) for table in _TABLES for name, field in table.items()),
    ],
    joint_kinds=JOINT_KINDS.values(),
    remedies=Remedies(state_inertia="give each body an inertia or a massDensityModel."),
)
