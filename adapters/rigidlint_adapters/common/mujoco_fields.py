"""MuJoCo's attributes, by their names in MJCF. USD has the same ones under `mjc:`."""

from collections.abc import Mapping
from math import inf
from typing import Any

import numpy as np

from rigidlint.scene import Parameter, Quantity, Setting, Value
from rigidlint_adapters.common import parameters as common

Table = Mapping[str, Parameter]
UNLIMITED = (-inf, inf)


def _range(quantity: Quantity) -> Parameter:
    return Parameter(quantity, sentinels=UNLIMITED)


OPTION_FIELDS = {
    "density": Parameter(Quantity.MEDIUM_DENSITY),
    "viscosity": Parameter(Quantity.MEDIUM_VISCOSITY),
    "wind": Parameter(Quantity.MEDIUM_WIND),
    "integrator": Parameter(Quantity.INTEGRATOR),
    "cone": Parameter(Quantity.FRICTION_CONE),
    "impratio": Parameter(Quantity.FRICTION_HARDNESS, 0),
    "noslip_iterations": Parameter(Quantity.NO_SLIP_ITERATIONS, 0),
    "noslip_tolerance": Parameter(Quantity.NO_SLIP_TOLERANCE, 0),
    "solver": Parameter(Quantity.ALGORITHM),
    "jacobian": Parameter(Quantity.JACOBIAN),
    "tolerance": Parameter(Quantity.TOLERANCE, 0),
    "ls_iterations": Parameter(Quantity.SEARCH_ITERATIONS, 0),
    "ls_tolerance": Parameter(Quantity.SEARCH_TOLERANCE, 0),
}
# The flags that `switches` does not carry out on the graph.
FLAG_FIELDS = {
    "eulerdamp": Parameter(Quantity.IMPLICIT_DAMPING),
    "clampctrl": Parameter(Quantity.CLAMPS_CONTROLS),
    "refsafe": Parameter(Quantity.LIMITS_SOFTNESS),
    "multiccd": Parameter(Quantity.MULTIPLE_CONTACTS),
    "warmstart": Parameter(Quantity.WARM_START),
}
SOFTNESS_FIELDS = {"solref": Parameter(Quantity.SOFTNESS), "solimp": Parameter(Quantity.IMPEDANCE)}
CONTACT_FIELDS = {
    **SOFTNESS_FIELDS,
    "condim": Parameter(Quantity.CONTACT_DIMENSIONS, 1, 6),
    "priority": Parameter(Quantity.CONTACT_PRIORITY),
    "solmix": Parameter(Quantity.CONTACT_WEIGHT, 0),
    "margin": Parameter(Quantity.CONTACT_MARGIN),
    "gap": Parameter(Quantity.CONTACT_GAP, default=0.0),
    "maxhullvert": Parameter(Quantity.HULL_CORNERS),
}
LIMIT_FIELDS = {
    "margin": Parameter(Quantity.LIMIT_MARGIN),
    "solreflimit": Parameter(Quantity.LIMIT_SOFTNESS),
    "solimplimit": Parameter(Quantity.LIMIT_IMPEDANCE),
}
FRICTION_FIELDS = {
    "solreffriction": Parameter(Quantity.FRICTION_SOFTNESS),
    "solimpfriction": Parameter(Quantity.FRICTION_IMPEDANCE),
}
JOINT_FIELDS = {
    **LIMIT_FIELDS,
    **FRICTION_FIELDS,
    "actuatorgravcomp": Parameter(Quantity.COMPENSATES_BY_ACTUATOR),
    "springdamper": Parameter(Quantity.SPRING_DAMPER),
}
EQUALITY_FIELDS = {**SOFTNESS_FIELDS, "torquescale": Parameter(Quantity.TORQUE_SCALE)}
TENDON_FIELDS = {
    **LIMIT_FIELDS,
    **FRICTION_FIELDS,
    "stiffness": common.SPRING,
    "damping": common.DAMPING,
    "frictionloss": common.FRICTION,
    "armature": common.ARMATURE,
    "range": _range(Quantity.LENGTH_RANGE),
    "actuatorfrcrange": _range(Quantity.FORCE_RANGE),
    "springlength": _range(Quantity.REST_LENGTH),
}
ACTUATOR_FIELDS = {
    "gear": Parameter(Quantity.GEAR),
    "gaintype": Parameter(Quantity.GAIN_KIND),
    "gainprm": Parameter(Quantity.GAIN),
    "biastype": Parameter(Quantity.BIAS_KIND),
    "biasprm": Parameter(Quantity.BIAS),
    "kv": Parameter(Quantity.DRIVE_DAMPING),
    "dampratio": Parameter(Quantity.DAMPING_RATIO),
    "dyntype": Parameter(Quantity.DYNAMICS_KIND),
    "dynprm": Parameter(Quantity.DYNAMICS),
    "ctrlrange": _range(Quantity.CONTROL_RANGE),
    "forcerange": _range(Quantity.FORCE_RANGE),
    "actrange": _range(Quantity.ACTIVATION_RANGE),
    "lengthrange": _range(Quantity.LENGTH_RANGE),
    "cranklength": Parameter(Quantity.CRANK_LENGTH),
    "actearly": Parameter(Quantity.ACTS_EARLY),
    "jointinparent": Parameter(Quantity.IN_PARENT_FRAME),
    "armature": common.ARMATURE,
    "damping": common.DAMPING,
}


def as_amount(parameter: Parameter, value: Any) -> Any:
    """As its quantity's type. A list of figures has no trailing zeros, unless it is a range."""
    kind = parameter.quantity.definition.type
    if kind is not tuple:
        return kind(value)
    figures = np.ravel(value).astype(float).tolist()
    while figures and not (figures[-1] or parameter.sentinels):
        figures.pop()
    return tuple(figures)


def is_default(parameter: Parameter, amount: Any) -> bool:
    return amount == parameter.usual or (amount == () and parameter.usual == 0)


def stated(table: Table, values: Mapping[str, Any]) -> list[Setting]:
    """The settings of these fields, without those that are at their default."""
    amounts = {field: as_amount(table[field], value) for field, value in values.items()}
    return [
        Setting(table[field], Value(amount, field))
        for field, amount in amounts.items()
        if not is_default(table[field], amount)
    ]
