"""Filling in a scene's ledger."""

from itertools import chain
from math import isfinite
from typing import Any

import numpy as np

from rigidlint.inspect.records import AxisLine, BodyLine, ColliderLine, JointLine, Ledger, WorldLine
from rigidlint.physics import Physics
from rigidlint.scene import Array, Collider, Setting, path_of


def known(values: Array) -> Any:
    return (values + 0.0).tolist() if np.isfinite(values).all() else None


def amounts(settings: list[Setting]) -> dict[str, Any]:
    return {str(setting.parameter.quantity): setting.value.si for setting in reversed(settings)}


def collider_lines(physics: Physics, *, all_volumes: bool) -> dict[Collider, ColliderLine]:
    colliders, solids = physics.scene.colliders, physics.solids
    lines = {
        c: ColliderLine(c.path, c.shape.kind if c.shape else None, None, c.enabled)
        for c in colliders
    }
    rows = np.flatnonzero(solids.finite & all_volumes)  # a volume can cost a hull
    for row, volume in zip(rows.tolist(), solids.integrals(rows)[0].tolist()):
        lines[colliders[row]].volume = volume
    for collider, mass, volume, density, source in chain.from_iterable(
        physics.masses.derived.values()
    ):
        line = lines[collider]
        line.mass, line.density, line.mass_source = mass, density, source
        line.volume = volume if solids.finite[physics.row[collider]] else None
    return lines


def joint_lines(physics: Physics) -> list[JointLine]:
    directions = iter((physics.frames.direction.round(12) + 0.0).tolist())
    return [
        JointLine(
            joint.path,
            joint.name,
            joint.kind,
            path_of(joint.ends[0].body),
            path_of(joint.ends[1].body),
            joint.enabled,
            anchor,
            [
                AxisLine(a.motion, next(directions), *physics.limit_range(a), amounts(a.settings))
                for a in joint.axes
            ],
        )
        for joint, anchor in zip(physics.scene.joints, physics.frames.anchors[:, 0].tolist())
    ]


def ledger_of(physics: Physics, *, all_volumes: bool = True) -> Ledger:
    scene, table = physics.scene, physics.masses.in_body_frames()
    colliders = collider_lines(physics, all_volumes=all_volumes)
    parents = {child: parent for _, parent, child in physics.graph.descent}
    bodies = []
    for body, mass, center, inertia in zip(
        scene.bodies, table.mass.tolist(), table.center, table.inertia
    ):
        source = physics.masses.source_of(body)
        parent = parents.get(body) or (None if body in physics.graph.jointed else body.parent)
        bodies.append(
            BodyLine(
                body.path,
                body.name,
                body.kind,
                path_of(parent),
                mass if isfinite(mass) else 0.0 if source == "massless" else None,
                source,
                known(center),
                known(inertia),
                [colliders[collider] for collider in body.colliders],
            )
        )
    return Ledger(
        sum(line.mass or 0.0 for line, body in zip(bodies, scene.bodies) if body.enabled),
        [
            WorldLine(world.path, list(world.gravity.si), amounts(world.settings))
            for world in scene.worlds
        ],
        bodies,
        joint_lines(physics),
        [line for collider, line in colliders.items() if not collider.body],
    )
