"""Rules about how much bodies weigh."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from math import inf, isfinite, isnan
from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import number, quote
from rigidlint.rules.examples import LINK, mjcf, urdf, usd, x3d
from rigidlint.rules.mass_repairs import (
    AIR,
    OSMIUM,
    USUAL_DENSITIES,
    WATER,
    center_from_shape,
    mass_from_density,
    mass_in_kilograms,
    mass_written_out,
    valid_mass,
)
from rigidlint.rules.rule import rule
from rigidlint.rules.shared import fault_of, reported
from rigidlint.scene import Body, Collider, Inertial, ReadIssueKind, Scene, Trait

if TYPE_CHECKING:
    from rigidlint.physics import Physics

mass_rule = partial(rule, family="mass")

PLACEHOLDER = 0.003**3  # m³. Such a primitive only marks a link between two joints
MESH_SCALES = (0.001, 0.01, 1000.0, 100.0)  # millimetres or centimetres, for metres
# The usual advice of 10:1 fires on 24 of 32 real robots, and 1000:1 on none.
RATIO_INFO = 100.0
RATIO_WARNING = 1000.0

LOOK = '<geom type="box" size="0.1 0.1 0.1" pos="0.2 0 0" contype="0" conaffinity="0"{}/>\n...'

# Under any of these, a body's size or mass is not what its author meant.
SIZE_IN_DOUBT = (
    "units-missing",
    "units-mismatch",
    "reference-unresolved",
    "field-invalid",
    "body-transform-invalid",
    "collider-zero-volume",
    "collider-mesh-invalid",
    "collider-unsupported",
    "collider-extent-mismatch",
    "collider-pose-conflict",
)
MASS_IN_DOUBT = ("mass-invalid", "mass-ignored", "mass-unresolvable", *SIZE_IN_DOUBT)


def inertials(scene: Scene) -> Iterator[tuple[Body | Collider, Inertial]]:
    yield from ((body, body.inertial) for body in scene.bodies)
    yield from ((collider, collider.inertial) for collider in scene.colliders if collider.inertial)


def has_volume(collider: Collider, physics: Physics) -> bool:
    if collider.extent:
        scale = physics.solids.scale[physics.row[collider]]
        return all(side > 0 for side in (*collider.extent.si, *scale))
    return collider in physics.with_volume


def underivable_bodies(scene: Scene, physics: Physics) -> Iterator[Body]:
    held: dict[Body | None, list[Collider]] = defaultdict(list)
    for collider in scene.colliders:
        held[collider.nearest_body].append(collider)
    counts_disabled = scene.is_read_with(Trait.WEIGHS_DISABLED_COLLIDERS)
    for body in scene.bodies:
        total = body.stray_mass
        for part in (body.inertial, *(collider.inertial for collider in held[body])):
            if part and part.mass and not isnan(part.mass.si):
                total += part.mass.si
        weighed = (c for c in held[body] if c.enabled or counts_disabled)
        if not total > 0 and not any(has_volume(collider, physics) for collider in weighed):
            yield body


def massless_links(scene: Scene, physics: Physics) -> Iterator[Body]:
    """The moving links that have no mass, and are welded to none."""
    graph = physics.graph
    for body in dict.fromkeys(joint.ends[1].body for joint in graph.tree_joints if joint.axes):
        negative = body and body.inertial.mass and body.inertial.mass.si != 0
        if (
            body
            and graph.moves(body)
            and not (physics.masses.per_welded_group[graph.welds[body]] or negative)
        ):
            yield body


@mass_rule(
    "error",
    usd("radius = 0.1", "radius = 0", "...", (LINK, "float physics:density = 500")),
    urdf('<mass value="2"/>', '<mass value="0"/>'),
    peers=("RB.011",),
    yields_to=("reference-unresolved", "field-invalid"),
)
def mass_unresolvable(scene: Scene, physics: Physics, *, density: float = WATER) -> Faults:
    """A body has no mass, and nothing to derive one from.

    Take the body's subtree without the bodies nested in it. The body passes if the mass authored
    there adds up to more than zero, or if one of its enabled colliders has volume at world scale.
    An `extent` decides only for a collider that authors no dimension of its own. It is a warning
    on a kinematic or disabled body. X3D never derives mass. In URDF and MJCF a link may be
    massless if it is welded to one with mass; if it has a collider, it is a warning.
    `fix` fills the body's geometry at `density`, in kg/m³.
    """
    if scene.dialect.derives_mass:
        grouped = {fault.within for fault in reported(scene, ReadIssueKind.GROUP_AS_SHAPE)}
        for body in underivable_bodies(scene, physics):
            yield Fault(
                body,
                "It has no mass, and no collider with volume to derive one from; nested bodies "
                "do not count. Engines give it 0 or 1 kg, or refuse it.",
                "author a mass above 0, or give it a solid collider.",
                severity=None if body.kind == "dynamic" else "warning",
                repair=mass_from_density(scene, physics, body, density),
                yields_to=(
                    "reference-unresolved",
                    "field-invalid",
                    *["collider-unsupported"] * (body in grouped),
                ),
            )
    elif scene.dialect.zero_mass == "massless":
        for body in massless_links(scene, physics):
            has_shape = any(other.colliders for other in physics.graph.welded_to(body))
            outcome = (
                "MuJoCo derives one from its colliders, and other engines make one up."
                if has_shape
                else "Engines refuse it or make a mass up."
            )
            yield Fault(
                body,
                f"It moves on a joint, but neither it nor what is welded to it has mass. {outcome}",
                "give it a mass and an inertia.",
                severity="warning" if has_shape else None,
                yields_to=("field-invalid",),  # no mass comes from a mesh that is missing
                shared_cause=outcome,
                repair=mass_from_density(scene, physics, body, density),
            )


@mass_rule(
    "error", usd(LINK, "float physics:mass = -2"), x3d('mass="2"', 'mass="0"'), peers=("PXR",)
)
def mass_invalid(scene: Scene, physics: Physics, *, density: float = WATER) -> Faults:
    """A mass or density is negative or not finite, at any time, or a centre of mass is not finite.

    In X3D zero is invalid too, and a warning on a fixed body. In USD zero means unset.
    `fix` drops a minus sign, and otherwise fills the body's geometry at `density`, in kg/m³.
    """
    for owner, inertial in inertials(scene):
        if inertial.center and not isfinite(sum(inertial.center.si)):
            message = f"{quote(inertial.center)} is no point, so it has no centre of mass to use."
            hint = "write a finite centre, or leave it out."
            repair = (
                center_from_shape(scene, owner, physics.suggest([owner]).get(owner))
                if isinstance(owner, Body)
                else None
            )
            yield Fault(owner, message, hint, inertial.center, unread=True, repair=repair)
        seen = set()
        for value in (inertial.mass, inertial.density, *inertial.samples):
            if value is None or 0 < value.si < inf or value.field in seen:
                continue
            if value.si != 0:
                seen.add(value.field)
                message = f"{quote(value)} is not physical. Engines refuse it, or ignore it."
                hint = "write a finite value above 0."
                repair = valid_mass(scene, physics, owner, value, density)
                yield Fault(
                    owner, message, hint, value, unread=not isfinite(value.si), repair=repair
                )
            elif scene.dialect.zero_mass == "invalid":
                fixed = isinstance(owner, Body) and owner.kind != "dynamic"
                yield Fault(
                    owner,
                    f"{quote(value)}, but a mass must be above 0. Some players hold such a body "
                    "still, and others fail.",
                    "write a mass above 0. To hold a body still, make it fixed.",
                    value,
                    "warning" if fixed else None,
                    repair=valid_mass(scene, physics, owner, value, density),
                )


@mass_rule(
    "info",
    usd(LINK, ""),
    peers=("RB.007",),
    yields_to=("mass-invalid", "mass-ignored", "reference-unresolved"),
)
def mass_implicit(scene: Scene, physics: Physics) -> Faults:
    """A body's mass is derived from the volume of its colliders.

    It is a warning where the density is the default one and the body is jointed to bodies that
    author their mass, since a mass was then probably lost.
    """
    beside_authored = {
        body
        for joint in (physics.graph.joints if physics.masses.derived else ())
        if any(other not in physics.masses.derived for other in joint.bodies)
        for body in joint.bodies
    }
    misspelt = {i.entity for i in scene.read_issues if i.kind is ReadIssueKind.UNKNOWN_FIELD}
    for body, shares in physics.masses.derived.items():
        derived = [share for share in shares if share.density and share.mass > 0]
        is_authored = body.inertial.mass and body.inertial.mass.si != 0  # but invalid
        if derived and not is_authored:
            densities = dict.fromkeys(f"{number(s.density)} kg/m³ ({s.source})" for s in derived)
            by_default = all(share.source == "default density" for share in shares)
            suspect = by_default and body.kind == "dynamic" and body in beside_authored
            yield Fault(
                body,
                f"It weighs {number(physics.mass_of(body))} kg, derived from "
                f"{number(sum(share.volume for share in derived))} m³ at {', '.join(densities)}"
                + (", while a body jointed to it authors its mass." if suspect else "."),
                "author its mass, so that every engine uses the same one.",
                severity="warning" if suspect else None,
                repair=mass_written_out(scene, physics, body, is_suspect=suspect)
                if misspelt.isdisjoint((body, *body.colliders))
                else None,
            )


@mass_rule("warning", usd(LINK, "double physics:mass = 2"))
def mass_ignored(scene: Scene, physics: Physics) -> Faults:
    """A mass or density is written where engines do not read it.

    That is on an Xform between a body and its colliders, without MassAPI, with the wrong
    attribute type, or as time samples only. It is an error where the body is left with no mass.
    """

    def weightless(body: object) -> bool:
        return isinstance(body, Body) and body.kind == "dynamic" and not physics.mass_of(body)

    for issue in scene.read_issues:
        if issue.kind is ReadIssueKind.UNREAD_MASS:
            yield fault_of(issue, "error" if any(map(weightless, issue.affects)) else None)
    for collider in scene.colliders:
        mass = collider.inertial and collider.inertial.mass
        if mass and mass.si > 0 and not collider.enabled and weightless(collider.body):
            yield Fault(
                collider,
                f"{quote(mass, 'kg')} is on a disabled collider, which adds no mass, so its body "
                "has none.",
                "move the mass to the body.",
                mass,
                "error",
            )


def has_mesh(body: Body) -> bool:
    return any(collider.shape and collider.shape.mesh for collider in body.colliders)


def density_hint(body: Body, mass: float, volume: float) -> str:
    if has_mesh(body):
        for scale in MESH_SCALES:
            if USUAL_DENSITIES[0] <= mass / (volume * scale**3) <= USUAL_DENSITIES[1]:
                return f"check the unit of its mesh: at a scale of {scale:g}, its mass would fit."
    return f"check its units. As water it would weigh {number(volume * 1000, 3)} kg."


@mass_rule(
    "warning",
    mjcf("</body>", LOOK.format(""), LOOK.format(' mass="0"')),
)
def mass_from_looks(scene: Scene, physics: Physics) -> Faults:
    """An MJCF body's colliders author their mass, and geoms that touch nothing add a tenth or more.

    Those geoms author neither a mass nor a density, so they weigh as water.
    """
    return reported(scene, ReadIssueKind.WEIGHED_LOOKS)


@mass_rule(
    "warning",
    usd(LINK, "float physics:mass = 2000"),
    x3d('mass="2"', 'mass="2000"'),
    yields_to=MASS_IN_DOUBT,
)
def density_implausible(
    scene: Scene, physics: Physics, *, lowest: float = AIR, highest: float = OSMIUM
) -> Faults:
    """A body's authored mass makes it denser than osmium or lighter than air.

    The volume is that of the hull of its collision and visual geometry. Only dynamic bodies
    are judged, and welded ones only if their group is odd too. In X3D, where masses may be
    relative, it is an info. A jointed link whose shape is a primitive under 3 mm is not judged.
    """
    weighed = ("authored", "collider mass")
    bodies = [
        b for b in scene.bodies if b.kind == "dynamic" and physics.masses.source_of(b) in weighed
    ]
    for body, amount, volume in physics.envelopes.odd_densities(bodies, lowest, highest):
        if volume < PLACEHOLDER and body in physics.graph.jointed and not has_mesh(body):
            continue
        stated = quote(body.inertial.mass, "kg") if body.inertial.mass else f"{number(amount)} kg"
        comparison = "denser than osmium" if amount > highest * volume else "lighter than air"
        yield Fault(
            body,
            f"{stated} in a hull of {number(volume, 3)} m³ is "
            f"{number(amount / volume, 3)} kg/m³, {comparison}. It will not move as it looks.",
            density_hint(body, amount, volume),
            body.inertial.mass,
            "info" if scene.dialect.relative_masses else None,
            repair=mass_in_kilograms(scene, physics, body, volume),
        )


@mass_rule(
    "warning",
    usd(LINK, "float physics:mass = 0.006"),
    x3d('mass="2"', 'mass="0.006"'),
    yields_to=("mass-invalid", "mass-ignored", "field-invalid", "reference-unresolved"),
)
def mass_ratio(
    scene: Scene,
    physics: Physics,
    *,
    info_above: float = RATIO_INFO,
    warning_above: float = RATIO_WARNING,
) -> Faults:
    """A moving joint links two dynamic bodies of very different mass.

    Bodies welded by fixed joints count as one. It is an info above 100:1, and a warning above
    1000:1.
    """
    graph, masses = physics.graph, physics.masses.per_welded_group
    for joint, *_ in graph.between.values():
        first, second = (graph.welds[end.body] for end in joint.ends)
        if first is second or first in graph.anchored or second in graph.anchored:
            continue
        light, heavy = sorted((masses[first], masses[second]))
        if light > 0 and heavy > min(info_above, warning_above) * light:
            derived = not physics.masses.derived.keys().isdisjoint(joint.bodies)
            yield Fault(
                joint,
                f"It links {number(heavy)} kg to {number(light)} kg, a ratio of "
                f"{number(heavy / light, 3)}:1. Solvers let such a joint stretch and jitter.",
                f"check both masses, or raise the lighter to {number(heavy / info_above, 3)} kg.",
                severity=None if heavy > warning_above * light else "info",
                yields_to=None if derived else ("mass-invalid", "mass-ignored", "field-invalid"),
            )
