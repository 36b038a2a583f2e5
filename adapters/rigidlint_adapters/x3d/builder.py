"""The physics nodes of an X3D scene as a scene graph."""

import os
from collections import Counter
from math import dist, hypot
from pathlib import Path
from typing import Any

import numpy as np

from rigidlint.scene import (
    Attachment,
    Body,
    Collider,
    Entity,
    Inertial,
    Joint,
    Material,
    Reading,
    ReadIssue,
    ReadIssueKind,
    Scene,
    Shape,
    Unexamined,
    Vector,
    World,
)
from rigidlint.scene.poses import IDENTITY, axis_angle_matrix, pose
from rigidlint.scene.spelling import nearest
from rigidlint_adapters.common.frames import OWN_AXES
from rigidlint_adapters.common.issues import PendingIssues
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.documents import Library, documents_in
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.geometry import WITHOUT_SURFACE, read_shape
from rigidlint_adapters.x3d.joints import read_axes
from rigidlint_adapters.x3d.linker import Linker
from rigidlint_adapters.x3d.model import LENGTH, MASS
from rigidlint_adapters.x3d.nodes import Locator, Node, Site
from rigidlint_adapters.x3d.survey import meant_node, physics_nodes
from rigidlint_adapters.x3d.unexamined import content_text, unexamined_of

STRUCTURE = ("position", "orientation", "enabled", "geometry", "body1", "body2", "anchorPoint")
MESH_FIELDS = ("geometry", "coord", "point", "coordIndex", "index", "height", "spine")
SAME_PLACE = 1e-4  # metres; editors save positions with six digits


def read_scene(source: Any, reading: Reading) -> Scene:
    library = Library(reading)
    if isinstance(source, Path):
        documents = library.open(os.path.abspath(source))
    else:
        documents = documents_in(source.XML().encode(), None)
    linker = Linker(library)
    for document in documents:
        linker.link_file(document)
    scene = SceneBuilder(linker).build()
    scene.origin = Site(documents[0], documents[0].root)
    return scene


def is_reshaped(node: Node) -> bool:
    """Whether a route sets a Shape's geometry, or the points or indices of that."""
    parts = (link.node for link in node.links if link.node.kind in model.MESH_NODES)
    return not node.driven.isdisjoint(MESH_FIELDS) or any(map(is_reshaped, parts))


class SceneBuilder:
    def __init__(self, linker: Linker) -> None:
        self.scene = Scene(
            path="/", dialect=model.DIALECT, read_issues=linker.issues, locate=Locator()
        )
        self.nodes = physics_nodes(linker.roots)
        self.known_issues = set(linker.issues)
        self.dangling = linker.dangling
        self.paths: Counter[str] = Counter()
        self.world_of: dict[Node, World] = {}
        self.bodies: dict[Node, Body] = {}
        self.chains: dict[Collider, list[Node]] = {}
        self.shapes: dict[Node, tuple[Shape | None, list[ReadIssue]]] = {}
        # (parent's row or None, position, rotation), and the entities that stand in each.
        self.frames: list[tuple[int | None, Vector, Vector]] = []
        self.placed: list[tuple[Body | Collider, int]] = []

    def build(self) -> Scene:
        contacts = [self.add_world(node) for node in self.each("RigidBodyCollection")]
        for node in self.each("RigidBody"):
            self.add_body(node)
        for kind in model.JOINT_KINDS:
            for node in self.each(kind):
                self.add_joint(node)
        self.add_contacts(dict(zip(self.scene.worlds, contacts)))
        for sensor in map(Fields, self.each("CollisionSensor")):
            self.blame(Entity(**self.identity(sensor.node)), sensor.issues)
        self.report_misspelt()
        if self.scene.has_physics:
            self.scene.read_issues += [
                p for p in dict.fromkeys(self.dangling) if p not in self.known_issues
            ]
        self.place()
        return self.scene

    def report_misspelt(self) -> None:
        """Those inside a physics node have been reported with it."""
        known = {getattr(issue.entity.origin, "element", None) for issue in self.scene.read_issues}
        for kind in [kind for kind in self.nodes if kind not in model.PHYSICS_NODES]:
            for node in (node for node in self.each(kind) if node.element not in known):
                detail, remedy = (
                    f"X3D has no node {kind}, so players drop it.",
                    f"did you mean {meant_node(kind)}?",
                )
                entity = Entity(**self.identity(node))
                self.scene.read_issues.append(
                    ReadIssue(ReadIssueKind.MISPLACED_NODE, entity, detail, remedy)
                )

    def each(self, kind: str) -> list[Node]:
        return [node for node in self.nodes[kind] if not node.absence]

    def identity(self, node: Node, within: str = "") -> dict[str, Any]:
        """A node without a name is numbered, and so is a name that comes again."""
        name = node.name or node.kind
        path = f"{within}/{name.rpartition('/')[2]}" if within else name
        self.paths[path] += 1
        driven = not node.driven.isdisjoint(STRUCTURE)
        if not node.name or self.paths[path] > 1:
            path = f"{path}[{self.paths[path]}]"
        return {"path": path, "name": path.rpartition("/")[2], "origin": node, "driven": driven}

    def blame(self, entity: Entity, issues: PendingIssues) -> None:
        self.scene.read_issues += issues.blamed_on(entity)
        # A dangling name or a lost prototype has an identity of its own.
        for issue in (issue for issue in issues if issue.entity.path):
            issue.affects += (entity,)
            if issue.kind is ReadIssueKind.UNOPENED_DECORATION:
                issue.kind = ReadIssueKind.UNOPENED
            if issue not in self.known_issues:
                self.known_issues.add(issue)
                self.scene.read_issues.append(issue)

    def finish(self, entity: Entity, fields: Fields) -> None:
        """Record what went wrong in a node, and what is left of it."""
        self.blame(entity, fields.issues)
        self.scene.unexamined += unexamined_of(fields, entity)

    def leave_out(self, entity: Body | Joint) -> None:
        if not entity.world:
            detail = "It is in no RigidBodyCollection, so it is never simulated."
            self.scene.read_issues.append(
                ReadIssue(
                    ReadIssueKind.LEFT_OUT, entity, detail, "list it in one.", shared_cause=detail
                )
            )

    def add_world(self, node: Node) -> list[Node]:
        """Returns its collision collections."""
        fields = Fields(node)
        settings, held = fields.settings(model.WORLD_FIELDS, defaults=True), fields.children()
        world = World(
            **self.identity(node), gravity=fields.value(model.GRAVITY, LENGTH), settings=settings
        )
        self.scene.worlds.append(world)
        self.finish(world, fields)
        for member in (*held["bodies"], *held["joints"]):
            self.world_of.setdefault(member, world)
        return held["collider"]

    def add_body(self, node: Node) -> None:
        fields = Fields(node)
        held, enabled = fields.children(), fields["enabled"]
        inertial = Inertial(
            mass=fields.value("mass", MASS),
            center=fields.value("centerOfMass", LENGTH),
            inertia=fields.value("inertia", MASS + LENGTH + LENGTH),
            axes=OWN_AXES,
        )
        if fields.issues.is_invalid("mass"):
            inertial.mass, inertial.mass_unreadable = None, True
        for shape in held["massDensityModel"][-1:]:
            inertial.model, inertial.model_field = self.shape_of(shape, fields), "massDensityModel"
        body = self.bodies[node] = Body(
            **self.identity(node),
            pose=IDENTITY,
            inertial=inertial,
            kind="dynamic" if enabled and not fields["fixed"] else "static",
            enabled=enabled,
            world=self.world_of.get(node),
            settings=fields.settings(model.BODY_FIELDS),
        )
        frame = self.frame(
            None, fields.value("position", LENGTH).si, fields.rotation("orientation")
        )
        self.scene.bodies.append(body)
        self.placed.append((body, frame))
        self.finish(body, fields)
        self.leave_out(body)
        body.colliders = [self.add_collider(child, body, frame) for child in held["geometry"]]

    def frame(self, parent: int | None, position: Vector, rotation: Vector) -> int:
        self.frames.append((parent, position, rotation))
        return len(self.frames) - 1

    def shape_of(self, node: Node, parent: Fields) -> Shape | None:
        if node not in self.shapes:
            fields = Fields(node)
            if node.kind in WITHOUT_SURFACE:
                detail = f"Its geometry is a {node.kind}, which has no surface to collide with."
                fields.complain(ReadIssueKind.NO_SHAPE, detail, "use a primitive or a mesh.")
            self.shapes[node] = read_shape(fields), fields.issues
        parent.issues += self.shapes[node][1]
        return self.shapes[node][0]

    def add_collider(self, node: Node, body: Body | None, frame: int | None) -> Collider:
        """A body's own collidable takes the body's place; only those nested in it are offsets."""
        identity = self.identity(node, body.path if body else "")
        collider = Collider(**identity, pose=IDENTITY, shape=None, body=body, nearest_body=body)
        chain = self.chains[collider] = [node]
        for link in chain:
            fields = Fields(link)
            translation, held = fields.value("translation", LENGTH), fields.children()
            collider.enabled &= fields["enabled"]
            if link is not node or frame is None:
                frame = self.frame(frame, translation.si, fields.rotation("rotation"))
            elif hypot(*translation.si) > SAME_PLACE < dist(translation.si, self.frames[frame][1]):
                detail = (
                    "Its translation is neither zero nor its body's position. Most players put it "
                    "at the body, some at the translation, and none add the two."
                )
                remedy = "put the offset on a collidable inside a CollidableOffset."
                fields.complain(ReadIssueKind.POSE_CONFLICT, detail, remedy, "translation")
                fields.consumed.discard("translation")
            if link is node and body:
                self.dismiss_rotation(fields, self.frames[frame][2])
            chain += held.get("collidable", [])[-1:]
            if link is chain[-1]:
                collider.shape = self.final_shape(collider, fields, held.get("shape", []))
            wanted = (
                p for p in fields.issues if collider.enabled or p.kind is not ReadIssueKind.NO_SHAPE
            )
            self.blame(collider, PendingIssues(wanted))
            self.scene.unexamined += unexamined_of(fields, collider)
            collider.driven |= any(map(is_reshaped, held.get("shape", ())))
        assert frame is not None
        collider.enabled &= body is None or body.enabled
        self.scene.colliders.append(collider)
        self.placed.append((collider, frame))
        return collider

    @staticmethod
    def dismiss_rotation(fields: Fields, body_rotation: Vector) -> None:
        """Editors copy a body's orientation to its collidable. Players differ on any other."""
        if "rotation" in fields.node.values:
            rotation = fields.rotation("rotation")
            if rotation[3] and dist(rotation, body_rotation) > SAME_PLACE:
                fields.consumed.discard("rotation")

    def final_shape(self, collider: Collider, fields: Fields, shapes: list[Node]) -> Shape | None:
        for shape in map(Fields, shapes[-1:]):
            geometry = shape.children()["geometry"]
            fields.issues += [p for p in shape.issues if p.kind is not ReadIssueKind.UNKNOWN_FIELD]
            if geometry:
                node = geometry[-1]
                if not (found := self.shape_of(node, fields)) and node.kind not in WITHOUT_SURFACE:
                    self.scene.unexamined.append(
                        Unexamined(collider, node.kind, content_text(node))
                    )
                return found
        if not fields.issues:
            fields.complain(
                ReadIssueKind.NO_SHAPE, "It has no geometry.", "give it a Shape with one."
            )
        return None

    def add_joint(self, node: Node) -> None:
        fields = Fields(node)
        held = fields.children()
        anchor = (
            fields.value("anchorPoint", LENGTH).si
            if "anchorPoint" in fields.declared
            else (0.0, 0.0, 0.0)
        )
        first, second = (
            Attachment(self.bodies.get(held[side][-1]) if held[side] else None, IDENTITY, anchor)
            for side in ("body1", "body2")
        )
        joint = Joint(
            **self.identity(node),
            kind=model.JOINT_KINDS[node.kind],
            ends=(first, second),
            axes=read_axes(fields),
            world=self.world_of.get(node),
            settings=fields.settings(model.JOINT_FIELDS),
        )
        self.scene.joints.append(joint)
        self.finish(joint, fields)
        self.leave_out(joint)

    def add_material(self, node: Node) -> tuple[Material, dict[Node, bool]]:
        """A collision collection's material, and each collidable in it with whether it is on."""
        fields = Fields(node)
        material = Material(
            **self.identity(node), settings=fields.settings(model.CONTACT_FIELDS, defaults=True)
        )
        for option in (word for text in fields["appliedParameters"] for word in text.split()):
            if option.replace("-", "_") not in model.APPLIED_PARAMETERS:
                guess = nearest(option, model.APPLIED_PARAMETERS, cutoff=0)
                detail = f"appliedParameters has {option}, which players do not know."
                fields.complain(
                    ReadIssueKind.UNKNOWN_CONTACT_OPTION,
                    detail,
                    f"did you mean {guess}?",
                    "appliedParameters",
                )
        fields.consumed.discard("appliedParameters")  # only its spelling is checked
        members: dict[Node, bool] = {}
        spaces = [(fields, True)]
        for space, outer in spaces:
            enabled = outer and space["enabled"]
            for child in space.children()["collidables"]:
                if child.kind == "CollisionSpace" and child not in members:
                    spaces.append((Fields(child), enabled))
                members[child] = enabled or members.get(child, False)
            self.finish(material, space)
        self.scene.materials.append(material)
        return material, {
            child: on for child, on in members.items() if child.kind in model.COLLIDABLES
        }

    def add_contacts(self, contacts: dict[World, list[Node]]) -> None:
        users: dict[Node, list[Collider]] = {}
        for collider, chain in self.chains.items():
            for link in chain:
                users.setdefault(link, []).append(collider)
        owners = {node: world for world, nodes in contacts.items() for node in nodes}
        listed, selective = set[Collider](), {world for world, nodes in contacts.items() if nodes}
        for node in self.each("CollisionCollection"):
            material, members = self.add_material(node)
            # One that is wired through a sensor belongs to the world of the bodies that it lists.
            worlds = {c.body.world for member in members for c in users.get(member, ()) if c.body}
            world = owners.get(node) or (worlds.pop() if len(worlds) == 1 else None)
            selective.update([world] if world else [])
            for member, enabled in members.items():
                if member not in users:
                    users[member] = [scenery := self.add_collider(member, None, None)]
                    scenery.world, scenery.enabled = world, scenery.enabled and enabled
                for collider in users[member]:
                    collider.material = collider.material or material
                    if collider.world is not world:  # scenery that several worlds share
                        collider.world = None
                listed.update(users[member] if enabled else ())
        for collider in self.scene.colliders:
            collider.listed = (
                collider in listed or not collider.body or collider.body.world not in selective
            )

    def place(self) -> None:
        positions = np.reshape([position for _, position, _ in self.frames], (-1, 3))
        turns = np.reshape([rotation for _, _, rotation in self.frames], (-1, 4))
        with np.errstate(all="ignore"):
            poses = list(pose(axis_angle_matrix(turns[:, :3], turns[:, 3]), positions))
            for row, (parent, _, _) in enumerate(self.frames):
                if parent is not None:
                    poses[row] = poses[parent] @ poses[row]
        for entity, row in self.placed:
            entity.pose = poses[row]
