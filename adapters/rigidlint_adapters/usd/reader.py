"""One composed stage as a scene: the walk, and what each prim adds."""

from typing import Any

from msgspec.structs import replace
from pxr import UsdGeom

from rigidlint.scene import (
    Articulation,
    Body,
    BodyKind,
    Entity,
    Inertial,
    Material,
    Reading,
    ReadIssue,
    ReadIssueKind,
    Scene,
    Setting,
    UnreadableError,
    Value,
)
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters.common.parameters import FALLS
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import AXES, Attributes, read_units
from rigidlint_adapters.usd.colliders import GeometryReader
from rigidlint_adapters.usd.links import Links
from rigidlint_adapters.usd.locations import Locator
from rigidlint_adapters.usd.masses import DENSITY, MASS, material_density, read_mass
from rigidlint_adapters.usd.placement import Placement
from rigidlint_adapters.usd.traversal import Context, copies, is_only_animated, schemas_of
from rigidlint_adapters.usd.worlds import read_world

MAX_COPIES = 500_000  # of point instancers' prototypes with physics
ROLES = frozenset(
    {schema.BODY, schema.COLLISION, schema.MESH_COLLISION, schema.MASS}
    | {schema.MATERIAL, schema.ARTICULATION, schema.FILTERED_PAIRS}
)
PHYSICS_TYPES = {*schema.JOINT_KINDS, "PhysicsScene", "PhysicsCollisionGroup", "MjcActuator"}
BODY_SETTINGS = ("physics:velocity", "physics:angularVelocity", "physxRigidBody:")
SELF_COLLISION = ("physxArticulation:enabledSelfCollisions", "newton:selfCollisionEnabled")
NO_GRAVITY = "physxRigidBody:disableGravity"


class StageReader:
    def __init__(self, stage: Any, reading: Reading) -> None:
        self.stage, self.units = stage, read_units(stage)
        up = AXES.get(UsdGeom.GetStageUpAxis(stage), 1)
        authored = UsdGeom.StageHasAuthoredMetersPerUnit(stage)
        self.placement = Placement(self.units.length)
        self.geometry = GeometryReader(self.placement, self.units)
        self.contexts: dict[Body, Context] = {}
        self.scene = Scene(
            path="/",
            dialect=schema.DIALECT,
            up=tuple(float(axis == up) for axis in range(3)),
            length_unit=Value(self.units.length, "metersPerUnit", authored=authored),
            locate=Locator(stage),
            visuals=lambda body: self.geometry.visuals(body, self.contexts[body]),
        )
        self.links = Links(self.scene, stage, self.placement, self.units, reading)
        self.animated = any(layer.ListAllTimeSamples() for layer in stage.GetUsedLayers())
        self.varied: dict[Any, None] = {}  # prims with variant sets
        self.copy_count = 0

    def read(self) -> Scene:
        top = Context()
        stack = [(prim, top) for prim in reversed(top.children(self.stage.GetPseudoRoot()))]
        while stack:
            prim, context = stack.pop()
            kind, apis = schemas_of(prim)
            if prim.HasVariantSets():
                self.varied[prim] = None
            if self.animated and context.posed and is_only_animated(prim):
                context = replace(context, posed=False)
            if (
                kind in PHYSICS_TYPES
                or not apis.isdisjoint(ROLES)
                or (context.body and (prim.HasAttribute(MASS) or prim.HasAttribute(DENSITY)))
            ):
                self.visit(attributes := Attributes(prim, kind, apis, context, self.units))
                context = attributes.context
            if kind == "PointInstancer":
                stack += reversed(self.expand(prim, context))
            elif children := context.children(prim):
                stack += [(child, context) for child in reversed(children)]
        self.placement.settle()
        self.links.resolve()
        return self.scene

    def expand(self, prim: Any, context: Context) -> list[tuple[Any, Context]]:
        found = []
        try:
            for copy in copies(prim, context, self.placement.transforms):
                found.append(copy)
                self.copy_count += 1
                if self.copy_count > MAX_COPIES:
                    raise UnreadableError(f"it instances over {MAX_COPIES:,} physical prototypes")
        except ValueError as error:
            entity = Entity(path=context.name(prim.GetPath()), origin=prim)
            detail = f"This point instancer was not expanded: {error}."
            self.scene.read_issues.append(
                ReadIssue(ReadIssueKind.UNOPENED, entity, detail, "export it again.")
            )
        return found

    def visit(self, attributes: Attributes) -> None:
        """Add all that a prim is. Its context becomes that of its children."""
        scene, apis = self.scene, attributes.apis
        self.links.note(attributes)
        if attributes.kind in schema.JOINT_KINDS and apis.isdisjoint(ROLES):
            return
        inertial = read_mass(attributes, self.animated)
        body = self.add_body(attributes, inertial or Inertial()) if schema.BODY in apis else None
        entity: Entity | None = body
        if schema.ARTICULATION in apis:
            self.add_articulation(attributes, body)
        context = attributes.context
        if body and context.articulation:
            context.articulation.bodies.append(body)
        if schema.COLLISION in apis:
            is_own = body and context.body in (body, None)
            colliders = self.geometry.colliders(attributes, None if is_own else inertial)
            scene.colliders += colliders
            for collider in colliders:
                self.links.note_owner(collider, attributes)
            if context.body:
                context.body.colliders += colliders
            entity = body if body and colliders[0].shape else colliders[0]
        elif schema.MESH_COLLISION in apis:
            detail = "It has MeshCollisionAPI without CollisionAPI, so it does not collide."
            attributes.issues.add(
                ReadIssueKind.NO_SHAPE, detail, "apply PhysicsCollisionAPI as well."
            )
        if schema.MATERIAL in apis:
            settings = attributes.settings("physics:", "newton:", "mjc:")
            settings += material_density(attributes)
            scene.materials.append(entity := Material(**attributes.identity(), settings=settings))
        if attributes.kind == "PhysicsScene":
            scene.worlds.append(entity := read_world(attributes, scene.up))
        if attributes.kind not in schema.JOINT_KINDS:
            scene.read_issues += attributes.issues_of(entity)

    def add_body(self, attributes: Attributes, inertial: Inertial) -> Body:
        prim, context = attributes.prim, attributes.context
        enabled = attributes.flag("physics:rigidBodyEnabled", True)
        kinematic = attributes.flag("physics:kinematicEnabled", False)
        kind: BodyKind = "static" if not enabled else "kinematic" if kinematic else "dynamic"
        body = Body(
            **attributes.identity(),
            pose=IDENTITY,
            inertial=inertial,
            label=prim.GetMetadata("displayName") or "",
            kind=kind,
            enabled=enabled,
            parent=context.nearest_body,
            settings=attributes.settings(*BODY_SETTINGS),
            transformable=prim.IsA(UsdGeom.Xformable),
            instanced=prim.IsInstanceProxy() and not context.copy,
            posed=context.posed,
        )
        between = prim
        while context.nearest_body and between and between != context.nearest_body.origin:
            body.resets_transform |= self.placement.transforms.GetLocalTransformation(between)[1]
            between = between.GetParent()
        if attributes.flag(NO_GRAVITY, False):
            body.settings.append(Setting(FALLS, Value(False, NO_GRAVITY, True)))
        self.scene.bodies.append(body)
        self.placement.waiting.append((body, self.placement.matrix(prim, context)))
        self.links.note_owner(body, attributes)
        owner = body if enabled else context.body
        attributes.context = self.contexts[body] = replace(context, body=owner, nearest_body=body)
        return body

    def add_articulation(self, attributes: Attributes, body: Body | None) -> None:
        root = Articulation(
            **attributes.identity(),
            root=body,
            parent=attributes.context.articulation,
            self_collision=all(attributes.flag(name, True) for name in SELF_COLLISION),
            settings=attributes.settings("physxArticulation:"),
        )
        self.scene.articulations.append(root)
        if attributes.flag("newton:jointsAddMobility", False):
            self.links.mobile.append(root)
        attributes.context = replace(attributes.context, articulation=root)
