"""What UsdPhysics and the vendors' schemas define. The vendors' plugins are not needed."""

from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from rigidlint.scene import Dialect, JointKind, Parameter, Quantity, Remedies
from rigidlint.scene.engines import NEWTON, PHYSX
from rigidlint_adapters.common import actuators, mujoco_fields
from rigidlint_adapters.common import parameters as common

PHYSICS_PREFIXES = ("physics", "physx", "newton", "mjc", "drive:", "limit:")
ENGINES = {"physx": "PhysX", "newton": "Newton", "mjc": "MuJoCo", "urdf": "URDF"}

BODY = "PhysicsRigidBodyAPI"
COLLISION = "PhysicsCollisionAPI"
MESH_COLLISION = "PhysicsMeshCollisionAPI"
MASS = "PhysicsMassAPI"
MATERIAL = "PhysicsMaterialAPI"
ARTICULATION = "PhysicsArticulationRootAPI"
FILTERED_PAIRS = "PhysicsFilteredPairsAPI"
SITES = ("MjcSiteAPI", "NewtonSiteAPI")
ACTUATOR, TENDON = "MjcActuator", "MjcTendon"

# With their vendor's plugin, these bring core schemas with them.
IMPLIED = {
    "MjcCollisionAPI": (COLLISION,),
    "MjcEqualityJointAPI": ("NewtonMimicAPI",),
    "NewtonMassAPI": (MASS,),
    "NewtonCollisionAPI": (COLLISION,),
    "NewtonMeshCollisionAPI": (COLLISION, MESH_COLLISION),
    "NewtonSDFCollisionAPI": (COLLISION,),
    "NewtonMaterialAPI": (MATERIAL,),
    "NewtonMPMMaterialAPI": (MATERIAL,),
    "NewtonArticulationRootAPI": (ARTICULATION,),
}

JOINT_KINDS: dict[str, JointKind] = {
    "PhysicsFixedJoint": "fixed",
    "PhysicsRevoluteJoint": "hinge",
    "PhysicsPrismaticJoint": "slider",
    "PhysicsSphericalJoint": "ball",
    "PhysicsDistanceJoint": "distance",
    "PhysicsJoint": "generic",
}


class Field(NamedTuple):
    """A parameter, with the powers of the stage's units in which it is written."""

    parameter: Parameter
    length: int = 0
    mass: int = 0
    degrees: int = 0


class AxisField(NamedTuple):
    """Likewise in powers of an axis's effort and coordinate, which depend on its motion."""

    parameter: Parameter
    effort: int = 0
    coordinate: int = 0
    in_degrees: bool = True


def _ranged(quantity: Quantity, low: float = 0, high: float = inf, *sentinels: float) -> Parameter:
    return Parameter(quantity, low, high, sentinels)


def _owned(name: str, parameter: Parameter) -> Parameter:
    engine = next((engine for prefix, engine in ENGINES.items() if name.startswith(prefix)), "")
    return replace(parameter, engine=engine)


_FIELDS = {
    "physics:velocity": Field(common.VELOCITY, length=1),
    "physics:angularVelocity": Field(common.ANGULAR_VELOCITY, degrees=1),
    "physics:staticFriction": Field(common.STATIC_FRICTION),
    "physics:dynamicFriction": Field(common.DYNAMIC_FRICTION),
    "physics:restitution": Field(common.RESTITUTION),
    "physics:breakForce": Field(_ranged(Quantity.BREAK_FORCE, 0, inf, inf), 1, 1),
    "physics:breakTorque": Field(_ranged(Quantity.BREAK_TORQUE, 0, inf, inf), 2, 1),
    "physxRigidBody:linearDamping": Field(_ranged(Quantity.LINEAR_DAMPING)),
    "physxRigidBody:angularDamping": Field(_ranged(Quantity.ANGULAR_DAMPING)),
    "physxRigidBody:lockedPosAxis": Field(_ranged(Quantity.LOCKED_SLIDES, 0, 7)),
    "physxRigidBody:lockedRotAxis": Field(_ranged(Quantity.LOCKED_TURNS, 0, 7)),
    "physxRigidBody:cfmScale": Field(_ranged(Quantity.CFM_SCALE, 0, 1)),
    "physxRigidBody:maxDepenetrationVelocity": Field(
        _ranged(Quantity.DEPENETRATION_SPEED, 0, inf, inf), 1
    ),
    **{
        f"{owner}:{name}": field
        for owner in ("physxRigidBody", "physxArticulation")
        for name, field in {
            "solverPositionIterationCount": Field(_ranged(Quantity.ITERATIONS, 1, 255)),
            "solverVelocityIterationCount": Field(_ranged(Quantity.VELOCITY_ITERATIONS, 0, 255)),
            "sleepThreshold": Field(_ranged(Quantity.SLEEP_ENERGY), length=2),
            "stabilizationThreshold": Field(_ranged(Quantity.STABILIZATION_ENERGY), length=2),
        }.items()
    },
    "physxScene:minPositionIterationCount": Field(
        _ranged(Quantity.MIN_POSITION_ITERATIONS, 1, 255)
    ),
    "physxScene:maxPositionIterationCount": Field(
        _ranged(Quantity.MAX_POSITION_ITERATIONS, 1, 255)
    ),
    "physxScene:minVelocityIterationCount": Field(
        _ranged(Quantity.MIN_VELOCITY_ITERATIONS, 0, 255)
    ),
    "physxScene:maxVelocityIterationCount": Field(
        _ranged(Quantity.MAX_VELOCITY_ITERATIONS, 0, 255)
    ),
    "physxScene:maxBiasCoefficient": Field(_ranged(Quantity.MAX_BIAS, 0, inf, inf)),
    "physxScene:timeStepsPerSecond": Field(replace(common.STEP_RATE, default=60)),
    "physxCollision:restOffset": Field(_ranged(Quantity.REST_OFFSET, -inf, inf, -inf), length=1),
    "physxCollision:contactOffset": Field(_ranged(Quantity.CONTACT_OFFSET, 0, inf, -inf), length=1),
    "newton:maxSolverIterations": Field(_ranged(Quantity.ITERATIONS, 0, inf, -1)),
    "newton:timeStepsPerSecond": Field(Parameter(Quantity.STEP_RATE, 1, default=1000)),
    "newton:contactMargin": Field(_ranged(Quantity.CONTACT_MARGIN), length=1),
    "newton:contactGap": Field(_ranged(Quantity.CONTACT_GAP, 0, inf, -inf), length=1),
    "newton:maxHullVertices": Field(_ranged(Quantity.HULL_CORNERS, 0, inf, -1)),
    "newton:contactStiffness": Field(_ranged(Quantity.CONTACT_STIFFNESS, 0, inf, -inf), mass=1),
    "newton:contactDamping": Field(_ranged(Quantity.CONTACT_DAMPING, 0, inf, -inf), mass=1),
    "physxMaterial:compliantContactStiffness": Field(_ranged(Quantity.CONTACT_STIFFNESS), mass=1),
    "physxMaterial:compliantContactDamping": Field(_ranged(Quantity.CONTACT_DAMPING), mass=1),
    "physxMaterial:frictionCombineMode": Field(Parameter(Quantity.FRICTION_COMBINATION)),
    "physxMaterial:restitutionCombineMode": Field(Parameter(Quantity.RESTITUTION_COMBINATION)),
    "mjc:body:gravcomp": Field(Parameter(Quantity.GRAVITY_COMPENSATION)),
    "mjc:gravcomp": Field(Parameter(Quantity.GRAVITY_COMPENSATION)),
    "newton:torsionalFriction": Field(common.TORSIONAL_FRICTION),
    "newton:rollingFriction": Field(common.ROLLING_FRICTION),
    "newton:kamino:constraints:alpha": Field(_ranged(Quantity.KAMINO_ALPHA, 0, 1)),
    "newton:kamino:constraints:beta": Field(_ranged(Quantity.KAMINO_BETA, 0, 1)),
    "newton:kamino:constraints:gamma": Field(_ranged(Quantity.KAMINO_GAMMA, 0, 1)),
    "newton:xpbd:rigidContactRelaxation": Field(_ranged(Quantity.XPBD_CONTACT_RELAXATION, 0, 1)),
    "newton:xpbd:jointLinearRelaxation": Field(_ranged(Quantity.XPBD_LINEAR_RELAXATION, 0, 1)),
    "newton:xpbd:jointAngularRelaxation": Field(_ranged(Quantity.XPBD_ANGULAR_RELAXATION, 0, 1)),
    "newton:xpbd:jointLinearCompliance": Field(_ranged(Quantity.XPBD_LINEAR_COMPLIANCE)),
    "newton:xpbd:jointAngularCompliance": Field(_ranged(Quantity.XPBD_ANGULAR_COMPLIANCE)),
    "mjc:option:iterations": Field(common.ITERATIONS),
    "mjc:option:timestep": Field(_ranged(Quantity.TIME_STEP, common.ABOVE_ZERO)),
    "mjc:torsionalfriction": Field(common.TORSIONAL_FRICTION),
    "mjc:rollingfriction": Field(common.ROLLING_FRICTION),
}
FIELDS = {name: f._replace(parameter=_owned(name, f.parameter)) for name, f in _FIELDS.items()}
MATERIAL_DENSITY = Field(_ranged(Quantity.DENSITY), -3, 1)

AXIS_NAMES = ("angular", "linear", "distance", "transX", "transY", "transZ", "rotX", "rotY", "rotZ")
# Under `drive:<axis>:physics:`.
DRIVE_FIELDS = {
    "stiffness": AxisField(common.STIFFNESS, 1, -1),
    "damping": AxisField(common.DRIVE_DAMPING, 1, -1),
    "maxForce": AxisField(common.MAX_FORCE, 1),
    "targetPosition": AxisField(common.TARGET, 0, 1),
    "targetVelocity": AxisField(common.TARGET_VELOCITY, 0, 1),
}
DRIVES_ACCELERATION = Parameter(Quantity.DRIVES_ACCELERATION)

# These apply to every free axis of their joint.
_AXIS_FIELDS = {
    "newton:damping": AxisField(common.DAMPING, 1, -1),
    "newton:friction": AxisField(common.FRICTION, 1),
    "newton:armature": AxisField(common.ARMATURE, 1, -1, in_degrees=False),
    "newton:velocityLimit": AxisField(common.SPEED_LIMIT, 0, 1),
    "physxJoint:armature": AxisField(common.ARMATURE, 1, -1, in_degrees=False),
    "physxJoint:maxJointVelocity": AxisField(common.SPEED_LIMIT, 0, 1),
    "physxJoint:jointFriction": AxisField(_ranged(Quantity.FRICTION_COEFFICIENT)),
    "mjc:damping": AxisField(common.DAMPING, 1, -1, in_degrees=False),
    "mjc:stiffness": AxisField(common.SPRING, 1, -1, in_degrees=False),
    "mjc:armature": AxisField(common.ARMATURE, 1, -1, in_degrees=False),
    "mjc:frictionloss": AxisField(common.FRICTION, 1),
    "urdf:limit:effort": AxisField(common.EFFORT_LIMIT, 1),
}
AXIS_FIELDS = {
    name: field._replace(parameter=_owned(name, field.parameter))
    for name, field in _AXIS_FIELDS.items()
}

# Under `physxJointAxis:<axis>:`.
PHYSX_AXIS_FIELDS = {
    "dynamicFrictionEffort": AxisField(_owned("physx", common.FRICTION), 1),
    "viscousFrictionCoefficient": AxisField(_owned("physx", common.DAMPING), 1, -1),
    "armature": AxisField(_owned("physx", common.ARMATURE), 1, -1, in_degrees=False),
    "maxJointVelocity": AxisField(_owned("physx", common.SPEED_LIMIT), 0, 1),
}

# These are read by code of their own.
GRAVITY = "physics:gravityMagnitude"
NO_GRAVITY = "physxRigidBody:disableGravity"
DRIVE_TYPE = "type"
SPRING_REST = "mjc:springref"
MIMIC_RATIO, MIMIC_OFFSET = "newton:mimicCoef1", "newton:mimicCoef0"
FILTER_TARGETS = "physics:filteredPairs"
PHYSICS_BINDING = "material:binding:physics"
EFFORT_RANGE = {  # its larger end, and its middle
    "mjc:actuatorfrcrange:max": _owned("mjc", common.EFFORT_LIMIT),
    "mjc:actuatorfrcrange:min": _owned("mjc", common.EFFORT_OFFSET),
}
# MuJoCo's own tables, by the prefix of their names.
MUJOCO_TABLES = (
    ("mjc:option:", mujoco_fields.OPTION_FIELDS),
    ("mjc:flag:", mujoco_fields.FLAG_FIELDS),
    ("mjc:", mujoco_fields.CONTACT_FIELDS),
    ("mjc:", mujoco_fields.JOINT_FIELDS | mujoco_fields.EQUALITY_FIELDS),
    ("mjc:", mujoco_fields.TENDON_FIELDS),
    ("mjc:", mujoco_fields.ACTUATOR_FIELDS),
    ("mjc:", actuators.DRIVE_FIELDS | {"ref": actuators.ZERO}),
)
SINGLE_FIELDS = {
    **EFFORT_RANGE,
    GRAVITY: common.GRAVITY,
    NO_GRAVITY: common.FALLS,
    DRIVE_TYPE: DRIVES_ACCELERATION,
    SPRING_REST: _owned(SPRING_REST, common.REST),
    MIMIC_RATIO: common.MIMIC_RATIO,
    MIMIC_OFFSET: common.MIMIC_OFFSET,
    FILTER_TARGETS: common.COLLISION_FILTER,
    "physics:density": MATERIAL_DENSITY.parameter,
}

DIALECT = Dialect(
    name="USD",
    zero_mass="unset",
    gravity_follows_up=True,
    needs_length_unit=True,
    engines=(PHYSX, NEWTON),
    has_kinematic=True,
    fields=[
        *((name, field.parameter) for name, field in FIELDS.items()),
        *((name, field.parameter) for name, field in (DRIVE_FIELDS | AXIS_FIELDS).items()),
        *((name, field.parameter) for name, field in PHYSX_AXIS_FIELDS.items()),
        *SINGLE_FIELDS.items(),
        *(
            (prefix + name, _owned(prefix, parameter))
            for prefix, table in MUJOCO_TABLES
            for name, parameter in table.items()
        ),
    ],
    joint_kinds=JOINT_KINDS.values(),
    remedies=Remedies(
        convex_mesh="apply MeshCollisionAPI and choose convexHull, convexDecomposition or sdf.",
        engines_agree="make them agree. physics:, physx and newton: angles are in degrees, and "
        "mjc: angles in radians.",
    ),
)
