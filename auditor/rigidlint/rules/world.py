"""Rules about gravity and the solver."""

from __future__ import annotations

from functools import partial
from math import hypot, isclose, isfinite
from operator import mul
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import number, quote
from rigidlint.rules.examples import WORLD, usd, usd_adding, x3d_adding
from rigidlint.rules.rule import rule
from rigidlint.rules.shared import (
    DEFAULT_TIME_STEP,
    assuming,
    out_of_range,
)
from rigidlint.scene import (
    Body,
    Edit,
    Quantity,
    Repair,
    Scene,
    Value,
    Vector,
    World,
)
from rigidlint.scene.graph import EARTH

if TYPE_CHECKING:
    from rigidlint.physics import Physics

world_rule = partial(rule, family="world")

# From below Ceres (0.28 m/s²) to above Jupiter (24.8 m/s²).
GRAVITY_LOWEST = 0.1
GRAVITY_HIGHEST = 30.0

NEVER = {
    Quantity.ITERATIONS: "constraints are never solved",
    Quantity.ERROR_CORRECTION: "drift is never corrected",
}
USUAL_ITERATIONS = 100  # where the format has no default
RESTING_SPEED = 0.01  # m/s or rad/s
UNIT_SLIPS = (0.01, 0.001, 100.0, 1000.0, 0.3048, 0.0254)
SLEEP_SPEEDS = (Quantity.SLEEP_LINEAR_SPEED, Quantity.SLEEP_ANGULAR_SPEED)


@world_rule(
    "error",
    usd_adding(WORLD, "uint physxScene:maxPositionIterationCount = %", "1000", "255"),
    x3d_adding("World", 'errorCorrection="%"', "1.2", "0.8"),
)
def solver_parameter_range(scene: Scene, physics: Physics) -> Faults:
    """A solver parameter is out of range or not finite.

    In X3D, errorCorrection lies in [0, 1]. iterations, constantForceMix, contactSurfaceThickness,
    disableTime, disableLinearSpeed and disableAngularSpeed are 0 or more, on a collection or a
    body. maxCorrectionSpeed is 0 or more, or -1. In USD, each PhysX, Newton and MuJoCo attribute
    is held to the range in its own schema.
    """
    yield from out_of_range(scene, "solver", "Solvers refuse it, clamp it or become unstable.")
    for collider in scene.colliders:
        rest, contact = (
            collider.setting(Quantity.REST_OFFSET),
            collider.setting(Quantity.CONTACT_OFFSET),
        )
        if rest and contact and rest.si > contact.si >= 0:
            message = f"{quote(rest)} is above {quote(contact)}, so contacts begin too late."
            yield Fault(collider, message, "keep the rest offset below the contact offset.", rest)


@world_rule(
    "warning",
    usd_adding(WORLD, "int newton:maxSolverIterations = %", "0", "50"),
    x3d_adding("World", 'iterations="%"', "0", "10"),
)
def solver_ineffective(scene: Scene, physics: Physics) -> Faults:
    """The solver's iterations or error correction is 0: legal, but it does nothing."""
    for world in scene.worlds:
        for setting in world.settings:
            outcome = NEVER.get(setting.parameter.quantity)
            if outcome and setting.value.si == 0 and setting.parameter.allows(0):
                message = f"{quote(setting.value)}, so {outcome}, and joints come apart."
                usual = setting.parameter.usual if setting.parameter.usual > 0 else USUAL_ITERATIONS
                repair = assuming("a usual value will do", world, setting.value, usual)
                yield Fault(
                    world,
                    message,
                    "raise it, or leave it at its default.",
                    setting.value,
                    repair=repair,
                )


def resting_speeds(scene: Scene, entity: World | Body) -> Repair:
    fields = (scene.dialect.field_for(speed) for speed in SLEEP_SPEEDS if not entity.amount(speed))
    return Repair(
        [Edit(entity, field, RESTING_SPEED) for field in fields if field],
        "slow bodies are meant to rest",
    )


def sleepers(scene: Scene) -> list[World | Body]:
    return [*scene.worlds, *(b for b in scene.bodies if b.settings and b.kind == "dynamic")]


@world_rule(
    "warning",
    x3d_adding(
        "World", 'autoDisable="true" disableLinearSpeed="0.01" disableAngularSpeed="%"', "0", "0.01"
    ),
    yields_to=("field-invalid",),
)
def auto_disable_ineffective(scene: Scene, physics: Physics) -> Faults:
    """autoDisable is on and a speed threshold is 0, so nothing ever rests.

    Resting needs both speeds under their thresholds. It is an info where thresholds are set and
    autoDisable is off. A collection and a body are each judged on their own fields.
    """
    for entity in sleepers(scene):
        switch, speeds = (
            entity.setting(Quantity.AUTO_DISABLE),
            [entity.amount(q) for q in SLEEP_SPEEDS],
        )
        if switch and switch.si:
            if 0 in speeds and all(speed >= 0 for speed in speeds):
                zero = " and ".join(k for k, v in zip(("linear", "angular"), speeds) if v == 0)
                yield Fault(
                    entity,
                    f"{quote(switch)}, but the {zero} speed threshold is 0, so nothing rests.",
                    "set both speed thresholds above 0, such as 0.01.",
                    switch,
                    repair=resting_speeds(scene, entity),
                )
        elif any(amount > 0 for amount in (*speeds, entity.amount(Quantity.SLEEP_TIME))):
            name = scene.dialect.field_for(Quantity.AUTO_DISABLE)
            message = f"Thresholds for resting are set, but {name} is off, so they do nothing."
            yield Fault(entity, message, f"turn {name} on, or remove them.", switch, "info")


@world_rule(
    "warning",
    x3d_adding(
        "World", 'autoDisable="true" disableLinearSpeed="%" disableAngularSpeed="0.01"', "5", "0.01"
    ),
    yields_to=("auto-disable-ineffective", "gravity-implausible", "field-invalid"),
)
def auto_disable_aggressive(
    scene: Scene, physics: Physics, *, time_step: float = DEFAULT_TIME_STEP
) -> Faults:
    """A body that is dropped from rest would go to sleep in mid-air.

    With autoDisable on, disableLinearSpeed is above gravity times the larger of disableTime and
    `time-step`.
    """
    for entity in sleepers(scene):
        world = entity if isinstance(entity, World) else entity.world
        threshold, time = (
            entity.setting(Quantity.SLEEP_LINEAR_SPEED),
            entity.amount(Quantity.SLEEP_TIME),
        )
        if (
            world
            and threshold
            and entity.amount(Quantity.AUTO_DISABLE)
            and entity.amount(Quantity.FALLS)
        ):
            reached = hypot(*world.gravity.si) * max(time, time_step)
            if time >= 0 and isfinite(threshold.si) and threshold.si > reached > 0:
                yield Fault(
                    entity,
                    f"{quote(threshold, 'm/s')} is above the {number(reached, 3)} m/s that a "
                    "falling body reaches before it is disabled, so it will freeze in mid-air.",
                    f"lower it well below {number(reached, 3)} m/s, or raise "
                    f"{scene.dialect.field_for(Quantity.SLEEP_TIME)}.",
                    threshold,
                    repair=assuming(
                        "only slow bodies are meant to rest", entity, threshold, RESTING_SPEED
                    ),
                )


def in_own_unit(scene: Scene, world: World) -> Repair | None:
    """For a gravity that would be Earth's in another unit of length."""
    gravity = world.gravity.si
    factor = next(
        (f for f in UNIT_SLIPS if isclose(f * hypot(*gravity), EARTH, rel_tol=0.05)), None
    )
    edits = scene.editor.gravity(world, tuple(factor * part for part in gravity)) if factor else []
    return Repair(edits, "it is Earth's, in another unit of length")


def is_negative(gravity: Value[Vector]) -> bool:
    """Whether it was written as a magnitude with a minus sign."""
    return isinstance(gravity.written, float) and gravity.written < 0


@world_rule(
    "warning",
    usd("9.81", "981"),
    x3d_adding("World", 'gravity="0 % 0"', "-981", "-9.81"),
    yields_to=("player-differs",),
)
def gravity_implausible(
    scene: Scene,
    physics: Physics,
    *,
    lowest: float = GRAVITY_LOWEST,
    highest: float = GRAVITY_HIGHEST,
) -> Faults:
    """Gravity is outside 0.1 to 30 m/s², or in USD lies along a level axis.

    Zero gravity is fine. Gravity that is not finite is an error, and so is a negative magnitude
    that makes things fall upwards.
    """
    knows_scale = scene.length_unit.authored or not scene.dialect.needs_length_unit
    for world in scene.worlds:
        gravity = world.gravity
        strength = hypot(*gravity.si)
        downward = tuple(
            -(strength if isfinite(strength) else EARTH) * part + 0.0 for part in scene.up
        )
        if not isfinite(strength):
            message = "Gravity is not finite, so every body's motion becomes NaN."
            yield Fault(
                world,
                message,
                "write a finite gravity.",
                gravity,
                "error",
                repair=Repair(scene.editor.gravity(world, downward), "it is on Earth"),
            )
        elif is_negative(gravity) and sum(map(mul, gravity.si, scene.up)) > 0:
            message = f"{quote(gravity)} turns gravity round, so everything will fall upwards."
            yield Fault(
                world,
                message,
                "write the magnitude without its sign.",
                gravity,
                "error",
                repair=Repair(
                    scene.editor.gravity(world, tuple(-part for part in gravity.si)),
                    "things are meant to fall down",
                ),
            )
        elif strength and knows_scale and not lowest <= strength <= highest:
            yield Fault(
                world,
                f"{quote(gravity)} is {number(strength, 3)} m/s², {number(strength / 9.81, 3)} "
                "times Earth's. Everything will fall at the wrong speed.",
                "gravity is in the scene's own unit of length: check that they agree.",
                gravity,
                repair=in_own_unit(scene, world),
            )
        elif strength and scene.dialect.gravity_follows_up:
            level = [abs(part) for part, up in zip(gravity.si, scene.up) if not up]
            if isclose(max(level), strength, rel_tol=1e-6):
                yield Fault(
                    world,
                    f"Gravity points along {number(gravity.si, 3)}, but up is {number(scene.up)}. "
                    "Everything will fall sideways.",
                    "correct the direction or the up axis, or leave the direction unset.",
                    world.direction_field or gravity,
                    repair=Repair(scene.editor.gravity(world, downward), "the up axis is right"),
                )
