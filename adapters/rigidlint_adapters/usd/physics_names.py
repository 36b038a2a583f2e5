"""Which of a prim's names are physics. A vendor's are known by their namespace, not one by one."""

import re
from functools import cache
from typing import NamedTuple

from rigidlint.scene.spelling import nearest
from rigidlint_adapters.usd import schema

# An engine's namespace, or "physics" in any part of a name, as in `drive:angular:physics:damping`.
PHYSICS = re.compile(
    r"(?i)^(newton|mjc(?!f:)|urdf|drake|warp:|bullet:|Isaac(SurfaceGripper|AttachmentPoint))"
    r"|physics|physx"
)
NOT_PHYSICS = re.compile(
    r"""(?ix)
      ^(primvars|inputs|outputs|ui|semantics?|xformOp)[:A-Z]   # looks and bookkeeping
    | ^isaac(?!SurfaceGripper|AttachmentPoint)
    | ^mjc:(compiler:(\w*dir|stripPath|discardVisual)|flag:(sensor|energy|fwdinv)|rgba|width)
    | ^(physx(ContactReport|ResidualReporting|TriggerState|Camera|\w*Camera)|\w*Sensor)   # sensors
    | ^physxCookedData | ^(mjc|newton)(Site|Imageable)API
    | ^urdf:(calibration|gazebo|transmission|material|sensor|ros2_control)
    """
)
BINDING = re.compile(r"material:binding(:collection)?:physics")  # read through UsdShade

EXAMINED_TYPES = frozenset(
    {*schema.JOINT_KINDS, "PhysicsScene", "PhysicsCollisionGroup", schema.ACTUATOR, schema.TENDON}
)
ROLES = frozenset(
    {schema.BODY, schema.COLLISION, schema.MESH_COLLISION, schema.MASS}
    | {schema.MATERIAL, schema.ARTICULATION, schema.FILTERED_PAIRS}
)
CORE_SCHEMAS = {"PhysicsDriveAPI", "PhysicsLimitAPI"}.union(
    name for name in ROLES | EXAMINED_TYPES if name.startswith("Physics")
)
# These were written on purpose. Editors leave others, such as velocities, on any prim.
TELLING = (
    *("physics:mass", "physics:density", "physics:diagonalInertia", "physics:body"),
    *("physics:staticFriction", "physics:dynamicFriction", "physics:gravityMagnitude"),
    *("physics:collisionEnabled", "physics:rigidBodyEnabled", "physics:approximation"),
)
# Applying one of these does nothing but make room for attributes, which are judged one by one.
CARRIERS = re.compile(
    r"""(?x)
      Physics(Drive|Limit|JointState)API:\w+
    | Physx(Scene|RigidBody|Articulation|Collision|Material|Joint|JointAxis|MimicJoint|Limit
           |PhysicsDistanceJoint|ConvexHullCollision|ConvexDecompositionCollision
           |SDFMeshCollision|SphereFillCollision|TriangleMeshCollision
           |TriangleMeshSimplificationCollision)API(:\w+)?
    | Newton(Scene|ArticulationRoot|Joint|Mass|Collision|MeshCollision|Material|Mimic)API
    | Mjc(Scene|Collision|MeshCollision|Joint|Material|Equality(Connect|Weld|Joint)?)API
    """
)


class PhysicsNames(NamedTuple):
    properties: frozenset[str]
    schemas: tuple[tuple[str, str], ...]  # those that are not examined, each with its state
    misspelt: tuple[tuple[str, str], ...]  # schemas that do not exist, each with the one meant
    without_schema: str | None  # an attribute of UsdPhysics on a prim that has no physics schema
    orphans: frozenset[str]  # PhysX attributes without their schema
    has_newton: bool
    has_mujoco: bool


def is_physics(name: str) -> bool:
    return bool(PHYSICS.search(name) and not NOT_PHYSICS.search(name))


@cache
def meant_schema(name: str) -> str | None:
    """The schema of UsdPhysics that this name was meant to be, if it is a slip."""
    plain = name.partition(":")[0]
    if plain in CORE_SCHEMAS or plain in ("Scene", "Joint", ""):
        return None
    # Another vendor's schema may differ from a core one in little but its prefix.
    if re.match(r"(?i)physx|newton|mjc|omni|tensor|isaac", plain):
        return None
    spellings = (plain, f"Physics{plain}", plain.removeprefix("Usd"))
    return next(
        filter(None, (nearest(text, CORE_SCHEMAS, cutoff=0.94) for text in spellings)), None
    )


def carrier_of(name: str) -> str:
    """`physxScene:solverType` belongs to PhysxSceneAPI, and PhysX passes it over without."""
    return f"P{name.partition(':')[0][1:]}API"


def orphans_among(properties: frozenset[str], apis: frozenset[str]) -> frozenset[str]:
    applied = {api.partition(":")[0] for api in apis}
    return frozenset(
        name
        for name in properties
        if name.startswith("physx") and CARRIERS.fullmatch(api := carrier_of(name))
        if api not in applied
    )


@cache
def physics_names(kind: str, apis: frozenset[str], authored: frozenset[str]) -> PhysicsNames:
    """Most prims repeat another's names, so this is cached."""
    properties = frozenset(
        name for name in authored if ":" in name and is_physics(name) and not BINDING.match(name)
    )
    if kind != schema.ACTUATOR:  # which its group can switch off; elsewhere that is a look
        properties -= {"mjc:group"}
    orphans = orphans_among(properties, apis)
    meant = {name for name in (kind, *apis) if is_physics(name) or meant_schema(name)}
    unknown = [api for api in (meant & apis) - ROLES if not CARRIERS.fullmatch(api)]
    schemas = [
        *([(kind, "defined")] if kind in meant - EXAMINED_TYPES else []),
        *((api, "applied") for api in sorted(unknown)),
        *((api, "missing") for api in sorted(set(map(carrier_of, orphans)))),
    ]
    misspelt = tuple((name, guess) for name in sorted(meant) if (guess := meant_schema(name)))
    core = (name for name in sorted(properties) if name.startswith(TELLING) and not meant)
    vendors = (
        any(name.lower().startswith(prefix) for name in (*properties, *apis, kind))
        for prefix in ("newton", "mjc")
    )
    return PhysicsNames(properties, tuple(schemas), misspelt, next(core, None), orphans, *vendors)
