"""What UsdPhysics and the vendors' schemas define. The vendors' plugins are not needed."""

from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from rigidlint.scene import Dialect, JointKind, Parameter, Topic
from rigidlint_adapters.common import parameters as common

DIALECT = Dialect(
    name="USD",
    zero_mass="unset",
    gravity_follows_up=True,
    needs_length_unit=True,
    needs_convex=True,
    has_kinematic=True,
    quantities=common.JOINT_QUANTITIES
    | {"static-friction", "dynamic-friction", "restitution", "iterations", "step-rate"}
    | {"velocity", "angular-velocity", "target-velocity", "target", "break-force", "break-torque"}
    | {"falls", "filters", "linear-damping", "angular-damping"},
)

PHYSICS_PREFIXES = ("physics", "physx", "newton", "mjc", "drive:", "limit:")
ENGINES = {"physx": "PhysX", "newton": "Newton", "mjc": "MuJoCo", "urdf": "URDF"}

BODY = "PhysicsRigidBodyAPI"
COLLISION = "PhysicsCollisionAPI"
MESH_COLLISION = "PhysicsMeshCollisionAPI"
MASS = "PhysicsMassAPI"
MATERIAL = "PhysicsMaterialAPI"
ARTICULATION = "PhysicsArticulationRootAPI"
FILTERED_PAIRS = "PhysicsFilteredPairsAPI"

# With Newton's plugin, these bring core schemas with them.
IMPLIED = {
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


def _solver(quantity: str, low: float = 0, high: float = inf, *sentinels: float) -> Parameter:
    return Parameter(quantity, "solver", low, high, sentinels)


def _amount(quantity: str, topic: Topic, *sentinels: float) -> Parameter:
    return Parameter(quantity, topic, 0, sentinels=sentinels)


def _owned(name: str, parameter: Parameter) -> Parameter:
    engine = next((engine for prefix, engine in ENGINES.items() if name.startswith(prefix)), "")
    return replace(parameter, engine=engine)


_FIELDS = {
    "physics:velocity": Field(common.VELOCITY, length=1),
    "physics:angularVelocity": Field(common.ANGULAR_VELOCITY, degrees=1),
    "physics:staticFriction": Field(common.STATIC_FRICTION),
    "physics:dynamicFriction": Field(common.DYNAMIC_FRICTION),
    "physics:restitution": Field(common.RESTITUTION),
    "physics:breakForce": Field(_amount("break-force", "joint", inf), 1, 1),
    "physics:breakTorque": Field(_amount("break-torque", "joint", inf), 2, 1),
    "physxRigidBody:linearDamping": Field(_amount("linear-damping", "body")),
    "physxRigidBody:angularDamping": Field(Parameter("angular-damping", "body", 0, default=0.05)),
    "physxRigidBody:cfmScale": Field(_solver("cfm-scale", 0, 1)),
    "physxRigidBody:maxDepenetrationVelocity": Field(
        _solver("depenetration-speed", 0, inf, inf), 1
    ),
    **{
        f"{owner}:{name}": field
        for owner in ("physxRigidBody", "physxArticulation")
        for name, field in {
            "solverPositionIterationCount": Field(_solver("iterations", 1, 255)),
            "solverVelocityIterationCount": Field(_solver("velocity-iterations", 0, 255)),
            "sleepThreshold": Field(_solver("sleep-energy"), length=2),
            "stabilizationThreshold": Field(_solver("stabilization-energy"), length=2),
        }.items()
    },
    **{
        f"physxScene:{bound}{kind}IterationCount": Field(
            _solver(f"{bound}-{kind.lower()}-iterations", low, 255)
        )
        for bound in ("min", "max")
        for kind, low in (("Position", 1), ("Velocity", 0))
    },
    "physxScene:maxBiasCoefficient": Field(_solver("max-bias", 0, inf, inf)),
    "physxScene:timeStepsPerSecond": Field(common.STEP_RATE),
    "physxCollision:restOffset": Field(_solver("rest-offset", -inf, inf, -inf), length=1),
    "physxCollision:contactOffset": Field(_solver("contact-offset", 0, inf, -inf), length=1),
    "newton:maxSolverIterations": Field(_solver("iterations", 0, inf, -1)),
    "newton:timeStepsPerSecond": Field(_solver("step-rate", 1)),
    "newton:contactMargin": Field(_solver("contact-margin"), length=1),
    "newton:contactGap": Field(_solver("contact-gap", 0, inf, -inf), length=1),
    "newton:torsionalFriction": Field(_amount("torsional-friction", "material")),
    "newton:rollingFriction": Field(_amount("rolling-friction", "material")),
    **{
        f"newton:kamino:constraints:{name}": Field(_solver(f"kamino-{name}", 0, 1))
        for name in ("alpha", "beta", "gamma")
    },
    **{
        f"newton:xpbd:{name}Relaxation": Field(_solver(f"xpbd-{name}-relaxation", 0, 1))
        for name in ("rigidContact", "jointLinear", "jointAngular")
    },
    **{
        f"newton:xpbd:{name}Compliance": Field(_solver(f"xpbd-{name}-compliance"))
        for name in ("jointLinear", "jointAngular")
    },
    "mjc:option:iterations": Field(common.ITERATIONS),
    "mjc:option:timestep": Field(_solver("time-step", common.ABOVE_ZERO)),
    "mjc:torsionalfriction": Field(_amount("torsional-friction", "material")),
    "mjc:rollingfriction": Field(_amount("rolling-friction", "material")),
}
FIELDS = {name: f._replace(parameter=_owned(name, f.parameter)) for name, f in _FIELDS.items()}
MATERIAL_DENSITY = Field(Parameter("density", "material", 0, unit="kg/m³"), -3, 1)

AXIS_NAMES = ("angular", "linear", "distance", "transX", "transY", "transZ", "rotX", "rotY", "rotZ")
# Under `drive:<axis>:physics:`.
DRIVE_FIELDS = {
    "stiffness": AxisField(common.STIFFNESS, 1, -1),
    "damping": AxisField(common.DRIVE_DAMPING, 1, -1),
    "maxForce": AxisField(common.MAX_FORCE, 1),
    "targetPosition": AxisField(common.TARGET, 0, 1),
    "targetVelocity": AxisField(common.TARGET_VELOCITY, 0, 1),
}
DRIVES_ACCELERATION = Parameter("drives-acceleration", "joint")

# These apply to every free axis of their joint.
_AXIS_FIELDS = {
    "newton:damping": AxisField(common.DAMPING, 1, -1),
    "newton:friction": AxisField(common.FRICTION, 1),
    "newton:armature": AxisField(common.ARMATURE, 1, -1, in_degrees=False),
    "newton:velocityLimit": AxisField(common.SPEED_LIMIT, 0, 1),
    "physxJoint:armature": AxisField(common.ARMATURE, 1, -1, in_degrees=False),
    "physxJoint:maxJointVelocity": AxisField(common.SPEED_LIMIT, 0, 1),
    "physxJoint:jointFriction": AxisField(_amount("friction-coefficient", "joint")),
    "mjc:damping": AxisField(common.DAMPING, 1, -1, in_degrees=False),
    "mjc:stiffness": AxisField(common.SPRING, 1, -1, in_degrees=False),
    "mjc:armature": AxisField(common.ARMATURE, 1, -1, in_degrees=False),
    "mjc:frictionloss": AxisField(common.FRICTION, 1),
    "mjc:actuatorfrcrange:max": AxisField(common.EFFORT_LIMIT, 1),
    "urdf:limit:effort": AxisField(common.EFFORT_LIMIT, 1),
}
AXIS_FIELDS = {
    name: field._replace(parameter=_owned(name, field.parameter))
    for name, field in _AXIS_FIELDS.items()
}
