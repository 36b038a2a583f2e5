"""Rules about whether a joint can go where it is meant to."""

from __future__ import annotations

from math import isfinite, radians
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import quote
from rigidlint.rules.examples import HINGE, mjcf, urdf, usd_adding, x3d_adding
from rigidlint.rules.joint_frames import ANGLE_TOLERANCE, DISTANCE_TOLERANCE, shown
from rigidlint.rules.joints import joint_rule
from rigidlint.rules.shared import breaking, in_articulation
from rigidlint.scene import Axis, Joint, Quantity, Scene, Trait, first_value

if TYPE_CHECKING:
    from rigidlint.physics import Physics

# Servos often reach past the stops on purpose, so only a range that all but misses is a fault.
LEAST_SHARED = 0.05
# A servo sags under gravity, and keyframes allow for that by some degrees.
KEYFRAME_SHARE = 0.2
KEYFRAME_GAP = {"turn": 0.35, "slide": 0.05}

LIMITS_IN_DOUBT = ("joint-limits-inverted", "joint-limits-units", "field-invalid")
KEY = '...\n<keyframe><key qpos="1" ctrl="{}"/></keyframe>'


def slack(axis: Axis) -> float:
    return radians(ANGLE_TOLERANCE) if axis.motion == "turn" else DISTANCE_TOLERANCE


def span(axis: Axis, lower: float, upper: float) -> str:
    return f"{shown(axis, lower)} to {shown(axis, upper)}"


def locked_in_articulation(scene: Scene, physics: Physics, joint: Joint) -> Faults:
    graph = physics.graph
    body = next(body for body in joint.bodies if body.enabled)
    if graph.world_joints.get(graph.trees[body]) == [joint]:
        root = graph.articulation_of(body)
        if root and not root.root:
            yield from breaking(
                in_articulation(scene, physics, joint, Trait.FIXES_JOINTED_BASE),
                joint,
                "It joins an articulation to the world, so {} takes it for a fixed base, and it "
                "never moves.",
                "put a body that is fixed to the world before the joint.",
            )
            return
    if joint.kind == "generic" and any(axis.motion == "slide" for axis in joint.axes):
        yield from breaking(
            in_articulation(scene, physics, joint, Trait.LOCKS_GENERIC_SLIDES),
            joint,
            "It is a generic joint that can slide. In an articulation, {} locks every slide.",
            "use a prismatic joint for each slide.",
        )
    axis = joint.axes[0]
    if joint.kind in ("hinge", "slider") and bool(axis.lower) != bool(axis.upper):
        yield from breaking(
            in_articulation(scene, physics, joint, Trait.LOCKS_HALF_OPEN_RANGES),
            joint,
            "It has one limit only. In an articulation, {} logs an error and freezes the joint.",
            "give it both limits.",
            axis.lower or axis.upper,
        )


@joint_rule(
    "warning",
    usd_adding(HINGE, "float physics:upperLimit = 90\n%", "", "float physics:lowerLimit = -90"),
    urdf('lower="-1" upper="1" ', ""),
    yields_to=("joint-body-missing", *LIMITS_IN_DOUBT),
)
def joint_immobile(scene: Scene, physics: Physics) -> Faults:
    """A joint has a freedom in which it cannot move.

    Its limits are equal, which a URDF limit without lower and upper is. In an articulation, PhysX
    also locks a joint with one limit, the slides of a generic joint, and the joint to the world
    unless the root is on a body.
    """
    for joint in (joint for joint in physics.graph.joints if joint.axes):
        if joint in physics.graph.articulated:
            yield from locked_in_articulation(scene, physics, joint)
        axis = joint.axes[0]
        is_single = joint.kind in ("hinge", "slider")
        if is_single and axis.lower and axis.upper and axis.lower.si == axis.upper.si:
            hint = "give it a range, or make it a fixed joint."
            message = f"Its range is {span(axis, axis.lower.si, axis.upper.si)}, so it cannot move."
            yield Fault(joint, message, hint, axis.upper, shared_cause=hint)


@joint_rule(
    "warning",
    mjcf('kp="100"', '... ctrlrange="2 3"', '... ctrlrange="-1 1"'),
    yields_to=(*LIMITS_IN_DOUBT, "joint-immobile"),
)
def target_outside_limits(scene: Scene, physics: Physics) -> Faults:
    """A drive's target, a servo's control range or a soft limit lies beyond its joint's limits.

    A range is at fault if it shares under a twentieth of itself or of the joint's range with that.
    """
    for joint, axis in physics.frames.axes:
        lower, upper = physics.limit_range(axis)
        if not (joint.enabled and isfinite(upper - lower) and lower < upper):
            continue
        target = first_value(axis.settings, Quantity.TARGET)
        if (
            target
            and isfinite(target.si)
            and not axis.commands
            and not lower - slack(axis) <= target.si <= upper + slack(axis)
            and physics.effect(axis, Quantity.STIFFNESS).amount > 0
        ):
            message = (
                f"{quote(target)} is outside its range, {span(axis, lower, upper)}, so the drive "
                "pushes against a stop."
            )
            yield Fault(joint, message, "move the target within the limits.", target)
        for command in axis.commands:
            shared = min(upper, command.upper) - max(lower, command.lower)
            if shared <= LEAST_SHARED * max(min(upper - lower, command.upper - command.lower), 0):
                message = (
                    f"Its range is {span(axis, lower, upper)}, but {command.source} is "
                    f"{span(axis, command.lower, command.upper)}, which all but misses it."
                )
                yield Fault(joint, message, "make the two agree; check the sign.", command.field)


@joint_rule(
    "info",
    x3d_adding("Hinge", 'minAngle="-%" maxAngle="1"', "0.2", "1"),
    yields_to=(*LIMITS_IN_DOUBT, "joint-pose-outside-limits", "joint-immobile"),
)
def joint_limits_lopsided(scene: Scene, physics: Physics) -> Faults:
    """An X3D joint's limits are not symmetric, and players disagree on which way it counts."""
    is_disputed = scene.dialect.signs_disputed and not scene.read_as
    for joint, axis in physics.frames.axes if is_disputed else ():
        lower, upper = physics.limit_range(axis)
        limit = next((end for end in (axis.lower, axis.upper) if end and end.authored), None)
        if limit and abs(lower + upper) > slack(axis):
            hint = "try it in the player that you use."
            message = (
                f"Its range is {span(axis, lower, upper)} for body2 against body1. Players that "
                "are built on ODE count the other way."
            )
            yield Fault(joint, message, hint, limit, shared_cause=hint)


@joint_rule(
    "warning", mjcf("</actuator>", KEY.format(-1), KEY.format(1)), yields_to=LIMITS_IN_DOUBT
)
def keyframe_inconsistent(scene: Scene, physics: Physics) -> Faults:
    """A keyframe puts a joint far outside its limits, or sends its servo far from where it is.

    Far is over a fifth of the joint's range, and over 20° or 5 cm.
    """
    joint_of = {axis: joint for joint, axis in physics.frames.axes} if scene.keyframes else {}
    for key in scene.keyframes:
        for axis, position in key.positions.items():
            lower, upper = physics.limit_range(axis)
            width = upper - lower if isfinite(upper - lower) else 0
            far = max(KEYFRAME_SHARE * width, KEYFRAME_GAP[axis.motion])
            start = f"It puts {joint_of[axis].name} at {shown(axis, position)}"
            if not lower - far <= position <= upper + far:
                message = f"{start}, outside {span(axis, lower, upper)}. The limit will kick it."
            elif abs(key.targets.get(axis, position) - position) > far:
                message = f"{start}, but sends its servo to {shown(axis, key.targets[axis])}."
            else:
                continue
            yield Fault(key, message, "check the order of its figures against the model's.")
            break
