"""Which attributes each engine passes over, and a scene without them."""

import re
from functools import cache, partial

from msgspec.structs import replace

from rigidlint.scene import Axis, Engine, Entity, ReadIssue, ReadIssueKind, Scene
from rigidlint.scene.engines import MUJOCO, NEWTON, PHYSX
from rigidlint_adapters.usd.schema import ACTUATOR, ENGINES

# Each matches the start of an attribute's name, or of a schema's, in any letter case.
IGNORED = {
    # Since 0.7 it no longer parses PhysxJointAPI.
    PHYSX: r"""urdf | mjc | physxJoint(:|API)
        | newton(?!:(damping|armature|friction|velocityLimit|contactMargin|contactGap|mimic
                    |selfCollisionEnabled|gravityEnabled|maxHullVertices|timeStepsPerSecond))""",
    # With its resolvers for the other two, as Isaac Lab runs it.
    NEWTON: r"""urdf | mjc:(compiler|inertia|body:)
        | physx(?!Articulation:enabledSelf|Collision:|Convex|Deformable|Limit|MimicJoint|SDF
                  |Joint:(armature|maxJointVelocity)|Material:compliant|RigidBody:disableGravity
                  |Scene:(timeSteps|maxVelocityIteration))""",
    MUJOCO: r"""urdf | physx | mjc:(body:)?gravcomp | drive: | state:
        | physics:(restitution|staticFriction|break|velocity|angularVelocity)
        | newton(?!:(damping|armature|friction|contactMargin|contactGap|contactAdhesion|mimic
                    |gravityEnabled|inertia|massModel|maxHullVertices|maxSolverIterations
                    |timeStepsPerSecond|rollingFriction|torsionalFriction))""",
}
MUJOCO_TREE_JOINTS = ("fixed", "hinge", "slider")


@cache
def is_read_by(engine: Engine | None, name: str) -> bool:
    return not (engine and re.match(IGNORED[engine], name, re.VERBOSE | re.IGNORECASE))


def set_aside_settings(holder: Entity | Axis, engine: Engine) -> None:
    """What actuators add up to has no attribute, and goes by the name of their type."""
    settings, holder.settings = holder.settings, []
    for setting in settings:
        name = setting.value.field
        name = (
            ACTUATOR if setting.parameter.engine and not name.startswith(tuple(ENGINES)) else name
        )
        if is_read_by(engine, name):
            holder.settings.append(setting)
        else:
            holder.idle += (replace(setting, value=replace(setting.value, field=name)),)


def drop_what_mujoco_lacks(scene: Scene) -> None:
    for joint in scene.joints:
        if joint.enabled and not joint.closes_loop and joint.kind not in MUJOCO_TREE_JOINTS:
            detail = f"MuJoCo's USD loader makes no {joint.kind} joint, except to close a loop."
            remedy = "use revolute and prismatic joints."
            scene.read_issues.append(
                ReadIssue(
                    ReadIssueKind.DROPPED,
                    joint,
                    detail,
                    remedy,
                    engines=(MUJOCO,),
                    shared_cause=remedy,
                )
            )


def set_aside_ignored(scene: Scene, engine: Engine) -> None:
    """Call once all of the stage is read, so that those values are still known and checked."""
    scene.reads = reads = partial(is_read_by, engine)
    axes = [axis for joint in scene.joints for axis in joint.axes]
    entities = (*scene.worlds, *scene.bodies, *scene.colliders, *scene.materials, *scene.joints)
    holders: list[Entity | Axis] = [*entities, *scene.articulations, *axes]
    for holder in (holder for holder in holders if holder.settings):
        set_aside_settings(holder, engine)
    for joint in scene.joints:
        joint.mimics = [mimic for mimic in joint.mimics if reads(str(mimic.field))]
    for axis in axes:
        axis.state = axis.state if axis.state and reads(axis.state.field) else None
    scene.unexamined = [item for item in scene.unexamined if reads(item.name)]
    if engine is PHYSX:
        scene.actuators, scene.tendons = [], []
        for axis in axes:
            axis.commands = []
    if engine is MUJOCO:
        drop_what_mujoco_lacks(scene)
