"""MuJoCo's joints, actuators and equality constraints."""

from collections import defaultdict
from collections.abc import Iterator
from math import degrees

import numpy as np

from rigidlint.scene import Attachment, Axis, Command, Joint, Keyframe, Mimic, Value
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters.common.actuators import UNLIMITED, Actuator, Range, drive_settings
from rigidlint_adapters.common.frames import free_axes
from rigidlint_adapters.mjcf.compiled import CompiledModel, identity, nonzero
from rigidlint_adapters.mjcf.fields import JOINT_FIELDS, SERVO_FIELDS

# mjtJoint, mjtEq, mjtTrn, mjtBias, mjtDyn and mjtObj
FREE, BALL, SLIDE, HINGE = range(4)
CONNECT, WELD, COUPLE = range(3)
JOINT_TRANSMISSIONS = (0, 1)
AFFINE = INTEGRATOR = 1
SITE = 6


def read_axes(compiled: CompiledModel, index: int) -> list[Axis]:
    model, kind = compiled.model, compiled.model.jnt_type[index]

    def limit(amount: float) -> Value[float]:
        return Value(
            float(amount),
            "range",
            degrees(amount) if compiled.in_degrees and kind != SLIDE else None,
        )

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
    for axis in axes:
        if model.jnt_limited[index] and not compiled.is_off("LIMIT"):
            axis.lower, axis.upper = limit(lower), limit(upper)
        axis.settings = nonzero(JOINT_FIELDS, amounts)
    return axes


def bounds(limited: bool, ends: np.ndarray) -> Range:
    return (float(ends[0]), float(ends[1])) if limited else UNLIMITED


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
                        collides=compiled.is_off("FILTERPARENT"),
                    ),
                )


def add_actuators(compiled: CompiledModel, joints: dict[int, Joint]) -> None:
    model, acting = compiled.model, defaultdict(list)
    for index, view in enumerate(map(model.actuator, range(len(model.actuator_trntype)))):
        target = int(view.trnid[0])
        if model.actuator_trntype[index] in JOINT_TRANSMISSIONS and target in joints:
            for axis, gear in zip(joints[target].axes, np.ravel(view.gear).tolist()):
                actuator = Actuator(
                    name=view.name or f"actuator[{index}]",
                    gear=gear,
                    gain=float(view.gainprm[0]),
                    bias=view.biasprm[:3].tolist() if view.biastype[0] == AFFINE else (0, 0, 0),
                    force_range=bounds(view.forcelimited[0], view.forcerange),
                    control_range=bounds(view.ctrllimited[0], view.ctrlrange),
                    integrates=view.dyntype[0] == INTEGRATOR,
                )
                acting[target, axis].append(actuator)
                compiled.actuators[index] = actuator
    for (target, axis), actuators in acting.items():
        axis.settings += drive_settings(actuators, "")
        start = float(model.qpos0[model.jnt_qposadr[target]])
        for servo in (a for a in actuators if a.is_position_servo and a.control_range != UNLIMITED):
            lower, upper = sorted(end / servo.gear - start for end in servo.control_range)
            source = f"the control range of {servo.name}"
            axis.commands.append(Command(source, lower, upper, "ctrlrange"))
        if start and model.jnt_type[target] != BALL and any(a.bias[1] for a in actuators):
            axis.settings += nonzero(SERVO_FIELDS, {"ref": -start})


def equality_joints(compiled: CompiledModel, joints: dict[int, Joint]) -> Iterator[Joint]:
    model = compiled.model
    for index in range(model.neq):
        kind, data = model.eq_type[index], model.eq_data[index].tolist()
        first, second = int(model.eq_obj1id[index]), int(model.eq_obj2id[index])
        if kind == COUPLE and model.eq_active0[index]:
            leader = joints[second].path if second in joints else ""
            offset, ratio, *higher = data[:5] if leader else (data[0], 0.0)
            joints[first].mimics.append(Mimic(leader, ratio, offset, tuple(higher), "polycoef"))
            compiled.entities["equality", index] = joints[first]
        if kind not in (CONNECT, WELD):
            continue
        anchors = [data[:3], data[3:6]] if kind == CONNECT else [data[3:6], data[:3]]
        if model.eq_objtype[index] == SITE:
            anchors = model.site_pos[[first, second]].tolist()
            first, second = model.site_bodyid[[first, second]].tolist()
        bodies = compiled.bodies.get(first), compiled.bodies.get(second)
        ends = [Attachment(b, b.pose if b else IDENTITY, tuple(a)) for b, a in zip(bodies, anchors)]
        if kind == WELD and model.eq_objtype[index] == SITE:
            for end, site in zip(ends, (model.eq_obj1id[index], model.eq_obj2id[index])):
                end.rotation = Value(tuple(model.site_quat[site].tolist()), "quat")
        elif kind == WELD:
            ends[0].rotation = Value(tuple(data[6:10]), "relpose")
        joint = compiled.entities["equality", index] = Joint(
            **identity("connect" if kind == CONNECT else "weld", model.eq(index).name, index),
            kind="ball" if kind == CONNECT else "fixed",
            ends=(ends[0], ends[1]),
            axes=free_axes("turn") if kind == CONNECT else [],
            enabled=bool(model.eq_active0[index]),
            collides=True,
            closes_loop=True,
        )
        yield joint


def keyframes(compiled: CompiledModel) -> Iterator[Keyframe]:
    """Of the hinges and sliders. A key that sets no control has no targets."""
    model = compiled.model
    joints = {
        i: j for (tag, i), j in compiled.entities.items() if tag == "joint" and isinstance(j, Joint)
    }
    single = {index: joint.axes[0] for index, joint in joints.items() if len(joint.axes) == 1}
    for index in range(model.nkey):
        key, found = model.key(index), Keyframe(**identity("key", model.key(index).name, index))
        for joint, axis in single.items():
            place = model.jnt_qposadr[joint]
            found.positions[axis] = float(key.qpos[place] - model.qpos0[place])
        is_plain = key.ctrl.any() and len(key.ctrl) == len(model.actuator_trntype)
        for number, servo in compiled.actuators.items() if is_plain else ():
            if servo.is_position_servo and (joint := model.actuator_trnid[number, 0]) in single:
                start = model.qpos0[model.jnt_qposadr[joint]]
                found.targets[single[joint]] = float(key.ctrl[number] / servo.gear - start)
        if (key.qpos != model.qpos0).any() or found.targets:
            yield found


def read_joints(compiled: CompiledModel) -> list[Joint]:
    tree = list(tree_joints(compiled))
    indexed = {index: joint for index, joint in tree if index is not None}
    compiled.entities.update((("joint", index), joint) for index, joint in indexed.items())
    if not compiled.is_off("ACTUATION"):
        add_actuators(compiled, indexed)
    closing = () if compiled.is_off("EQUALITY") else equality_joints(compiled, indexed)
    return [*(joint for _, joint in tree), *closing]
