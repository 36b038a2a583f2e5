"""Rules about gravity, units and the solver."""

from __future__ import annotations

from functools import partial
from itertools import combinations
from math import hypot, isclose, isfinite, pi
from operator import mul
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import number, quote, unit_of
from rigidlint.rules.examples import HINGE, PARTS, WORLD, usd, usd_adding, usd_crate, x3d_adding
from rigidlint.rules.mass import inertials
from rigidlint.rules.rule import rule
from rigidlint.rules.shared import (
    DEFAULT_TIME_STEP,
    breaking,
    out_of_range,
    reported,
    setting_lists,
)
from rigidlint.scene import (
    Body,
    Choice,
    Quantity,
    ReadIssueKind,
    Scene,
    Trait,
    Value,
    Vector,
    World,
)
from rigidlint.scene.engines import ENGINES

if TYPE_CHECKING:
    from rigidlint.physics import Physics

world_rule = partial(rule, family="world")

# From below Ceres (0.28 m/s²) to above Jupiter (24.8 m/s²).
GRAVITY_LOWEST = 0.1
GRAVITY_HIGHEST = 30.0
AGREEMENT = 0.001  # relative; well above float32 and six printed digits
VARIANT_AGREEMENT = 10.0  # each engine is tuned apart, but degrees for radians make 57

NEVER = {
    Quantity.ITERATIONS: "constraints are never solved",
    Quantity.ERROR_CORRECTION: "drift is never corrected",
}
SLEEP_SPEEDS = (Quantity.SLEEP_LINEAR_SPEED, Quantity.SLEEP_ANGULAR_SPEED)
CRATE = '#usda 1.0\n(\n    defaultPrim = "Crate"\n    metersPerUnit = {}\n    upAxis = "Z"\n)\n'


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
                yield Fault(world, message, "raise it, or leave it at its default.", setting.value)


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
                )


def is_negative(gravity: Value[Vector]) -> bool:
    """Whether it was written as a magnitude with a minus sign."""
    return isinstance(gravity.written, float) and gravity.written < 0


@world_rule(
    "warning",
    usd("9.81", "981"),
    x3d_adding("World", 'gravity="0 % 0"', "-981", "-9.81"),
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
        if not isfinite(strength):
            message = "Gravity is not finite, so every body's motion becomes NaN."
            yield Fault(world, message, "write a finite gravity.", gravity, "error")
        elif is_negative(gravity) and sum(map(mul, gravity.si, scene.up)) > 0:
            message = f"{quote(gravity)} turns gravity round, so everything will fall upwards."
            yield Fault(world, message, "write the magnitude without its sign.", gravity, "error")
        elif strength and knows_scale and not lowest <= strength <= highest:
            yield Fault(
                world,
                f"{quote(gravity)} is {number(strength, 3)} m/s², {number(strength / 9.81, 3)} "
                "times Earth's. Everything will fall at the wrong speed.",
                "gravity is in the scene's own unit of length: check that they agree.",
                gravity,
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
                )


@world_rule("warning", usd("metersPerUnit = 1", ""), peers=("UN.002",))
def units_missing(scene: Scene, physics: Physics) -> Faults:
    """A USD stage with physics does not author metersPerUnit, so it is in centimetres.

    Rules that depend on scale stay silent until it does.
    """
    unit = scene.length_unit
    if (
        scene.dialect.needs_length_unit
        and not unit.authored
        and (scene.bodies or scene.colliders or scene.worlds or scene.joints)
    ):
        yield Fault(
            scene,
            f"{unit.field} is not authored, so one unit is {number(unit.si)} m. Engines that "
            "assume metres will get other sizes and masses.",
            f"author {unit.field} in the root layer.",
            unit,
        )


@world_rule("info", usd("metersPerUnit = 1", "metersPerUnit = 0.9"), yields_to=("units-missing",))
def units_unsupported(scene: Scene, physics: Physics) -> Faults:
    """A USD stage is not in metres and kilograms, and Newton reads its figures as if it were."""
    unit = scene.length_unit
    is_si = isclose(unit.si, 1, rel_tol=1e-6) and isclose(scene.mass_unit, 1, rel_tol=1e-6)
    if unit.authored and not is_si and (scene.bodies or scene.colliders):
        yield from breaking(
            scene.engines_with(Trait.IGNORES_UNITS),
            scene,
            f"Its units are {number(unit.si)} m and {number(scene.mass_unit)} kg, but {{}} reads "
            "its figures as metres and kilograms.",
            "convert the asset to metres and kilograms.",
            unit,
            "info",
        )


@world_rule(
    "warning",
    replace(
        usd(
            PARTS,
            'def "Load" (references = @./cm.usda@) {}',
            'def "Load" (references = @./m.usda@) {}',
        ),
        beside={
            "cm.usda": CRATE.format(0.01) + usd_crate("Crate", "1, 0, 0"),
            "m.usda": CRATE.format(1) + usd_crate("Crate", "1, 0, 0"),
        },
    ),
    peers=("UN.004",),
    yields_to=("units-missing",),
)
def units_mismatch(scene: Scene, physics: Physics) -> Faults:
    """A layer with physics has other units or another up axis, and nothing corrects for it.

    USD reads only the root layer's units, and never rescales what it composes.
    """
    return reported(scene, ReadIssueKind.FOREIGN_UNITS)


def drive_gains(scene: Scene, physics: Physics) -> dict[str, float]:
    """By the path of each driven joint with one freedom."""
    joints = (joint for joint in scene.joints if len(joint.axes) == 1)
    gains = {j.path: physics.effect(j.axes[0], Quantity.STIFFNESS).amount for j in joints}
    return {path: gain for path, gain in gains.items() if gain > 0}


def variant_disagreements(scene: Scene, physics: Physics) -> Faults:
    for found in scene.variant_sets if scene.variant is None else ():
        names = [name for name in found.variants if name.lower() in ENGINES]
        chosen = {n: scene.choose([Choice(found.path, found.name, n)]) for n in names if names[1:]}
        gains = {name: drive_gains(other, physics) for name, other in chosen.items() if other}
        for (first, ours), (second, theirs) in combinations(gains.items(), 2):
            for path in sorted(ours.keys() & theirs.keys()):
                low, high = sorted((ours[path], theirs[path]))
                if high > VARIANT_AGREEMENT * low:
                    yield Fault(
                        found,
                        f"The drive of {path} has a stiffness of {number(ours[path])} in SI in its "
                        f"variant {first}, and {number(theirs[path])} in {second}.",
                        scene.dialect.remedies.engines_agree,
                    )
                    break


@world_rule(
    "warning",
    usd_adding(HINGE, "float newton:damping = %\ndouble mjc:damping = 5.73", "5.73", "0.1"),
    yields_to=(
        "joint-parameter-range",
        "material-range",
        "body-parameter-range",
        "inertia-invalid",
    ),
)
def engine_attributes_disagree(
    scene: Scene, physics: Physics, *, tolerance: float = AGREEMENT
) -> Faults:
    """Attributes of different engines give one physical quantity different values in SI.

    Solver settings are not compared, since each engine needs its own. Where variants are named for
    engines, the stiffness of a joint's drive must agree between them within a factor of 10.
    """
    yield from variant_disagreements(scene, physics)
    twice = [(owner, part) for owner, part in inertials(scene) if part.other_inertia]
    for index in physics.conflicting_tensors([p for _, p in twice], tolerance) if twice else ():
        owner, part = twice[index]
        assert part.inertia and part.other_inertia
        yield Fault(
            owner,
            f"{quote(part.other_inertia)} is not the tensor that {quote(part.inertia)} and its "
            "axes give, so engines will behave differently.",
            "make them agree. Check whether the principal axes are inverted.",
            part.other_inertia,
        )
    for entity, settings in setting_lists(scene):
        if not any(setting.parameter.engine for setting in settings):
            continue
        stated = [
            setting
            for setting in settings
            if setting.parameter.quantity.definition.topic != "solver"
            and isinstance(setting.value.si, float)
            if setting.value.authored and setting.value.si not in setting.parameter.sentinels
        ]
        seen = set()
        for first, second in combinations(stated, 2):
            quantity, unit = first.parameter.quantity, unit_of(first.parameter.quantity) or "in SI"
            if quantity != second.parameter.quantity or quantity in seen:
                continue
            small, large = sorted((abs(first.value.si), abs(second.value.si)))
            if (
                first.parameter.engine != second.parameter.engine
                and large - small > tolerance * large
            ):
                seen.add(quantity)
                angular = isclose(large, small * 180 / pi, rel_tol=0.01)
                yield Fault(
                    entity,
                    f"{quote(first.value, unit)} and {quote(second.value, unit)} "
                    f"differ{' by 57.3: degrees against radians' if angular else ''}, so engines "
                    "will behave differently.",
                    scene.dialect.remedies.engines_agree,
                    second.value,
                )
