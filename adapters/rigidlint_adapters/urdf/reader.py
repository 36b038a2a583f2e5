"""A URDF robot as a scene, posed with every joint at zero."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from rigidlint.scene import (
    Articulation,
    Attachment,
    Axis,
    Body,
    Collider,
    Command,
    Dialect,
    Entity,
    Geometry,
    Inertial,
    Joint,
    JointKind,
    Mimic,
    NotAnAssetError,
    Pose,
    Reading,
    ReadIssueKind,
    Scene,
    Setting,
    Shape,
    UnreadableError,
    Value,
    Vector,
)
from rigidlint.scene.engines import MUJOCO, ROS
from rigidlint.scene.poses import IDENTITY
from rigidlint.scene.spelling import evident
from rigidlint_adapters.common import parameters as common
from rigidlint_adapters.common.frames import free_axes
from rigidlint_adapters.common.issues import own_repair
from rigidlint_adapters.common.markup import parse_xml
from rigidlint_adapters.urdf.editor import RobotEditor
from rigidlint_adapters.urdf.elements import Elements, locate
from rigidlint_adapters.urdf.meshes import UNREAD_MESH, MeshFiles
from rigidlint_adapters.urdf.strictness import refusals
from rigidlint_adapters.urdf.unexamined import unexamined_in

JOINT_KINDS: dict[str, JointKind] = {
    "fixed": "fixed",
    "revolute": "hinge",
    "continuous": "hinge",
    "prismatic": "slider",
    "spherical": "ball",
    "planar": "generic",
    "floating": "generic",
}
AXIS_FIELDS = {
    "limit/@effort": common.EFFORT_LIMIT,
    "limit/@velocity": common.SPEED_LIMIT,
    "dynamics/@damping": common.DAMPING,
    "dynamics/@friction": common.FRICTION,
}
MIMIC_RATIO, MIMIC_OFFSET = "mimic/@multiplier", "mimic/@offset"
DIALECT = Dialect(
    name="URDF",
    zero_mass="massless",
    states_base=False,
    states_approximation=False,
    has_start_pose=False,
    free_when_reversed=("turn", "slide"),
    engines=(ROS, MUJOCO),
    fields=[
        *AXIS_FIELDS.items(),
        (MIMIC_RATIO, common.MIMIC_RATIO),
        (MIMIC_OFFSET, common.MIMIC_OFFSET),
    ],
    joint_kinds=JOINT_KINDS.values(),
)
XACRO_MARKS = "//*[starts-with(name(), 'xacro:')] | (//link | //joint)//@*[contains(., '${')]"
XACRO = "it is a xacro template: expand it first, with `xacro robot.xacro > robot.urdf`"


def parse_robot(path: Path, data: bytes) -> Any:
    if path.suffix.lower() == ".xacro":
        raise NotAnAssetError(XACRO)
    root = parse_xml(data, lenient=True)
    if root.xpath(XACRO_MARKS):  # a file that is named .urdf is meant to be one
        raise (UnreadableError if path.suffix.lower() == ".urdf" else NotAnAssetError)(XACRO)
    for element in root.iter(f"{{{root.nsmap[None]}}}*") if root.nsmap.get(None) else ():
        element.tag = element.tag.rpartition("}")[2]
    if root.tag != "robot":
        raise UnreadableError(f"its root element is <{root.tag}>, not <robot>")
    return root


def read_inertial(link: Elements) -> Inertial:
    if link.element.find("inertial") is None:
        return Inertial()
    center, turn = link.vector("inertial/origin/@xyz"), link.rotation("inertial/origin")
    names = ("xx", "xy", "xz", "yy", "yz", "zz")
    xx, xy, xz, yy, yz, zz = written = [link.amount(f"inertial/inertia/@i{n}").si for n in names]
    inertial = Inertial(link.number("inertial/mass/@value"))
    inertial.mass_unreadable = link.issues.is_invalid("inertial/mass/@value")
    inertial.center = center or Value((0.0, 0.0, 0.0), "inertial/origin/@xyz")
    # A frame without mass may hold any tensor: no engine uses it.
    if inertial.mass and inertial.mass.si:
        inertial.inertia = Value((xx, xy, xz, xy, yy, yz, xz, yz, zz), "inertial/inertia", written)
        inertial.axes = turn or Value((1.0, 0.0, 0.0, 0.0), "inertial/origin/@rpy")
    return inertial


def read_axes(joint: Elements, kind: str) -> list[Axis]:
    field = "axis/@xyz"
    direction: Value[Vector] = joint.vector(field) or Value((1.0, 0.0, 0.0), field, authored=False)
    if kind == "planar":
        across = np.linalg.svd([np.nan_to_num(direction.si)])[2][1:].tolist()
        return [
            *(Axis("slide", Value(tuple(side), field)) for side in across),
            Axis("turn", direction),
        ]
    if kind in ("floating", "spherical"):
        return free_axes("turn") + (free_axes("slide") if kind == "floating" else [])
    if kind == "fixed":  # exporters write the same elements for every joint
        joint.dismiss("limit/@lower", "limit/@upper", *AXIS_FIELDS)
        return []
    axis = Axis("slide" if kind == "prismatic" else "turn", direction)
    if kind != "continuous" and joint.element.find("limit") is not None:
        axis.lower, axis.upper = joint.amount("limit/@lower"), joint.amount("limit/@upper")
    joint.dismiss("limit/@lower", "limit/@upper")  # a continuous joint has none
    for name, parameter in AXIS_FIELDS.items():
        # Exporters write -1 for "no limit", and 0 where none was entered.
        if (value := joint.number(name)) and not (name.startswith("limit") and value.si in (0, -1)):
            axis.settings.append(Setting(parameter, value))
        elif value and value.si == 0:
            detail = f"{name} is 0. That is read here as no limit, but a controller may obey it."
            remedy = "write the real effort and speed."
            joint.issues.add(ReadIssueKind.EMPTY_LIMIT, detail, remedy, name, shared_cause=remedy)
    # They stay listed as unexamined too, for `diff`.
    soft = Elements(joint.element, set())
    lower, upper = (
        soft.number(f"safety_controller/@soft_{end}_limit") for end in ("lower", "upper")
    )
    if lower and upper:
        axis.commands.append(Command("that of its soft limits", lower.si, upper.si, lower.field))
    return [axis]


def twin_visual(link: Any) -> Any:
    """The visual of a link that has one visual and one collision, if their geometry is the same."""
    shapes = link.xpath("collision/geometry/* | visual/geometry/*")
    visuals = link.findall("visual")
    if len(shapes) != 2 or len(visuals) != 1 or len(link.findall("collision")) != 1:
        return None
    first, second = ((shape.tag, dict(shape.attrib)) for shape in shapes)
    return visuals[0] if first == second else None


class RobotReader:
    def __init__(self, path: Path, reading: Reading) -> None:
        self.data = reading.read_bytes(path)
        self.root, self.files = parse_robot(path, self.data), MeshFiles(path, reading)
        lines = [line.decode("latin-1") for line in self.data.splitlines()]
        self.scene = Scene(
            path="/",
            dialect=DIALECT,
            up=(0.0, 0.0, 1.0),
            locate=partial(locate, os.path.abspath(path), lines),
            visuals=self.visuals,
            editor=RobotEditor(os.path.abspath(path), self.data, self.root),
        )
        self.joint_names = set(self.root.xpath("joint/@name"))
        self.links: dict[str | None, Body] = {}
        self.consumed: set[tuple[Any, str]] = set()
        self.fields_of = partial(Elements, consumed=self.consumed)

    def read(self) -> Scene:
        scene = self.scene
        for element in self.root.iterchildren("link"):
            self.add_link(self.fields_of(element))
        joints = map(self.fields_of, self.root.iterchildren("joint"))
        self.pose(dict(map(self.add_joint, joints)))
        for body in scene.bodies:
            body.colliders = list(self.colliders(body))
            scene.colliders += body.colliders
        name = self.root.get("name", "robot")
        scene.read_issues += self.fields_of(self.root).issues_of(
            Entity(path=name, name=name, origin=self.root)
        )
        if scene.bodies:
            # URDF has no word on self-collision, and importers leave it off.
            robot = Articulation(path=name, name=name, origin=self.root, self_collision=False)
            robot.bodies = list(scene.bodies)
            scene.articulations.append(robot)
            entities = {e.origin: e for e in (*scene.bodies, *scene.joints, *scene.colliders)}
            scene.unexamined += unexamined_in(self.root, entities, robot, self.consumed)
            scene.read_issues += refusals(self.root, entities | {self.root: robot}, self.data)
        return scene

    def add_link(self, link: Elements) -> None:
        name = link.element.get("name")
        if not name or name in self.links:
            flaw = f"repeats the name {name}" if name else "has no name"
            raise UnreadableError(f"the link on line {link.element.sourceline} {flaw}")
        body = Body(
            path=name, name=name, origin=link.element, pose=IDENTITY, inertial=read_inertial(link)
        )
        if name == "world":  # by convention, what is joined to this link is joined to the world
            body.kind = "static"
        self.links[name] = body
        self.scene.bodies.append(body)
        self.scene.read_issues += link.issues_of(body)

    def add_joint(self, fields: Elements) -> tuple[Joint, Pose]:
        """The joint, and its frame in its parent link."""
        element = fields.element
        name, kind = (
            element.get("name", f"joint on line {element.sourceline}"),
            fields.text("/@type"),
        )
        if kind not in JOINT_KINDS:
            detail, remedy = f"Its type is {kind!r}.", f"use one of {', '.join(JOINT_KINDS)}."
            meant = evident(kind or "", JOINT_KINDS)
            repair = own_repair("@type", meant, kind) if meant else None
            fields.issues.add(ReadIssueKind.INVALID_FIELD, detail, remedy, "type", repair=repair)
            kind = "floating"
        ends = []
        for field in ("parent/@link", "child/@link"):
            link = fields.text(field)
            if link not in self.links and link != "world":
                detail = f"{field} names {link}, which does not exist, so parsers refuse the file."
                fields.issues.add(
                    ReadIssueKind.BAD_JOINT_TARGET, detail, "correct the name.", field
                )
            ends.append(Attachment(self.links.get(link), IDENTITY))
        joint = Joint(
            path=name,
            name=name,
            origin=element,
            kind=JOINT_KINDS[kind],
            ends=(ends[0], ends[1]),
            axes=read_axes(fields, kind),
        )
        if leader := fields.text("mimic/@joint"):
            ratio, offset = fields.amount(MIMIC_RATIO, 1), fields.amount(MIMIC_OFFSET)
            joint.mimics.append(Mimic(leader, ratio.si, offset.si, field="mimic"))
            if leader not in self.joint_names:
                detail = f"It mimics {leader}, which does not exist."
                fields.issues.add(ReadIssueKind.DANGLING_NAME, detail, "correct the name.", "mimic")
        origin = fields.origin()
        self.scene.joints.append(joint)
        self.scene.read_issues += fields.issues_of(joint)
        return joint, origin

    def pose(self, origins: dict[Joint, Pose]) -> None:
        below = defaultdict(list)
        for joint in origins:
            below[joint.ends[0].body].append(joint)
        children = {joint.ends[1].body for joint in origins}
        placed: set[Body | None] = set()
        for top in (
            None,
            *(body for body in self.scene.bodies if body not in children),
            *self.scene.bodies,
        ):
            stack = [] if top in placed else [top]
            if top and stack:
                top.posed = len(placed) == 1  # nothing says where a second tree stands
            placed.add(top)
            while stack:
                parent = stack.pop()
                for joint in below[parent]:
                    first, second = joint.ends
                    first.base = second.base = (parent.pose if parent else IDENTITY) @ origins[
                        joint
                    ]
                    if second.body and second.body not in placed:
                        placed.add(second.body)
                        second.body.pose, second.body.parent = first.base, parent
                        second.body.posed = parent is None or parent.posed
                        stack.append(second.body)

    def shape(self, fields: Elements) -> Shape | None:
        kind = next((child.tag for child in fields.element.iterfind("geometry/*")), None)
        if kind == "box":
            size = fields.vector("geometry/box/@size") or Value(
                (0.0, 0.0, 0.0), "geometry/box/@size"
            )
            return Shape("box", size.si, dimensions=(size,))
        if kind in ("sphere", "cylinder", "capsule"):
            names = ("radius",) if kind == "sphere" else ("radius", "length")
            sizes = tuple(fields.amount(f"geometry/{kind}/@{name}") for name in names)
            height = 0.0 if kind == "sphere" else sizes[1].si
            return Shape(kind, (sizes[0].si, sizes[0].si, height), dimensions=sizes)
        if kind != "mesh":
            detail = (
                f"Its geometry is <{kind}>, which URDF does not have."
                if kind
                else "It has no geometry."
            )
            fields.issues.add(
                ReadIssueKind.NO_SHAPE, detail, "use a box, cylinder, sphere or mesh.", "geometry"
            )
            return None
        address, scale = (
            fields.text("geometry/mesh/@filename") or "",
            fields.vector("geometry/mesh/@scale"),
        )
        mesh = self.files.get(address)
        if isinstance(mesh, str):
            remedy = "correct the address, or name its package's folder with --package NAME=DIR."
            fields.issues.add(
                ReadIssueKind.UNOPENED,
                f"The mesh {address} was not read: {mesh}.",
                remedy,
                "geometry/mesh",
            )
            return None
        return Shape("mesh", scale.si if scale else (1.0, 1.0, 1.0), mesh=mesh)

    def colliders(self, body: Body) -> Iterator[Collider]:
        visual = twin_visual(body.origin)
        for number, fields in enumerate(
            map(self.fields_of, body.origin.iterchildren("collision")), 1
        ):
            name = f"collision[{number}]"
            collider = Collider(
                path=f"{body.path}/{name}",
                name=fields.element.get("name", name),
                origin=fields.element,
                pose=body.pose @ fields.origin(),
                shape=self.shape(fields),
                body=body,
                nearest_body=body,
            )
            if visual is not None:
                collider.look_pose = body.pose @ Elements(visual, set()).origin()
            self.scene.read_issues += fields.issues_of(collider)
            yield collider

    def visuals(self, body: Body) -> list[Geometry]:
        """A mesh that cannot be read is there all the same, without points."""
        found = []
        for fields in map(self.fields_of, body.origin.iterchildren("visual")):
            shape = UNREAD_MESH if fields.element.find("geometry/mesh") is not None else None
            with suppress(UnreadableError):  # no mesh library, which only the looks needed
                shape = self.shape(fields) or shape
            if shape:
                found.append(Geometry(shape, body.pose @ fields.origin()))
        return found
