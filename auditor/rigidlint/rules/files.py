"""Rules about what could not be read, or is not read by engines."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import names_of
from rigidlint.rules.examples import LINK, LINK_USE, PARTS, urdf, usd, usd_adding, x3d, x3d_adding
from rigidlint.rules.rule import rule
from rigidlint.rules.shared import in_articulation, reported
from rigidlint.scene import ReadIssueKind, Scene, Trait

if TYPE_CHECKING:
    from rigidlint.physics import Physics

file_rule = partial(rule, family="file")

OUT_OF_RANGE = ("body-parameter-range", "material-range", "joint-parameter-range")
ROUTE = """<Transform DEF="Look"/>
<ROUTE fromNode="Link" fromField="{}" toNode="Look" toField="translation"/>
..."""


@file_rule(
    "error",
    usd(PARTS, 'def "Gripper" (payload = @./gripper.usda@) {}'),
    x3d(LINK_USE, LINK_USE.replace("Link", "Lnk")),
)
def reference_unresolved(scene: Scene, physics: Physics) -> Faults:
    """A name, layer, payload, Inline, prototype or collider mesh cannot be found.

    Remote addresses are never fetched, so they count as missing. Except for a dangling USE, the
    file is then `incomplete` until the finding is ignored or waived. An external prototype that
    is used only outside physics nodes gives an info, as does an empty reference for visuals.
    Textures and shaders are not looked for.
    """
    yield from reported(scene, ReadIssueKind.DANGLING_NAME)
    yield from reported(scene, ReadIssueKind.UNOPENED)
    yield from reported(scene, ReadIssueKind.UNOPENED_DECORATION, "info")


@file_rule(
    "error",
    usd_adding(LINK, "% physics:velocity = (0, 0, 1)", "double3", "vector3f"),
    x3d('mass="2"', 'mass="2kg"'),
)
def field_invalid(scene: Scene, physics: Physics) -> Faults:
    """A value that physics depends on cannot be read as its type."""
    return reported(scene, ReadIssueKind.INVALID_FIELD)


@file_rule(
    "warning",
    usd_adding(LINK, "point3f physics:% = (0, 0, 0)", "centreOfMass", "centerOfMass"),
    x3d('mass="2"', 'mas="2"'),
)
def field_unknown(scene: Scene, physics: Physics) -> Faults:
    """A field or schema does not exist, or a field lacks its schema, so it has no effect."""
    return reported(scene, ReadIssueKind.UNKNOWN_FIELD)


@file_rule(
    "warning",
    usd_adding(LINK, "%", "rel material:binding:physics = </Arm/Rubber>", ""),
    x3d_adding("Link", 'linearDampingFactor="0.5" autoDamp="%"', "false", "true"),
    yields_to=("reference-unresolved", *OUT_OF_RANGE),
)
def setting_ignored(scene: Scene, physics: Physics) -> Faults:
    """Something is written correctly, but has no effect where it stands.

    That is a PhysX attribute without its schema, a LimitAPI that does not fit its joint, a binding
    or a filtered pair that leads to nothing physical, a second collision group, or an opinion under
    an instance. PhysX also ignores break forces, soft limits and collisionEnabled on the joints of
    an articulation, and PhysxJointAxisAPI on any other. Newton passes over a tensor or a distance
    field's resolution that does not fit. An actuator or a tendon may name nothing to act on.

    In X3D it is a contact field that appliedParameters does not switch on, damping without
    autoDamp, a motor without torque, torque on an axis beyond enabledAxes, a field on a USE, or a
    collision collection that nothing uses.
    """
    yield from reported(scene, ReadIssueKind.NO_EFFECT)
    yield from reported(scene, ReadIssueKind.LITTLE_EFFECT, "info")
    engines = scene.engines_with(Trait.SPLITS_JOINT_FEATURES)
    for joint in (joint for joint in physics.graph.joints if joint.features and engines):
        is_inside = joint in physics.graph.articulated and bool(
            in_articulation(scene, physics, joint, Trait.SPLITS_JOINT_FEATURES)
        )
        where = "in" if is_inside else "outside"
        remedy = "exclude the joint from it" if is_inside else "put the joint in one"
        for feature in (f for f in joint.features if f.needs_articulation != is_inside):
            yield Fault(
                joint,
                f"{names_of(engines)} ignores {feature.field} on a joint {where} an articulation.",
                f"remove the field, or {remedy}.",
                feature.field,
                "info" if feature.is_tuning else None,
                engines=engines,
                shared_cause=feature.field,
            )


@file_rule("warning", urdf(' effort="30"', ""), yields_to=("field-invalid", "joint-body-missing"))
def file_refused(scene: Scene, physics: Physics) -> Faults:
    """One engine refuses a file that others accept, or drops a part of it.

    ROS's parser, urdfdom, needs one root link, unique joint names, a limit with effort and velocity
    on revolute and prismatic joints, and all six entries of an inertia, among others. Newton needs
    each of its actuators to name a joint with one freedom.
    """
    # A joint with a wrong link leaves the right one without a parent.
    broken = [fault.entity for fault in reported(scene, ReadIssueKind.BAD_JOINT_TARGET)]
    for fault in reported(scene, ReadIssueKind.REFUSED):
        yield replace(fault, breaks=True, rests_on=(fault.entity, *broken))


@file_rule("error", x3d('DEF="Ball" containerField="geometry"', 'DEF="Ball"'))
def node_misplaced(scene: Scene, physics: Physics) -> Faults:
    """A node has a missing or wrong containerField, for which players drop it.

    A ProtoInstance goes to `children` unless it says otherwise. The node is audited where it was
    evidently meant to be, so no other finding follows from it.
    """
    return reported(scene, ReadIssueKind.MISPLACED_NODE)


@file_rule("error", x3d('profile="Full"', 'profile="Immersive"'))
def component_missing(scene: Scene, physics: Physics) -> Faults:
    """An X3D file has physics nodes that its header does not provide for, so players drop them.

    They need version 3.2 or later, and the profile Full or the component RigidBodyPhysics. It is a
    warning in a web page, or with Xj3D's own component, since one player then loads them.
    """
    for fault in reported(scene, ReadIssueKind.UNDECLARED):
        yield replace(fault, breaks=True)


@file_rule(
    "warning",
    x3d("</Scene>", ROUTE.format("translation"), ROUTE.format("position")),
    yields_to=("reference-unresolved",),
)
def route_broken(scene: Scene, physics: Physics) -> Faults:
    """A ROUTE from or to a physics node carries nothing.

    It names a node or a field that does not exist, joins fields of two types, or starts at a
    joint's output that forceOutput leaves off.
    """
    return reported(scene, ReadIssueKind.BROKEN_ROUTE)


@file_rule("warning", x3d("</Scene>", '<Transform DEF="Link"/>\n...'))
def name_repeated(scene: Scene, physics: Physics) -> Faults:
    """In XML or JSON, a physics node has a DEF name that another node has too.

    That is not valid, and a USE or a ROUTE may reach the wrong one. Classic VRML allows it.
    """
    return reported(scene, ReadIssueKind.REPEATED_NAME)


@file_rule(
    "warning",
    replace(x3d_adding("Hinge", 'minAngle="-%" maxAngle="%"', "1", "3.1416"), profile="x_ite"),
    yields_to=("field-invalid", "joint-body-missing", "not-simulated", "component-missing"),
)
def player_differs(scene: Scene, physics: Physics) -> Faults:
    """With `--profile x_ite`: that player ignores something, or reads it otherwise.

    It is an error where the mechanism is another there: universal, motor and two-axis joints, hinge
    limits, a slider's force, a joint with one body, a collidable with no body, two meshes that
    would touch, and gravity in other units. It is a warning for a centre of mass, an inertia, and
    the contact fields and collision sets that X_ITE does not read.
    """
    yield from reported(scene, ReadIssueKind.READ_OTHERWISE)
    for fault in reported(scene, ReadIssueKind.UNSUPPORTED):
        yield replace(fault, breaks=True)
