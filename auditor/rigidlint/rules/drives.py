"""Rules about drives."""

from __future__ import annotations

from collections.abc import Collection
from math import inf, radians, sqrt
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import names_of, number, quote
from rigidlint.rules.examples import (
    HINGE,
    applying,
    mjcf,
    usd,
    usd_adding,
)
from rigidlint.rules.joint_frames import shown
from rigidlint.rules.joint_ranges import slack
from rigidlint.rules.joints import joint_rule
from rigidlint.rules.mass import MASS_IN_DOUBT
from rigidlint.rules.shared import DEFAULT_TIME_STEP, reported
from rigidlint.scene import (
    Axis,
    Body,
    Engines,
    Joint,
    Quantity,
    ReadIssueKind,
    Scene,
    Trait,
    first_value,
)

if TYPE_CHECKING:
    from rigidlint.physics import Physics

MOST_SAG_ANGLE, MOST_SAG = radians(12), 0.03  # a little beyond what the trial Hold allows
# Natural frequency times the step. Beyond this, an implicit solver holds a joint rigid.
STIFFNESS_INFO = 10.0

STIFFNESS = "float drive:angular:physics:stiffness = %"
DRIVEN = applying("PhysicsDriveAPI:angular")
GAINS_IN_DOUBT = ("joint-parameter-range", "joint-axis-invalid", "inertia-invalid", *MASS_IN_DOUBT)


def time_step(scene: Scene) -> float:
    rates = [rate.si for world in scene.worlds if (rate := world.setting(Quantity.STEP_RATE))]
    return 1 / max(rates) if rates and max(rates) > 0 else DEFAULT_TIME_STEP


def axes_with(physics: Physics, quantities: Collection[Quantity]) -> list[tuple[Joint, Axis]]:
    return [
        (joint, axis)
        for joint, axis in physics.frames.axes
        if joint.enabled
        and any(s.parameter.quantity in quantities and s.value.si > 0 for s in axis.settings)
    ]


def diverging_gains(scene: Scene, physics: Physics, engines: Engines) -> Faults:
    step = time_step(scene)
    for (joint, axis, inertia, _), gain in physics.diverging_gains(step):
        efforts = physics.effect(axis, Quantity.MAX_FORCE, Quantity.EFFORT_LIMIT).amount
        efforts = min(efforts, gain.owner.amount(Quantity.FORCE_RANGE)[1])
        is_bounded = efforts < inf and gain.quantity in (Quantity.STIFFNESS, Quantity.DRIVE_DAMPING)
        outcome = "chatter at its force limit" if is_bounded else "diverge"
        remedy = "use the implicitfast integrator" if gain.is_damping else "add damping"
        moved = "" if gain.owner is joint else f" at {joint.name}"
        yield Fault(
            gain.owner,
            f"{quote(gain.value)} is too high for an explicit step of {number(step * 1000, 3)} ms "
            f"and an inertia of {number(inertia, 3)}{moved}. In {names_of(engines)} it will "
            f"{outcome}.",
            f"lower it, {remedy}, add armature, or shorten the step.",
            gain.value,
            "warning",
            engines=engines,
            breaks=not is_bounded,
            shared_cause=gain.owner.path,  # a ball has three axes, and a tendon several joints
        )


@joint_rule(
    "info",
    usd_adding(HINGE, STIFFNESS, "1e6", "10", DRIVEN),
    mjcf('kp="100"', 'kp="200000"'),
    peers=("DJ.006",),
    yields_to=GAINS_IN_DOUBT,
)
def drive_too_stiff(
    scene: Scene,
    physics: Physics,
    *,
    info_above: float = STIFFNESS_INFO,
    warning_above: float = inf,
) -> Faults:
    """A drive or spring is too stiff for what it moves, for the time step and for the integrator.

    MuJoCo steps stiffness explicitly; under Euler also the damping of actuators and tendons, and
    under RK4 all damping. A gain that diverges there is an error, or a warning if a force limit
    turns that into chatter. Each joint is tried in the start pose, together with those that a mimic
    or a loop ties to it, and with all others held. So a gain that diverges only as others
    give way is not found, nor is that of a tendon that wraps round a shape or pulls a free body:
    `simulate` tries those. PhysX holds any gain. There the measure is sqrt(stiffness / driven
    inertia) times the step, which is 1/60 s if the scene gives none, and above `info-above` the
    joint is as good as rigid.
    """
    engines = scene.engines_with(Trait.STEPS_GAINS_EXPLICITLY)
    if engines and scene.worlds:
        yield from diverging_gains(scene, physics, engines)
        return
    step = time_step(scene)
    for joint, axis, inertia, _ in physics.loads(axes_with(physics, [Quantity.STIFFNESS])):
        gain = first_value(axis.settings, Quantity.STIFFNESS)
        inertia += physics.effect(axis, Quantity.ARMATURE).amount
        if first_value(axis.settings, Quantity.DRIVES_ACCELERATION):
            inertia = 1.0
        if gain and inertia > 0 and (measure := sqrt(gain.si / inertia) * step) > info_above:
            soft = (gain.written or gain.si) * (info_above / measure) ** 2
            yield Fault(
                joint,
                f"{quote(gain)} rings at {number(measure, 3)} radians per time step of "
                f"{number(step * 1000, 3)} ms. An implicit solver holds the joint rigid; an "
                "explicit one would diverge.",
                f"for a joint that gives, lower it to {number(soft, 2)} or less.",
                gain,
                "warning" if measure > warning_above else None,
                shared_cause="implicit",
            )


def carries_its_weight(scene: Scene, physics: Physics) -> list[tuple[Joint, Axis]]:
    """The axes that are meant to hold a pose, with a limited effort and nothing to help them."""
    graph = physics.graph
    weightless = (
        body for body in scene.bodies if body.settings and graph.moves(body) and is_weightless(body)
    )
    excused = {graph.mechanisms[body] for body in weightless}
    fixed = {graph.mechanisms[b] for j in graph.joints if len(j.bodies) == 1 for b in j.bodies}
    fixed |= {graph.mechanisms[body] for body in scene.bodies if body.kind != "dynamic"}
    has_drives = scene.dialect.field_for(Quantity.STIFFNESS)
    return [
        (joint, axis)
        for joint, axis in axes_with(
            physics, (Quantity.MAX_FORCE, Quantity.EFFORT_LIMIT, Quantity.STIFFNESS)
        )
        if (mechanism := graph.mechanisms[joint.bodies[-1]]) not in excused
        and joint not in graph.coupled
        # Where the base is not stated, a slide may well be a suspension that the robot stands on.
        and (mechanism in fixed or (not scene.dialect.states_base and axis.motion == "turn"))
        and (physics.effect(axis, Quantity.STIFFNESS).amount > 0 or not has_drives)
        and not physics.effect(axis, Quantity.SPRING).amount
    ]


def rests_on_stop(physics: Physics, axis: Axis, pull: float) -> bool:
    """`pull` is the effort of gravity along the axis."""
    stop = physics.limit_range(axis)[pull > 0]
    return abs(stop - physics.frames.coordinate[physics.frames.index[axis]]) <= slack(axis)


def sag_under(physics: Physics, axis: Axis, pull: float, needed: float) -> float:
    """How far a drive gives before it holds that effort, or 0 if that is little."""
    stiffness = physics.effect(axis, Quantity.STIFFNESS).amount
    if stiffness <= 0 or physics.effect(axis, Quantity.DRIVES_ACCELERATION).amount:
        return 0.0
    (lower, upper), turns = physics.limit_range(axis), axis.motion == "turn"
    sag = min(needed / stiffness, upper - lower, radians(90) if turns else inf)
    is_far = sag > (MOST_SAG_ANGLE if turns else MOST_SAG)
    return sag if is_far and not rests_on_stop(physics, axis, pull) else 0.0


def is_weightless(body: Body) -> bool:
    return not body.amount(Quantity.FALLS) or body.amount(Quantity.GRAVITY_COMPENSATION) > 0


@joint_rule(
    "warning",
    usd_adding(
        HINGE,
        STIFFNESS.replace("%", "10") + "\nfloat drive:angular:physics:maxForce = %",
        "0",
        "50",
        DRIVEN,
    ),
    mjcf('kp="100"', '... forcerange="-1 1"', '... forcerange="-5 5"'),
    yields_to=(*GAINS_IN_DOUBT, "density-implausible", "center-of-mass-outside", "joint-immobile"),
)
def drive_too_weak(scene: Scene, physics: Physics) -> Faults:
    """A joint's effort limit cannot hold its start pose against gravity, or is 0 on a drive.

    Or its drive is so soft that it sags by over 12° or 30 mm. Joints of a loop or a mimic are not
    judged, nor a mechanism with a free base or gravity compensation.
    In URDF, an effort or speed limit of 0 is read as none, and is an info.
    """
    yield from reported(scene, ReadIssueKind.EMPTY_LIMIT, "info")
    for joint, axis in axes_with(physics, (Quantity.STIFFNESS, Quantity.DRIVE_DAMPING)):
        if (limit := first_value(axis.settings, Quantity.MAX_FORCE)) and limit.si == 0:
            hint = "raise the force limit, or remove the gains."
            message = f"It has gains, but {quote(limit)}, so the drive does nothing."
            yield Fault(joint, message, hint, limit, shared_cause=hint)
    for joint, axis, _, leverage in physics.loads(carries_its_weight(scene, physics)):
        world = joint.bodies[-1].world or next(iter(scene.worlds), None)
        pull = float(leverage @ (world.gravity.si if world else scene.default_gravity))
        limits = physics.effect(axis, Quantity.MAX_FORCE, Quantity.EFFORT_LIMIT)
        needed = abs(pull) - physics.effect(axis, Quantity.FRICTION).amount
        # A lopsided range reaches less far on one side: its larger end, less twice its middle.
        offset = physics.effect(axis, Quantity.EFFORT_OFFSET).amount
        available = limits.amount - 2 * abs(offset) * (offset * pull > 0)
        if (
            needed > max(available, 0)
            and limits.amount > 0
            and not rests_on_stop(physics, axis, pull)
        ):
            limit = min((setting.value for setting in limits.settings), key=lambda value: value.si)
            given = (
                quote(limit)
                if available == limits.amount
                else f"it gives {number(max(available, 0), 3)} that way"
            )
            yield Fault(
                joint,
                f"It takes {number(needed, 3)} {'N·m' if axis.motion == 'turn' else 'N'} to hold "
                f"its start pose against gravity, but {given}. It will sag.",
                "raise the limit, or check the masses beyond the joint.",
                limit,
            )
        elif sag := sag_under(physics, axis, pull, needed):
            message = f"Its drive is so soft that gravity pulls it up to {shown(axis, sag)} away."
            hint = "raise its stiffness, or check the masses beyond the joint."
            yield Fault(joint, message, hint, physics.effect(axis, Quantity.STIFFNESS).field)


@joint_rule(
    "warning", usd(DRIVEN[0], "...", DRIVEN[1], (HINGE, "...\n" + STIFFNESS.replace("%", "10")))
)
def drive_ignored(scene: Scene, physics: Physics) -> Faults:
    """Drive gains are written without the DriveAPI that fits their joint, so no engine reads them.

    A revolute joint takes `angular`, a prismatic one `linear`, and a spherical one none. A joint
    that an actuator drives is not reported.
    """
    return reported(scene, ReadIssueKind.UNREAD_DRIVE)
