"""One composed stage as a scene: the walk, and the bodies and colliders that it meets."""

from math import inf
from typing import Any

import numpy as np
from msgspec.structs import replace
from pxr import Gf, Usd, UsdGeom

from rigidlint.scene import (
    Articulation,
    Body,
    BodyKind,
    Collider,
    Entity,
    Geometry,
    Inertial,
    Material,
    Problem,
    Reading,
    Scene,
    Setting,
    Shape,
    Trouble,
    UnreadableError,
    Value,
)
from rigidlint.scene.poses import IDENTITY
from rigidlint.scene.values import Array
from rigidlint_adapters.parameters import FALLS
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import AXES, Attributes, read_units
from rigidlint_adapters.usd.links import Links
from rigidlint_adapters.usd.locations import Locator
from rigidlint_adapters.usd.masses import DENSITY, MASS, ignore_mass, read_inertial
from rigidlint_adapters.usd.shapes import SHAPE_TYPES, lone_extent, read_shape, read_spheres
from rigidlint_adapters.usd.traversal import (
    DEFINED,
    IN_PROTOTYPE,
    Context,
    copies,
    is_only_animated,
    schemas_of,
)
from rigidlint_adapters.usd.worlds import read_world

MAX_COPIES = 500_000  # of point instancers' prototypes with physics
ROLES = frozenset(
    {schema.BODY, schema.COLLISION, schema.MESH_COLLISION, schema.MASS}
    | {schema.MATERIAL, schema.ARTICULATION, schema.FILTERED_PAIRS}
)
PHYSICS_TYPES = frozenset(
    {*schema.JOINT_KINDS, "PhysicsScene", "PhysicsCollisionGroup", "MjcActuator"}
)
BODY_SETTINGS = ("physics:velocity", "physics:angularVelocity", "physxRigidBody:")
COLLIDER_SETTINGS = ("physxCollision:", "newton:contact")
SELF_COLLISION = ("physxArticulation:enabledSelfCollisions", "newton:selfCollisionEnabled")


class StageReader:
    def __init__(self, stage: Any, reading: Reading) -> None:
        self.stage, self.reading = stage, reading
        self.units = read_units(stage)
        up = AXES.get(UsdGeom.GetStageUpAxis(stage), 1)
        authored = UsdGeom.StageHasAuthoredMetersPerUnit(stage)
        self.scene = Scene(
            path="/",
            dialect=schema.DIALECT,
            up=tuple(float(axis == up) for axis in range(3)),
            length_unit=Value(self.units.length, "metersPerUnit", authored=authored),
            locate=Locator(stage),
            visuals=self.visuals,
        )
        self.animated = any(layer.ListAllTimeSamples() for layer in stage.GetUsedLayers())
        self.transforms = UsdGeom.XformCache()
        self.links = Links(self)
        self.varied: list[Any] = []  # prims with variant sets
        self.contexts: dict[Body, Context] = {}
        self.shapes: dict[Any, Shape] = {}
        self.unplaced: list[tuple[Body | Collider, Any]] = []
        self.copy_count = 0

    def read(self) -> Scene:
        top = self.stage.GetPseudoRoot().GetFilteredChildren(DEFINED)
        stack = [(prim, Context()) for prim in reversed(top)]
        while stack:
            prim, context = stack.pop()
            kind, apis = schemas_of(prim)
            if prim.HasVariantSets() and not context.copy:
                self.varied.append(prim)
            if self.animated and context.posed and is_only_animated(prim):
                context = replace(context, posed=False)
            if kind in PHYSICS_TYPES or not apis.isdisjoint(ROLES):
                context = self.visit(Attributes(prim, self.units), kind, apis, context)
            elif context.body and (prim.HasAttribute(MASS) or prim.HasAttribute(DENSITY)):
                self.visit(Attributes(prim, self.units), kind, apis, context)
            if kind == "PointInstancer":
                stack += reversed(self.expand(prim, context))
            elif children := prim.GetFilteredChildren(IN_PROTOTYPE if context.copy else DEFINED):
                stack += [(child, context) for child in reversed(children)]
        for (entity, _), pose in zip(self.unplaced, self.poses([m for _, m in self.unplaced])):
            entity.pose = pose
        self.unplaced.clear()
        self.links.resolve()
        return self.scene

    def world_matrix(self, prim: Any, context: Context) -> Any:
        matrix = self.transforms.GetLocalToWorldTransform(prim)
        return matrix * context.copy.shift if context.copy else matrix

    def poses(self, matrices: list[Any]) -> Array:
        """USD's matrices act on rows, and hold stage units."""
        poses = np.frombuffer(b"".join(matrices)).reshape(-1, 4, 4).mT.copy()
        poses[:, :3, 3] *= self.units.length
        return poses

    def expand(self, prim: Any, context: Context) -> list[tuple[Any, Context]]:
        found = []
        try:
            for copy in copies(prim, context, self.transforms):
                found.append(copy)
                if self.copy_count + len(found) > MAX_COPIES:
                    raise UnreadableError(
                        f"its point instancers make over {MAX_COPIES:,} physical copies"
                    )
        except ValueError as error:
            entity = Entity(path=context.name(prim.GetPath()), origin=prim)
            detail = f"This point instancer was not expanded: {error}."
            self.scene.problems.append(
                Problem(Trouble.UNOPENED, entity, detail, "export it again.")
            )
        self.copy_count += len(found)
        return found

    def visit(
        self, attributes: Attributes, kind: str, apis: frozenset[str], context: Context
    ) -> Context:
        """Add what a prim is to the scene, and return the context of its children."""
        prim, scene = attributes.prim, self.scene
        path = context.name(prim.GetPath())
        identity = {"path": path, "name": path.rpartition("/")[2], "origin": prim}
        entity: Entity | None = None
        inertial = self.read_mass(attributes, apis, path, context)
        if schema.BODY in apis:
            entity = body = self.add_body(attributes, identity, inertial or Inertial(), context)
            owner = body if body.enabled else context.body
            context = self.contexts[body] = replace(context, body=owner, holder=body)
        if schema.ARTICULATION in apis:
            root = self.add_articulation(attributes, identity, context, on_body=entity is not None)
            entity, context = entity or root, replace(context, articulation=root)
        if schema.BODY in apis and context.articulation and context.holder:
            context.articulation.bodies.append(context.holder)
        if schema.COLLISION in apis:
            own = None if context.body and context.body is entity else inertial
            collider = self.add_colliders(attributes, kind, apis, identity, own, context)
            entity = collider if entity is None or kind not in SHAPE_TYPES else entity
        elif schema.MESH_COLLISION in apis:
            detail = "It has MeshCollisionAPI without CollisionAPI, so it does not collide."
            attributes.complain(Trouble.NO_SHAPE, detail, "apply PhysicsCollisionAPI as well.")
        if schema.MATERIAL in apis:
            settings = attributes.settings("physics:", "newton:", "mjc:")
            settings += attributes.setting(DENSITY, schema.MATERIAL_DENSITY)
            scene.materials.append(entity := Material(**identity, settings=settings))
        if kind == "PhysicsScene":
            scene.worlds.append(entity := read_world(attributes, identity, scene.up))
        self.links.note(attributes, kind, apis, identity, context)
        if kind not in schema.JOINT_KINDS and (attributes.problems or attributes.names.misspelt):
            affected = (context.body,) if context.body else ()
            scene.problems += attributes.problems_of(entity or Entity(**identity), *affected)
        return context

    def read_mass(
        self, attributes: Attributes, apis: frozenset[str], path: str, context: Context
    ) -> Inertial | None:
        counts = schema.BODY in apis or schema.COLLISION in apis
        if schema.MASS not in apis:
            if schema.MATERIAL not in apis and (schema.BODY in apis or context.body):
                ignore_mass(
                    attributes,
                    "is written without MassAPI",
                    "apply PhysicsMassAPI to a body or collider.",
                )
            return None
        inertial = read_inertial(attributes, self.animated)
        if not counts and schema.MATERIAL not in apis:
            below = Usd.PrimRange(attributes.prim, DEFINED)
            if context.body or any(schema.BODY in schemas_of(prim)[1] for prim in below):
                attributes.problems.clear()
                ignore_mass(
                    attributes,
                    "is on a prim that is neither a body nor a collider",
                    "move it to the body or to a collider.",
                )
            if context.holder and inertial.mass:
                context.holder.stray_mass += inertial.mass.si
        return inertial

    def add_body(
        self, attributes: Attributes, identity: dict[str, Any], inertial: Inertial, context: Context
    ) -> Body:
        prim = attributes.prim
        enabled = attributes.flag("physics:rigidBodyEnabled", True)
        kind: BodyKind = (
            "kinematic" if attributes.flag("physics:kinematicEnabled", False) else "dynamic"
        )
        body = Body(
            **identity,
            pose=IDENTITY,
            inertial=inertial,
            label=prim.GetMetadata("displayName") or "",
            kind=kind if enabled else "static",
            enabled=enabled,
            parent=context.holder,
            settings=attributes.settings(*BODY_SETTINGS),
            transformable=prim.IsA(UsdGeom.Xformable),
            instanced=prim.IsInstanceProxy() and not context.copy,
            resets_transform=bool(context.holder)
            and self.transforms.GetLocalTransformation(prim)[1],
            posed=context.posed,
        )
        if attributes.flag("physxRigidBody:disableGravity", False):
            body.settings.append(
                Setting(FALLS, Value(False, "physxRigidBody:disableGravity", True))
            )
        self.scene.bodies.append(body)
        self.unplaced.append((body, self.world_matrix(prim, context)))
        self.links.note_owner(body, attributes)
        return body

    def add_articulation(
        self, attributes: Attributes, identity: dict[str, Any], context: Context, *, on_body: bool
    ) -> Articulation:
        root = Articulation(
            **identity,
            root=context.holder if on_body else None,
            parent=context.articulation,
            self_collision=all(attributes.flag(name, True) for name in SELF_COLLISION),
            settings=attributes.settings("physxArticulation:"),
        )
        self.scene.articulations.append(root)
        if attributes.flag("newton:jointsAddMobility", False):
            self.links.mobile.append(root)
        return root

    def shape_of(self, attributes: Attributes, kind: str, context: Context) -> Shape:
        """Instances of one prim share its shape, so that a mesh is measured once."""
        prim = attributes.prim
        if prim.IsInstanceProxy():
            prim = prim.GetPrimInPrototype()
        elif not context.copy:
            return read_shape(attributes, kind)
        if prim not in self.shapes:
            self.shapes[prim] = read_shape(attributes, kind)
        return self.shapes[prim]

    def add_colliders(
        self,
        attributes: Attributes,
        kind: str,
        apis: frozenset[str],
        identity: dict[str, Any],
        inertial: Inertial | None,
        context: Context,
    ) -> Collider:
        collider = Collider(
            **identity,
            pose=IDENTITY,
            shape=None,
            body=context.body,
            holder=context.holder,
            enabled=attributes.flag("physics:collisionEnabled", True),
            inertial=inertial,
            settings=attributes.settings(*COLLIDER_SETTINGS),
        )
        matrix = self.world_matrix(attributes.prim, context)
        placed = [(collider, matrix)]
        if kind in SHAPE_TYPES:
            collider.shape = self.shape_of(attributes, kind, context)
            collider.extent = lone_extent(attributes, collider.shape)
            if schema.MESH_COLLISION in apis:
                self.read_approximation(attributes, kind, collider)
        elif kind == "Points":
            placed = self.as_spheres(collider, matrix, read_spheres(attributes)) or placed
        elif collider.enabled:
            group = not attributes.prim.IsA(UsdGeom.Gprim)
            attributes.complain(
                Trouble.GROUP_AS_SHAPE if group else Trouble.NO_SHAPE,
                f"CollisionAPI is on a {kind or 'typeless'} prim, of which OpenUSD makes no collider.",
                "apply it to the meshes or primitives below."
                if group
                else "use a mesh or a primitive.",
            )
        self.unplaced += placed
        for part, _ in placed:
            self.scene.colliders.append(part)
            self.links.note_owner(part, attributes)
            if context.body:
                context.body.colliders.append(part)
        return placed[0][0]

    @staticmethod
    def read_approximation(attributes: Attributes, kind: str, collider: Collider) -> None:
        name = "physics:approximation"
        if kind != "Mesh" and collider.enabled:
            detail = f"MeshCollisionAPI is on a {kind}, which is no mesh."
            attributes.complain(Trouble.NO_SHAPE, detail, "remove MeshCollisionAPI.")
        elif kind == "Mesh" and (token := attributes.get(name, str)) is not None:
            collider.approximation = Value(token, name)

    @staticmethod
    def as_spheres(
        whole: Collider, matrix: Any, spheres: list[tuple[Shape, Any]]
    ) -> list[tuple[Collider, Any]]:
        total, placed = sum(abs(shape.size[0]) ** 3 for shape, _ in spheres) or 1.0, []
        for index, (shape, point) in enumerate(spheres):
            part = replace(whole, path=f"{whole.path}[{index}]", shape=shape)
            if whole.inertial:
                mass, share = whole.inertial.mass, abs(shape.size[0]) ** 3 / total
                part.inertial = Inertial(
                    mass and replace(mass, si=mass.si * share), whole.inertial.density
                )
            placed.append((part, Gf.Matrix4d().SetTranslate(Gf.Vec3d(point)) * matrix))
        return placed

    def visuals(self, body: Body) -> list[Geometry]:
        context, stack, shapes, matrices = self.contexts[body], [body.origin], [], []
        while stack:
            prim = stack.pop()
            kind, apis = schemas_of(prim)
            if schema.BODY in apis and prim != body.origin:
                continue
            if kind in SHAPE_TYPES and schema.COLLISION not in apis:
                shapes.append(self.shape_of(Attributes(prim, self.units), kind, context))
                matrices.append(self.world_matrix(prim, context))
            if kind != "PointInstancer":
                stack += prim.GetFilteredChildren(IN_PROTOTYPE if context.copy else DEFINED)
        return [Geometry(shape, pose) for shape, pose in zip(shapes, self.poses(matrices))]
