"""Edits of a stage: which attributes say a thing, and in which layer and variant they belong."""

import os
from collections.abc import Sequence
from math import hypot
from pathlib import Path
from typing import Any

import numpy as np
from pxr import Ar, Gf, Sdf, Tf, Usd

from rigidlint.scene import (
    Approximation,
    Array,
    Articulation,
    Body,
    Collider,
    Edit,
    Editor,
    Entity,
    Joint,
    Reading,
    Scene,
    UnreadableError,
    Vector,
    World,
)
from rigidlint.scene.edits import DIGITS, CannotEditError, Change, Scope, rounded
from rigidlint.scene.poses import matrix_quaternion, principal_axes, quaternion_matrix
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.attributes import Units, core_definitions
from rigidlint_adapters.usd.colliders import APPROXIMATION, APPROXIMATIONS
from rigidlint_adapters.usd.layers import TEXT_MARK, layer_of, layer_over, open_layer, quietly
from rigidlint_adapters.usd.locations import authoring_spec
from rigidlint_adapters.usd.spec_edits import SCHEMAS, Target, carry_out, schema_lists
from rigidlint_adapters.usd.text_edits import LayerText
from rigidlint_adapters.usd.traversal import schemas_of

FIXED = ".fixed.usda"


def plain(value: Any, digits: int = DIGITS) -> Any:
    """A value of USD's as a word, a number or a tuple."""
    if isinstance(value, Gf.Quatf | Gf.Quatd | Gf.Quath):
        value = value.real, *value.imaginary
    is_figures = isinstance(value, float) or (
        hasattr(value, "__len__") and not isinstance(value, str)
    )
    return rounded(value, digits) if is_figures else value


def setting(entity: Entity, name: str, new: Any) -> list[Edit]:
    """Nothing if it has that value already."""
    found = entity.origin.GetAttribute(name)
    old = plain(found.Get()) if found and found.HasAuthoredValue() else None
    return [Edit(entity, name, rounded(new), old)] * (rounded(new) != old)


def applying(entity: Entity, api: str) -> list[Edit]:
    return [Edit(entity, SCHEMAS, api, action="add")] * (api not in schemas_of(entity.origin)[1])


def as_seen_from(spec_path: Any, prim_path: Any, path: Any) -> Any:
    """A path of the stage as the layer of a prim's spec knows it, which may be a referenced one."""
    ours, theirs = spec_path.StripAllVariantSelections(), prim_path
    while ours.name == theirs.name and not (ours.IsRootPrimPath() or theirs.IsRootPrimPath()):
        ours, theirs = ours.GetParentPath(), theirs.GetParentPath()
    return path.ReplacePrefix(theirs, ours)


def target_at(path: Any, prim: Any, edit: Edit) -> Target:
    if edit.field in ("", SCHEMAS):
        return Target(path)
    found = prim.GetProperty(edit.field)
    if isinstance(found, Usd.Relationship):
        return Target(
            path, value=edit.new and as_seen_from(path, prim.GetPath(), Sdf.Path(edit.new))
        )
    declared = (definition.GetSchemaAttributeSpec(edit.field) for definition in core_definitions())
    spec = next(filter(None, declared), None) or authoring_spec(prim, edit.field)
    if not isinstance(spec, Sdf.AttributeSpec):
        raise CannotEditError(f"the type of {edit.field} is not known")
    kind, value = spec.typeName, edit.new if edit.action == "set" else plain(found.Get(), digits=17)
    if isinstance(value, tuple):
        value = kind.type.pythonClass(value) if kind.isArray else kind.type.pythonClass(*value)
    elif isinstance(kind.defaultValue, int | float) and edit.action != "rename":
        value = type(kind.defaultValue)(value)
    return Target(path, kind, spec.variability == Sdf.VariabilityUniform, value)


class StageEditor(Editor):
    def __init__(self, stage: Any, scene: Scene, units: Units, reading: Reading) -> None:
        self.stage, self.scene, self.units, self.reading = stage, scene, units, reading

    def mass(
        self,
        owner: Body | Collider,
        mass: float | None = None,
        center: Vector | None = None,
        inertia: Array | None = None,
    ) -> list[Edit]:
        (length, weight), edits = self.units, applying(owner, schema.MASS)
        if mass is not None:
            edits += setting(owner, "physics:mass", mass / weight)
        if center is not None:
            edits += setting(owner, "physics:centerOfMass", np.divide(center, length))
        if inertia is not None:
            moments, axes = principal_axes(tensor := inertia / (weight * length**2))
            edits += setting(owner, "physics:diagonalInertia", moments)
            edits += setting(owner, "physics:principalAxes", axes)
            if owner.origin.GetAttribute("newton:inertia").IsValid():
                edits += setting(
                    owner, "newton:inertia", tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
                )
        return edits

    def gravity(self, world: World, gravity: Vector) -> list[Edit]:
        """Each of its two attributes is written only if it has to change."""
        strength, before = hypot(*gravity), world.gravity
        sign = -1 if isinstance(before.written, float) and before.written < 0 else 1
        direction, edits = np.divide(gravity, strength), list[Edit]()
        if not np.isclose(sign * hypot(*before.si), strength):
            edits += setting(world, schema.GRAVITY, strength / self.units.length)
        if np.isfinite(before.si).all() and sign * direction @ before.si < 0.999 * hypot(
            *before.si
        ):
            edits += setting(world, "physics:gravityDirection", direction)
        return edits

    def approximation(self, collider: Collider, approximation: Approximation) -> list[Edit]:
        token = next(token for token, meant in APPROXIMATIONS.items() if meant == approximation)
        return applying(collider, schema.MESH_COLLISION) + setting(collider, APPROXIMATION, token)

    def removal(self, entity: Entity) -> list[Edit]:
        """The prim stays, and so does what it shows."""
        role = schema.ARTICULATION if isinstance(entity, Articulation) else schema.COLLISION
        roles = {role, *[schema.MESH_COLLISION] * (role == schema.COLLISION)}
        applied = entity.origin.GetPrimTypeInfo().GetAppliedAPISchemas()
        dropped = (
            api for api in applied if not roles.isdisjoint({api, *schema.IMPLIED.get(api, ())})
        )
        return [Edit(entity, SCHEMAS, None, api, "drop") for api in dropped]

    def frame(self, joint: Joint, side: int, position: Vector, rotation: Array) -> list[Edit]:
        end, edits = joint.ends[side], list[Edit]()
        if not np.allclose(position, end.position, 0, 1e-7):
            edits += setting(
                joint, f"physics:localPos{side}", np.divide(position, self.units.length)
            )
        if not np.allclose(
            rotation, quaternion_matrix(end.rotation.si if end.rotation else (1, 0, 0, 0)), 0, 1e-6
        ):
            edits += setting(joint, f"physics:localRot{side}", matrix_quaternion(rotation))
        return edits

    def reversal(self, joint: Joint) -> list[Edit]:
        """Both frames turn their axis round as well, so that its position keeps its sign."""
        if joint.kind not in ("fixed", "hinge", "slider") or len(joint.bodies) != 2:
            return []
        across = np.roll(joint.axes[0].direction.si, 1) if joint.axes else None
        half_turn = np.eye(3) if across is None else 2 * np.outer(across, across) - np.eye(3)
        names = [f"physics:body{side}" for side in (0, 1)]
        paths = [str(joint.origin.GetRelationship(name).GetTargets()[0]) for name in names]
        edits = [Edit(joint, name, new, old) for name, new, old in zip(names, paths[::-1], paths)]
        for side, end in enumerate(joint.ends[::-1]):
            rotation = quaternion_matrix(end.rotation.si if end.rotation else (1, 0, 0, 0))
            edits += self.frame(joint, side, end.position, rotation @ half_turn)
        return edits

    def override_path(self, prim: Any, scope: Scope) -> Any:
        """Where the root layer overrides a prim: within the chosen variants, if only for those."""
        path = Sdf.Path.absoluteRootPath
        for above in prim.GetPath().GetPrefixes():
            path = path.AppendChild(above.name)
            for found in self.scene.variant_sets if scope.is_for_variant else ():
                if found.path == str(above) and found.matters and found.selected:
                    path = path.AppendVariantSelection(found.name, found.selected)
        return path

    def place(self, edit: Edit, scope: Scope) -> Change:
        root = self.stage.GetRootLayer()
        if isinstance(edit.entity, Scene):
            return self.change(root, Target(Sdf.Path.absoluteRootPath), edit, scope)
        prim = edit.entity.origin
        holders = (
            s
            for s in prim.GetPrimStack()
            if any(edit.old in own for own in schema_lists(s).values())
        )
        spec = (edit.field == SCHEMAS and next(holders, None)) or authoring_spec(prim, edit.field)
        try:
            if scope.is_shared:
                raise CannotEditError("other objects have that value from the same place")
            return self.change(
                spec.layer,
                target_at(spec.path.GetPrimOrPrimVariantSelectionPath(), prim, edit),
                edit,
                scope,
            )
        except CannotEditError as error:
            if prim.IsInstanceProxy() or str(prim.GetPath()) != edit.entity.path:
                raise CannotEditError(f"{error}, and an instance cannot be overridden") from None
            if edit.action == "rename" and edit.field not in ("", SCHEMAS):
                raise
            return self.change(
                root, target_at(self.override_path(prim, scope), prim, edit), edit, scope
            )

    @staticmethod
    def change(layer: Any, target: Target, edit: Edit, scope: Scope) -> Change:
        file = layer.realPath
        if not file or Ar.IsPackageRelativePath(file) or file.lower().endswith(".usdz"):
            raise CannotEditError("a package is not written: use --overlay")
        if reason := scope.may_write(file):
            raise CannotEditError(reason)
        return Change(os.path.realpath(file), str(target.path), target, edit)

    def rewritten(self, file: str, changes: Sequence[Change]) -> bytes:
        data = self.reading.read_bytes(file)
        try:
            with quietly(), layer_of(data) as layer:
                is_text = data.startswith(TEXT_MARK)
                is_canonical = is_text and layer.ExportToString().encode() == data
                for change in changes:
                    carry_out(layer, change.target, change.edit)
                if is_text and not is_canonical:
                    return spliced(data, layer, changes)
                # Saving would append to a binary file, where the old values would stay readable.
                layer.Export(copy := f"{layer.realPath}{'a' if is_text else 'c'}")
                return Path(copy).read_bytes()
        except (Tf.ErrorException, UnreadableError, UnicodeError):
            raise CannotEditError("USD does not accept the change") from None


def spliced(data: bytes, edited: Any, changes: Sequence[Change]) -> bytes:
    """The text as its author laid it out. It must come to just what the edited layer holds."""
    data = LayerText(data, edited).changed(changes)
    with layer_of(data) as written:
        if written.ExportToString() != edited.ExportToString():
            raise CannotEditError("the change cannot be made in the text as it is laid out")
    return data


def overlay(path: str) -> tuple[str, bytes]:
    """The path of an asset's overlay, and that layer while it is empty. An overlay is its own."""
    if path.endswith(FIXED):
        return path, b""
    with quietly():
        layer = layer_over(open_layer(path, {}), f"./{Path(path).name}")
    return str(Path(path).with_suffix(FIXED)), layer.ExportToString().encode()
