"""Collidables as colliders, and the frames in which they and their bodies stand."""

from math import dist, hypot

import numpy as np

from rigidlint.scene import Body, Collider, ReadIssue, ReadIssueKind, Shape, Unexamined, Vector
from rigidlint.scene.poses import IDENTITY, axis_angle_matrix, pose
from rigidlint_adapters.common.issues import PendingIssues
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.fields import Fields
from rigidlint_adapters.x3d.geometry import WITHOUT_SURFACE, read_shape
from rigidlint_adapters.x3d.model import LENGTH
from rigidlint_adapters.x3d.nodes import Node
from rigidlint_adapters.x3d.recorder import Recorder
from rigidlint_adapters.x3d.unexamined import content_text, unexamined_of

MESH_FIELDS = ("geometry", "coord", "point", "coordIndex", "index", "height", "spine")
SAME_PLACE = 1e-4  # metres; editors save positions with six digits
SAME_TURN = 1e-3  # radians


def is_reshaped(node: Node) -> bool:
    """Whether a route sets a Shape's geometry, or the points or indices of that."""
    parts = (link.node for link in node.links if link.node.kind in model.MESH_NODES)
    return not node.driven.isdisjoint(MESH_FIELDS) or any(map(is_reshaped, parts))


def is_other_rotation(rotation: Vector, body_rotation: Vector) -> bool:
    if not rotation[3] or rotation == body_rotation:
        return False
    with np.errstate(all="ignore"):
        own, *harmless = (
            axis_angle_matrix(r[:3], r[3]) for r in (rotation, body_rotation, (0, 0, 1, 0))
        )
        return all(np.abs(own - other).max() > SAME_TURN for other in harmless)


def note_pose_conflict(fields: Fields, position: Vector, rotation: Vector) -> None:
    """Editors copy a body's pose to its own collidable. Players differ on any other."""
    translation = fields.value("translation", LENGTH).si
    conflicts = {
        "translation": hypot(*translation) > SAME_PLACE < dist(translation, position),
        "rotation": is_other_rotation(fields.rotation("rotation"), rotation),
    }
    names = [name for name, holds in conflicts.items() if holds]
    fields.consumed.difference_update(names)
    for name in names[:1]:
        detail = (
            f"Its {name} is neither zero nor its body's. X_ITE discards it, and some players put "
            "the body there."
        )
        remedy = "put the offset on a collidable inside a CollidableOffset."
        fields.complain(ReadIssueKind.POSE_CONFLICT, detail, remedy, name)


class Collidables:
    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.scene = recorder, recorder.scene
        self.chains: dict[
            Collider, list[Node]
        ] = {}  # each one's collidable, and those nested in it
        self.shapes: dict[Node, tuple[Shape | None, list[ReadIssue]]] = {}
        # (parent's row or None, position, rotation), and the entities that stand in each.
        self.frames: list[tuple[int | None, Vector, Vector]] = []
        self.placed: list[tuple[Body | Collider, int]] = []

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
        identity = self.recorder.identity(node, body.path if body else "")
        collider = Collider(**identity, pose=IDENTITY, shape=None, body=body, nearest_body=body)
        chain = self.chains[collider] = [node]
        for link in chain:
            fields = Fields(link)
            translation, held = fields.value("translation", LENGTH), fields.children()
            collider.enabled &= fields["enabled"]
            if link is not node or frame is None:
                frame = self.frame(frame, translation.si, fields.rotation("rotation"))
            else:
                note_pose_conflict(fields, *self.frames[frame][1:])
            chain += held.get("collidable", [])[-1:]
            if link is chain[-1]:
                collider.shape = self.final_shape(collider, fields, held.get("shape", []))
            wanted = (
                p for p in fields.issues if collider.enabled or p.kind is not ReadIssueKind.NO_SHAPE
            )
            self.recorder.blame(collider, PendingIssues(wanted))
            self.scene.unexamined += unexamined_of(fields, collider)
            collider.driven |= any(map(is_reshaped, held.get("shape", ())))
        assert frame is not None
        collider.enabled &= body is None or body.enabled
        self.scene.colliders.append(collider)
        self.placed.append((collider, frame))
        return collider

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
