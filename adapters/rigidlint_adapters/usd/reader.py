"""One composed stage as a scene: the walk, and what each prim adds."""

import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace
from pxr import Usd, UsdGeom

from rigidlint.scene import (
    Articulation,
    Body,
    BodyKind,
    Collider,
    Entity,
    Inertial,
    Material,
    Reading,
    ReadIssue,
    ReadIssueKind,
    Scene,
    Setting,
    Shape,
    Trait,
    Unexamined,
    UnreadableError,
    Value,
)
from rigidlint.scene.engines import MUJOCO, NEWTON, PHYSX
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters.common.parameters import FALLS
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import AXES, Attributes, applied, read_units
from rigidlint_adapters.usd.colliders import ColliderGroup, GeometryReader
from rigidlint_adapters.usd.editor import StageEditor
from rigidlint_adapters.usd.layers import is_animated, surveyed
from rigidlint_adapters.usd.links import Links
from rigidlint_adapters.usd.locations import Locator
from rigidlint_adapters.usd.masses import material_density, read_mass
from rigidlint_adapters.usd.newton import note_newton_fallbacks
from rigidlint_adapters.usd.physics_names import EXAMINED_TYPES, ROLES
from rigidlint_adapters.usd.placement import Placement
from rigidlint_adapters.usd.readers import set_aside_ignored
from rigidlint_adapters.usd.shapes import SHAPE_TYPES
from rigidlint_adapters.usd.staging import Staging
from rigidlint_adapters.usd.texts import shapes_text
from rigidlint_adapters.usd.traversal import (
    IN_PROTOTYPE,
    Context,
    copies,
    is_only_animated,
    prototypes_of,
    schemas_of,
)
from rigidlint_adapters.usd.unexamined import carrying_motion, instance_velocities, unexamined_of
from rigidlint_adapters.usd.worlds import read_options, read_world

ENCODED_NAME = re.compile(r"tn__(.*?)(?:_[^\W_]*)?$")  # of a name that is no identifier
MAX_COPIES = 500_000  # of point instancers' prototypes with physics
BODY_SETTINGS = (
    "physics:velocity",
    "physics:angularVelocity",
    "physxRigidBody:",
    "mjc:body:",
    "mjc:grav",
)
SELF_COLLISION = ("physxArticulation:enabledSelfCollisions", "newton:selfCollisionEnabled")
ARTICULATION_SWITCH = "physxArticulation:articulationEnabled"
DEFORMABLE = re.compile("Deformable(?!.*Material)|Cloth")
READERS = (PHYSX, NEWTON, MUJOCO)


class StageReader:
    def __init__(
        self, stage: Any, reading: Reading, meshes: dict[Any, Shape] | None = None
    ) -> None:
        self.stage, self.units = stage, read_units(stage)
        up = AXES.get(UsdGeom.GetStageUpAxis(stage), 1)
        authored = UsdGeom.StageHasAuthoredMetersPerUnit(stage)
        self.placement = Placement(self.units.length)
        self.geometry = GeometryReader(self.placement, self.units, {} if meshes is None else meshes)
        self.contexts: dict[Body, Context] = {}
        self.scene = Scene(
            path="/",
            dialect=schema.DIALECT,
            up=tuple(float(axis == up) for axis in range(3)),
            length_unit=Value(self.units.length, "metersPerUnit", authored=authored),
            mass_unit=self.units.mass,
            read_as=reading.engine if reading.engine in READERS else None,
            locate=Locator(stage, reading),
            visuals=lambda body: self.geometry.visuals(body, self.contexts[body]),
        )
        self.scene.editor = StageEditor(stage, self.scene, self.units, reading)
        self.scene.native[PHYSX] = Staging(stage, self.scene, self.units).write
        self.animated = any(surveyed(layer, is_animated) for layer in stage.GetUsedLayers())
        self.links = Links(
            self.scene, stage, self.placement, self.units, reading, animated=self.animated
        )
        self.varied: dict[Any, None] = {}  # prims with variant sets
        self.groups: list[ColliderGroup] = []
        self.copy_count = 0
        self.is_for_mujoco = False

    def children(self, prim: Any, context: Context) -> list[Any]:
        return context.children(prim)

    def schemas_of(self, prim: Any) -> tuple[str, frozenset[str]]:
        return schemas_of(prim)

    def read(self, roots: Sequence[Any] = ()) -> Scene:
        """Of the whole stage, or of these prims and those below them."""
        top = Context(engine=self.scene.read_as)
        doubles = top.reads_with(Trait.DOUBLES_GROUP_COLLIDERS)
        stack = [
            (prim, top) for prim in reversed(roots or top.children(self.stage.GetPseudoRoot()))
        ]
        while stack:
            prim, context = stack.pop()
            kind, apis = self.schemas_of(prim)
            if prim.HasVariantSets():
                self.varied[prim] = None
            if not prim.IsActive():
                continue
            if self.animated and context.posed and is_only_animated(prim):
                context = replace(context, posed=False)
            attributes = Attributes(prim, kind, apis, context, self.units)
            if kind in EXAMINED_TYPES or not apis.isdisjoint(ROLES) or any(attributes.physics):
                self.visit(attributes)
                self.is_for_mujoco |= attributes.physics.has_mujoco
                context = attributes.context
            elif self.animated:
                self.scene.unexamined += carrying_motion(attributes)
            if (group := context.group) and kind in SHAPE_TYPES:
                is_doubled = doubles and prim.GetParent() == group.pattern.origin
                if is_doubled or schema.COLLISION not in apis:
                    self.add_to_group(attributes, group)
            if schema.PHYSICS_BINDING in attributes.authored:
                self.links.bindings.append(attributes)
            if kind == "PointInstancer":
                stack += reversed(self.expand(attributes, context))
            elif children := self.children(prim, context):
                stack += [(child, context) for child in reversed(children)]
        self.placement.settle()
        self.links.resolve()
        if self.scene.read_as:
            set_aside_ignored(self.scene, self.scene.read_as)
        return self.scene

    def expand(self, attributes: Attributes, context: Context) -> list[tuple[Any, Context]]:
        prim, found = attributes.prim, []
        for prototype in filter(None, prototypes_of(prim)):  # a variant may give it physics
            below = Usd.PrimRange(prototype, IN_PROTOTYPE)
            self.varied.update((each, None) for each in below if each.HasVariantSets())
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
        self.scene.unexamined += instance_velocities(attributes) if found else ()
        return found

    def visit(self, attributes: Attributes) -> None:
        """Add all that a prim is. Its context becomes that of its children."""
        is_linked = self.links.note(attributes)
        if is_linked and attributes.apis.isdisjoint(ROLES):
            return
        entities = self.add_entities(attributes)
        note_newton_fallbacks(attributes)
        if not is_linked:  # or else it is finished after the walk
            blamed = next(iter(entities.values()), None)
            self.scene.read_issues += attributes.issues_of(blamed)
            self.scene.unexamined += unexamined_of(attributes, entities, animated=self.animated)

    def add_entities(self, attributes: Attributes) -> dict[str, Entity]:
        """By a word in the names of their own attributes. The first stands for the prim."""
        scene, apis, entities = self.scene, attributes.apis, dict[str, Entity]()
        inertial = read_mass(attributes, self.animated)
        if attributes.kind == "PhysicsScene":
            scene.worlds.append(world := read_world(attributes, scene.up))
            self.links.options = read_options(attributes)
            entities["scene"] = world
        if schema.MATERIAL in apis:
            settings = attributes.settings("physics:", "physxMaterial:", "newton:", "mjc:")
            settings += material_density(attributes)
            scene.materials.append(material := Material(**attributes.identity(), settings=settings))
            entities["material"] = material
        body = self.add_body(attributes, inertial or Inertial()) if schema.BODY in apis else None
        if body:
            entities["rigidbody"] = body
        root = self.add_articulation(attributes, body) if schema.ARTICULATION in apis else None
        if body and attributes.context.articulation:
            attributes.context.articulation.bodies.append(body)
        if any(DEFORMABLE.search(name) for name, _ in attributes.physics.schemas):
            attributes.context = replace(attributes.context, is_deformable=True)
        if schema.COLLISION in apis and attributes.context.is_deformable:
            pass  # all that it authors stays unexamined
        elif schema.COLLISION in apis and not attributes.prim.IsA(UsdGeom.Gprim):
            self.groups.append(group := ColliderGroup(attributes, None if body else inertial))
            attributes.context = replace(attributes.context, group=group)
        elif schema.COLLISION in apis:
            collider = self.add_colliders(attributes, body, inertial)
            own: dict[str, Entity] = {"collision": collider, "contact": collider}
            entities = entities | own if collider.shape else own | entities
        elif schema.MESH_COLLISION in apis:
            detail = "It has MeshCollisionAPI without CollisionAPI, so it does not collide."
            attributes.issues.add(
                ReadIssueKind.NO_SHAPE,
                detail,
                "apply PhysicsCollisionAPI as well.",
                repair=applied(schema.COLLISION),
            )
        return entities | {"articulation": root} if root else entities

    def add_to_group(self, attributes: Attributes, group: ColliderGroup) -> None:
        if group.is_empty and group.pattern.enabled:
            engines = self.scene.engines_with(Trait.IGNORES_GROUP_COLLIDERS)
            self.scene.read_issues.append(group.issue(engines))
        group.is_empty = False
        if not self.scene.is_read_with(Trait.IGNORES_GROUP_COLLIDERS):
            self.scene.colliders.append(
                collider := self.geometry.in_group(attributes, group.pattern)
            )
            if collider.body:
                collider.body.colliders.append(collider)

    def add_colliders(
        self, attributes: Attributes, body: Body | None, inertial: Inertial | None
    ) -> Collider:
        """Gives the first: only a Points prim makes several."""
        context = attributes.context
        is_own = body and context.body in (body, None)
        colliders = self.geometry.colliders(attributes, None if is_own else inertial)
        self.scene.colliders += colliders
        for collider in colliders:
            self.links.note_owner(collider, attributes)
        if context.body:
            context.body.colliders += colliders
        first = colliders[0]
        if first.enabled and not first.shape and (shapes := shapes_text(attributes.prim)):
            name = f"{schema.COLLISION} on {attributes.kind or 'a typeless prim'}"
            self.scene.unexamined.append(Unexamined(first, name, shapes))
        return first

    def add_body(self, attributes: Attributes, inertial: Inertial) -> Body:
        prim, context = attributes.prim, attributes.context
        enabled = attributes.flag("physics:rigidBodyEnabled", True)
        kinematic = attributes.flag("physics:kinematicEnabled", False)
        kind: BodyKind = "static" if not enabled else "kinematic" if kinematic else "dynamic"
        body = Body(
            **attributes.identity(),
            pose=IDENTITY,
            inertial=inertial,
            label=ENCODED_NAME.sub(r"\1", prim.GetMetadata("displayName") or prim.GetName()),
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
        if attributes.flag(schema.NO_GRAVITY, False):
            body.settings.append(Setting(FALLS, Value(False, schema.NO_GRAVITY, True)))
        self.scene.bodies.append(body)
        self.placement.waiting.append((body, self.placement.matrix(prim, context)))
        self.links.note_owner(body, attributes)
        owner = body if enabled else context.body
        attributes.context = self.contexts[body] = replace(
            context, body=owner, nearest_body=body, group=None
        )
        return body

    def add_articulation(self, attributes: Attributes, body: Body | None) -> Articulation:
        names = [name for name in SELF_COLLISION if name in attributes.authored]
        if engine := self.scene.read_as:  # each prefers its own
            attributes.consumed.update(names)
            names = list(filter(attributes.is_surely_read, names))
            if engine is PHYSX:
                names = [name for name in names if name not in attributes.physics.orphans]
            names = names[:1] if engine is PHYSX else names[-1:]
        switches = {attributes.flag(name, True) for name in names}
        if len(switches) > 1:  # the engines disagree, and the graph has one answer
            attributes.put_back(*SELF_COLLISION)
        root = Articulation(
            **attributes.identity(),
            root=body,
            parent=attributes.context.articulation,
            self_collision=all(switches),
            settings=attributes.settings("physxArticulation:"),
        )
        if engine is PHYSX and names == [SELF_COLLISION[1]] and not root.self_collision:
            root.collision_caveat = f"It reads {names[0]} only if Newton's schemas are registered."
        if not attributes.flag(ARTICULATION_SWITCH, True):
            root.ignored_by = (PHYSX,)
            attributes.put_back(ARTICULATION_SWITCH)  # for `diff`
        self.scene.articulations.append(root)
        if attributes.flag("newton:jointsAddMobility", False):
            self.links.mobile.append(root)
        attributes.context = replace(attributes.context, articulation=root)
        return root
