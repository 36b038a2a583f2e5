"""A compiled MuJoCo model as a scene, in its reference pose."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from rigidlint.scene import (
    Articulation,
    Body,
    BodyKind,
    Edit,
    Geometry,
    Inertial,
    Reading,
    ReadIssue,
    ReadIssueKind,
    Repair,
    Scene,
    Setting,
    Value,
    World,
)
from rigidlint.scene.engines import MUJOCO
from rigidlint.scene.poses import pose, quaternion_matrix
from rigidlint.scene.setups import NativeModel
from rigidlint_adapters.common.actuators import add_drives
from rigidlint_adapters.common.mujoco_fields import FLAG_FIELDS, OPTION_FIELDS, stated
from rigidlint_adapters.common.switches import SWITCHES, drop_unused_softness, switch_off
from rigidlint_adapters.mjcf import fields
from rigidlint_adapters.mjcf.compiled import CompiledModel, identity, word_of
from rigidlint_adapters.mjcf.editor import ModelEditor
from rigidlint_adapters.mjcf.geoms import GeomReader, filters, pairs
from rigidlint_adapters.mjcf.joints import FREE, add_equalities, keyframes, read_joints
from rigidlint_adapters.mjcf.sources import Sources
from rigidlint_adapters.mjcf.transmissions import read_actuators, read_tendons
from rigidlint_adapters.mjcf.unexamined import Leftovers

OPTION_ENUMS = {
    "integrator": "mjtIntegrator",
    "cone": "mjtCone",
    "jacobian": "mjtJacobian",
    "solver": "mjtSolver",
}
DEFAULT_ITERATIONS, DEFAULT_STEP, WATER = 100, 0.002, 1000
LOOKS_SHARE = 0.1  # of the authored mass


class ModelReader:
    def __init__(self, path: Path, reading: Reading) -> None:
        self.sources = Sources(path, reading)
        self.spec, self.model = self.sources.compile()
        self.compiled = CompiledModel(self.spec, self.model)
        self.looks: dict[Body | None, list[Geometry]] = defaultdict(list)
        self.scene = Scene(
            path="/",
            dialect=fields.DIALECT,
            up=(0.0, 0.0, 1.0),
            locate=partial(self.sources.locate, self.spec),
            visuals=self.looks.__getitem__,
        )
        self.scene.editor = ModelEditor(self.sources, self.model, self.spec, self.scene.colliders)
        self.bodies = self.compiled.bodies

    def read(self) -> Scene:
        scene, model, compiled = self.scene, self.model, self.compiled
        if model.nbody == 1 and not model.ngeom and not model.nflex:
            return scene
        scene.worlds.append(self.world())
        self.compiled.entities["option", 0] = scene.worlds[0]
        self.add_bodies()
        GeomReader(compiled, scene).add_geoms(self.looks)
        scene.joints = list(read_joints(compiled))
        scene.tendons = list(read_tendons(compiled))
        scene.actuators = list(read_actuators(compiled))
        add_equalities(compiled, scene)
        scene.articulations.append(
            Articulation(path="worldbody", name="worldbody", bodies=scene.bodies)
        )
        scene.filters, scene.contact_pairs = list(filters(compiled, scene)), list(pairs(compiled))
        switch_off(scene, list(filter(compiled.is_off, SWITCHES)))
        drop_unused_softness(scene)
        add_drives(scene)
        scene.keyframes = list(keyframes(compiled, scene))
        scene.read_issues += self.weighed_looks()
        rows = {e: row for (tag, row), e in compiled.entities.items() if tag in ("body", "joint")}
        scene.native[MUJOCO] = NativeModel(self.spec, model, rows)
        scene.unexamined = Leftovers(compiled).collect()
        return scene

    def world(self) -> World:
        options = self.model.opt
        gravity = tuple(options.gravity.tolist())
        step, iterations = float(options.timestep), int(options.iterations)
        values = {name: getattr(options, name) for name in OPTION_FIELDS}
        for name, kind in OPTION_ENUMS.items():
            values[name] = word_of(getattr(mujoco, kind)(values[name]))
        return World(
            path="option",
            name="option",
            origin=("option", "", 0),
            gravity=Value(gravity, "gravity", authored=gravity != (0, 0, -9.81)),
            settings=[
                *stated(OPTION_FIELDS, values),
                *stated(
                    FLAG_FIELDS, {flag: not self.compiled.is_off(flag) for flag in FLAG_FIELDS}
                ),
                Setting(
                    fields.SOLVER_FIELDS["iterations"],
                    Value(iterations, "iterations", None, iterations != DEFAULT_ITERATIONS),
                ),
                Setting(
                    fields.SOLVER_FIELDS["timestep"],
                    Value(1 / step if step else 0.0, "timestep", step, step != DEFAULT_STEP),
                ),
            ],
        )

    def add_bodies(self) -> None:
        model = self.model
        local = pose(quaternion_matrix(model.body_quat), model.body_pos)
        written = {body.id: body for body in self.spec.bodies}
        for row in range(1, model.nbody):
            parent = self.bodies.get(int(model.body_parentid[row]))
            body = self.bodies[row] = Body(
                **identity("body", model.body(row).name, row),
                pose=parent.pose @ local[row] if parent else local[row],
                inertial=self.inertial(row, written[row]),
                kind=self.kind(row),
                parent=parent,
                world=self.scene.worlds[0],
                settings=self.body_settings(row),
            )
            self.scene.bodies.append(body)
            self.compiled.entities["body", row] = body

    def body_settings(self, row: int) -> list[Setting]:
        model = self.model
        settings = stated(fields.BODY_FIELDS, {"gravcomp": model.body_gravcomp[row]})
        if model.body_jntnum[row] and model.jnt_type[model.body_jntadr[row]] == FREE:
            freedom = model.body_dofadr[row]
            amounts = {
                "damping": model.dof_damping[freedom],
                "armature": model.dof_armature[freedom],
            }
            settings += stated(fields.FREE_JOINT_FIELDS, amounts)
        return settings

    def kind(self, row: int) -> BodyKind:
        if self.model.body_mocapid[row] >= 0:
            return "kinematic"
        return "dynamic" if self.model.body_weldid[row] else "static"

    def inertial(self, row: int, written: Any) -> Inertial:
        model, authored = self.model, bool(written.explicitinertial)
        weighed = authored or not np.isnan([geom.mass for geom in written.geoms]).any()
        if not model.body_mass[row]:
            return Inertial()
        x, y, z = moments = model.body_inertia[row].tolist()
        return Inertial(
            mass=Value(float(model.body_mass[row]), "mass", None, weighed),
            center=Value(tuple(model.body_ipos[row].tolist()), "inertial pos", None, authored),
            inertia=Value((x, 0, 0, 0, y, 0, 0, 0, z), "inertia", moments, authored),
            axes=Value(tuple(model.body_iquat[row].tolist()), "inertial quat", None, authored),
        )

    def weighed_looks(self) -> Iterator[ReadIssue]:
        for written in (body for body in self.spec.bodies[1:] if not body.explicitinertial):
            solids = [g for g in written.geoms if ("geom", g.id) in self.compiled.entities]
            authored = sum(geom.mass for geom in written.geoms if not np.isnan(geom.mass))
            unweighed = [geom for geom in written.geoms if np.isnan(geom.mass) and geom.density]
            added = self.model.body_mass[written.id] - authored
            is_by_default = all(g not in solids and g.density == WATER for g in unweighed)
            if solids and is_by_default and added > LOOKS_SHARE * authored > 0:
                detail = (
                    f"Its colliders author {authored:.4g} kg, and geoms that touch nothing add "
                    f"{added:.4g} kg at the default density."
                )
                remedy, body = 'give the visual geoms mass="0".', self.bodies[written.id]
                edits = [Edit(self.compiled.entity("geom", g), "mass", 0) for g in unweighed]
                repair = Repair(edits, "its colliders have all of its mass")
                yield ReadIssue(
                    ReadIssueKind.WEIGHED_LOOKS,
                    body,
                    detail,
                    remedy,
                    shared_cause=remedy,
                    repair=repair,
                )
