"""What a joint's drives amount to, and what they have to move."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rigidlint.physics.graph import bodies_of
from rigidlint.physics.mass_properties import inertia_from_moment, point_inertia
from rigidlint.physics.masses import Masses
from rigidlint.scene import Array, Axis, Joint, Quantity, Setting
from rigidlint.scene.poses import cross


def quantities_by_effect() -> dict[str, list[Quantity]]:
    effects = defaultdict(list)
    for quantity in Quantity:
        if quantity.definition.combine:
            effects[quantity.definition.effect or str(quantity)].append(quantity)
    return dict(effects)


EFFECTS = quantities_by_effect()


class Effective(NamedTuple):
    """One effect on one freedom, such as all its damping."""

    amount: float  # where several engines state one quantity, the format's own attribute counts
    overridden: float  # where they disagree, the value that is farthest from that one counts
    settings: list[Setting]  # those that give `amount`

    @property
    def field(self) -> str | None:
        return self.settings[0].value.field if self.settings else None


def effective(settings: Sequence[Setting], quantities: Sequence[Quantity]) -> Effective:
    """What those of the settings that have one of these quantities combine to."""
    definition = quantities[0].definition
    assert definition.combine
    stated: dict[Quantity, list[Setting]] = defaultdict(list)
    for setting in sorted(settings, key=lambda setting: bool(setting.parameter.engine)):
        if setting.parameter.quantity in quantities and setting.value.si != definition.default:
            stated[setting.parameter.quantity].append(setting)
    amounts = [[setting.value.si for setting in alike] for alike in stated.values()]
    farthest = (max(alike, key=lambda amount: abs(amount - alike[0])) for alike in amounts)
    return Effective(
        definition.combine([definition.default, *(alike[0] for alike in amounts)]),
        definition.combine([definition.default, *farthest]),
        [alike[0] for alike in stated.values()],
    )


class Load(NamedTuple):
    """What an axis has to move, with the rest of its mechanism held rigid."""

    joint: Joint
    axis: Axis
    inertia: float  # in kg·m² or kg
    leverage: Array  # (3,): times gravity, it gives the effort that holds the start pose


def loads(masses: Masses, driven: list[tuple[Joint, Axis]]) -> Iterator[Load]:
    graph, frames, row = masses.arrays.graph, masses.arrays.frames, masses.arrays.row
    mechanisms = {graph.mechanisms[body] for joint, _ in driven for body in joint.bodies}
    bodies = [body for body in masses.scene.bodies if graph.mechanisms[body] in mechanisms]
    table = masses.resolve(bodies)
    # Mass, first moment and inertia about the world's origin add up along a tree.
    about_origin = table.inertia + point_inertia(table.mass, table.center)
    columns = [table.mass[:, None], table.mass[:, None] * table.center, about_origin.reshape(-1, 9)]
    sums = dict(zip(bodies, np.nan_to_num(np.hstack(columns))))
    child_of = {}
    for joint, parent, child in reversed(graph.descent):
        if parent in sums:
            sums[parent] = sums[parent] + sums[child]
            child_of[frozenset(bodies_of(joint))] = child
    for joint, axis in driven:
        free = [body for body in joint.bodies if body.kind == "dynamic"]
        if not free:
            continue
        total = sums[child_of.get(frozenset(bodies_of(joint)), free[-1])]
        anchor, direction = frames.anchors[row[joint], 0], frames.direction[frames.index[axis]]
        if axis.motion != "turn":
            yield Load(joint, axis, float(total[0]), total[0] * direction)
            continue
        mixed = np.outer(anchor, total[1:4])
        shift = inertia_from_moment(total[0] * np.outer(anchor, anchor) - mixed - mixed.T)
        inertia = float(direction @ (total[4:].reshape(3, 3) + shift) @ direction)
        yield Load(joint, axis, inertia, cross(direction, total[1:4] - total[0] * anchor))
