"""What a stage authors in places where no engine, or not every engine, reads it."""

import re
from collections.abc import Container, Iterator
from functools import cache
from math import inf
from typing import Any

from pxr import Sdf

from rigidlint.scene import Entity, Feature, Joint, Quantity, ReadIssue, ReadIssueKind
from rigidlint_adapters.usd.attributes import Attributes, applied
from rigidlint_adapters.usd.physics_names import is_physics
from rigidlint_adapters.usd.specs import prim_specs
from rigidlint_adapters.usd.traversal import schemas_of

GAIN = re.compile(r"drive:(\w+):physics:(stiffness|damping)")
LIMIT = re.compile(r"limit:(\w+):physics:(low|high)")
SWING_LIMIT = re.compile(r"limit:rot[YZ]:physics:(low|high)")
SOFT_LIMIT = re.compile(r"physxLimit:\w+:(stiffness|damping|restitution)")
AXIS_FRICTION = re.compile(r"physxJointAxis:\w+:\w*Friction\w*")
DRIVE_AXES = {"hinge": "angular", "slider": "linear"}
UNBREAKABLE = 1e30  # exporters write the largest float


@cache
def matching(pattern: re.Pattern[str], names: frozenset[str]) -> list[str]:
    return sorted(filter(pattern.fullmatch, names))


def is_above_zero(attributes: Attributes, name: str) -> bool:
    value = attributes.peek(name)
    return isinstance(value, float) and value > 0


def note_unread_drive(attributes: Attributes, joint: Joint) -> None:
    """Call once the joint's axes are read. Exporters leave drives on fixed joints, to no harm."""
    unread = (n for n in matching(GAIN, attributes.authored) if n not in attributes.consumed)
    name = next((name for name in unread if is_above_zero(attributes, name)), None)
    if not name:
        return
    api, fitting = f"PhysicsDriveAPI:{name.split(':')[1]}", DRIVE_AXES.get(joint.kind)
    if api not in attributes.apis:
        flaw, remedy = f"is written without {api}", f"apply {api}, or remove the gains."
    elif joint.kind == "ball":
        flaw, remedy = "is on a spherical joint", "use a PhysicsJoint with its slides locked."
    elif joint.kind in ("fixed", "distance"):
        return
    else:
        flaw = "names an axis that this joint does not have"
        remedy = f"name the drive {fitting or 'for a free axis, such as rotX'}."
    has_drive = any(s.value.field.startswith("drive:") for a in joint.axes for s in a.settings)
    if not (has_drive and api in attributes.apis):
        detail = f"{name} {flaw}, so it drives nothing."
        fits = name.split(":")[1] == fitting or joint.kind == "generic"
        repair = applied(api) if fits and api not in attributes.apis else None
        attributes.issues.add(
            ReadIssueKind.UNREAD_DRIVE, detail, remedy, name, shared_cause=flaw, repair=repair
        )


def note_unread_limit(attributes: Attributes, joint: Joint) -> None:
    if joint.kind in DRIVE_AXES and not (joint.axes[0].lower or joint.axes[0].upper):
        for name in matching(LIMIT, attributes.authored)[:1]:
            detail = f"{name} is read only on a plain PhysicsJoint, so this joint has no limit."
            remedy = "write physics:lowerLimit and physics:upperLimit."
            attributes.issues.add(
                ReadIssueKind.NO_EFFECT, detail, remedy, name, shared_cause=remedy
            )


def features_of(attributes: Attributes, joint: Joint) -> list[Feature]:
    """At most one of each kind."""
    strengths = map(joint.setting, (Quantity.BREAK_FORCE, Quantity.BREAK_TORQUE))
    breaks = [value.field for value in strengths if value and 0 <= value.si < UNBREAKABLE]
    soft, friction = (
        [name for name in matching(pattern, attributes.authored) if is_above_zero(attributes, name)]
        for pattern in (SOFT_LIMIT, AXIS_FRICTION)
    )
    swings = matching(SWING_LIMIT, attributes.authored) if joint.kind == "generic" else []
    too_wide = [
        n for n in swings if isinstance(end := attributes.peek(n), float) and 180 <= abs(end) < inf
    ]
    return [
        *(Feature(name, True) for name in too_wide[:1]),
        *(Feature(name, False) for name in breaks[:1]),
        *[Feature("physics:collisionEnabled", False)] * joint.collides,
        *(Feature(name, False, is_tuning=True) for name in soft[:1]),
        *(Feature(name, True) for name in friction[:1]),
    ]


def binding_issues(
    attributes: Attributes, name: str, materials: Container[Any]
) -> Iterator[ReadIssue]:
    """`materials` are the paths of the physics materials."""
    stage = attributes.prim.GetStage()
    for path in (path for path in attributes.targets(name)[:1] if path not in materials):
        prim = stage.GetPrimAtPath(path)
        if not (prim and any(map(is_physics, schemas_of(prim)[1]))):
            flaw = "lacks PhysicsMaterialAPI" if prim else "does not exist"
            yield ReadIssue(
                ReadIssueKind.NO_EFFECT,
                Entity(**attributes.identity()),
                f"{name} names {path}, which {flaw}, so each engine takes a friction of its own.",
                "bind a material that has PhysicsMaterialAPI.",
                name,
                shared_cause=str(path),
            )


def physics_in(spec: Any) -> str | None:
    names = (name for below in prim_specs(spec) for name in below.properties.keys())  # noqa: SIM118
    return next(filter(is_physics, names), None)


def instance_issues(stage: Any) -> Iterator[ReadIssue]:
    """USD composes all below an instance from its shared arcs, and drops any other opinion."""
    for instance in (i for prototype in stage.GetPrototypes() for i in prototype.GetInstances()):
        below = (child for spec in instance.GetPrimStack() for child in spec.nameChildren)
        for spec in (spec for spec in below if spec.specifier == Sdf.SpecifierOver):
            child = instance.GetChild(spec.name)
            if child and spec not in child.GetPrimStack() and (name := physics_in(spec)):
                remedy = "make it not instanceable, or author this in what it refers to."
                yield ReadIssue(
                    ReadIssueKind.NO_EFFECT,
                    Entity(path=str(instance.GetPath()), name=instance.GetName(), origin=instance),
                    f"It is an instance, so USD drops {name} on {spec.name} in it.",
                    remedy,
                    shared_cause=remedy,
                )
