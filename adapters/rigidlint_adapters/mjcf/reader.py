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
    Collider,
    ContactPair,
    Faces,
    Filter,
    Geometry,
    Inertial,
    Material,
    Mesh,
    Quantity,
    Reading,
    ReadIssue,
    ReadIssueKind,
    Scene,
    Setting,
    Shape,
    Value,
    Vector,
    World,
)
from rigidlint.scene.poses import IDENTITY, pose, quaternion_matrix
from rigidlint_adapters.common.grids import grid_quads
from rigidlint_adapters.mjcf import fields
from rigidlint_adapters.mjcf.authored import plain
from rigidlint_adapters.mjcf.compiled import CompiledModel, identity, nonzero
from rigidlint_adapters.mjcf.joints import FREE, keyframes, read_joints
from rigidlint_adapters.mjcf.sources import Sources
from rigidlint_adapters.mjcf.unexamined import Leftovers

PLANE, HEIGHT_FIELD, SPHERE, CAPSULE, ELLIPSOID, CYLINDER, BOX, MESH = range(8)  # mjtGeom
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
        self.bodies = self.compiled.bodies
        self.meshes: dict[int, Mesh] = {}
        self.materials: dict[Vector, Material] = {}

    def read(self) -> Scene:
        scene, model = self.scene, self.model
        if model.nbody == 1 and not model.ngeom and not model.nflex:
            return scene
        scene.worlds.append(self.world())
        self.compiled.entities["option", 0] = scene.worlds[0]
        self.add_bodies()
        self.add_geoms()
        scene.joints = read_joints(self.compiled)
        scene.articulations.append(
            Articulation(path="worldbody", name="worldbody", bodies=scene.bodies)
        )
        for signature in model.exclude_signature.tolist():
            sides = (self.bodies.get(row) for row in (signature >> 16, signature & 0xFFFF))
            first, second = (
                frozenset(c for c in scene.colliders if c.body is body) for body in sides
            )
            scene.filters.append(Filter(first, second))
        colliders = {
            row: c
            for (tag, row), c in self.compiled.entities.items()
            if tag == "geom" and isinstance(c, Collider)
        }
        for rows in zip(model.pair_geom1.tolist(), model.pair_geom2.tolist()):
            if not self.compiled.is_off("CONTACT"):
                scene.contact_pairs.append(ContactPair(*map(colliders.__getitem__, rows)))
        scene.keyframes = list(keyframes(self.compiled))
        scene.read_issues += self.weighed_looks()
        scene.unexamined = Leftovers(self.compiled).collect()
        return scene

    def world(self) -> World:
        options = self.model.opt
        gravity = tuple((options.gravity * (not self.compiled.is_off("GRAVITY"))).tolist())
        step, iterations = float(options.timestep), int(options.iterations)
        return World(
            path="option",
            name="option",
            origin=("option", "", 0),
            gravity=Value(gravity, "gravity", authored=gravity != (0, 0, -9.81)),
            explicit_gains=self.explicit_gains(),
            settings=[
                *nonzero(
                    fields.MEDIUM_FIELDS,
                    {name: getattr(options, name) for name in fields.MEDIUM_FIELDS},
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

    def explicit_gains(self) -> tuple[Quantity, ...]:
        """None are judged where options or elements that are not examined could steady them."""
        options, is_off = self.model.opt, self.compiled.is_off
        integrator = plain(mujoco.mjtIntegrator(options.integrator))
        is_steadied = any(
            np.any(a.armature) or np.any(a.damping) for a in self.spec.actuators
        ) or any(
            np.any(t.armature) or (np.any(t.damping) and integrator != "euler")
            for t in self.spec.tendons
        )
        if is_steadied or options.disableactuator or is_off("SPRING") or is_off("DAMPER"):
            return ()
        also = (Quantity.DAMPING,) if integrator == "euler" and is_off("EULERDAMP") else ()
        return (*fields.EXPLICIT_GAINS.get(integrator, ()), *also)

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
        settings = nonzero(fields.BODY_FIELDS, {"gravcomp": model.body_gravcomp[row]})
        if model.body_jntnum[row] and model.jnt_type[model.body_jntadr[row]] == FREE:
            freedom = model.body_dofadr[row]
            amounts = {
                "damping": model.dof_damping[freedom],
                "armature": model.dof_armature[freedom],
            }
            settings += nonzero(fields.FREE_JOINT_FIELDS, amounts)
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
            stated = sum(geom.mass for geom in written.geoms if not np.isnan(geom.mass))
            unweighed = [geom for geom in written.geoms if np.isnan(geom.mass) and geom.density]
            added = self.model.body_mass[written.id] - stated
            is_by_default = all(g not in solids and g.density == WATER for g in unweighed)
            if solids and is_by_default and added > LOOKS_SHARE * stated > 0:
                detail = (
                    f"Its colliders author {stated:.4g} kg, and geoms that touch nothing add "
                    f"{added:.4g} kg at the default density."
                )
                remedy, body = 'give the visual geoms mass="0".', self.bodies[written.id]
                yield ReadIssue(
                    ReadIssueKind.WEIGHED_LOOKS, body, detail, remedy, shared_cause=remedy
                )

    def add_geoms(self) -> None:
        """A geom that can touch nothing is only a look."""
        model = self.model
        local = pose(quaternion_matrix(model.geom_quat), model.geom_pos)
        paired = {*model.pair_geom1.tolist(), *model.pair_geom2.tolist()}
        touching = not self.compiled.is_off("CONTACT")
        for row in range(model.ngeom):
            body, shape = self.bodies.get(int(model.geom_bodyid[row])), self.shape(row)
            placed = (body.pose if body else IDENTITY) @ local[row]
            group, mask = int(model.geom_contype[row]), int(model.geom_conaffinity[row])
            if not (group or mask or row in paired):
                self.looks[body].append(Geometry(shape, placed))
                continue
            collider = Collider(
                **identity("geom", model.geom(row).name, row, body.path if body else ""),
                pose=placed,
                shape=shape,
                body=body,
                nearest_body=body,
                approximation=Value("hull", "type") if model.geom_type[row] == MESH else None,
                material=self.material(row),
                group=group * touching,
                mask=mask,
            )
            self.scene.colliders.append(collider)
            self.compiled.entities["geom", row] = collider
            if body:
                body.colliders.append(collider)

    def material(self, row: int) -> Material:
        friction = tuple(self.model.geom_friction[row].tolist())
        if friction not in self.materials:
            settings = [
                Setting(parameter, Value(amount, "friction", None, amount != default))
                for (parameter, default), amount in zip(fields.FRICTIONS.items(), friction)
            ]
            names = identity("geom", self.model.geom(row).name, row)
            self.materials[friction] = Material(**names, settings=settings)
            self.scene.materials.append(self.materials[friction])
        return self.materials[friction]

    def shape(self, row: int) -> Shape:
        kind, (a, b, c) = self.model.geom_type[row], self.model.geom_size[row].tolist()
        if kind == HEIGHT_FIELD:
            return self.height_field(int(self.model.geom_dataid[row]))
        if kind >= MESH:
            return Shape("mesh", mesh=self.mesh(int(self.model.geom_dataid[row])))
        return {
            PLANE: Shape("plane"),
            SPHERE: Shape("sphere", (a, a, 0.0)),
            CAPSULE: Shape("capsule", (a, a, 2 * b)),
            CYLINDER: Shape("cylinder", (a, a, 2 * b)),
            ELLIPSOID: Shape("ellipsoid", (a, b, c)),
            BOX: Shape("box", (2 * a, 2 * b, 2 * c)),
        }[int(kind)]

    def height_field(self, index: int) -> Shape:
        field = self.model.hfield(index)
        rows, columns = field.data.shape
        x, y = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
        quads = grid_quads(rows, columns)
        faces = Faces(
            np.dstack([x, y, field.data]).reshape(-1, 3), np.full(len(quads), 4), quads.ravel()
        )
        return Shape("mesh", tuple(field.size[:3].tolist()), mesh=Mesh(lambda: faces, "hfield"))

    def mesh(self, index: int) -> Mesh:
        if index not in self.meshes:
            model = self.model
            points = model.mesh_vert[model.mesh_vertadr[index] :][
                : model.mesh_vertnum[index]
            ].copy()
            triangles = model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]]
            faces = Faces(points, np.full(len(triangles), 3), triangles.flatten())
            self.meshes[index] = Mesh(lambda: faces, "mesh")
        return self.meshes[index]
