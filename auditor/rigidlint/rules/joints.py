"""Rules about what a joint says."""

from __future__ import annotations

from functools import partial
from math import degrees, hypot, inf, isclose, isfinite, isnan, pi, tau
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import number, quote
from rigidlint.rules.examples import (
    HINGE,
    LINK,
    LINK_USE,
    usd,
    usd_adding,
    x3d,
    x3d_adding,
)
from rigidlint.rules.rule import rule
from rigidlint.rules.shared import assuming, breaking, out_of_range, reported
from rigidlint.scene import (
    Axis,
    Entity,
    Joint,
    Quantity,
    ReadIssueKind,
    Repair,
    Scene,
    Trait,
    Value,
    first_value,
)

if TYPE_CHECKING:
    from rigidlint.physics import Physics

joint_rule = partial(rule, family="joints")

AXES_TOLERANCE = 0.5  # degrees; axes typed with three digits are square to 0.1
FULL_TURN = tau + 0.02  # 6.3 is still a way to write two pi
LEAST_DEGREES = 15.0  # less may be radians: a wrist can turn twice each way
LARGEST_DEGREES = 360.0  # anything larger stands for "no limit", in either unit
NO_LIMIT = 100.0  # and so does this, in radians

NO_STOPS = -1  # as an upper limit below the lower, it is how PyBullet is told of a free joint
LIMITS = "float physics:lowerLimit = -%\nfloat physics:upperLimit = %"
OWNER = "rel physics:simulationOwner = </%>"
LINK_START = '<RigidBody DEF="Link"'


@joint_rule(
    "error",
    usd("</Arm/Link>", "</Arm/Forearm>"),
    x3d(LINK_USE, ""),
    peers=("JT.001", "PXR"),
    yields_to=("reference-unresolved", "field-invalid", "node-misplaced"),
)
def joint_body_missing(scene: Scene, physics: Physics) -> Faults:
    """A joint's target is dangling, multiple or not transformable, or it joins no enabled body.

    An X3D joint with one body is a warning, since some players pin it to the world and others
    ignore the joint. PhysX needs a dynamic body on one side.
    """
    faults = [
        replace(f, rests_on=(f.entity,)) for f in reported(scene, ReadIssueKind.BAD_JOINT_TARGET)
    ]
    yield from faults
    known = {fault.entity for fault in faults}
    if scene.variant and not scene.bodies:  # it turns physics off
        return
    for joint in scene.joints:
        if not joint.enabled or joint in known:
            continue
        bodies = joint.bodies
        if not any(body.enabled for body in bodies):
            message = "Neither side is an enabled body, so it joins nothing."
            yield Fault(joint, message, "name the bodies that it joins.", rests_on=(joint,))
        elif not any(body.kind == "dynamic" for body in bodies):
            yield from breaking(
                scene.engines_with(Trait.NEEDS_DYNAMIC_END),
                joint,
                "Neither side is a dynamic body, so {} logs an error and makes no joint.",
                "remove the joint: a kinematic body stays in place without it.",
            )
        elif len(bodies) == 1 and not scene.dialect.joins_world:
            message = (
                "It has one body. Some players pin that to the world; others ignore the joint."
            )
            yield Fault(
                joint, message, "join it to a fixed body.", severity="warning", rests_on=(joint,)
            )


@joint_rule(
    "error",
    usd("</Arm/Base>", "</Arm/Link>"),
    x3d('USE="Base"', 'USE="Link"'),
    yields_to=("joint-body-missing",),
)
def joint_self(scene: Scene, physics: Physics) -> Faults:
    """Both sides of a joint are the same body."""
    for joint in scene.joints:
        first, second = joint.ends
        if joint.enabled and first.body and first.body is second.body:
            message = f"Both sides are {first.body.name}. Engines refuse or drop such a joint."
            yield Fault(joint, message, "name the other body on one side.")


@joint_rule(
    "error",
    usd_adding(
        LINK,
        OWNER,
        "Moon",
        "World",
        ("float physics:mass = 8", "...\n" + OWNER.replace("%", "World")),
        ('def Xform "Arm"', 'def PhysicsScene "Moon" {}\n...'),
    ),
    x3d(LINK_START, "</RigidBodyCollection>\n<RigidBodyCollection>\n..."),
)
def joint_crosses_worlds(scene: Scene, physics: Physics) -> Faults:
    """A joint's bodies belong to different collections or simulation owners."""
    for joint in physics.graph.joints if len(scene.worlds) > 1 else ():
        first, second = (end.body.world if end.body else None for end in joint.ends)
        if first and second and first is not second:
            yield Fault(
                joint,
                f"Its bodies are in {first.name} and in {second.name}, which are solved apart, so "
                "it holds nothing.",
                "put both bodies in one of them.",
            )


def frame_faults(joint: Joint) -> Faults:
    for end in joint.ends:
        if end.rotation and not 0 < hypot(*end.rotation.si) < inf:
            message = f"{quote(end.rotation)} is no rotation, so the joint has no frame."
            repair = assuming("the frame is not turned", joint, end.rotation, (1, 0, 0, 0))
            yield Fault(
                joint,
                message,
                "write a unit quaternion: (1, 0, 0, 0) for none.",
                end.rotation,
                repair=repair,
            )
    if not isfinite(sum(joint.ends[0].position) + sum(joint.ends[1].position)):
        yield Fault(joint, "Its anchor is not finite, so it has no frame.", "correct the anchor.")
    for axis in joint.axes:
        if 0 < hypot(*axis.direction.si) < inf:
            continue
        message, hint = (
            f"{quote(axis.direction)} has no direction",
            "write a unit vector, such as 0 1 0.",
        )
        if joint.kind != "motor":
            yield Fault(joint, f"{message}. Engines fail, or lock the joint.", hint, axis.direction)
        elif (torque := first_value(axis.settings, Quantity.TORQUE)) and torque.si:
            message += f", which turns it off, yet {quote(torque)}."
            yield Fault(joint, message, hint, axis.direction, "warning")


@joint_rule(
    "error",
    usd_adding(HINGE, "quatf physics:localRot0 = (%, 0, 0, 0)", "0", "1"),
    x3d('axis="1 0 0"', 'axis="0 0 0"'),
)
def joint_axis_invalid(
    scene: Scene, physics: Physics, *, tolerance: float = AXES_TOLERANCE
) -> Faults:
    """A joint has a zero axis, a zero quaternion, or two parallel axes.

    A zero axis is the default in X3D 3.x. Two axes that are off a right angle by over `tolerance`
    degrees are a warning. On a MotorJoint a zero axis means off, and is a warning only where it
    carries torque.
    """
    for joint in scene.joints:
        faults = list(frame_faults(joint))
        yield from faults
        if not faults and joint.kind in ("universal", "double-hinge"):
            first, second = (axis.direction for axis in joint.axes)
            angle = degrees(physics.angle_between(first.si, second.si))
            axes, hint = f"{quote(first)} and {quote(second)} are", "set them at right angles."
            if min(angle, 180 - angle) <= tolerance:
                yield Fault(
                    joint,
                    f"{axes} parallel, so it is locked in a gimbal.",
                    hint,
                    first if first.driven else second,
                )
            elif abs(angle - 90) > tolerance:
                message = (
                    f"{axes} {number(angle, 3)}° apart. Solvers that square them jerk the bodies."
                )
                yield Fault(joint, message, hint, second, "warning")


def limits_in_order(
    scene: Scene, joint: Joint, axis: Axis, limits: tuple[float, float], start: float
) -> Repair:
    """They are swapped, unless only a changed sign lets the joint start within them."""
    lower, upper = limits
    signed = (-lower, upper) if upper > 0 else (lower, -upper)
    has_start = scene.dialect.has_start_pose and lower * upper > 0
    if has_start and signed[0] <= start <= signed[1] and not upper <= start <= lower:
        return Repair(scene.editor.limits(joint, axis, *signed), "one has the wrong sign")
    return Repair(scene.editor.limits(joint, axis, upper, lower), "the two have changed places")


@joint_rule(
    "error",
    usd_adding(HINGE, "float physics:lowerLimit = %\nfloat physics:upperLimit = 45", "90", "-90"),
    x3d_adding("Hinge", 'minAngle="%" maxAngle="0.5"', "1", "-1"),
    yields_to=("field-invalid",),
)
def joint_limits_inverted(scene: Scene, physics: Physics) -> Faults:
    """A joint's lower limit is above its upper one.

    In URDF and on an X3D slider that removes the stops, and is a warning. On a USD LimitAPI it
    means locked, and is fine.
    """
    for row, (joint, axis) in enumerate(physics.frames.axes):
        if axis.lower and axis.upper and axis.lower.si > axis.upper.si:
            free = physics.limit_range(axis) == (-inf, inf)
            start = float(physics.frames.coordinate[row])
            repair = limits_in_order(scene, joint, axis, (axis.lower.si, axis.upper.si), start)
            outcome = "it has no stops" if free else "engines lock it, free it or refuse it"
            yield Fault(
                joint,
                f"{quote(axis.lower)} is above {quote(axis.upper)}, so {outcome}.",
                "swap the two.",
                max(axis.lower, axis.upper, key=lambda value: (value.driven, value.authored)),
                "warning" if free else None,
                repair=None if free and axis.upper.si == NO_STOPS else repair,
            )


def is_round(amount: float) -> bool:
    """One digit, or whole eighths: halving 90° again and again gives 5.625°."""
    roundings = (round(amount * 8) / 8, float(f"{amount:.1g}"))
    return any(isclose(amount, rounded, rel_tol=1e-6) for rounded in roundings)


def in_degrees(value: Value[float]) -> bool:
    return bool(value.si) and isclose(
        abs((value.written or value.si) / value.si), 180 / pi, rel_tol=0.01
    )


def looks_like_degrees(radians: float) -> bool:
    """Joints of several turns are real, so only an angle as people write degrees counts."""
    angle = abs(radians)
    return LEAST_DEGREES <= angle <= LARGEST_DEGREES and angle % 0.5 == 0 and angle != NO_LIMIT


@joint_rule(
    "warning",
    usd_adding(HINGE, LIMITS, "1.57", "90"),
    x3d_adding("Hinge", 'minAngle="-%" maxAngle="%"', "90", "1.57"),
    yields_to=("joint-limits-inverted",),
)
def joint_limits_units(scene: Scene, physics: Physics, *, within: float = FULL_TURN) -> Faults:
    """Angle limits look like radians in a degree field, or degrees in a radian field.

    In degrees: a range with both ends `within` two pi, unless both are round numbers. In radians:
    an end from 15 to 360 in whole or half degrees, other than 100.
    """
    for joint, axis in physics.frames.axes:
        limits = [value for value in (axis.lower, axis.upper) if value and value.authored]
        if axis.motion != "turn" or not limits:
            continue
        written = [value.si if value.written is None else value.written for value in limits]
        if any(map(in_degrees, limits)):
            small = len(limits) == 2 and all(abs(amount) <= within for amount in written)
            if not small or limits[0].si >= limits[1].si or all(map(is_round, written)):
                continue
            outcome = "look like radians, but are read as degrees, so it will hardly move"
            unit, factor = "radians", 180 / pi
        elif any(map(looks_like_degrees, written)):
            outcome = "look like degrees, but are read as radians, so it will not stop there"
            unit, factor = "degrees", pi / 180
        else:
            continue
        message = f"The limits {' and '.join(dict.fromkeys(map(quote, limits)))} {outcome}."
        hint = f"write {' and '.join(number(amount * factor) for amount in written)}."
        lower, upper = (
            (end.si + axis.zero) * factor - axis.zero if end.authored else end.si
            for end in (axis.lower or limits[0], axis.upper or limits[0])
        )
        repair = Repair(
            scene.editor.limits(joint, axis, lower, upper), f"they were written in {unit}"
        )
        yield Fault(joint, message, hint, limits[0], shared_cause=outcome, repair=repair)


def is_limit_in_degrees(value: Value[float], joint: Entity) -> bool:
    axes = (
        [axis for axis in joint.axes if axis.motion == "turn"] if isinstance(joint, Joint) else []
    )
    is_limit = any(value in (axis.lower, axis.upper) for axis in axes)
    return is_limit and not in_degrees(value) and looks_like_degrees(value.si)


@joint_rule(
    "error",
    usd_adding(HINGE, "float newton:damping = %", "-5", "5"),
    x3d_adding("Hinge", 'stopBounce="%"', "3", "0.3"),
)
def joint_parameter_range(scene: Scene, physics: Physics) -> Faults:
    """A stop, drive gain, force limit or break force is out of range.

    A negative X3D slider separation, or an X3D angle limit beyond pi, is a warning, since players
    accept it.
    """
    for fault in out_of_range(
        scene, "joint", "The joint will add energy, or engines will refuse it."
    ):
        angle = fault.about if fault.severity == "warning" else None
        # Degrees in a radian limit are for `joint-limits-units` to report.
        if not (isinstance(angle, Value) and is_limit_in_degrees(angle, fault.entity)):
            yield fault
    for joint, axis in physics.frames.axes:
        for limit in (axis.lower, axis.upper):
            if limit and isnan(limit.si):
                yield Fault(joint, f"{quote(limit)} is no limit.", "write a number.", limit)
