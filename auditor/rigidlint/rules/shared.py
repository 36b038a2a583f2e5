"""Steps that several rules take."""

from collections.abc import Iterator
from math import isfinite
from typing import TYPE_CHECKING, Any

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.records import Severity
from rigidlint.findings.wording import allowed_range, names_of, quote, unit_of
from rigidlint.scene import (
    Engines,
    Entity,
    Joint,
    Parameter,
    Quantity,
    ReadIssue,
    ReadIssueKind,
    Repair,
    Scene,
    Setting,
    Topic,
    Trait,
    Value,
    set_value,
)

if TYPE_CHECKING:
    from rigidlint.physics import Physics

DEFAULT_TIME_STEP = 1 / 60  # of PhysX, and of most X3D players


def fault_of(issue: ReadIssue, severity: Severity | None = None) -> Fault:
    return Fault(
        issue.entity,
        issue.detail,
        issue.remedy,
        issue.field,
        severity,
        issue.affects,
        within=issue.within,
        engines=issue.engines,
        shared_cause=issue.shared_cause,
        repair=issue.repair,
        incomplete=issue.kind is ReadIssueKind.UNOPENED,
        unread=issue.kind in (ReadIssueKind.UNOPENED, ReadIssueKind.INVALID_FIELD),
    )


def reported(scene: Scene, kind: ReadIssueKind, severity: Severity | None = None) -> Faults:
    """The issues of one kind that the adapter met."""
    return (fault_of(p, severity) for p in scene.read_issues if p.kind is kind)


def breaking(
    engines: Engines,
    entity: Entity,
    message: str,
    hint: str,
    about: Value[Any] | str | None = None,
    severity: Severity = "warning",
    repair: Repair | None = None,
) -> Faults:
    """A fault that breaks these engines, if there are any. `{}` in the message is for their names.

    `severity` holds where no profile is given and other engines read the format too. The hint
    stands for the cause, which is reported once for an asset.
    """
    if engines:
        text = names_of(engines).join(message.rsplit("{}", 1))
        yield Fault(
            entity,
            text,
            hint,
            about,
            severity,
            engines=engines,
            breaks=True,
            shared_cause=hint,
            repair=repair,
        )


def in_articulation(scene: Scene, physics: "Physics", joint: Joint, trait: Trait) -> Engines:
    """The engines with this trait for which a joint is on an articulation."""
    root = next(filter(None, map(physics.graph.articulation_of, joint.bodies)), None)
    return tuple(e for e in scene.engines_with(trait) if root and e not in root.ignored_by)


def setting_lists(scene: Scene) -> Iterator[tuple[Entity, list[Setting]]]:
    """With the settings that have no effect."""
    groups = (scene.worlds, scene.bodies, scene.colliders, scene.materials, scene.articulations)
    for entities in (*groups, scene.joints, scene.actuators, scene.tendons, scene.contact_pairs):
        yield from ((e, [*e.settings, *e.idle]) for e in entities if e.settings or e.idle)
    for joint in scene.joints:
        for axis in joint.axes:
            if axis.settings or axis.idle:
                yield joint, [*axis.settings, *axis.idle]


def assuming(assumption: str, entity: Entity, value: Value[Any], si: Any) -> Repair:
    """An unsafe repair of one value."""
    return Repair([set_value(entity, value, si)], assumption)


def nearest_allowed(parameter: Parameter, amount: float) -> float:
    """The default stands in where the nearest is no usable value. NaN if there is none."""
    clamped = min(max(amount, parameter.low), parameter.high)
    is_useless = parameter.quantity.definition.tuning and amount < parameter.low
    if parameter.allows(amount) or (isfinite(clamped) and not is_useless):
        return amount if parameter.allows(amount) else clamped
    usual = (
        parameter.usual[0]
        if isinstance(parameter.usual, tuple) and parameter.usual
        else parameter.usual
    )
    return usual if usual != () and isfinite(usual) else clamped


def into_range(scene: Scene, entity: Entity, setting: Setting) -> Repair | None:
    """Only for a value that is written as it is meant, and not as the inverse of that."""
    parameter, value = setting.parameter, setting.value
    if parameter.quantity is Quantity.STEP_RATE and value.written != value.si:
        return None
    amounts = [
        nearest_allowed(parameter, a)
        for a in (value.si if isinstance(value.si, tuple) else (value.si,))
    ]
    if not all(isfinite(amount) and parameter.allows(amount) for amount in amounts):
        return None
    new = tuple(amounts) if isinstance(value.si, tuple) else amounts[0]
    edits = scene.editor.setting(entity, setting, new)
    return Repair(edits, "the nearest allowed value, or else the default, will do")


def out_of_range(scene: Scene, topic: Topic, consequence: str) -> Faults:
    for entity, settings in setting_lists(scene):
        for setting in settings:
            parameter, value = setting.parameter, setting.value
            if parameter.quantity.definition.topic != topic or not value.authored:
                continue
            amounts = value.si if isinstance(value.si, tuple) else (value.si,)
            if not all(map(parameter.allows, amounts)):
                outcome = "Some engines accept it." if parameter.tolerated else consequence
                yield Fault(
                    entity,
                    f"{quote(value, unit_of(parameter.quantity))} is out of range. {outcome}",
                    f"it must be {allowed_range(parameter)}.",
                    value,
                    "warning" if parameter.tolerated else None,
                    repair=None if parameter.tolerated else into_range(scene, entity, setting),
                )
