"""The trials of `simulate`. Each is a rule whose `physics` is a `Bench`."""

from __future__ import annotations

from functools import partial
from math import degrees
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import length, number
from rigidlint.rules.rule import rule
from rigidlint.scene import Joint, Scene

if TYPE_CHECKING:
    from rigidlint.simulation.bench import Bench
    from rigidlint.simulation.outcomes import Failure, Failures

trial = partial(rule, "error", family="simulation")
# Each of these, in this order, may explain the failures of those after it.
UNREAD = ("reference-unresolved", "field-invalid", "mass-invalid", "inertia-invalid")
EARLIER = ("trial-load", "trial-stable", "trial-rest", "trial-move")

WARNINGS = ("blocked", "airborne")  # these may well be meant
# By the kind of failure: its message and its hint.
WORDS = {
    "refused": ("{engine} refuses something as it loads: {words}", "correct what it names."),
    "absent": ("{engine} makes no body of it.", "see that it belongs to a physics scene."),
    "mass": ("{engine} gives it {kilograms} kg, and the file {stated} kg.", "author its mass."),
    "freedoms": (
        "{engine} gives it {kilograms} of its {stated} freedoms.",
        "use one joint for each.",
    ),
    "moved": (
        "With no gravity, speed or drive, it has moved {figure} after {time} in {engine}.",
        "look for an overlap, joint frames that are apart, or a start beyond a limit.",
    ),
    "through": (
        "Dropped in {engine}, it is {figure} below the floor after {time}.",
        "see that it has a collider, and that masks, filters and contact settings let it touch.",
    ),
    "thrown": (
        "Dropped in {engine}, it is {figure} above its start after {time}.",
        "look for an overlap, a strong spring, or a restitution above 1.",
    ),
    "restless": (
        "Dropped in {engine}, it still hops by {figure} after {time}.",
        "check its inertia, and how stiff its contacts are.",
    ),
    "airborne": (
        "Dropped in {engine}, it still sinks {figure} above the floor after {time}, so it was "
        "not seen to land.",
        "check its damping and its top speed, or give this trial more seconds.",
    ),
    "broke": (
        "In {engine} it breaks under its own load: its frames are {figure} apart after {time}.",
        "raise its break force and torque.",
    ),
    "parted": (
        "In {engine}, its two frames are {figure} apart after {time}{where}.",
        "even out the masses, or put the joint in an articulation.",
    ),
    "diverged": (
        "{engine} diverges on it after {time}{where}.",
        "lower the gains or the time step, add armature, or use an implicit integrator.",
    ),
    "runaway": (
        "In {engine}, it flies at {figure}/s after {time}{where}.",
        "lower the gains or the time step, and check the inertias.",
    ),
    "sagged": (
        "Told to hold its start pose under gravity in {engine}, it is {figure} off after {time}.",
        "raise the drive's stiffness or its force limit.",
    ),
    "stuck": (
        "Pushed each way for {time} in {engine}, it moves by {figure}.",
        "look for what locks it: another joint, a mimic, or the articulation's root.",
    ),
    "blocked": (
        "Pushed each way for {time} in {engine}, it moves by {figure}: colliders are in its way.",
        "unless it is latched on purpose, filter that pair or give it more room.",
    ),
    "overran": (
        "Pushed for {time} in {engine}, it stands {figure} beyond its limit.",
        "make the stop stiffer, or raise the solver's iterations.",
    ),
    "astray": (
        "After {time} in {engine} it stands at {figure}, and {words} puts it at {expected}.",
        "see that the engine applies the mimic, and that no limit is in its way.",
    ),
    "short": (
        "With no load in {engine}, its drive covers {figure} of {expected} in {time}.",
        "raise the drive's stiffness or force limit, or lower the damping and friction.",
    ),
}


def figure_text(failure: Failure, amount: float) -> str:
    own = failure.entity.axes if isinstance(failure.entity, Joint) else []
    axis = failure.axis and (failure.axis if failure.axis in own else next(iter(own), None))
    if axis and axis.motion == "turn":
        return f"{number(round(degrees(amount), 2), 3)}°"
    return length(round(amount, 6))


def faults(bench: Bench, failures: Failures) -> Faults:
    """Those of one kind in one mechanism are one finding."""
    for failure in failures:
        (message, hint), mechanism = WORDS[failure.kind], bench.mechanism_of.get(failure.entity)
        text = message.format(
            engine=bench.simulator.engine.name,
            time=f"{number(round(failure.time, 4), 3)} s",
            figure=figure_text(failure, failure.figure),
            expected=figure_text(failure, failure.expected),
            kilograms=number(failure.figure),
            stated=number(failure.expected),
            words=failure.words,
            where=f", {failure.words}" * bool(failure.words),
        )
        bench.failures[failure.entity.path, text] = failure
        yield Fault(
            failure.entity,
            text,
            hint,
            severity="warning" if failure.kind in WARNINGS else None,
            rests_on=(*mechanism.entities, *bench.scene.articulations) if mechanism else None,
            shared_cause=f"{failure.kind} in {mechanism.bodies[0].path}" if mechanism else None,
        )


@trial(yields_to=UNREAD)
def trial_load(scene: Scene, bench: Bench, *, mass_share: float = 0.25) -> Faults:
    """The engine refuses something, or builds other bodies, masses or freedoms than are stated.

    A mass may be off by `mass-share`, since engines approximate meshes in their own ways.
    """
    from rigidlint.simulation.body_trials import load

    return faults(bench, load(bench, mass_share))


@trial(yields_to=(*UNREAD, *EARLIER[:1]))
def trial_stable(
    scene: Scene, bench: Bench, *, seconds: float = 1.0, poses: int = 3, speed: float = 100.0
) -> Faults:
    """The simulation diverges, from the start or from seeded poses within the limits.

    It runs for `seconds` as it is authored, and for half a second without contacts from each of
    `poses` poses. It has diverged if the engine says so, if a joint parts by half the mechanism's
    size, or if a body is faster than `speed` m/s, beyond what gravity and its start explain. A
    joint that breaks with nothing to hit it fails too.
    """
    from rigidlint.simulation.body_trials import stable

    return faults(bench, stable(bench, seconds, int(poses), speed))


@trial(yields_to=(*UNREAD, *EARLIER[:2]))
def trial_rest(
    scene: Scene, bench: Bench, *, seconds: float = 0.25, distance: float = 0.01, share: float = 0.1
) -> Faults:
    """With no gravity, starting speed, drive or spring, something snaps or is thrown apart.

    Within `seconds`, a body moves by over `distance` metres and over `share` of its mechanism's
    size.
    """
    from rigidlint.simulation.body_trials import rest

    return faults(bench, rest(bench, seconds, distance, share))


@trial(yields_to=(*UNREAD, *EARLIER[:3]))
def trial_move(
    scene: Scene,
    bench: Bench,
    *,
    least_angle: float = 1.0,
    least_distance: float = 0.001,
    slack_angle: float = 10.0,
    slack_distance: float = 0.02,
    seconds: float = 3.0,
    share: float = 0.5,
) -> Faults:
    """A freedom does not move or stop, its drive does not reach a target, or a mimic strays.

    With no gravity, each is nudged both ways, and must move by the `least` degrees or metres. If
    only colliders stop it, as a latch does, that is a warning. The rest is without contacts. Pushed
    to its limits, it must end within their `slack`, as its followers must of their places. Sent
    halfway to the farther limit, its drive must cover `share` of that way in `seconds`. One that
    fails is tried again alone.
    """
    from rigidlint.simulation.joint_trials import Tolerance, move

    least, slack = Tolerance(least_angle, least_distance), Tolerance(slack_angle, slack_distance)
    return faults(bench, move(bench, seconds, least, slack, share))


@trial(yields_to=(*UNREAD, *EARLIER))
def trial_hold(
    scene: Scene, bench: Bench, *, seconds: float = 1.5, angle: float = 10.0, distance: float = 0.02
) -> Faults:
    """A drive with a stiffness does not hold the start pose under gravity.

    It sags by over `angle` degrees or `distance` metres. Only a mechanism that something holds up
    is tried, and it has no contacts to lean on.
    """
    from rigidlint.simulation.joint_trials import Tolerance, hold

    return faults(bench, hold(bench, seconds, Tolerance(angle, distance)))


@trial(yields_to=(*UNREAD, *EARLIER[:3]))
def trial_drop(
    scene: Scene,
    bench: Bench,
    *,
    seconds: float = 3.0,
    height: float = 0.1,
    distance: float = 0.01,
    share: float = 0.1,
) -> Faults:
    """A free asset that is dropped on a floor does not come to rest on it, whole.

    The floor is the scene's own plane, or one `height` metres below all else. The asset falls
    through, is thrown up by over its size, or after `seconds` still hops or has a joint parted by
    over `distance` metres and `share` of its size. It may roll, swing its links, and bounce if its
    material is meant to. The time of its fall is added, and it is a warning if it has not landed.
    """
    from rigidlint.simulation.drop_trial import drop

    return faults(bench, drop(bench, seconds, height, distance, share))
