"""What X_ITE makes of a scene. `tests/engines/test_x_ite.py` holds it to the player."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from math import pi

from rigidlint.scene import (
    Body,
    Collider,
    Entity,
    Joint,
    Material,
    Quantity,
    ReadIssue,
    ReadIssueKind,
    Scene,
    Setting,
    Value,
    World,
)
from rigidlint.scene.engines import X_ITE
from rigidlint_adapters.common.parameters import DYNAMIC_FRICTION
from rigidlint_adapters.x3d.fields import Fields, default_of
from rigidlint_adapters.x3d.idle import FRICTION, changed_figures, make_idle
from rigidlint_adapters.x3d.nodes import Node

OWN_FRICTION = Setting(DYNAMIC_FRICTION, Value((0.5, 0.0), FRICTION, authored=False))
UNREAD_CONTACT_FIELDS = (
    "slipFactors",
    "surfaceSpeed",
    "softnessConstantForceMix",
    "softnessErrorCorrection",
)
UNREAD_WORLD_FIELDS = ("errorCorrection", "constantForceMix", "maxCorrectionSpeed")
BROKEN_JOINTS = {
    "universal": "X_ITE does not implement a UniversalJoint, so its bodies are not joined.",
    "motor": "X_ITE does not implement a MotorJoint, so it turns nothing.",
    "double-hinge": "X_ITE makes it a single hinge, and turns body2 until the two axes coincide.",
}
TWO_HINGES = "use two SingleAxisHingeJoints, with a light body between them."
ALMOST_HALF_A_TURN = pi - 0.01


def issue(
    kind: ReadIssueKind, entity: Entity, detail: str, remedy: str, field: str | None = None
) -> ReadIssue:
    return ReadIssue(
        kind, entity, detail, remedy, field, engines=(X_ITE,), shared_cause=f"{field} {remedy}"
    )


def second_users(scene: Scene) -> Iterator[tuple[Collider, Body]]:
    """The colliders whose collidable an earlier body has, with that body."""
    owners: dict[Node, Body] = {}
    for collider in scene.colliders:
        if (
            collider.body
            and (owner := owners.setdefault(collider.origin, collider.body)) is not collider.body
        ):
            yield collider, owner


def is_astray(joint: Joint) -> bool:
    worlds = {body.world for body in joint.bodies}
    return len(worlds) == 1 and worlds.isdisjoint((None, joint.world)) and bool(joint.world)


def dropped(scene: Scene, worlds_of: Mapping[Node, Sequence[World]]) -> Iterator[ReadIssue]:
    """What X3D leaves to each player, and X_ITE drops. It is reported for any profile."""
    kind = ReadIssueKind.DROPPED
    for collider, owner in second_users(scene):
        detail = f"{owner.name} has this collidable too. In X_ITE only that body collides with it."
        yield issue(kind, collider, detail, "give each body a collidable, and share the Shape.")
    for joint in filter(is_astray, scene.joints):
        detail = "It is in another collection than its bodies, so X_ITE ignores it."
        yield issue(kind, joint, detail, "list it in their collection.")
    for body in scene.bodies if len(scene.worlds) > 1 else ():
        if len(set(worlds_of[body.origin])) > 1:
            detail = "It is in several collections, and X_ITE simulates it only in the first."
            yield issue(kind, body, detail, "list it in one collection.")
    for joint in scene.joints if len(scene.worlds) > 1 else ():
        if len(set(worlds_of[joint.origin])) > 1:
            detail = "It is in several collections, so X_ITE refuses the file."
            yield issue(kind, joint, detail, "list it in one collection.")


class Player:
    """Changes a scene into what X_ITE runs, and reports each change."""

    def __init__(self, scene: Scene, contact_owners: Mapping[Node, World]) -> None:
        self.scene = scene
        self.materials = {contact_owners.get(m.origin): m for m in scene.materials}
        self.materials.pop(None, None)

    def breaks(self, entity: Entity, detail: str, remedy: str, field: str | None = None) -> None:
        self.scene.read_issues.append(
            issue(ReadIssueKind.UNSUPPORTED, entity, detail, remedy, field)
        )

    def differs(self, entity: Entity, detail: str, remedy: str, field: str | None = None) -> None:
        self.scene.read_issues.append(
            issue(ReadIssueKind.READ_OTHERWISE, entity, detail, remedy, field)
        )

    def read(self) -> None:
        scene = self.scene
        for world in scene.worlds:
            self.read_world(world)
        for material in scene.materials:
            self.read_material(material)
        for body in scene.bodies:
            self.read_body(body)
        for joint in scene.joints:
            self.read_joint(joint)
        for collider, _ in second_users(scene):
            collider.enabled = False
        for collider in scene.colliders:
            self.read_collider(collider)
        self.read_meshes()

    def read_world(self, world: World) -> None:
        make_idle(world, UNREAD_WORLD_FIELDS)
        gravity = world.gravity
        if gravity.written is not None and gravity.written != gravity.si:
            detail = "X_ITE takes gravity in m/s², whatever the file's unit of length."
            self.breaks(world, detail, "leave gravity out, or write the file in metres.", "gravity")
            gravity.si = gravity.written

    def read_material(self, material: Material) -> None:
        is_used = material in self.materials.values()
        unread = UNREAD_CONTACT_FIELDS if is_used else [s.value.field for s in material.settings]
        for setting in material.settings:
            if (name := setting.value.field) in unread and any(changed_figures(setting)):
                where = "" if is_used else " of a collection that is no world's collider"
                self.differs(
                    material, f"X_ITE ignores {name}{where}.", "do not rely on it there.", name
                )
        make_idle(material, [*unread, *["bounce"] * (not Fields(material.origin)["enabled"])])
        if material.amount(Quantity.RESTITUTION) > 0 < material.amount(Quantity.BOUNCE_SPEED):
            detail = "In X_ITE both bodies must reach minBounceSpeed, so none bounces off a floor."
            self.differs(material, detail, "set minBounceSpeed to 0.", "bounce")
        if friction := material.setting(Quantity.DYNAMIC_FRICTION):
            friction.authored = True  # its word alone changes it from X_ITE's own
        else:
            material.settings.append(OWN_FRICTION)

    def read_body(self, body: Body) -> None:
        inertial, fields = body.inertial, Fields(body.origin)
        if body.kind != "dynamic":
            return
        if inertial.center and any(inertial.center.si):
            detail = "X_ITE ignores centerOfMass, and takes the body's origin."
            self.differs(
                body, detail, "put the body's origin there, and offset its shapes.", "centerOfMass"
            )
            inertial.center = Value((0.0, 0.0, 0.0), "centerOfMass", authored=False)
        identity = default_of("RigidBody", "inertia", False)
        if inertial.model or (inertial.inertia and inertial.inertia.si != identity):
            name = inertial.model_field or "inertia"
            detail = f"X_ITE ignores {name}, and computes an inertia from the body's bounds."
            self.differs(body, detail, "do not rely on it there.", name)
            inertial.model, inertial.inertia = None, Value(identity, "inertia", authored=False)
        if fields["useFiniteRotation"] and not all(fields["finiteRotationAxis"]):
            detail = (
                "X_ITE then lets the body turn only about the axes that finiteRotationAxis has."
            )
            self.differs(
                body,
                detail,
                "turn useFiniteRotation off, unless that is meant.",
                "useFiniteRotation",
            )

    def read_joint(self, joint: Joint) -> None:
        if joint.kind in BROKEN_JOINTS:
            remedy = "write the body's torques." if joint.kind == "motor" else TWO_HINGES
            self.breaks(joint, BROKEN_JOINTS[joint.kind], remedy)
        elif len(joint.bodies) == 1:
            self.breaks(joint, "X_ITE ignores a joint with one body.", "join it to a fixed body.")
        joint.enabled = not (
            joint.kind in BROKEN_JOINTS or len(joint.bodies) == 1 or is_astray(joint)
        )
        if not joint.enabled:
            return
        axis = joint.axes[0]
        if joint.kind == "hinge" and axis.lower and axis.upper:
            limits = [v for v in (axis.lower, axis.upper) if abs(v.si) < ALMOST_HALF_A_TURN]
            for limit in limits[:1]:
                detail = "X_ITE ignores a hinge's limits, so it turns all the way round."
                self.breaks(joint, detail, "stop it with colliders.", limit.field)
            axis.lower = axis.upper = None
        elif joint.kind == "slider":
            if joint.amount(Quantity.SLIDER_FORCE):
                self.breaks(
                    joint, "X_ITE ignores sliderForce.", "use the body's forces.", "sliderForce"
                )
            make_idle(joint, ["sliderForce"])
            for end in joint.ends:  # it runs from one body's origin to the other's
                end.position = tuple(end.body.pose[:3, 3].tolist()) if end.body else end.position

    def read_collider(self, collider: Collider) -> None:
        """Every body of a world collides, with the contact fields of that world's collider."""
        if not collider.body:
            if collider.enabled:
                detail = "It has no body, so in X_ITE everything falls through it."
                self.breaks(collider, detail, "make it the geometry of a fixed body.")
            collider.enabled = False
            return
        if collider.enabled and not collider.listed:
            detail = "No enabled collision collection lists it, but in X_ITE it collides."
            self.differs(collider, detail, "list it, or disable the collidable itself.")
        collider.listed, collider.material = True, self.materials.get(collider.body.world)

    def read_meshes(self) -> None:
        by_world: dict[World | None, dict[Body, Collider]] = defaultdict(dict)
        for collider in self.scene.colliders:
            if collider.enabled and collider.body and collider.shape and collider.shape.mesh:
                by_world[collider.body.world].setdefault(collider.body, collider)
        for meshes in by_world.values():
            for body, collider in meshes.items():
                other = next((other for other in meshes if other is not body), None)
                if other and body.kind == "dynamic":
                    detail = f"In X_ITE, this mesh passes through others, such as {other.name}'s."
                    self.breaks(collider, detail, "build the moving body of primitives.")
