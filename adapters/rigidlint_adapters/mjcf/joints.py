"""MuJoCo's joints, equality constraints and keyframes."""

from collections.abc import Iterator
from math import degrees, isfinite, radians
from typing import Any

from rigidlint.scene import Attachment, Axis, Joint, Keyframe, Mimic, Quantity, Scene, Value
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters.common.frames import free_axes
from rigidlint_adapters.common.mujoco_fields import EQUALITY_FIELDS, JOINT_FIELDS, stated
from rigidlint_adapters.mjcf.compiled import CompiledModel, bounds, identity, settings_of
from rigidlint_adapters.mjcf.fields import AXIS_FIELDS, LOPSIDED_RANGE

# mjtJoint, mjtEq and mjtObj
FREE, BALL, SLIDE, HINGE = range(4)
CONNECT, WELD, COUPLE_JOINTS, COUPLE_TENDONS = range(4)
SITE = 6


def read_axes(compiled: CompiledModel, index: int) -> list[Axis]:
    model, kind = compiled.model, compiled.model.jnt_type[index]

    def limit(amount: float) -> Value[float]:
        if compiled.in_degrees and kind != SLIDE:
            return Value(float(amount), "range", degrees(amount), unit=radians(1))
        return Value(float(amount), "range")

    if kind == BALL:
        axes = free_axes("turn")
        lower, upper = -model.jnt_range[index, 1], model.jnt_range[index, 1]
    else:
        axes = [
            Axis(
                "slide" if kind == SLIDE else "turn",
                Value(tuple(model.jnt_axis[index].tolist()), "axis"),
            )
        ]
        lower, upper = model.jnt_range[index] - model.qpos0[model.jnt_qposadr[index]]
    dof, place = model.jnt_dofadr[index], model.jnt_qposadr[index]
    efforts = bounds(model.jnt_actfrclimited[index], model.jnt_actfrcrange[index])
    rest = model.qpos_spring[place] - model.qpos0[place]
    amounts = {
        "stiffness": model.jnt_stiffness[index],
        "damping": model.dof_damping[dof],
        "frictionloss": model.dof_frictionloss[dof],
        "armature": model.dof_armature[dof],
        "actuatorfrcrange": max(map(abs, efforts)),
        "springref": rest * bool(model.jnt_stiffness[index]),
    }
    lopsided = {"actuatorfrcrange": sum(efforts) / 2} if isfinite(sum(efforts)) else {}
    for axis in axes:
        if model.jnt_limited[index]:
            axis.lower, axis.upper = limit(lower), limit(upper)
        axis.settings = stated(AXIS_FIELDS, amounts) + stated(LOPSIDED_RANGE, lopsided)
        axis.zero = float(model.qpos0[place]) * (kind != BALL)
    return axes


def tree_joints(compiled: CompiledModel) -> Iterator[tuple[int | None, Joint]]:
    """Each with its index in the model. A body with no joint is welded to its parent."""
    model = compiled.model
    for row, body in compiled.bodies.items():
        first, count = model.body_jntadr[row], model.body_jntnum[row]
        if not count and body.kind != "kinematic":
            ends = Attachment(body.parent, body.pose), Attachment(body, body.pose)
            yield (
                None,
                Joint(
                    path=f"{body.path}/weld",
                    name="weld",
                    origin=body.origin,
                    kind="fixed",
                    ends=ends,
                ),
            )
        for index in range(first, first + count):
            if (kind := model.jnt_type[index]) != FREE:
                anchor = tuple(model.jnt_pos[index].tolist())
                yield (
                    index,
                    Joint(
                        **identity("joint", model.joint(index).name, index, body.path),
                        kind="ball" if kind == BALL else "slider" if kind == SLIDE else "hinge",
                        ends=(
                            Attachment(body.parent, body.pose, anchor),
                            Attachment(body, body.pose, anchor),
                        ),
                        axes=read_axes(compiled, index),
                        adds_mobility=True,
                    ),
                )


def closing_joint(compiled: CompiledModel, written: Any) -> Joint:
    model, index = compiled.model, written.id
    kind, data = model.eq_type[index], model.eq_data[index].tolist()
    rows = [int(model.eq_obj1id[index]), int(model.eq_obj2id[index])]
    anchors = [data[:3], data[3:6]] if kind == CONNECT else [data[3:6], data[:3]]
    turns = [Value(tuple(data[6:10]), "relpose"), None]
    if model.eq_objtype[index] == SITE:
        turns = [Value(tuple(turn), "quat") for turn in model.site_quat[rows].tolist()]
        anchors, rows = model.site_pos[rows].tolist(), model.site_bodyid[rows].tolist()
    first, second = (
        Attachment(body, body.pose if body else IDENTITY, tuple(at), turn if kind == WELD else None)
        for body, at, turn in zip(map(compiled.bodies.get, rows), anchors, turns)
    )
    return Joint(
        **identity("connect" if kind == CONNECT else "weld", written.name, index),
        kind="ball" if kind == CONNECT else "fixed",
        ends=(first, second),
        axes=free_axes("turn") if kind == CONNECT else [],
        enabled=bool(written.active),
        collides=True,
        closes_loop=True,
        settings=stated(EQUALITY_FIELDS, {"torquescale": data[10]} if kind == WELD else {}),
    )


def add_equalities(compiled: CompiledModel, scene: Scene) -> None:
    """Call once the joints and the tendons are read."""
    model, entities = compiled.model, compiled.entities
    for written in compiled.spec.equalities:
        index, kind = written.id, model.eq_type[written.id]
        if kind in (CONNECT, WELD):
            scene.joints.append(owner := closing_joint(compiled, written))
        elif kind in (COUPLE_JOINTS, COUPLE_TENDONS) and written.active:
            tag, data = "joint" if kind == COUPLE_JOINTS else "tendon", written.data.tolist()
            owner = entities[tag, model.eq_obj1id[index]]
            leader = entities.get((tag, model.eq_obj2id[index]))
            offset, ratio, *higher = data[:5] if leader else (data[0], 0.0)
            path = leader.path if leader else ""
            owner.mimics.append(Mimic(path, ratio, offset, tuple(higher), "polycoef"))
        else:
            continue
        owner.settings += settings_of(EQUALITY_FIELDS, written)
        entities["equality", index] = owner


def keyframes(compiled: CompiledModel, scene: Scene) -> Iterator[Keyframe]:
    """Of the hinges and sliders. A key that sets no control has no targets."""
    model = compiled.model
    joints = {index: j for (tag, index), j in compiled.entities.items() if tag == "joint"}
    single = {joint: index for index, joint in joints.items() if len(joint.axes) == 1}
    for index in range(model.nkey):
        key, found = model.key(index), Keyframe(**identity("key", model.key(index).name, index))
        for joint, row in single.items():
            (axis,) = joint.axes
            found.positions[axis] = float(key.qpos[model.jnt_qposadr[row]]) - axis.zero
        is_plain = key.ctrl.any() and len(key.ctrl) == len(scene.actuators)
        for servo, control in zip(scene.actuators if is_plain else (), key.ctrl.tolist()):
            (gear,), target = servo.terms(Quantity.GEAR, 1), servo.target
            is_servo = servo.enabled and gear and servo.is_position_servo
            if is_servo and isinstance(target, Joint) and target in single:
                found.targets[target.axes[0]] = control / gear - target.axes[0].zero
        if (key.qpos != model.qpos0).any() or found.targets:
            yield found


def read_joints(compiled: CompiledModel) -> Iterator[Joint]:
    written = {joint.id: joint for joint in compiled.spec.joints}
    for index, joint in tree_joints(compiled):
        if index is not None:
            joint.settings = settings_of(JOINT_FIELDS, written[index])
            compiled.entities["joint", index] = joint
        yield joint
