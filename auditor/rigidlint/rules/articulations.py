"""Rules about how joints combine."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import names_of
from rigidlint.rules.examples import HINGE, PARTS, usd, usd_crate, usd_joint, x3d
from rigidlint.rules.joints import joint_rule
from rigidlint.rules.shared import breaking, in_articulation
from rigidlint.scene import Repair, Scene, Trait

if TYPE_CHECKING:
    from rigidlint.physics import Physics

TRIANGLE = [
    usd_crate("Rod", "0, 0.3, 0"),
    usd_joint("Spherical", "Foot", "Base", "Rod", "point3f physics:localPos0 = (0, 0.3, 0)"),
    usd_joint("Spherical", "Head", "Link", "Rod", "point3f physics:localPos0 = (0, 0.3, -0.3)"),
]
EXCLUDED = "...\nuniform bool physics:excludeFromArticulation = true"
BALL_JOINT = """...
<BallJoint anchorPoint="0.1 0.3 0">
  <RigidBody USE="Base" containerField="body1"/>
  <RigidBody USE="Link" containerField="body2"/>
</BallJoint>"""


def refused_members(scene: Scene, physics: Physics) -> Faults:
    for joint in physics.graph.joints if scene.articulations else ():
        if joint.kind == "distance" and not joint.closes_loop:
            engines = in_articulation(scene, physics, joint, Trait.REFUSES_DISTANCE_LINKS)
            if physics.graph.would_close_loop(joint):
                engines += in_articulation(scene, physics, joint, Trait.REFUSES_DISTANCE_LOOPS)
            yield from breaking(
                engines,
                joint,
                "It is a distance joint on an articulation, which is refused in {}.",
                "exclude the joint from the articulation.",
            )
        for body in (body for body in joint.bodies if body.kind == "kinematic"):
            if joint in physics.graph.articulated and len(joint.bodies) == 2:
                is_child = body is joint.ends[1].body
                trait = Trait.REFUSES_KINEMATIC_LINKS if is_child else Trait.REFUSES_KINEMATIC_ROOTS
                yield from breaking(
                    in_articulation(scene, physics, joint, trait),
                    joint,
                    f"It joins the kinematic body {body.name} to an articulation, which then "
                    "cannot be built in {}.",
                    "make the body dynamic, and fix it to the world with a joint.",
                )


@joint_rule(
    "error",
    usd('"PhysicsMassAPI"]', '"PhysicsMassAPI", "PhysicsArticulationRootAPI"]'),
    peers=("BA.001", "PXR"),
)
def articulation_invalid(scene: Scene, physics: Physics) -> Faults:
    """Articulation roots are nested, share a jointed group, or lie on a disabled body.

    Several robots in one scene are fine. PhysX also refuses a kinematic body in an articulation,
    as Newton does below the root, and a distance joint that is not excluded from it, as Newton
    does where that closes a loop.
    """
    yield from refused_members(scene, physics)
    rivals = {}
    for claims in physics.graph.roots.values():
        first, *others = [claim for claim in claims if not claim.parent] or claims
        rivals.update(dict.fromkeys(others, first))
    for root in scene.articulations:
        if other := root.parent or rivals.get(root):
            relation = "lies under" if root.parent else "shares its jointed bodies with"
            message = f"This articulation root {relation} the root {other.name}. PhysX refuses one."
            repair = Repair(scene.editor.removal(root), f"{other.name} is the root that is meant")
            yield Fault(
                root, message, "keep one root per mechanism.", related=(other,), repair=repair
            )
        elif root.root and not root.root.enabled:
            message = "This articulation root is on a disabled body, which engines refuse."
            yield Fault(root, message, "enable the body, and fix it to the world with a joint.")


@joint_rule(
    "error",
    usd("rel physics:body0 = </Arm/Link>", "...", EXCLUDED, (PARTS, "\n".join(TRIANGLE))),
    peers=("DJ.011",),
    yields_to=("joint-body-missing",),
)
def articulation_loop(scene: Scene, physics: Physics) -> Faults:
    """Three or more bodies of an articulation form a cycle, and no joint of it is excluded.

    Fixed joints count. Newton also refuses an articulation with several joints to the world.
    """
    for first, *others in physics.graph.world_joints.values():
        for joint in (joint for joint in others if joint.bodies != first.bodies):
            yield from breaking(
                scene.engines_with(Trait.REFUSES_WORLD_LOOPS),
                joint,
                f"Like {first.name}, it joins its tree to the world. {{}} refuses that loop.",
                "exclude all but one of the joints to the world from the articulation.",
            )
    for joint in physics.graph.loop_closers:
        yield Fault(
            joint,
            "It closes a loop, but an articulation must be a tree. Engines refuse it, or drop a "
            "joint of their own choosing.",
            "exclude one joint of the loop from the articulation.",
        )


@joint_rule(
    "info",
    usd(PARTS, usd_joint("Prismatic", "Slide", "Base", "Link", HINGE)),
    x3d("</SingleAxisHingeJoint>", BALL_JOINT),
    peers=("DJ.011",),
    yields_to=("joint-body-missing", "reference-unresolved", "field-invalid"),
)
def joints_parallel(scene: Scene, physics: Physics) -> Faults:
    """Several joints join the same two bodies, or a body and the world.

    In MJCF, and in USD with `newton:jointsAddMobility`, they add freedoms, and the other rules
    and `diff` see one compound joint. Motors and joints that are excluded from an articulation
    do not count.
    """
    for joints in physics.graph.between.values():
        counted = [joint for joint in joints if joint.kind != "motor" and not joint.closes_loop]
        if len(counted) > 1:
            first, *others = counted
            effect = (
                "add their freedoms in MuJoCo and Newton"
                if first.adds_mobility
                else "all constrain them"
            )
            engines = in_articulation(scene, physics, first, Trait.REFUSES_PARALLEL_JOINTS)
            engines *= sum(joint in physics.graph.articulated for joint in counted) > 1
            outcome = f" In {names_of(engines)}, all but one leave the articulation."
            yield Fault(
                first,
                f"{len(counted)} joints join the same two sides and {effect}."
                + outcome * bool(engines),
                "use one joint with several freedoms, or put a light body between each two.",
                related=tuple(others),
                engines=engines,
                breaks=True,
            )


@joint_rule(
    "info",
    usd(
        PARTS,
        usd_joint("Fixed", "Mount", "Parts", "Link", HINGE).replace("/Arm/Parts", "/Arm"),
        usd_joint("Fixed", "Mount", "Parts", "Base").replace("/Arm/Parts", "/Arm"),
    ),
    yields_to=("joint-body-missing",),
)
def joint_reversed(scene: Scene, physics: Physics) -> Faults:
    """Seen from the articulation's root, a joint's second body is the parent."""
    graph = physics.graph
    sound = graph.roots.keys() - {graph.trees[joint.bodies[0]] for joint in graph.loop_closers}
    for joint, parent, child in graph.descent if sound else ():
        if joint.ends[0].body is child and graph.trees[child] in sound:
            yield from breaking(
                scene.engines_with(Trait.REFUSES_REVERSED_JOINTS),
                joint,
                f"Seen from the root, its second body, {parent.name}, is the parent. "
                "{} refuses that.",
                "swap its two sides, and negate its limits and targets.",
                severity="info",
                repair=Repair(
                    scene.editor.reversal(joint), "no program relies on the order of its bodies"
                ),
            )


@joint_rule(
    "info",
    usd(' (apiSchemas = ["PhysicsArticulationRootAPI"])', ""),
    peers=("BA.001",),
    yields_to=("reference-unresolved",),
)
def articulation_missing(scene: Scene, physics: Physics) -> Faults:
    """A USD stage has moving joints between its bodies, and no articulation root."""
    moving = (joint for joint, _, _ in physics.graph.tree_links if joint.axes)
    if scene.dialect.engines and not scene.articulations and (joint := next(moving, None)):
        yield Fault(
            joint,
            "No articulation holds it, so joints are solved one by one and stretch under load.",
            "mark the mechanism as an articulation.",
            is_said_once=True,
        )
