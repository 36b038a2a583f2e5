"""MuJoCo's joints, actuators and equality constraints."""

from collections import defaultdict
from collections.abc import Iterator
from math import degrees, inf
from typing import TYPE_CHECKING

import numpy as np

from rigidlint.scene import Attachment, Axis, Joint, Mimic, Setting, Value
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters import parameters as common
from rigidlint_adapters.actuators import Actuator, drive_settings

if TYPE_CHECKING:
    from rigidlint_adapters.mjcf.reader import ModelReader

# mjtJoint, mjtEq, mjtTrn, mjtBias and mjtObj
FREE, BALL, SLIDE, HINGE = range(4)
CONNECT, WELD, COUPLE = range(3)
JOINT_TRANSMISSIONS = (0, 1)
AFFINE = 1
SITE = 6


def free_turns() -> list[Axis]:
    return [Axis("turn", Value(tuple(row), "axis")) for row in np.eye(3).tolist()]


def read_axes(reader: "ModelReader", index: int) -> list[Axis]:
    model, kind = reader.model, reader.model.jnt_type[index]

    def limit(amount: float) -> Value[float]:
        return Value(
            float(amount), "range", degrees(amount) if reader.in_degrees and kind != SLIDE else None
        )

    if kind == BALL:
        axes = free_turns()
        lower, upper = -model.jnt_range[index, 1], model.jnt_range[index, 1]
    else:
        axes = [
            Axis(
                "slide" if kind == SLIDE else "turn",
                Value(tuple(model.jnt_axis[index].tolist()), "axis"),
            )
        ]
        lower, upper = model.jnt_range[index] - model.qpos0[model.jnt_qposadr[index]]
    dof = model.jnt_dofadr[index]
    amounts = {
        "stiffness": (common.SPRING, model.jnt_stiffness[index]),
        "damping": (common.DAMPING, model.dof_damping[dof]),
        "frictionloss": (common.FRICTION, model.dof_frictionloss[dof]),
        "armature": (common.ARMATURE, model.dof_armature[dof]),
        "actuatorfrcrange": (
            common.EFFORT_LIMIT,
            bound(model.jnt_actfrclimited[index], model.jnt_actfrcrange[index]),
        ),
    }
    for axis in axes:
        if model.jnt_limited[index]:
            axis.lower, axis.upper = limit(lower), limit(upper)
        axis.settings = [
            Setting(parameter, Value(float(amount), name))
            for name, (parameter, amount) in amounts.items()
            if 0 < abs(amount) < inf
        ]
    return axes


def bound(limited: bool, ends: np.ndarray) -> float:
    return float(np.abs(ends).max()) if limited else inf


def tree_joints(reader: "ModelReader") -> Iterator[tuple[int | None, Joint]]:
    """Each with its index in the model. A body with no joint is welded to its parent."""
    model = reader.model
    for row, body in reader.bodies.items():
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
                        **reader.identity("joint", model.joint(index).name, index, body.path),
                        kind="ball" if kind == BALL else "slider" if kind == SLIDE else "hinge",
                        ends=(
                            Attachment(body.parent, body.pose, anchor),
                            Attachment(body, body.pose, anchor),
                        ),
                        axes=read_axes(reader, index),
                        adds_mobility=True,
                    ),
                )


def add_actuators(reader: "ModelReader", joints: dict[int, Joint]) -> None:
    model, acting = reader.model, defaultdict(list)
    for index in range(len(model.actuator_trntype)):
        if model.actuator_trntype[index] in JOINT_TRANSMISSIONS:
            view = model.actuator(index)
            acting[int(view.trnid[0])].append(
                Actuator(
                    name=view.name or f"actuator[{index}]",
                    gear=float(np.ravel(view.gear)[0]),
                    gain=float(view.gainprm[0]),
                    bias=view.biasprm[:3].tolist() if view.biastype[0] == AFFINE else (0, 0, 0),
                    force_limit=bound(view.forcelimited[0], view.forcerange),
                    control_limit=bound(view.ctrllimited[0], view.ctrlrange),
                )
            )
    for index, actuators in acting.items():
        if index in joints and len(joints[index].axes) == 1:
            joints[index].axes[0].settings += drive_settings(actuators, "")


def equality_joints(reader: "ModelReader", joints: dict[int, Joint]) -> Iterator[Joint]:
    model = reader.model
    for index in range(model.neq):
        kind, data = model.eq_type[index], model.eq_data[index].tolist()
        first, second = int(model.eq_obj1id[index]), int(model.eq_obj2id[index])
        if kind == COUPLE and model.eq_active0[index] and second in joints and first in joints:
            joints[first].mimic = Mimic(joints[second].path, data[1], data[0])
        if kind not in (CONNECT, WELD):
            continue
        anchors = [data[:3], data[3:6]] if kind == CONNECT else [data[3:6], data[:3]]
        if model.eq_objtype[index] == SITE:
            anchors = model.site_pos[[first, second]].tolist()
            first, second = model.site_bodyid[[first, second]].tolist()
        bodies = reader.bodies.get(first), reader.bodies.get(second)
        ends = [Attachment(b, b.pose if b else IDENTITY, tuple(a)) for b, a in zip(bodies, anchors)]
        if kind == WELD and model.eq_objtype[index] == SITE:
            for end, site in zip(ends, (model.eq_obj1id[index], model.eq_obj2id[index])):
                end.rotation = Value(tuple(model.site_quat[site].tolist()), "quat")
        elif kind == WELD:
            ends[0].rotation = Value(tuple(data[6:10]), "relpose")
        yield Joint(
            **reader.identity(
                "connect" if kind == CONNECT else "weld", model.eq(index).name, index
            ),
            kind="ball" if kind == CONNECT else "fixed",
            ends=(ends[0], ends[1]),
            axes=free_turns() if kind == CONNECT else [],
            enabled=bool(model.eq_active0[index]),
            collides=True,
            closes_loop=True,
        )


def read_joints(reader: "ModelReader") -> list[Joint]:
    tree = list(tree_joints(reader))
    indexed = {index: joint for index, joint in tree if index is not None}
    add_actuators(reader, indexed)
    return [*(joint for _, joint in tree), *equality_joints(reader, indexed)]
