"""MuJoCo's geoms, and which of them touch."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from rigidlint.scene import (
    Body,
    Collider,
    ContactPair,
    Faces,
    Filter,
    Geometry,
    HeightField,
    Material,
    Mesh,
    Scene,
    Setting,
    Shape,
    Value,
    Vector,
)
from rigidlint.scene.poses import IDENTITY, pose, quaternion_matrix
from rigidlint_adapters.common.grids import solid_ground
from rigidlint_adapters.common.mujoco_fields import CONTACT_FIELDS, stated
from rigidlint_adapters.mjcf.compiled import CompiledModel, identity, settings_of
from rigidlint_adapters.mjcf.fields import FRICTIONS, PAIR_FIELDS

PLANE, HEIGHT_FIELD, SPHERE, CAPSULE, ELLIPSOID, CYLINDER, BOX, MESH = range(8)  # mjtGeom


class GeomReader:
    def __init__(self, compiled: CompiledModel, scene: Scene) -> None:
        self.compiled, self.model, self.scene = compiled, compiled.model, scene
        self.meshes: dict[int, Mesh] = {}
        self.materials: dict[Vector, Material] = {}

    def add_geoms(self, looks: dict[Body | None, list[Geometry]]) -> None:
        """A geom that can touch nothing is only a look."""
        model, written = self.model, {geom.id: geom for geom in self.compiled.spec.geoms}
        local = pose(quaternion_matrix(model.geom_quat), model.geom_pos)
        paired = {*model.pair_geom1.tolist(), *model.pair_geom2.tolist()}
        for row in range(model.ngeom):
            body, shape = self.compiled.bodies.get(int(model.geom_bodyid[row])), self.shape(row)
            placed = (body.pose if body else IDENTITY) @ local[row]
            group, mask = int(model.geom_contype[row]), int(model.geom_conaffinity[row])
            if not (group or mask or row in paired):
                looks[body].append(Geometry(shape, placed))
                continue
            collider = self.compiled.entities["geom", row] = Collider(
                **identity("geom", model.geom(row).name, row, body.path if body else ""),
                pose=placed,
                shape=shape,
                body=body,
                nearest_body=body,
                approximation=Value("hull", "type") if model.geom_type[row] == MESH else None,
                material=self.material(row),
                group=group,
                mask=mask,
                settings=self.contact_model(written[row]),
            )
            self.scene.colliders.append(collider)
            if body:
                body.colliders.append(collider)

    def contact_model(self, geom: Any) -> list[Setting]:
        mesh = self.compiled.spec.mesh(geom.meshname) if int(geom.type) == MESH else None
        hull = stated(CONTACT_FIELDS, {"maxhullvert": mesh.maxhullvert}) if mesh else []
        return settings_of(CONTACT_FIELDS, geom) + hull

    def material(self, row: int) -> Material:
        friction = tuple(self.model.geom_friction[row].tolist())
        if friction not in self.materials:
            settings = [
                Setting(parameter, Value(amount, "friction", None, amount != default))
                for (parameter, default), amount in zip(FRICTIONS.items(), friction)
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
        view = self.model.hfield(index)
        x, y, rise, depth = view.size.tolist()
        field = HeightField(view.data * rise, (x, y), depth)
        mesh = Mesh(cache(lambda: solid_ground(field)), "hfield")
        return Shape("mesh", mesh=mesh, height_field=field)

    def mesh(self, index: int) -> Mesh:
        if index not in self.meshes:
            model = self.model
            points = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]]
            triangles = model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]]
            faces = Faces(points.copy(), np.full(len(triangles), 3), triangles.flatten())
            self.meshes[index] = Mesh(lambda: faces, "mesh")
        return self.meshes[index]


def filters(compiled: CompiledModel, scene: Scene) -> Iterator[Filter]:
    scenery = frozenset(collider for collider in scene.colliders if not collider.body)
    for signature in compiled.model.exclude_signature.tolist():
        sides = map(compiled.bodies.get, (signature >> 16, signature & 0xFFFF))
        first, second = (frozenset(body.colliders) if body else scenery for body in sides)
        yield Filter(first, second)


def pairs(compiled: CompiledModel) -> Iterator[ContactPair]:
    """What a pair leaves out, the compiler takes from its geoms."""
    for index in range(compiled.model.npair):
        view = compiled.model.pair(index)
        values = {name: getattr(view, name) for name in ("solref", "solimp", "friction")}
        values |= {"condim": view.dim[0], "margin": view.margin[0], "gap": view.gap[0]}
        values["solreffriction"] = compiled.model.pair_solreffriction[index]
        pair = compiled.entities["pair", index] = ContactPair(
            **identity("pair", view.name, index),
            first=compiled.entities["geom", view.geom1[0]],
            second=compiled.entities["geom", view.geom2[0]],
            settings=stated(PAIR_FIELDS, values),
        )
        yield pair
