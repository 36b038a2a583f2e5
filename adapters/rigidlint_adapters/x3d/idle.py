"""Fields that have no effect unless another one switches them on."""

from collections.abc import Collection
from typing import Any

import numpy as np

from rigidlint.scene import Engine, Engines, Entity, Material, ReadIssueKind, Setting
from rigidlint.scene.engines import X_ITE
from rigidlint_adapters.common.issues import own_repair
from rigidlint_adapters.x3d import model
from rigidlint_adapters.x3d.fields import Fields

FRICTION = "frictionCoefficients"
# The word of appliedParameters that each contact field needs, or one for each of its two figures.
CONTACT_SWITCHES = {
    "bounce": ("BOUNCE",),
    "minBounceSpeed": ("BOUNCE",),
    FRICTION: ("FRICTION_COEFFICIENT_2",),
    "softnessErrorCorrection": ("ERROR_REDUCTION",),
    "softnessConstantForceMix": ("CONSTANT_FORCE",),
    "surfaceSpeed": ("SPEED_1", "SPEED_2"),
    "slipFactors": ("SLIP_1", "SLIP_2"),
}
DAMPING_FACTORS = ("linearDampingFactor", "angularDampingFactor")
X_ITE_SPELLING = 4.0  # it knows only that version's words, whatever the file's version


def make_idle(entity: Entity, fields: Collection[str]) -> None:
    entity.idle += tuple(s for s in entity.settings if s.value.field in fields)
    entity.settings = [s for s in entity.settings if s.value.field not in fields]


def changed_figures(setting: Setting) -> list[bool]:
    """For each of its figures, whether it is written otherwise than its default."""
    is_changed = ~np.isclose(setting.value.si, setting.parameter.usual, atol=0)
    return np.atleast_1d(is_changed & setting.value.authored).tolist()


def note_idle(
    fields: Fields,
    name: str,
    detail: str,
    remedy: str,
    engines: Engines = (),
    switch: tuple[str, Any] | None = None,
) -> None:
    """`switch` is the field that would give it effect, with the value for that."""
    kind, repair = ReadIssueKind.NO_EFFECT, None
    if switch:
        repair = own_repair(
            *switch, fields.node.values.get(switch[0]), assuming=f"{name} is meant to act"
        )
    fields.issues.add(
        kind, detail, remedy, name, fields.node, engines=engines, shared_cause=remedy, repair=repair
    )


def switch_contact_fields(
    fields: Fields, material: Material, options: list[str], engine: Engine | None
) -> None:
    """Xj3D applies a friction with or without its word, so only for X_ITE is that idle."""
    version = X_ITE_SPELLING if engine is X_ITE else fields.node.document.version
    for setting in list(material.settings) if model.SWITCHES not in fields.node.driven else ():
        name, changed = setting.value.field, changed_figures(setting)
        words = CONTACT_SWITCHES[name]
        needed = [w for w, holds in zip(words, changed if words[1:] else [any(changed)]) if holds]
        # The hyphen is understood everywhere, and the underscore from 4.1 on.
        on = {
            w
            for w in words
            if {model.spelt(w, version), model.spelt(w, X_ITE_SPELLING)} & {*options}
        }
        if missing := [model.spelt(word, version) for word in needed if word not in on]:
            is_misspelt = not set(needed).isdisjoint(options)  # others may take the underscore
            engines = (X_ITE,) * (name == FRICTION or is_misspelt)
            readers = "X_ITE ignores" if engines else "players ignore"
            detail = f"{model.SWITCHES} lacks {' and '.join(missing)}, so {readers} {name}."
            listed = " ".join(f'"{word}"' for word in missing)
            note_idle(
                fields,
                name,
                detail,
                f"add {listed} to {model.SWITCHES}.",
                engines,
                (model.SWITCHES, [*options, *missing]),
            )
        if not on and (name != FRICTION or engine is X_ITE):
            make_idle(material, [name])


def switch_damping(fields: Fields, body: Entity) -> None:
    if not body.settings or fields["autoDamp"] or "autoDamp" in fields.node.driven:
        return
    factors = (s for s in body.settings if s.value.field in DAMPING_FACTORS)
    for setting in [s for s in factors if s.value.si and any(changed_figures(s))][:1]:
        detail = f"{setting.value.field} is written, but autoDamp is off, so nothing is damped."
        note_idle(
            fields, setting.value.field, detail, "turn autoDamp on.", switch=("autoDamp", True)
        )
    make_idle(body, DAMPING_FACTORS)


def note_idle_motors(fields: Fields) -> None:
    """Of a joint. A route into the switch may turn it on later."""
    driven = fields.node.driven
    for number in (1, 2, 3):
        speed, most, torque = (
            f.format(number) for f in ("desiredAngularVelocity{}", "maxTorque{}", "axis{}Torque")
        )
        if (
            speed in fields.declared
            and (fields[speed] or speed in driven)
            and not (fields[most] or most in driven)
        ):
            detail = f"{speed} is set, but {most} is 0, which turns its motor off."
            note_idle(fields, speed, detail, f"give it a {most}.")
        is_beyond = torque in fields.declared and number > fields["enabledAxes"] >= 0
        if is_beyond and "enabledAxes" not in driven and Fields(fields.node)[torque]:
            detail = f"{torque} is written, but enabledAxes is {fields['enabledAxes']}."
            note_idle(
                fields,
                torque,
                detail,
                f"raise enabledAxes to {number}.",
                switch=("enabledAxes", number),
            )
