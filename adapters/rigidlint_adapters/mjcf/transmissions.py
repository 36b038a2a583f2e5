"""MuJoCo's tendons and actuators."""

from collections.abc import Iterator
from typing import Any

import mujoco

from rigidlint.scene import (
    Actuator,
    Body,
    Joint,
    Setting,
    Shape,
    Site,
    Tendon,
    TendonStep,
    Value,
)
from rigidlint.scene.poses import IDENTITY
from rigidlint_adapters.common.actuators import in_effect
from rigidlint_adapters.common.mujoco_fields import (
    ACTUATOR_FIELDS,
    FRICTION_FIELDS,
    LIMIT_FIELDS,
    TENDON_FIELDS,
    stated,
)
from rigidlint_adapters.mjcf.compiled import CompiledModel, bounds, identity, settings_of, word_of

UNSET_LENGTH = -1


def tendon_step(compiled: CompiledModel, row: int) -> TendonStep:
    model = compiled.model
    kind = word_of(mujoco.mjtWrap(model.wrap_type[row]))
    index, figure = int(model.wrap_objid[row]), float(model.wrap_prm[row])
    if kind == "joint":
        return TendonStep(compiled.entities.get(("joint", index)), figure)
    if kind == "pulley":
        return TendonStep(None, figure)
    if kind == "site":
        return TendonStep(compiled.site("site", index))
    wrapped, radius = compiled.site("geom", index), float(model.geom_size[index, 0])
    wrapped.shape = Shape("sphere" if kind == "sphere" else "cylinder", (radius, radius, 0.0))
    return TendonStep(wrapped, side=compiled.site("site", int(figure)) if figure >= 0 else None)


def read_tendons(compiled: CompiledModel) -> Iterator[Tendon]:
    model = compiled.model
    for written in compiled.spec.tendons:
        index, first = written.id, model.tendon_adr[written.id]
        values = {
            "stiffness": model.tendon_stiffness[index],
            "damping": model.tendon_damping[index],
            "frictionloss": written.frictionloss,
            "armature": written.armature,
            "range": bounds(model.tendon_limited[index], written.range),
            "actuatorfrcrange": bounds(model.tendon_actfrclimited[index], written.actfrcrange),
        }
        rest = tuple(model.tendon_lengthspring[index].tolist())
        rest_length = Value(rest, "springlength", None, written.springlength[0] != UNSET_LENGTH)
        tendon = compiled.entities["tendon", index] = Tendon(
            **identity("tendon", written.name, index),
            steps=[tendon_step(compiled, first + n) for n in range(model.tendon_num[index])],
            settings=[
                *stated(TENDON_FIELDS, values),
                *settings_of(LIMIT_FIELDS | FRICTION_FIELDS, written),
                Setting(TENDON_FIELDS["springlength"], rest_length),
            ],
        )
        yield tendon


def target_of(compiled: CompiledModel, kind: str, index: int) -> Joint | Tendon | Site | Body:
    if kind == "body":
        return compiled.bodies.get(index) or Site(path="worldbody", body=None, pose=IDENTITY)
    if kind == "tendon":
        return compiled.entities["tendon", index]
    if kind in ("joint", "jointinparent"):  # a free joint is in the graph as its body
        body = compiled.bodies[int(compiled.model.jnt_bodyid[index])]
        return compiled.entities.get(("joint", index), body)
    return compiled.site("site", index)


def actuator_values(written: Any, view: Any) -> dict[str, Any]:
    is_muscle = "muscle" in map(word_of, (written.gaintype, written.biastype))
    values = {
        "gear": written.gear,
        "gaintype": word_of(written.gaintype),
        "gainprm": written.gainprm.tolist(),
        "biastype": word_of(written.biastype),
        "biasprm": written.biasprm.tolist(),
        "dyntype": word_of(written.dyntype),
        "dynprm": written.dynprm,
        "ctrlrange": bounds(view.ctrllimited, view.ctrlrange),
        "forcerange": bounds(view.forcelimited, view.forcerange),
        "actrange": bounds(view.actlimited, view.actrange),
        "lengthrange": bounds(written.lengthrange * is_muscle, written.lengthrange),
        "cranklength": written.cranklength,
        "actearly": written.actearly,
        "jointinparent": word_of(written.trntype) == "jointinparent",
        "armature": written.armature,
        "damping": written.damping[0],
    }
    values = in_effect(values)
    return values | {"kv": -view.biasprm[2]} if "dampratio" in values else values


def read_actuators(compiled: CompiledModel) -> Iterator[Actuator]:
    groups_off = compiled.model.opt.disableactuator
    for written in compiled.spec.actuators:
        view = compiled.model.actuator(written.id)
        target, guide = view.trnid.tolist()
        has_guide = written.refsite or written.slidersite
        actuator = compiled.entities["actuator", written.id] = Actuator(
            **identity("actuator", written.name, written.id),
            target=target_of(compiled, word_of(written.trntype), target),
            guide=compiled.site("site", guide) if has_guide else None,
            enabled=not (written.group >= 0 and groups_off >> written.group & 1),
            settings=stated(ACTUATOR_FIELDS, actuator_values(written, view)),
        )
        yield actuator
