"""Rules about whether the start pose satisfies the joints."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from math import degrees, radians, tau
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import length, names_of, number, quote
from rigidlint.rules.examples import HINGE, applying, usd, usd_adding, x3d_adding
from rigidlint.rules.joints import joint_rule
from rigidlint.rules.shared import assuming
from rigidlint.scene import Axis, Engines, Joint, Repair, Scene, Trait

if TYPE_CHECKING:
    from rigidlint.physics import Physics

# Below these a snap cannot be seen, and typed poses are often off by as much.
DISTANCE_TOLERANCE = 0.001
ANGLE_TOLERANCE = 0.5  # degrees
SLIGHT_ANGLE = 3.0  # limits are often set this far past zero, to keep a joint off a singularity

FRAMES_IN_DOUBT = (
    "joint-body-missing",
    "joint-axis-invalid",
    "body-transform-invalid",
    "body-mirrored",
    "field-invalid",
    "reference-unresolved",
)


def is_measurable(joint: Joint, physics: Physics) -> bool:
    """Whether it holds something, stands alone between its bodies, and has a start pose."""
    beside = physics.graph.between.get(frozenset(end.body for end in joint.ends), [])
    return (
        joint in beside
        and joint.kind != "motor"
        and not (joint.adds_mobility and len(beside) > 1)
        and all(body.posed for body in joint.bodies)
        and any(body.kind == "dynamic" for body in joint.bodies)
    )


def coordinates(physics: Physics) -> Iterator[tuple[Joint, Axis, float]]:
    """Where each axis stands. A joint turned about several has no one answer, and is left out."""
    rows = list(zip(physics.frames.axes, physics.frames.coordinate.tolist()))
    turned = Counter(
        joint for (joint, axis), at in rows if axis.motion == "turn" and abs(at) > 1e-4
    )
    for (joint, axis), coordinate in rows:
        if axis.motion != "turn" or turned[joint] < 2:
            yield joint, axis, coordinate


def closed(scene: Scene, physics: Physics, joint: Joint) -> Repair:
    """The frame in the world is moved; or the first, if it was left at its body's origin."""
    first = any(joint.ends[0].position)
    side = int(first) if len(joint.bodies) == 2 else [end.body for end in joint.ends].index(None)
    edits = scene.editor.frame(joint, side, *physics.closing_frame(joint, side))
    return Repair(
        edits, f"its bodies and its {'first' if side else 'second'} frame are where they belong"
    )


def wrapped(angle: float) -> float:
    return (angle + tau / 2) % tau - tau / 2


def shown(axis: Axis, amount: float) -> str:
    return f"{number(round(degrees(amount), 3))}°" if axis.motion == "turn" else length(amount)


@joint_rule(
    "warning",
    usd_adding(HINGE, "float physics:lowerLimit = %\nfloat physics:upperLimit = 90", "30", "0"),
    x3d_adding("Hinge", 'minAngle="%" maxAngle="1.5"', "0.5", "0"),
    yields_to=(
        *FRAMES_IN_DOUBT,
        "joint-limits-inverted",
        "joint-limits-units",
        "joint-frames-apart",
        "joint-state-mismatch",
    ),
)
def joint_pose_outside_limits(
    scene: Scene,
    physics: Physics,
    *,
    distance: float = DISTANCE_TOLERANCE,
    angle: float = ANGLE_TOLERANCE,
) -> Faults:
    """A joint starts outside its limits, by over `angle` degrees or `distance` metres.

    Under 3° it is an info. URDF has no start pose, and an MJCF model with keyframes is taken to
    start from one of them.
    """
    has_start = scene.dialect.has_start_pose and not scene.keyframes
    for joint, axis, coordinate in coordinates(physics) if has_start else ():
        lower, upper = physics.limit_range(axis)
        if lower <= coordinate <= upper or not is_measurable(joint, physics):
            continue
        if axis.motion == "turn":
            if not upper - lower < tau:
                continue
            middle = (lower + upper) / 2
            coordinate = middle + wrapped(coordinate - middle)
        excess = max(lower - coordinate, coordinate - upper)
        limit = axis.lower if coordinate < lower else axis.upper
        if limit and excess > (radians(angle) if axis.motion == "turn" else distance):
            yield Fault(
                joint,
                f"It starts at {shown(axis, coordinate)}, which is {shown(axis, excess)} beyond "
                f"{quote(limit)}. The limit will kick it in the first step.",
                "pose the bodies inside the limits, or widen them.",
                limit,
                "info" if axis.motion == "turn" and excess < radians(SLIGHT_ANGLE) else None,
                rests_on=(joint, *joint.bodies),
                shared_cause=shown(axis, excess),  # such as the four ankles of an ant
            )


@joint_rule(
    "warning",
    usd(HINGE, HINGE.replace("0.3", "0.15")),
    peers=("DJ.003",),
    yields_to=FRAMES_IN_DOUBT,
)
def joint_frames_apart(
    scene: Scene,
    physics: Physics,
    *,
    distance: float = DISTANCE_TOLERANCE,
    angle: float = ANGLE_TOLERANCE,
) -> Faults:
    """A joint's two frames differ on a constrained axis, so its bodies will snap.

    They differ by over `distance` metres or `angle` degrees. Fixed joints count. An
    articulation's joint to the world counts only in PhysX, and only if the root is on a body.
    """
    gaps, turns = (column.tolist() for column in physics.frames.gaps)
    apart = [
        (joint, gap, degrees(turn))
        for joint, gap, turn in zip(scene.joints, gaps, turns)
        if gap > distance or degrees(turn) > angle
    ]
    for joint, gap, turn in apart:
        engines: Engines = ()
        if len(joint.bodies) == 1 and joint in physics.graph.articulated:
            root = physics.graph.articulation_of(joint.bodies[0])
            if not (
                root and root.root and (engines := scene.engines_with(Trait.PULLS_MARKED_BASE))
            ):
                continue  # the base is left where it stands
        if is_measurable(joint, physics):
            amounts = [length(gap)] * (gap > distance) + [f"{number(turn, 3)}°"] * (turn > angle)
            yield Fault(
                joint,
                f"Its two frames are {' and '.join(amounts)} apart where it allows no motion. "
                f"{f'In {names_of(engines)}, the' if engines else 'The'} bodies will snap together "
                "in the first step.",
                "move the bodies, or correct the joint's position and rotation on one side.",
                rests_on=(joint, *joint.bodies),
                engines=engines,
                repair=closed(scene, physics, joint),
            )


@joint_rule(
    "warning",
    usd_adding(
        HINGE,
        "float state:angular:physics:position = %",
        "30",
        "0",
        applying("PhysicsJointStateAPI:angular"),
    ),
    peers=("DJ.003",),
    yields_to=(*FRAMES_IN_DOUBT, "joint-frames-apart"),
)
def joint_state_mismatch(
    scene: Scene,
    physics: Physics,
    *,
    distance: float = DISTANCE_TOLERANCE,
    angle: float = ANGLE_TOLERANCE,
) -> Faults:
    """A joint's authored state disagrees with the poses of its bodies."""
    stated = any(axis.state for _, axis in physics.frames.axes)
    for joint, axis, coordinate in coordinates(physics) if stated else ():
        if not axis.state or not is_measurable(joint, physics):
            continue
        error, tolerance = axis.state.si - coordinate, distance
        if axis.motion == "turn":
            error, tolerance = wrapped(error), radians(angle)
        if not abs(error) <= tolerance:
            yield Fault(
                joint,
                f"{quote(axis.state)}, but its bodies stand at {shown(axis, coordinate)}. Engines "
                "that read the state start in another pose than those that do not.",
                f"set the state to {shown(axis, coordinate)}, or pose the bodies to match.",
                axis.state,
                rests_on=(joint, *joint.bodies),
                repair=assuming("its bodies are where they belong", joint, axis.state, coordinate),
            )
