"""What went wrong in putting a stage together from its layers."""

import os
import re
from collections.abc import Iterator
from math import isclose, log
from typing import Any

from pxr import Gf, Pcp, Sdf, UsdGeom

from rigidlint.scene import Entity, Reading, ReadIssue, ReadIssueKind, Scene, UnreadableError
from rigidlint_adapters.common.parameters import is_unit
from rigidlint_adapters.usd.attributes import AXES, Units
from rigidlint_adapters.usd.layers import COPY, REMOTE, open_layer
from rigidlint_adapters.usd.specs import mentions_physics

UNOPENED_LAYERS = (Pcp.ErrorType_InvalidAssetPath, Pcp.ErrorType_InvalidSublayerPath)
LOST_CONTENT = {
    Pcp.ErrorType_ArcCycle: "Its references, payloads or inherits form a cycle",
    Pcp.ErrorType_SublayerCycle: "Its sublayers form a cycle",
    Pcp.ErrorType_UnresolvedPrimPath: "It refers to a prim that does not exist",
    Pcp.ErrorType_InvalidPrimPath: "It refers to an invalid prim path",
    Pcp.ErrorType_IndexCapacityExceeded: "It is composed of more arcs than USD can hold",
    Pcp.ErrorType_ArcCapacityExceeded: "It is composed of more arcs than USD can hold",
    Pcp.ErrorType_ArcNamespaceDepthCapacityExceeded: "It is nested deeper than USD can hold",
}
LOOKS = ("visuals", "visual", "Visuals", "Visual")
RESIZED = 4  # an asset may be placed at this many times its size, and still count as converted
MASS_FIELDS = ("physics:mass", "physics:density", "physics:diagonalInertia")


def why_unopened(asset: str, referrer: str, reading: Reading) -> str:
    if REMOTE.match(asset):
        return "it is remote, and nothing is fetched"
    path = os.path.join(os.path.dirname(referrer), asset)
    try:
        reading.require(path)
        open_layer(path, {COPY: "probe"})
    except UnreadableError as error:
        return str(error)
    return "USD cannot compose it"


def composition_issues(stage: Any, reading: Reading) -> Iterator[ReadIssue]:
    folder = os.path.dirname(stage.GetRootLayer().realPath)
    for error in sorted(stage.GetCompositionErrors(), key=str):
        path, text = error.rootSite.path, str(error)
        named = [*re.findall(r"@([^@]*)@", text), "", ""]
        asset, referrer = (Sdf.Layer.SplitIdentifier(name)[0] for name in named[:2])
        shown = os.path.relpath(asset, folder) if folder and os.path.isabs(asset) else asset
        if error.errorType in UNOPENED_LAYERS:
            detail = f"The layer {shown} was not read: {why_unopened(asset, referrer, reading)}"
        elif error.errorType == Pcp.ErrorType_UnresolvedPrimPath:
            target = re.search(r"@(<[^>]*>)", text)
            detail = f"{LOST_CONTENT[error.errorType]}: {shown}{target[1] if target else ''}"
        elif error.errorType in LOST_CONTENT:
            detail = LOST_CONTENT[error.errorType]
        elif error.errorType == getattr(Pcp, "ErrorType_VariableExpressionError", None):
            detail = "An asset path's expression cannot be evaluated"
        else:
            continue
        found = map(stage.GetPrimAtPath, reversed(path.StripAllVariantSelections().GetPrefixes()))
        prim = next(filter(None, found), stage.GetPseudoRoot())
        entity = Entity(path=str(prim.GetPath()), name=prim.GetName(), origin=prim)
        if error.errorType == Pcp.ErrorType_UnresolvedPrimPath and prim.GetName() in LOOKS:
            remedy = "remove the reference."  # importers write it for a link that shows nothing
            kind = ReadIssueKind.UNOPENED_DECORATION
            yield ReadIssue(kind, entity, f"{detail}.", remedy, shared_cause=remedy)
        elif not is_shading(prim):
            yield ReadIssue(
                ReadIssueKind.UNOPENED,
                entity,
                f"{detail}. Any physics in it was not checked.",
                "restore it or correct the path; waive this finding if it holds no physics.",
                f"@{shown}@" if error.errorType in UNOPENED_LAYERS else None,
            )


def is_shading(prim: Any) -> bool:
    return prim.GetTypeName() in ("Shader", "NodeGraph")


def foreign_units(layer: Any, units: Units, up: str) -> dict[str, tuple[Any, Any]]:
    """The units that a layer authors and the stage does not share: (its own, the stage's)."""
    root, ours = layer.pseudoRoot, {"metersPerUnit": units.length, "kilogramsPerUnit": units.mass}
    found: dict[str, tuple[Any, Any]] = {
        key: (root.GetInfo(key), unit)
        for key, unit in ours.items()
        if root.HasInfo(key) and isinstance(root.GetInfo(key), float) and is_unit(root.GetInfo(key))
        if not isclose(root.GetInfo(key), unit, rel_tol=1e-5)
    }
    if root.HasInfo("upAxis") and root.GetInfo("upAxis") in AXES.keys() - {up}:
        found["upAxis"] = (root.GetInfo("upAxis"), up)
    return found


def entry_point(prim: Any, layer: Any) -> Any:
    """The highest prim above this one to which the layer contributes."""
    while not (parent := prim.GetParent()).IsPseudoRoot():
        if all(spec.layer != layer for spec in parent.GetPrimStack()):
            break
        prim = parent
    return prim


def is_corrected(key: str, theirs: Any, ours: Any, prim: Any, entry: Any, layer: Any) -> bool:
    if key == "kilogramsPerUnit":
        stacks = (
            prim.GetAttribute(n).GetPropertyStack() for n in MASS_FIELDS if prim.HasAttribute(n)
        )
        return not any(stack and stack[0].layer == layer for stack in stacks)
    matrices = [UsdGeom.XformCache().GetLocalToWorldTransform(p) for p in (entry, prim)]
    if key == "upAxis":
        up, stage_up = (Gf.Vec3d.Axis(AXES.get(axis, 1)) for axis in (theirs, ours))
        turned, upright = (matrices[0].TransformDir(v).GetNormalized() for v in (up, stage_up))
        return bool(upright * stage_up < 0.5 and turned * stage_up > -0.5)  # a yaw corrects nothing
    scales = (abs(matrix.GetDeterminant3()) ** (1 / 3) for matrix in matrices)
    return any(
        not scale > 0 or abs(log(scale * ours / theirs)) < min(abs(log(scale)), log(RESIZED))
        for scale in scales
    )


def unit_issues(stage: Any, scene: Scene, units: Units) -> Iterator[ReadIssue]:
    up = UsdGeom.GetStageUpAxis(stage)
    foreign = {
        layer: found
        for layer in stage.GetUsedLayers()
        if (found := foreign_units(layer, units, up))
    }
    entries: dict[tuple[Any, Any], tuple[dict[str, str], list[Entity]]] = {}
    for entity in (*scene.bodies, *scene.colliders, *scene.joints) if foreign else ():
        prim = entity.origin
        for layer in dict.fromkeys(
            s.layer for s in prim.GetPrimStack() if s.layer in foreign and mentions_physics(s)
        ):
            entry = entry_point(prim, layer)
            for key, (theirs, ours) in foreign[layer].items():
                if not is_corrected(key, theirs, ours, prim, entry, layer):
                    wrong, affected = entries.setdefault((entry, layer), ({}, []))
                    wrong[key] = f"{key} = {theirs}, while the stage has {ours}"
                    affected.append(entity)
    for (entry, layer), (wrong, affected) in entries.items():
        yield ReadIssue(
            ReadIssueKind.FOREIGN_UNITS,
            Entity(path=str(entry.GetPath()), name=entry.GetName(), origin=entry),
            f"Its layer {Sdf.Layer.GetDisplayNameFromIdentifier(layer.identifier)} has "
            f"{'; and '.join(wrong.values())}. USD does not convert, so its physics is misread.",
            "convert the layer, or scale and turn the prim that brings it in.",
            affects=tuple(dict.fromkeys(affected)),
        )
