"""What prims say about each other, which can be resolved only after the walk."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from pxr import UsdGeom

from rigidlint.scene import (
    Articulation,
    Attachment,
    Body,
    Collider,
    Entity,
    Joint,
    Material,
    Reading,
    ReadIssue,
    ReadIssueKind,
    Scene,
    Unexamined,
)
from rigidlint.scene.engines import MUJOCO, PHYSX
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters.common.actuators import add_drives
from rigidlint_adapters.common.mujoco_fields import EQUALITY_FIELDS, JOINT_FIELDS
from rigidlint_adapters.common.switches import drop_unused_softness, switch_off
from rigidlint_adapters.usd import newton, schema
from rigidlint_adapters.usd.attributes import Attributes, Units
from rigidlint_adapters.usd.composition import composition_issues, unit_issues
from rigidlint_adapters.usd.filters import group_filters, pair_filters
from rigidlint_adapters.usd.ignored import (
    binding_issues,
    features_of,
    instance_issues,
    note_unread_drive,
    note_unread_limit,
)
from rigidlint_adapters.usd.joints import (
    add_mujoco_values,
    read_axes,
)
from rigidlint_adapters.usd.mimics import convert_gearings, read_mimics
from rigidlint_adapters.usd.mujoco_masses import apply_mass_options
from rigidlint_adapters.usd.mujoco_values import ENGINE, MujocoValues
from rigidlint_adapters.usd.placement import Placement
from rigidlint_adapters.usd.transmissions import Transmissions
from rigidlint_adapters.usd.unexamined import unexamined_of
from rigidlint_adapters.usd.worlds import Options

OWNER = "physics:simulationOwner"
STORES = ("colliders", "meshes", "visuals", "Prototypes")  # as importers name them
MUJOCO_JOINT_FIELDS = JOINT_FIELDS | EQUALITY_FIELDS
SIDES = [
    tuple(f"physics:{name}{side}" for name in ("body", "localPos", "localRot")) for side in "01"
]


def self_and_above(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts), 1, -1)]


def is_store(root: Any) -> bool:
    """Whether a prim beside the default one only keeps shapes for that to refer to."""
    is_hidden = (
        root.GetAttribute("visibility").Get() == "invisible"
        if root.IsA(UsdGeom.Imageable)
        else False
    )
    return root.GetTypeName() in ("Scope", "") and (is_hidden or root.GetName() in STORES)


class Links:
    def __init__(
        self,
        scene: Scene,
        stage: Any,
        placement: Placement,
        units: Units,
        reading: Reading,
        *,
        animated: bool,
    ) -> None:
        self.scene, self.stage, self.placement = scene, stage, placement
        self.units, self.reading, self.animated = units, reading, animated
        self.options = Options()
        self.joints: list[Attributes] = []
        self.groups: list[Attributes] = []
        self.pairs: list[tuple[str, list[str]]] = []  # a path, and those that it may not touch
        self.actuators: list[Attributes] = []
        self.newton_actuators: list[Attributes] = []
        self.tendons: list[Attributes] = []
        self.bindings: list[Attributes] = []  # the prims that bind a physics material
        self.owned: list[tuple[Body | Collider, str]] = []
        self.mobile: list[Articulation] = []
        self.anchors: list[Any] = []  # the joint targets that are no bodies
        self.bodies: dict[str, Body] = {}
        self.unopened: dict[str, list[ReadIssue]] = defaultdict(list)

    def note(self, attributes: Attributes) -> bool:
        """Whether the prim is one that is read after the walk."""
        if schema.FILTERED_PAIRS in attributes.apis:
            targets = attributes.targets(schema.FILTER_TARGETS)
            paths = list(map(attributes.context.name, targets))
            self.pairs.append((attributes.identity()["path"], paths))
            for path in [path for path in targets if not self.stage.GetPrimAtPath(path)][:1]:
                detail = f"{schema.FILTER_TARGETS} names {path}, which does not exist."
                remedy = "correct the path, so that the pair is filtered."
                kind = ReadIssueKind.NO_EFFECT
                attributes.issues.add(
                    kind, detail, remedy, schema.FILTER_TARGETS, shared_cause=remedy
                )
        if attributes.kind in schema.JOINT_KINDS:
            self.joints.append(attributes)
        elif attributes.kind == "PhysicsCollisionGroup":
            self.groups.append(attributes)
        elif attributes.kind == schema.ACTUATOR:
            self.actuators.append(attributes)
        elif attributes.kind == newton.ACTUATOR:
            self.newton_actuators.append(attributes)
        elif attributes.kind == schema.TENDON:
            self.tendons.append(attributes)
        else:
            return False
        return True

    def finish(self, attributes: Attributes, entity: Entity | None) -> None:
        self.scene.read_issues += attributes.issues_of(entity)
        entities = {"": entity} if entity else {}
        self.scene.unexamined += unexamined_of(attributes, entities, animated=self.animated)

    def note_owner(self, entity: Body | Collider, attributes: Attributes) -> None:
        if len(owners := attributes.targets(OWNER)) == 1:
            self.owned.append((entity, str(owners[0])))
        else:
            attributes.put_back(OWNER)

    def resolve(self) -> None:
        scene = self.scene
        self.bodies = {body.path: body for body in scene.bodies}
        self.add_unopened()
        self.assign_worlds()
        for pending in self.joints:
            self.add_joint(pending)
        self.joints.clear()
        convert_gearings(scene.joints, self.units, is_physx=scene.read_as is PHYSX)
        if self.tendons or self.actuators:
            self.add_transmissions()
        switch_off(scene, self.options.flags_off)
        drop_unused_softness(scene)
        add_drives(scene, ENGINE)
        self.mark_mobility()
        apply_mass_options(scene, self.options.masses)
        filters = group_filters(scene, self.groups, inverted_in_physx=self.options.inverts_groups)
        scene.filters += filters if scene.read_as is not MUJOCO else ()
        scene.filters += pair_filters(scene, self.pairs)
        joints = {joint.path: joint for joint in scene.joints} if self.newton_actuators else {}
        for attributes in self.newton_actuators:
            newton.note_refused_actuator(attributes, joints)
        for attributes in (*self.groups, *self.newton_actuators):
            self.finish(attributes, None)
        self.bind_materials()
        self.find_strays()
        scene.read_issues += unit_issues(self.stage, scene, self.units)
        scene.read_issues += instance_issues(self.stage)

    def assign_worlds(self) -> None:
        scene, worlds = self.scene, {world.path: world for world in self.scene.worlds}
        for entity, owner in self.owned:
            entity.world = worlds.get(owner)
            if not entity.world:
                self.add_ownerless(entity, owner)
        # Which of several scenes takes what names none is each engine's choice.
        homes = [b.world for b in scene.bodies] + [c.world for c in scene.colliders if not c.body]
        if len(worlds) > 1 and None in homes:
            owned = ((entity, owner) for entity, owner in self.owned if entity.world)
            scene.unexamined += (Unexamined(entity, OWNER, owner) for entity, owner in owned)

    def add_ownerless(self, entity: Body | Collider, owner: str) -> None:
        detail = f"Its simulation owner {owner} is no PhysicsScene, so PhysX does not create it."
        remedy = "name a physics scene, or none."
        self.scene.read_issues.append(
            ReadIssue(
                ReadIssueKind.DROPPED,
                entity,
                detail,
                remedy,
                OWNER,
                engines=(PHYSX,),
                shared_cause=owner,
            )
        )
        self.scene.unexamined.append(Unexamined(entity, OWNER, owner))

    def add_unopened(self) -> None:
        """What was to arrive at a prim may have defined it and anything below it."""
        scene = self.scene
        for issue in composition_issues(self.stage, self.reading):
            scene.read_issues.append(issue)
            self.unopened[issue.entity.path.rstrip("/")].append(issue)
            issue.within = self.body_at(issue.entity.path)
        for entity in (*scene.bodies, *scene.colliders) if self.unopened else ():
            for issue in self.unopened_at(entity.path):
                if issue.entity.path == entity.path or not entity.origin.GetTypeName():
                    issue.affects += (entity,)

    def unopened_at(self, path: str) -> list[ReadIssue]:
        return [
            issue for above in (*self_and_above(path), "") for issue in self.unopened.get(above, ())
        ]

    def body_at(self, path: str) -> Body | None:
        """The body that a prim is or moves with: the nearest enabled one, else the nearest."""
        if (body := self.bodies.get(path)) and body.enabled:
            return body
        found = [self.bodies[above] for above in self_and_above(path) if above in self.bodies]
        return max(found, key=lambda body: body.enabled, default=None)

    def add_joint(self, attributes: Attributes) -> None:
        kind, context = schema.JOINT_KINDS[attributes.kind], attributes.context
        causes: list[ReadIssue] = []
        first, second = (self.attach(attributes, names, causes) for names in SIDES)
        axes = read_axes(attributes, kind)
        add_mujoco_values(attributes, axes, in_degrees=self.options.mujoco_degrees)
        joint = Joint(
            **attributes.identity(),
            kind=kind,
            ends=(first, second),
            axes=axes,
            enabled=attributes.flag("physics:jointEnabled", True),
            collides=attributes.flag("physics:collisionEnabled", False),
            closes_loop=attributes.flag("physics:excludeFromArticulation", False),
            settings=attributes.settings("physics:break")
            + MujocoValues(attributes).settings(MUJOCO_JOINT_FIELDS),
        )
        joint.mimics, joint.features = (
            read_mimics(attributes, joint),
            features_of(attributes, joint),
        )
        note_unread_drive(attributes, joint)
        note_unread_limit(attributes, joint)
        self.scene.joints.append(joint)
        self.finish(attributes, joint)
        if joint.mimics and not context.articulation:  # its root may be in what was not read
            causes += self.unopened_at(joint.path)
        for cause in causes:
            cause.affects += (joint,)
        if (
            context.articulation
            and joint.enabled
            and not joint.closes_loop
            and not context.articulation.root
        ):
            context.articulation.bodies += joint.bodies

    def attach(
        self, attributes: Attributes, names: tuple[str, ...], causes: list[ReadIssue]
    ) -> Attachment:
        relationship, position, rotation = names
        offset = attributes.vector(position, attributes.units.length)
        end = Attachment(
            None,
            IDENTITY,
            offset.si if offset else (0.0, 0.0, 0.0),
            attributes.quaternion(rotation),
        )
        targets = attributes.targets(relationship)
        if not targets:
            return end
        path, flaw = attributes.context.name(targets[0]), None
        end.body = self.body_at(path)
        if end.body and end.body.path == path:
            end.base = end.body.pose
        elif not (
            targets[0].IsPrimPath()
            and (prim := self.stage.GetPrimAtPath(targets[0]))
            and prim.IsActive()
            and prim.IsDefined()
        ):
            end.body, flaw = (
                None,
                "does not exist, so engines fix that side to the world or drop the joint",
            )
        elif not prim.IsA(UsdGeom.Xformable):
            flaw = "has no transform to attach to"
        else:
            self.anchors.append(targets[0])
            end.scenery = None if end.body else path
            end.base = self.placement.poses([self.placement.matrix(prim, attributes.context)])[0]
        if len(targets) > 1:
            flaw = f"is one of {len(targets)} targets, and engines use only the first"
        if flaw:
            causes += self.unopened_at(path) if len(targets) == 1 else ()
            detail = f"{relationship} names {path}, which {flaw}."
            attributes.issues.add(
                ReadIssueKind.BAD_JOINT_TARGET,
                detail,
                "name one body, or none for the world.",
                relationship,
            )
        return end

    def add_transmissions(self) -> None:
        scene, groups_off = self.scene, self.options.actuator_groups_off
        reader = Transmissions(scene, self.placement, self.body_at)
        for attributes in self.tendons:
            scene.tendons += filter(None, [tendon := reader.tendon(attributes)])
            self.finish(attributes, tendon)
        for attributes in self.actuators:
            scene.actuators += filter(None, [actuator := reader.actuator(attributes, groups_off)])
            self.finish(attributes, actuator)
        driven = {actuator.target for actuator in scene.actuators}
        scene.read_issues[:] = [  # gains that are left over from another engine's drive
            issue
            for issue in scene.read_issues
            if not (issue.kind is ReadIssueKind.UNREAD_DRIVE and issue.entity in driven)
        ]

    def mark_mobility(self) -> None:
        bodies = {body for root in self.mobile for body in root.bodies}
        # The root may be on one body of a flat layout, so follow the joints out from it.
        neighbours = defaultdict(list)
        for joint in self.scene.joints if bodies else ():
            for body in joint.bodies:
                neighbours[body].append(joint)
        stack = list(bodies)
        while stack:
            for joint in neighbours.pop(stack.pop(), ()):
                joint.adds_mobility = not joint.closes_loop
                stack += joint.bodies

    def bind_materials(self) -> None:
        materials = {material.origin.GetPath(): material for material in self.scene.materials}
        for attributes in self.bindings:
            self.scene.read_issues += binding_issues(attributes, schema.PHYSICS_BINDING, materials)
        colliders = self.scene.colliders if materials else []
        if colliders:
            from pxr import UsdShade

            prims = [collider.origin for collider in colliders]
            bound, _ = UsdShade.MaterialBindingAPI.ComputeBoundMaterials(prims, "physics")
            for collider, material in zip(colliders, bound):
                collider.material = materials.get(material.GetPath())
            self.bind_default_material(materials)

    def bind_default_material(self, materials: Mapping[Any, Material]) -> None:
        """PhysX gives a scene's own material to the colliders that have none."""
        scene, field = self.scene, schema.PHYSICS_BINDING
        for world in scene.worlds[:1]:
            binding = world.origin.GetRelationship(field)
            default = next(map(materials.get, binding.GetTargets()), None) if binding else None
            if default and scene.read_as is PHYSX:
                for collider in scene.colliders:
                    collider.material = collider.material or default
            elif default and not scene.read_as:
                scene.unexamined.append(Unexamined(world, field, default.path, (default.path,)))

    def find_strays(self) -> None:
        default, scene = self.stage.GetDefaultPrim(), self.scene
        if not default:
            return
        inside = (f"{default.GetPath()}/", f"{default.GetPath()}[")
        for collider in (c for c in scene.colliders if not (c.body or c.path.startswith(inside))):
            collider.is_template = is_store(
                self.stage.GetPrimAtPath(collider.origin.GetPath().GetPrefixes()[0])
            )
        used = dict.fromkeys(
            c.material for c in scene.colliders if c.material and (c.path + "/").startswith(inside)
        )
        entities: tuple[Entity, ...] = (*scene.bodies, *scene.joints, *used)
        scene.read_issues += [
            ReadIssue(
                ReadIssueKind.LEFT_OUT,
                entity,
                "It lies outside the default prim, so referencing this asset drops it.",
                f"move it under {default.GetPath()}.",
            )
            for entity in entities
            if not (entity.path + "/").startswith(inside)
        ]
