"""A scene's picture, within a budget of triangles."""

from collections.abc import Iterable, Sequence
from math import isfinite

import numpy as np

from rigidlint.compare.match.alignment import UNMOVED, Alignment
from rigidlint.findings.records import Finding
from rigidlint.findings.wording import plural
from rigidlint.inspect.records import AxisMark, JointMark, Numbers, Piece, View
from rigidlint.physics import Physics
from rigidlint.physics.meshes import convex_hull
from rigidlint.physics.penetration import world_surface
from rigidlint.physics.primitives import spread_directions
from rigidlint.physics.solids import LARGEST, Form
from rigidlint.scene import Array, Body, Collider, Entity, Joint, path_of
from rigidlint.scene.poses import unit

BOX_TRIANGLES = 12
RINGS = (8, 5, 3, 2)  # of directions around a hull: up to 16 triangles times their square
LEAST_ROWS = 128  # of colliders, bodies and joints whatever the budget, so that a robot is whole
MOST_MESHES = 256  # a browser takes some milliseconds to set up each, while boxes come at once
PLANE_SIZES = 3  # an endless plane is drawn this many times as wide as a usual collider


def digits_for(size: float) -> int:
    """The decimals that keep a thousandth of this size, or better."""
    return 3 - int(np.floor(np.log10(size))) if 0 < size < LARGEST else 3


def rounded(numbers: Array, digits: int) -> Numbers:
    """Flat, short and finite, as JSON needs them."""
    finite = np.clip(np.nan_to_num(numbers), -LARGEST, LARGEST)
    return (finite.round(min(digits, 12)) + 0.0).ravel().tolist()


class Painter:
    """`marked` are the paths of the objects with a finding, which are the last to be left out."""

    def __init__(
        self, physics: Physics, budget: int, marked: set[str], alignment: Alignment
    ) -> None:
        self.physics, self.budget, self.marked, self.alignment = physics, budget, marked, alignment
        self.solids = solids = physics.solids
        moving = solids.extents[(physics.owners >= 0) & solids.finite]
        self.size = float(np.median(moving.max(axis=1))) if len(moving) else 1.0
        self.digits = digits_for(self.size * alignment.scale)
        self.simplified = 0

    def placed(self, points: Array) -> Numbers:
        """A small part gets more decimals than the others, since the view can close in on it."""
        moved = self.alignment.points(np.atleast_2d(points))
        return rounded(moved, max(self.digits, digits_for(np.ptp(moved, axis=0).max())))

    def box(self, middle: Array, edges: Array) -> Numbers:
        turned = self.alignment.scale * edges.T @ self.alignment.rotation.T
        digits = max(self.digits, digits_for(np.abs(turned).max()))
        return rounded(np.vstack([self.alignment.points(middle), turned]), digits)

    def is_marked(self, entity: Entity) -> bool:
        owner = path_of(entity.body) if isinstance(entity, Collider) else None
        return entity.path in self.marked or owner in self.marked

    def rows_that_fit(self, entities: Sequence[Entity]) -> list[int]:
        rows = sorted(range(len(entities)), key=lambda row: not self.is_marked(entities[row]))
        return rows[: max(self.budget // BOX_TRIANGLES, LEAST_ROWS)]

    def surface(self, row: int, allowance: int) -> tuple[Array, Array] | None:
        """A collider's points and at most `allowance` triangles, or None for a box."""
        solids = self.solids
        if solids.form[row] == Form.MESH:
            hull = solids.is_hull(row)
            if not hull and 0 < len(solids.measures[row].mesh.load().indices) <= 3 * allowance:
                return world_surface(solids, row)
            self.simplified += not hull
        rings = next((n for n in RINGS if 16 * n * n <= allowance), None)
        if solids.form[row] == Form.BOX or not rings or not solids.has_volume[row]:
            self.simplified += solids.form[row] in (Form.ROUND, Form.CAPPED)
            return None
        directions = unit(spread_directions(rings) @ np.linalg.pinv(solids.basis[row]))
        return convex_hull(solids.support(np.array([row]), directions)[0])

    def has_piece(self, row: int) -> bool:
        return bool(self.solids.form[row]) and self.physics.scene.colliders[row].enabled

    def piece(self, row: int, allowance: int) -> Piece:
        solids, collider = self.solids, self.physics.scene.colliders[row]
        path, owner = collider.path, path_of(collider.body)
        if solids.form[row] == Form.PLANE:
            edges = unit(solids.basis[row].T).T * [1, 1, 0] * PLANE_SIZES * self.size
            return Piece(path, owner, self.box(solids.origin[row], edges), [])
        if found := self.surface(row, allowance):
            points, triangles = found
            return Piece(path, owner, self.placed(points), triangles.ravel().tolist())
        return Piece(path, owner, self.box(solids.center[row], solids.edges[row]), [])

    def pieces(self, rows: list[int]) -> list[Piece]:
        curved = [row for row in rows if self.solids.form[row] not in (Form.BOX, Form.PLANE)]
        meshes = curved[:MOST_MESHES]
        spare = self.budget - BOX_TRIANGLES * (len(rows) - len(meshes))
        allowances = {row: spare // len(meshes) for row in meshes}
        return [self.piece(row, allowances.get(row, 0)) for row in rows]

    def inertia_boxes(self, bodies: list[Body]) -> dict[str, Numbers]:
        """An inertia that no solid has gives a flat box, and an unknown one only its centre."""
        boxes = {}
        for body, mass, center, inertia in zip(bodies, *self.physics.masses.resolve(bodies)):
            if np.isfinite(inertia).all() and mass > 0:
                moments, axes = np.linalg.eigh(inertia)
                half = np.sqrt(np.maximum(1.5 * (moments.sum() - 2 * moments) / mass, 0))
                boxes[body.path] = self.box(center, axes * half)
            elif np.isfinite(center).all() and mass > 0:
                boxes[body.path] = self.box(center, np.zeros((3, 3)))
        return boxes

    def axis_mark(self, row: int) -> AxisMark:
        frames = self.physics.frames
        _, axis = frames.axes[row]
        scale = 1.0 if axis.motion == "turn" else self.alignment.scale
        start, lower, upper = (
            float(amount * scale) if isfinite(amount) else None
            for amount in (frames.coordinate[row], *self.physics.limit_range(axis))
        )
        direction = rounded(self.alignment.rotation @ frames.direction[row], 4)
        return AxisMark(axis.motion, direction, start or 0.0, lower, upper)

    def joint_mark(self, joint: Joint, row: int) -> JointMark:
        frames = self.physics.frames
        return JointMark(
            joint.path,
            (path_of(joint.ends[0].body), path_of(joint.ends[1].body)),
            (self.placed(frames.anchors[row, 0]), self.placed(frames.anchors[row, 1])),
            [self.axis_mark(axis) for axis in np.flatnonzero(frames.row == row).tolist()],
        )

    def paint(self) -> View:
        scene = self.physics.scene
        kinds: dict[str, Sequence[Entity]] = {
            "collider": scene.colliders,
            "body": scene.bodies,
            "joint": scene.joints,
        }
        rows = {kind: self.rows_that_fit(entities) for kind, entities in kinds.items()}
        pieces = self.pieces([row for row in rows["collider"] if self.has_piece(row)])
        bodies = [scene.bodies[row] for row in rows["body"]]
        shapeless = [scene.colliders[row] for row in rows["collider"] if not self.has_piece(row)]
        located: list[Body | Collider] = [*shapeless, *bodies]
        left_out = [
            plural(len(entities) - len(rows[kind]), kind)
            for kind, entities in kinds.items()
            if len(entities) > len(rows[kind])
        ]
        return View(
            up=rounded(self.alignment.rotation @ scene.up, 6),
            variant=scene.variant,
            pieces=pieces,
            origins={entity.path: self.placed(entity.pose[:3, 3]) for entity in located},
            masses=self.inertia_boxes(bodies),
            joints=[self.joint_mark(scene.joints[row], row) for row in rows["joint"]],
            simplified=self.simplified,
            left_out=", ".join(left_out) or None,
        )


def view_of(
    physics: Physics, budget: int, findings: Iterable[Finding], alignment: Alignment = UNMOVED
) -> View:
    marked: set[str] = set()
    for finding in findings:
        marked.update(copy.object for copy in finding.instances)
        marked.update(place.object for place in (finding.source, *finding.related) if place)
    return Painter(physics, budget, marked, alignment).paint()
