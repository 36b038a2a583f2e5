"""A layer over the user's own stage, with which an engine runs it under a trial's conditions."""

import os
from itertools import count
from typing import Any

import numpy as np
from pxr import Gf, Sdf

from rigidlint.scene import Axis, Joint, Pose, ReadIssueKind, Scene, World
from rigidlint.scene.setups import Push, Setup
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Units
from rigidlint_adapters.usd.ignored import DRIVE_AXES
from rigidlint_adapters.usd.joints import axis_factor, coordinate_unit
from rigidlint_adapters.usd.layers import layer_over, quietly
from rigidlint_adapters.usd.spec_edits import SCHEMAS
from rigidlint_adapters.usd.traversal import schemas_of

TYPES = Sdf.ValueTypeNames
OWN = "rigidlint_"  # starts the names of the prims that a trial adds
FULL_EFFORT_SHARE = 0.1  # a push has its whole effort once it lacks this share of its speed
_numbers = count()  # an engine may take a file's name for its content


def axis_name(joint: Joint, axis: Axis) -> str:
    letter = "XYZ"[axis.direction.si.index(1)]
    return DRIVE_AXES.get(joint.kind) or f"{'rot' if axis.motion == 'turn' else 'trans'}{letter}"


def state(spec: Any, name: str, kind: Any, value: Any) -> None:
    (spec.attributes.get(name) or Sdf.AttributeSpec(spec, name, kind)).default = value


def apply_schema(spec: Any, api: str) -> None:
    spec.SetInfo(
        SCHEMAS, Sdf.TokenListOp.Create(appendedItems=[*spec.GetInfo(SCHEMAS).appendedItems, api])
    )


class Staging:
    def __init__(self, stage: Any, scene: Scene, units: Units) -> None:
        self.stage, self.scene, self.units = stage, scene, units
        self.layer: Any = None

    def base_layer(self, folder: str) -> Any:
        """A stage that is in no file, or that names what an engine might fetch, is flattened."""
        root, kinds = self.stage.GetRootLayer(), (issue.kind for issue in self.scene.read_issues)
        session = self.stage.GetSessionLayer()
        is_saved = not (
            root.anonymous
            or session.subLayerPaths
            or any(layer.dirty and not layer.anonymous for layer in self.stage.GetUsedLayers())
        )
        if is_saved and ReadIssueKind.UNOPENED not in kinds:
            return layer_over(root, root.realPath, session)  # that has the chosen variants
        if not os.path.exists(flat := os.path.join(folder, "flat.usdc")):
            self.stage.Export(flat)
        return layer_over(root, flat)

    def over(self, prim: Any) -> Any:
        for path in prim.GetPath().GetPrefixes()[:-1] if prim.IsInstanceProxy() else ():
            if self.stage.GetPrimAtPath(path).IsInstance():
                Sdf.CreatePrimInLayer(self.layer, path).instanceable = False
        return Sdf.CreatePrimInLayer(self.layer, prim.GetPath())

    def new_prim(self, kind: str) -> Any:
        return Sdf.PrimSpec(self.layer, f"{OWN}{len(self.layer.rootPrims)}", Sdf.SpecifierDef, kind)

    def remove_gravity(self) -> None:
        for spec in [self.over(w.origin) for w in self.scene.worlds] or [
            self.new_prim("PhysicsScene")
        ]:
            apply_schema(spec, "PhysxSceneAPI")
            state(spec, schema.GRAVITY, TYPES.Float, 0.0)

    def remove_contacts(self) -> None:
        """PhysX still weighs a collider that is off."""
        for prim in (collider.origin for collider in self.scene.colliders):
            while prim:
                if schema.COLLISION in schemas_of(prim)[1]:
                    state(self.over(prim), "physics:collisionEnabled", TYPES.Bool, False)
                prim = prim.GetParent()

    def remove_speeds(self) -> None:
        for entity in (*self.scene.bodies, *self.scene.joints):
            for name in entity.origin.GetAuthoredPropertyNames():
                if name in ("physics:velocity", "physics:angularVelocity"):
                    state(self.over(entity.origin), name, TYPES.Vector3f, Gf.Vec3f())
                elif name == "physics:startsAsleep":
                    state(self.over(entity.origin), name, TYPES.Bool, False)
                elif name.startswith("state:") and name.endswith(":velocity"):
                    state(self.over(entity.origin), name, TYPES.Float, 0.0)

    def add_floor(self, pose: Pose, world: World | None) -> None:
        spec, matrix = self.new_prim("Plane"), np.array(pose)
        if world:
            owner = Sdf.RelationshipSpec(spec, "physics:simulationOwner")
            owner.targetPathList.Append(world.origin.GetPath())
        matrix[:3, 3] /= self.units.length
        apply_schema(spec, schema.COLLISION)
        state(spec, "xformOp:transform", TYPES.Matrix4d, Gf.Matrix4d(matrix.T.tolist()))
        state(spec, "xformOpOrder", TYPES.TokenArray, ["xformOp:transform"])

    def set_drive(self, joint: Joint, axis: Axis, **amounts: float) -> None:
        for key, amount in amounts.items():
            factor = axis_factor(self.units, axis.motion, schema.DRIVE_FIELDS[key])
            name = f"drive:{axis_name(joint, axis)}:physics:{key}"
            state(self.over(joint.origin), name, TYPES.Float, amount / factor)

    def push(self, joint: Joint, axis: Axis, push: Push) -> None:
        name, spec = axis_name(joint, axis), self.over(joint.origin)
        apply_schema(spec, f"PhysicsDriveAPI:{name}")
        state(spec, f"drive:{name}:physics:type", TYPES.Token, "force")
        damping = push.effort / (FULL_EFFORT_SHARE * abs(push.speed))
        self.set_drive(
            joint, axis, damping=damping, targetVelocity=push.speed, maxForce=push.effort
        )

    def set_axis(self, joint: Joint, axis: Axis, setup: Setup) -> None:
        if setup.drives == "off":
            self.set_drive(joint, axis, stiffness=0, damping=0)
        elif axis in setup.targets:
            self.set_drive(joint, axis, targetPosition=setup.targets[axis], targetVelocity=0)
        if axis in setup.pushes:
            self.push(joint, axis, setup.pushes[axis])
        if axis in setup.positions:
            name, spec = axis_name(joint, axis), self.over(joint.origin)
            apply_schema(spec, f"PhysicsJointStateAPI:{name}")
            position = setup.positions[axis] / coordinate_unit(self.units, axis.motion)
            state(spec, f"state:{name}:physics:position", TYPES.Float, position)

    @quietly()
    def write(self, setup: Setup, folder: str) -> str:
        """Gives the path of the layer, which it puts in that folder."""
        self.layer = self.base_layer(folder)
        if not setup.has_gravity:
            self.remove_gravity()
        if not setup.has_contacts:
            self.remove_contacts()
        if not setup.has_speeds:
            self.remove_speeds()
        if setup.floor is not None:
            for world in dict.fromkeys(body.world for body in self.scene.bodies):
                self.add_floor(setup.floor, world)
        for joint in (joint for joint in self.scene.joints if joint.kind != "ball"):
            for axis in (axis for axis in joint.axes if axis.motion != "distance"):
                self.set_axis(joint, axis, setup)
        self.layer.Export(path := os.path.join(folder, f"{next(_numbers)}.usda"))
        return path
