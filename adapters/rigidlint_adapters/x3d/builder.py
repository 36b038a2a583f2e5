"""The physics nodes of an X3D scene as a scene graph."""

import os
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rigidlint.scene import (
    Attachment,
    Body,
    Edit,
    Engine,
    Entity,
    Inertial,
    Joint,
    Reading,
    ReadIssue,
    ReadIssueKind,
    Repair,
    Scene,
    World,
)
from rigidlint.scene.engines import X_ITE
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters.common.frames import OWN_AXES
from rigidlint_adapters.x3d import model, x_ite
from rigidlint_adapters.x3d.collidables import Collidables
from rigidlint_adapters.x3d.contacts import add_contacts
from rigidlint_adapters.x3d.documents import Library, documents_in
from rigidlint_adapters.x3d.editor import SceneEditor
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.headers import header_issues
from rigidlint_adapters.x3d.idle import note_idle_motors, switch_damping
from rigidlint_adapters.x3d.joints import read_axes
from rigidlint_adapters.x3d.linker import Linker
from rigidlint_adapters.x3d.model import LENGTH, MASS
from rigidlint_adapters.x3d.nodes import Locator, Node, Site
from rigidlint_adapters.x3d.recorder import Recorder
from rigidlint_adapters.x3d.routes import route_issues
from rigidlint_adapters.x3d.survey import meant_node, physics_nodes


def read_scene(source: Any, reading: Reading) -> Scene:
    library = Library(reading)
    if isinstance(source, Path):
        documents = library.open(os.path.abspath(source))
    else:
        documents = documents_in(source.XML().encode(), None)
    linker = Linker(library)
    for document in documents:
        linker.link_file(document)
    builder = SceneBuilder(linker, X_ITE if reading.engine is X_ITE else None)
    scene = builder.build()
    scene.origin = Site(documents[0], documents[0].root)
    if scene.has_physics:
        nodes = (node for kind in sorted(model.PHYSICS_NODES) for node in builder.each(kind))
        scene.read_issues += header_issues(dict.fromkeys(n.document for n in nodes), documents[0])
        scene.read_issues += route_issues(linker.routes)
        scene.read_issues += unloaded_inlines(scene, linker.inlines)
        scene.read_issues += [
            issue for issue in dict.fromkeys(linker.dangling) if issue not in builder.known_issues
        ]
    return scene


def unloaded_inlines(scene: Scene, labels: dict[Node, str]) -> Iterator[ReadIssue]:
    """They are audited all the same, since a script may load them."""
    for node, label in labels.items():
        if not (Fields(node)["load"] or "load" in node.driven):
            entities = (*scene.bodies, *scene.joints, *scene.colliders)
            if inside := tuple(e for e in entities if e.path.startswith(f"{label}/")):
                detail = "load is off and no route sets it, so the physics in it is never loaded."
                inline = Entity(path=label, name=label, origin=node)
                yield ReadIssue(
                    ReadIssueKind.LEFT_OUT, inline, detail, "turn load on.", "load", inside
                )


class SceneBuilder(Recorder):
    def __init__(self, linker: Linker, engine: Engine | None) -> None:
        scene = Scene(
            path="/",
            dialect=model.DIALECT,
            read_issues=linker.issues,
            locate=Locator(linker.library.reading),
            editor=SceneEditor(linker.library.reading),
            read_as=engine,
        )
        super().__init__(scene, physics_nodes(linker.roots))
        self.collidables = Collidables(self)
        self.worlds_of: dict[Node, list[World]] = defaultdict(list)  # of bodies and joints
        self.contact_owners: dict[Node, World] = {}
        self.bodies: dict[Node, Body] = {}

    def build(self) -> Scene:
        for node in self.each("RigidBodyCollection"):
            self.add_world(node)
        for node in self.each("RigidBody"):
            self.add_body(node)
        for kind in model.JOINT_KINDS:
            for node in self.each(kind):
                self.add_joint(node)
        add_contacts(self.collidables, self.contact_owners)
        for sensor in map(Fields, self.each("CollisionSensor")):
            self.finish(Entity(**self.identity(sensor.node)), sensor)
        self.report_misspelt()
        self.collidables.place()
        self.scene.read_issues += x_ite.dropped(self.scene, self.worlds_of)
        if self.scene.read_as:
            x_ite.Player(self.scene, self.contact_owners).read()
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
                repair = Repair([Edit(entity, "", meant_node(kind), kind, "rename")])
                self.scene.read_issues.append(
                    ReadIssue(ReadIssueKind.MISPLACED_NODE, entity, detail, remedy, repair=repair)
                )

    def leave_out(self, entity: Body | Joint) -> None:
        if not entity.world:
            detail = "It is in no RigidBodyCollection, so it is never simulated."
            self.scene.read_issues.append(
                ReadIssue(
                    ReadIssueKind.LEFT_OUT, entity, detail, "list it in one.", shared_cause=detail
                )
            )

    def add_world(self, node: Node) -> None:
        fields = Fields(node)
        settings, held = fields.settings(model.WORLD_FIELDS, defaults=True), fields.children()
        world = World(
            **self.identity(node), gravity=fields.value(model.GRAVITY, LENGTH), settings=settings
        )
        self.scene.worlds.append(world)
        self.finish(world, fields)
        for member in (*held["bodies"], *held["joints"]):
            self.worlds_of[member].append(world)
        self.contact_owners.update(dict.fromkeys(held["collider"], world))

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
            inertial.model, inertial.model_field = (
                self.collidables.shape_of(shape, fields),
                "massDensityModel",
            )
        body = self.bodies[node] = Body(
            **self.identity(node),
            pose=IDENTITY,
            inertial=inertial,
            kind="dynamic" if enabled and not fields["fixed"] else "static",
            enabled=enabled,
            world=next(iter(self.worlds_of[node]), None),
            settings=fields.settings(model.BODY_FIELDS),
        )
        frame = self.collidables.frame(
            None, fields.value("position", LENGTH).si, fields.rotation("orientation")
        )
        self.scene.bodies.append(body)
        self.collidables.placed.append((body, frame))
        switch_damping(fields, body)
        self.finish(body, fields)
        self.leave_out(body)
        body.colliders = [
            self.collidables.add_collider(child, body, frame) for child in held["geometry"]
        ]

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
            world=next(iter(self.worlds_of[node]), None),
            settings=fields.settings(model.JOINT_FIELDS),
        )
        self.scene.joints.append(joint)
        note_idle_motors(fields)
        self.finish(joint, fields)
        self.leave_out(joint)
