"""Rules about bodies and where they stand."""

from __future__ import annotations

from functools import partial
from math import isnan
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import length, names_of
from rigidlint.rules.examples import (
    BALL,
    LINK,
    PARTS,
    usd,
    usd_adding,
    usd_crate,
    x3d,
    x3d_adding,
)
from rigidlint.rules.mass import SIZE_IN_DOUBT
from rigidlint.rules.rule import rule
from rigidlint.rules.shared import out_of_range, reported
from rigidlint.scene import Body, Collider, Entity, ReadIssueKind, Scene, Trait, path_of

if TYPE_CHECKING:
    from rigidlint.physics import Physics

body_rule = partial(rule, family="bodies")

# The cosine between two axes. A matrix printed with four digits is square to about 1e-4.
SHEAR_TOLERANCE = 1e-3
SINGULAR_VOLUME = 1e-9  # of the box that a frame's three unit axes span
# Resting contact in an authored pose sinks in by about this much, and solvers allow it.
OVERLAP_DEPTH = 0.001
OVERLAP_SHARE = 0.02
SLIGHT_SELF_OVERLAP = 0.002  # the hulls of a linkage often graze each other by this much
HOLLOW = 0.5  # a mesh that fills less of its hull may well hold something

BROKEN_LINKS = (
    ReadIssueKind.BAD_JOINT_TARGET,
    ReadIssueKind.DANGLING_NAME,
    ReadIssueKind.INVALID_FIELD,
)

OVERLAP_IN_DOUBT = (
    *(name for name in SIZE_IN_DOUBT if name != "collider-unsupported"),
    *("collider-scale-nonuniform", "not-simulated"),
)
SCALED = '["xformOp:translate", "xformOp:scale"]\ndouble3 xformOp:scale = ({})'
ORDER = '["xformOp:translate"]'
LOOSE_BODY = """\
<RigidBody DEF="Crate" mass="1" position="{}">
  <CollidableShape containerField="geometry">
    <Shape containerField="shape"><Box size="0.1 0.1 0.1"/></Shape>
  </CollidableShape>
</RigidBody>"""
CONTACTS = """\
<CollisionCollection DEF="Contacts">
        <CollidableShape USE="Block" containerField="collidables"/>
        <CollidableShape USE="Ball" containerField="collidables"/>
      </CollisionCollection>"""
INSTANCE = 'def "Copy" (instanceable = {}; references = </Parts>) {{}}'


def half_jointed(scene: Scene) -> set[Body]:
    """The bodies of broken joints, which were meant to be joined to something."""
    with_issues = {
        e for p in scene.read_issues if p.kind in BROKEN_LINKS for e in (p.entity, *p.affects)
    }
    broken = (j for j in scene.joints if j.ends[0].body is j.ends[1].body or j in with_issues)
    return {body for joint in broken for body in joint.bodies}


@body_rule(
    "warning",
    usd(BALL, ""),
    x3d_adding("Ball", 'enabled="%"', "false", "true"),
    peers=("RB.013",),
    yields_to=(
        "reference-unresolved",
        "collider-unsupported",
        "field-invalid",
        "node-misplaced",
        "not-simulated",
    ),
)
def body_without_collider(scene: Scene, physics: Physics) -> Faults:
    """A dynamic body owns no enabled collider.

    It is an info if the body is jointed, or in MJCF if its geoms are all set to touch nothing.
    """
    for body in scene.bodies:
        if body.kind != "dynamic" or any(collider.enabled for collider in body.colliders):
            continue
        if scene.dialect.zero_mass == "massless" and not physics.mass_of(body):
            continue
        jointed = body in physics.graph.jointed
        is_deliberate = scene.dialect.collides_by_default and scene.visuals(body)
        yield Fault(
            body,
            f"With no enabled collider, it {'passes' if jointed else 'falls'} through everything.",
            "give it a collider, if it should touch anything.",
            severity="info" if jointed or is_deliberate else None,
        )


@body_rule(
    "error",
    usd(ORDER, SCALED.format("0, 1, 1"), SCALED.format("1, 1, 1")),
    x3d('position="0 0.3 0"', 'position="0 NaN 0"'),
    peers=("PXR",),
)
def body_transform_invalid(
    scene: Scene, physics: Physics, *, shear_tolerance: float = SHEAR_TOLERANCE
) -> Faults:
    """A body is not transformable, or its world transform is not finite, singular or sheared."""
    for body, volume, shear in physics.distortions:
        excuses: tuple[str, ...] = ()
        if not body.transformable:
            excuses = ("reference-unresolved",)  # its type may be in what was not read
            flaw, hint = "It cannot hold a transform", "make it an Xform or a shape."
        elif isnan(volume):
            flaw, hint = "Its world transform is not finite", "correct its position and rotation."
        elif abs(volume) < SINGULAR_VOLUME:
            flaw, hint = "Its world transform is singular", "remove the zero scale on or above it."
        elif shear > shear_tolerance:
            flaw = "Its world transform is sheared"
            hint = "move the non-uniform scale from above its rotation down to its shapes."
        else:
            continue
        yield Fault(
            body,
            f"{flaw}, so no engine can give it a pose.",
            hint,
            yields_to=excuses,
            rests_on=(body,),
        )


@body_rule(
    "warning",
    usd(ORDER, SCALED.format("-1, 1, 1"), SCALED.format("1, 1, 1")),
    yields_to=("body-transform-invalid",),
)
def body_mirrored(scene: Scene, physics: Physics) -> Faults:
    """A body's world transform has a negative determinant."""
    for body, volume, _ in physics.distortions:
        if volume < 0:
            yield Fault(
                body,
                "Its world transform is a mirror. Engines split that into a rotation and a scale "
                "in different ways, which turns its inertia and its joint frames.",
                "mirror its geometry instead, and remove the negative scale.",
            )


@body_rule(
    "error",
    usd(
        PARTS,
        INSTANCE.format("true"),
        INSTANCE.format("false"),
        ('def Xform "Arm"', 'class "Parts"\n{\n' + usd_crate("Crate", "1, 0, 0") + "\n}\n..."),
    ),
    peers=("PXR",),
)
def body_instanced(scene: Scene, physics: Physics) -> Faults:
    """A dynamic body lies inside an instance, where its pose cannot be written."""
    for body in scene.bodies:
        if body.instanced and body.kind == "dynamic":
            yield Fault(
                body,
                "It is inside an instance, which is read-only, so a simulator cannot move it.",
                "make only its geometry instanceable.",
            )


@body_rule(
    "warning",
    usd(
        BALL,
        "...\n" + usd_crate("Hook", "1, 0, 0"),
        "...\n"
        + usd_crate("Hook", "1, 0, 0").replace('["xformOp', '["!resetXformStack!", "xformOp'),
    ),
    peers=("RB.012",),
    yields_to=("reference-unresolved",),
)
def body_nested_unjointed(scene: Scene, physics: Physics) -> Faults:
    """A body lies under another, with no joint between them and no transform reset."""
    excused = half_jointed(scene)
    for body in scene.bodies:
        parent = None if body in excused or body.parent in excused else body.parent
        if parent and parent.enabled and body.enabled and not body.resets_transform:
            mechanisms = physics.graph.mechanisms
            if mechanisms[body] is not mechanisms[parent]:
                yield Fault(
                    body,
                    f"It lies under the body {parent.name} with no joint between them, so it "
                    "looks attached and will fall off.",
                    "add a joint, or make it a plain collider of the body above.",
                    related=(parent,),
                    rests_on=(body, parent),
                )


@body_rule(
    "error",
    usd_adding(LINK, "vector3f physics:velocity = (%, 0, 0)", "nan", "1"),
    x3d_adding("Link", 'autoDamp="true" linearDampingFactor="%"', "2", "0.2"),
)
def body_parameter_range(scene: Scene, physics: Physics) -> Faults:
    """A body's damping is out of range, or a velocity or force is not finite."""
    return out_of_range(scene, "body", "The body's motion will be wrong from the first step.")


def overlap_hint(physics: Physics, *colliders: Collider) -> str:
    solids, graph = physics.solids, physics.graph
    first, second = (graph.welds[collider.body] for collider in colliders)
    engines = physics.scene.engines_with(Trait.COLLIDES_WITH_FIXED_PARENT)
    if engines and second and second in graph.anchored and second in graph.neighbours[first]:
        return (
            f"{names_of(engines)} lets a body touch a parent that is fixed to the world: exclude "
            "the pair, or give the base a free joint if it is meant to move."
        )
    for collider in colliders:
        row = physics.row[collider]
        if (
            solids.is_hull(row)
            and row in solids.measures
            and solids.measures[row].is_hollow(HOLLOW)
        ):
            return (
                f"the convex hull of {collider.name} fills its hollow: split it into convex pieces."
            )
    return "move them apart, or filter the pair if they should not collide."


@body_rule(
    "warning",
    usd(PARTS, usd_crate("Crate", "0.1, 0, 0"), usd_crate("Crate", "0.15, 0, 0")),
    x3d(CONTACTS, LOOSE_BODY.format("0.1 0 0"), LOOSE_BODY.format("0.15 0 0")),
    peers=("BA.002",),
    yields_to=OVERLAP_IN_DOUBT,
)
def bodies_overlap(
    scene: Scene, physics: Physics, *, depth: float = OVERLAP_DEPTH, share: float = OVERLAP_SHARE
) -> Faults:
    """Colliders that may collide start inside each other.

    They penetrate by over `depth` metres and over `share` of the smaller one's length, plus any
    contactSurfaceThickness; two thin panels need only coincide. Filtered pairs, collision groups,
    disabled self-collision and pairs that cannot move are left out, as are the pairs that each
    engine filters for a joint. A hull stands in for a concave shape only where PhysX makes one, so
    the depth given for others is a lower bound. In a heap, a few overlaps per body are listed. A
    mechanism's overlaps with itself, or with one other thing, are reported together. Under 2 mm
    within one mechanism, it is an info.
    """
    excused = half_jointed(scene)
    unopened = [issue for issue in scene.read_issues if issue.kind is ReadIssueKind.UNOPENED]
    for first, second, found, engines in physics.overlaps(depth, share):
        if first.body in excused or second.body in excused:
            continue
        other, bodies = second.body or second, [b for b in (first.body, second.body) if b]
        is_massless = any(body.inertial.mass and not body.inertial.mass.si for body in bodies)
        mechanism = physics.graph.mechanisms[first.body]
        is_inner = mechanism is physics.graph.mechanisms[second.body]
        hint = overlap_hint(physics, first, second)
        # The articulation that turns self-collision off may be in what was not read.
        root = physics.graph.articulation_of(first.body) if is_inner else None
        is_rootless = is_inner and not root
        unread = [
            issue.entity
            for issue in unopened
            if is_rootless and first.path.startswith(issue.entity.path)
        ]
        # Copies of loose bodies are known by where they were authored, so that they fall together.
        cause = (
            f"{path_of(mechanism)} in {hint if is_inner else other.path}"
            if first.body in physics.graph.jointed
            else f"{scene.locate(first.body or first, None)} in {scene.locate(other, None)}"
        )
        solver = names_of(engines) if len(engines) < len(scene.engines) else "The solver"
        yield Fault(
            first.body or first,
            f"It starts {length(found)} inside {other.name}. {solver} will push them apart in "
            f"the first steps. {root.collision_caveat if root else ''}".strip(),
            hint,
            severity="info" if is_inner and found < SLIGHT_SELF_OVERLAP else None,
            shared_cause=cause,
            engines=engines,
            related=(other,),
            yields_to=(*OVERLAP_IN_DOUBT, "mass-invalid") if is_massless else None,
            rests_on=(first, second, *bodies, *unread),
        )


@body_rule(
    "warning",
    usd('def Xform "Arm"', usd_crate("Crate", "1, 0, 0") + "\n..."),
    x3d("</RigidBodyCollection>", "...\n" + LOOSE_BODY.format("1 0 0")),
)
def not_simulated(scene: Scene, physics: Physics) -> Faults:
    """Something physical is left out of the simulation.

    An X3D body or joint is in no collection. Or a USD stage has a default prim, and a body, joint
    or bound physics material lies outside it, so that referencing the asset drops it. Or all of a
    stage's physics is on prims that no layer defines. PhysX does not create a body whose
    simulation owner is no physics scene. X_ITE gives a collidable or a body to the first that
    lists it, and drops a joint that is in another collection than its bodies.
    """
    for fault in reported(scene, ReadIssueKind.LEFT_OUT):
        is_undefined = type(fault.entity) is Entity  # no body or joint, but only an `over`
        yield replace(fault, yields_to=("reference-unresolved",) * is_undefined)
    for fault in reported(scene, ReadIssueKind.DROPPED):
        yield replace(fault, breaks=True)
