"""A scene's picture, within a budget of triangles."""

from collections.abc import Collection

import numpy as np

from rigidlint.compare.match.alignment import UNMOVED, Alignment
from rigidlint.findings.wording import plural
from rigidlint.inspect.records import Numbers, Piece, View
from rigidlint.physics import Physics
from rigidlint.physics.meshes import convex_hull
from rigidlint.physics.penetration import world_surface
from rigidlint.physics.primitives import spread_directions
from rigidlint.physics.solids import Form
from rigidlint.scene import Array, Entity, path_of
from rigidlint.scene.poses import unit

BOX_TRIANGLES = 12
RINGS = (5, 3, 2)  # of directions around a hull, which give up to 16 triangles times their square


class Painter:
    def __init__(
        self, physics: Physics, budget: int, marked: Collection[str], alignment: Alignment
    ) -> None:
        self.physics, self.budget, self.marked, self.alignment = physics, budget, marked, alignment
        self.solids = solids = physics.solids
        moving = solids.extents[(physics.owners >= 0) & solids.finite]
        self.size = float(np.median(moving.max(axis=1))) if len(moving) else 1.0
        self.digits = 3 - int(np.log10(self.size * alignment.scale or 1))
        self.simplified = 0

    def flat(self, points: Array) -> Numbers:
        return np.nan_to_num(points).round(self.digits).ravel().tolist()

    def box(self, middle: Array, edges: Array) -> Numbers:
        turned = self.alignment.scale * edges.T @ self.alignment.rotation.T
        return self.flat(np.vstack([self.alignment.points(middle), turned]))

    def first(self, entities: list[Entity], owners: list[str]) -> list[int]:
        """The rows that fit the budget, those with a finding before the others."""
        rows = sorted(
            range(len(entities)),
            key=lambda r: not (entities[r].path in self.marked or owners[r] in self.marked),
        )
        return rows[: self.budget // BOX_TRIANGLES]

    def surface(self, row: int, allowance: int) -> tuple[Array, Array] | None:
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

    def piece(self, row: int, allowance: int) -> Piece:
        solids, collider = self.solids, self.physics.scene.colliders[row]
        owner = path_of(collider.body)
        if solids.form[row] == Form.PLANE:
            return Piece(
                collider.path,
                owner,
                self.box(solids.origin[row], unit(solids.basis[row].T).T * [3, 3, 0] * self.size),
                [],
            )
        if found := self.surface(row, allowance):
            return Piece(
                collider.path,
                owner,
                self.flat(self.alignment.points(found[0])),
                found[1].ravel().tolist(),
            )
        return Piece(collider.path, owner, self.box(solids.center[row], solids.edges[row]), [])

    def paint(self) -> View:
        physics, scene = self.physics, self.physics.scene
        rows = self.first(
            [*scene.colliders], [c.body.path if c.body else "" for c in scene.colliders]
        )
        drawn = [row for row in rows if self.solids.form[row] and scene.colliders[row].enabled]
        pieces = [self.piece(row, self.budget // len(drawn)) for row in drawn]
        bodies = [
            scene.bodies[row] for row in self.first([*scene.bodies], [""] * len(scene.bodies))
        ]
        masses = {}
        for body, mass, center, inertia in zip(bodies, *physics.masses.resolve(bodies)):
            if np.isfinite(inertia).all():
                moments, axes = np.linalg.eigh(inertia)
                half = np.sqrt(np.maximum(1.5 * (moments.sum() - 2 * moments) / mass, 0))
                masses[body.path] = self.box(center, axes * half)
        frames, joints = physics.frames, self.first([*scene.joints], [""] * len(scene.joints))
        lines = [
            (
                scene.joints[row].path,
                self.box(frames.anchors[row, 0], direction[:, None] * self.size * 0.6),
            )
            for row in joints
            for direction in (
                frames.direction[frames.row == row] if scene.joints[row].axes else np.zeros((1, 3))
            )
        ]
        notes = {
            f"{plural(self.simplified, 'collider')} drawn as a hull or a box": self.simplified,
            f"{plural(len(scene.colliders) - len(rows), 'collider')} left out": len(scene.colliders)
            - len(rows),
            f"{plural(len(scene.bodies) - len(bodies), 'body')} left out": len(scene.bodies)
            - len(bodies),
            f"{plural(len(scene.joints) - len(joints), 'joint')} left out": len(scene.joints)
            - len(joints),
        }
        up = (self.alignment.rotation @ scene.up).tolist()
        return View(
            up,
            pieces,
            masses,
            lines,
            "; ".join(note for note, count in notes.items() if count) or None,
        )


def view_of(
    physics: Physics, budget: int, marked: Collection[str], alignment: Alignment = UNMOVED
) -> View:
    return Painter(physics, budget, marked, alignment).paint()
