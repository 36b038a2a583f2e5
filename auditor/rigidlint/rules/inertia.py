"""Rules about how mass is spread."""

from __future__ import annotations

from collections import Counter
from math import hypot, inf, isfinite
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import length, names_of, number, plural, quote
from rigidlint.rules.examples import LINK, PARTS, usd, usd_adding, x3d_adding
from rigidlint.rules.mass import MASS_IN_DOUBT, inertials, mass_rule
from rigidlint.rules.mass_repairs import (
    center_from_shape,
    inertia_from_shape,
    inertia_made_possible,
)
from rigidlint.rules.shared import breaking
from rigidlint.scene import Body, Entity, Repair, Scene, Trait, Value, Vector, set_value

if TYPE_CHECKING:
    from rigidlint.physics import Physics
    from rigidlint.physics.suggestions import Suggestion

# Thin rods and plates lie exactly on the triangle inequality; float32 rounds by 1e-7.
TRIANGLE_TOLERANCE = 1e-6
# A quaternion printed with six digits is unit to 1e-5, and one with four digits to 1e-3.
AXES_ROUNDING = 1e-5
AXES_TOLERANCE = 1e-3
EMPTY_TENSOR = 1e-20  # kg·m². Less is what rounding leaves of a zero
# No mass inside a body's largest radius gives over 1, and the median on real robots is 0.52.
GYRATION_LOWEST = 0.03
GYRATION_HIGHEST = 2.0
# Colliders are coarse, so a true centre can lie a little outside them.
CENTER_MARGIN = 0.1
SLIGHT_MARGIN = 0.2
# In kg·m². Newton adds the second to all moments where one is under the first.
NEWTON_FLOOR, NEWTON_RAISE = 1e-10, 1e-6
NEWTON_LEAST_SHARE = 1e-6  # or where one is under this share of the largest

FLAWS = {
    "not positive": "each must be above 0",
    "triangle": "the largest exceeds the sum of the others",
}
INERTIA = "float3 physics:diagonalInertia = (%)\nquatf physics:principalAxes = (1, 0, 0, 0)"
GRAIN = """def Sphere "Grain" (apiSchemas = ["PhysicsRigidBodyAPI", "PhysicsCollisionAPI"])
{
    double radius = %
    double3 xformOp:translate = (1, 0, 0)
    uniform token[] xformOpOrder = ["xformOp:translate"]
}"""
SOUND = "0.008, 0.008, 0.008"


def authors_inertia(body: Body) -> bool:
    if body.inertial.inertia:
        return body.inertial.inertia.authored
    return any(collider.inertial and collider.inertial.inertia for collider in body.colliders)


def suggestion(found: Suggestion | None, mass: float) -> str:
    if not (found and mass > 0):
        return "compute it from the shape. "
    moments = found.inertia_per_kg.diagonal() * mass
    return f"its {found.source} suggest about {number(moments, 2)} kg·m². "


def normalised(owner: Entity, axes: Value[Vector]) -> Repair | None:
    size = hypot(*axes.si)
    return (
        Repair([set_value(owner, axes, [part / size for part in axes.si])])
        if 0 < size < inf
        else None
    )


def likely_slip(flaw: str, moments: Vector) -> str:
    if flaw == "triangle":
        return "Check for a slipped decimal point."
    if flaw == "not positive" and moments[0] < 0:
        return "Check the signs, and whether moments and products of inertia have changed places."
    return "It may never have been filled in." if flaw == "not positive" else "Check each entry."


@mass_rule(
    "error",
    usd_adding(LINK, INERTIA, "0.008, 0.008, 0.08", SOUND),
    x3d_adding("Link", 'inertia="0.008 0 0  0 0.008 0  0 0 %"', "0.08", "0.008"),
    peers=("RB.008", "PXR"),
    yields_to=("mass-invalid", "mass-unresolvable"),
)
def inertia_invalid(
    scene: Scene,
    physics: Physics,
    *,
    tolerance: float = TRIANGLE_TOLERANCE,
    axes_rounding: float = AXES_ROUNDING,
    axes_tolerance: float = AXES_TOLERANCE,
) -> Faults:
    """An inertia that no solid can have.

    It is not finite, is asymmetric, has a moment that is not positive, or has one that exceeds
    the sum of the others. Thin rods and plates pass, and an all-zero USD inertia means unset.
    Principal axes off unit length are a warning, and an error beyond `axes-tolerance`. In URDF,
    a link that is valid together with what it is welded to gives an info, or a warning if MuJoCo
    refuses it all the same.
    """
    stated = [(owner, part) for owner, part in inertials(scene) if part.inertia and not part.model]
    flawed = list(physics.flawed_tensors([part for _, part in stated], tolerance))
    owners = [stated[index][0] for index, _, _ in flawed]
    suggested = physics.suggest([owner for owner in owners if isinstance(owner, Body)])
    for index, flaw, moments in flawed:
        owner, part = stated[index]
        assert part.inertia
        if flaw in FLAWS:
            message = f"Principal moments {number(moments)} kg·m² cannot belong to any solid: "
            message += f"{FLAWS[flaw]}."
        else:
            message = f"{quote(part.inertia)} is {flaw}."
        found, mass, repair = None, 0.0, None
        if isinstance(owner, Body):
            found, mass = suggested.get(owner), physics.mass_of(owner)
            repair = inertia_from_shape(scene, owner, mass, found)
        if not (found or owner in physics.with_duplicates):
            repair = inertia_made_possible(scene, physics, owner)
        hint = suggestion(found, mass) + likely_slip(flaw, moments)
        is_absorbed = (
            flaw in FLAWS
            and isinstance(owner, Body)
            and scene.engines_with(Trait.MERGES_WELDS) == scene.engines != ()
            and physics.is_valid_group(owner, tolerance)
        )
        if is_absorbed:
            message += " Together with what it is welded to, it is valid"
            is_rod = moments[0] >= 0 and moments[2] <= (moments[0] + moments[1]) * (1 + tolerance)
            if is_rod or max(map(abs, moments)) < EMPTY_TENSOR:
                yield Fault(
                    owner,
                    f"{message}.",
                    hint,
                    part.inertia,
                    "info",
                    shared_cause="welded",
                    repair=repair,
                )
            else:
                engines = scene.engines_with(Trait.REFUSES_INVALID_LINKS)
                message += ", but {} refuses it."
                yield from breaking(
                    engines, owner, message, likely_slip(flaw, moments), part.inertia, repair=repair
                )
            continue
        message += " Engines refuse it, replace it, or let it move as no solid does."
        yield Fault(
            owner,
            message,
            hint,
            part.inertia,
            unread=not isfinite(sum(part.inertia.si)),
            repair=repair,
        )
    for owner, part in inertials(scene):
        if part.axes and not (error := abs(hypot(*part.axes.si) - 1)) <= axes_rounding:
            yield Fault(
                owner,
                f"{quote(part.axes)} has length {number(hypot(*part.axes.si), 7)}, so it is not "
                "a rotation. An engine that does not normalise it scales the inertia.",
                "normalise the quaternion.",
                part.axes,
                "warning" if error <= axes_tolerance else None,
                repair=normalised(owner, part.axes),
            )


@mass_rule(
    "info",
    usd_adding(
        LINK,
        f"float3 physics:diagonalInertia = ({SOUND})\n%",
        "",
        "quatf physics:principalAxes = (1, 0, 0, 0)",
    ),
    peers=("PXR",),
    yields_to=("inertia-invalid", "mass-ignored"),
)
def inertia_incomplete(scene: Scene, physics: Physics) -> Faults:
    """Only one of the principal moments and their axes is set."""
    for owner, part in inertials(scene):
        if part.inertia and not part.axes:
            message = f"{part.inertia.field} is set without principal axes, so engines choose them."
            repair = Repair(scene.editor.mass(owner, inertia=physics.stated_tensor(part)))
            yield Fault(
                owner,
                message,
                "author the axes: (1, 0, 0, 0) for its own.",
                part.inertia,
                repair=repair,
            )
        elif part.axes and not part.inertia:
            message = f"{part.axes.field} is set without moments, so engines derive those."
            yield Fault(owner, message, "author the moments too, or remove the axes.", part.axes)
        elif field := part.lone_placeholder:
            message = (
                f"{field} is written as unset, without its partner. Some validators refuse that."
            )
            yield Fault(owner, message, "remove it, or author both moments and axes.", field)


@mass_rule(
    "warning",
    usd_adding(LINK, INERTIA, "80, 80, 80", SOUND),
    x3d_adding("Link", 'inertia="% 0 0  0 % 0  0 0 %"', "80", "0.008"),
    yields_to=("inertia-invalid", "density-implausible", "center-of-mass-outside", *MASS_IN_DOUBT),
)
def inertia_implausible(
    scene: Scene,
    physics: Physics,
    *,
    lowest: float = GYRATION_LOWEST,
    highest: float = GYRATION_HIGHEST,
) -> Faults:
    """A body's inertia does not fit its size.

    Its radius of gyration, sqrt(trace / 2m), is compared with the distance from its centre of
    mass to its farthest point. X3D's default inertia, the identity, gives at most one info per
    collection. Only dynamic bodies are judged, and welded ones only if their group is odd too.
    """
    bodies = [
        body
        for body in scene.bodies
        if body.kind == "dynamic" and not body.inertial.model
        if scene.dialect.constant_inertia or authors_inertia(body)
    ]
    odd = list(physics.envelopes.odd_gyrations(bodies, lowest, highest)) if bodies else []
    authored = [body for body, _, _ in odd if authors_inertia(body)]
    suggested, chosen = physics.suggest(authored), set(authored)
    for body, gyration, max_radius in odd:
        if body in chosen:
            tensor, found, mass = body.inertial.inertia, suggested.get(body), physics.mass_of(body)
            outcome = "turn too slowly" if gyration > max_radius else "spin up too easily"
            yield Fault(
                body,
                f"Its inertia puts its mass {length(gyration)} from its centre, but it reaches "
                f"{length(max_radius)}. It will {outcome}.",
                suggestion(found, mass) + "Check the units.",
                tensor,
                # One tensor on several bodies is a placeholder.
                shared_cause=f"{outcome}: {tensor.si}" if tensor else None,
                repair=inertia_from_shape(scene, body, mass, found),
            )
    for world, count in Counter(body.world for body, _, _ in odd if body not in chosen).items():
        if world:
            yield Fault(
                world,
                f"The default inertia, the identity, does not fit {plural(count, 'body')} "
                "here. Some players recompute it from the colliders, and others use it.",
                scene.dialect.remedies.state_inertia,
                severity="info",
            )


@mass_rule(
    "warning",
    usd(PARTS, GRAIN.replace("%", "0.001"), GRAIN.replace("%", "0.01")),
    yields_to=("inertia-invalid", "inertia-implausible", *MASS_IN_DOUBT),
)
def inertia_too_small(scene: Scene, physics: Physics) -> Faults:
    """Newton replaces a tiny body's inertia with one that is far larger.

    It adds 1e-6 kg·m² to each moment where the least is under 1e-10, or under a millionth of the
    largest. That is reported where it adds a tenth to the largest moment of the welded group.
    """
    engines = scene.engines_with(Trait.RAISES_TINY_INERTIAS)
    for body, moments in physics.slight_inertias(10 * NEWTON_RAISE) if engines else ():
        if 0 < moments[0] < max(NEWTON_FLOOR, NEWTON_LEAST_SHARE * moments[2]):
            hint = "model it larger or heavier, or weld it to its neighbour."
            yield Fault(
                body,
                f"Its moments are {number(moments, 2)} kg·m². {names_of(engines)} adds "
                f"{NEWTON_RAISE} to each, so it will turn too slowly.",
                hint,
                body.inertial.inertia,
                engines=engines,
                shared_cause=hint,
            )


@mass_rule(
    "warning",
    usd_adding(LINK, "point3f physics:centerOfMass = (%, 0, 0)", "3", "0.03"),
    x3d_adding("Link", 'centerOfMass="% 0 0"', "3", "0.03"),
    yields_to=MASS_IN_DOUBT,
)
def center_of_mass_outside(
    scene: Scene, physics: Physics, *, margin: float = CENTER_MARGIN
) -> Faults:
    """An authored centre of mass lies outside the body.

    It is outside the hull of the body's collision and visual geometry by over `margin` times
    that geometry's diagonal. Only dynamic bodies are judged, and welded ones only if their
    group's centre lies outside the group too. Within a fifth of that diagonal, it is an info.
    """
    bodies = [
        body
        for body, mass in zip(scene.bodies, physics.masses.per_body.tolist())
        if mass and body.inertial.center and body.inertial.center.authored
        if body.kind == "dynamic"
    ]
    stray = list(physics.envelopes.stray_centers(bodies, margin)) if bodies else []
    suggested = physics.suggest([body for body, _, _ in stray])
    for body, distance, diagonal in stray:
        assert body.inertial.center
        found = suggested.get(body)
        middle = f" Its {found.source} suggest {number(found.center, 3)} m." if found else ""
        yield Fault(
            body,
            f"{quote(body.inertial.center, 'm')} is {length(distance)} outside a body that is "
            f"{length(diagonal)} across. It will swing about a point in the air.",
            f"give the centre in the body's own frame and units.{middle}",
            body.inertial.center,
            "info" if distance < SLIGHT_MARGIN * diagonal else None,
            repair=center_from_shape(scene, body, found),
        )
