"""What a joint's drive has to move."""

from collections.abc import Iterator

import numpy as np

from rigidlint.physics.graph import bodies_of
from rigidlint.physics.mass_properties import inertia_from_moment, point_inertia
from rigidlint.physics.masses import Masses
from rigidlint.scene import Axis, Joint


def driven_inertias(
    masses: Masses, driven: list[tuple[Joint, Axis]]
) -> Iterator[tuple[Joint, Axis, float]]:
    """What each axis has to move, in kg or kg·m², with the rest of its mechanism held rigid."""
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
    index = {axis: position for position, (_, axis) in enumerate(frames.axes)}
    for joint, axis in driven:
        free = [body for body in joint.bodies if body.kind == "dynamic"]
        if not free:
            continue
        total = sums[child_of.get(frozenset(bodies_of(joint)), free[-1])]
        if axis.motion != "turn":
            yield joint, axis, float(total[0])
            continue
        anchor, direction = frames.anchors[row[joint], 0], frames.direction[index[axis]]
        mixed = np.outer(anchor, total[1:4])
        shift = inertia_from_moment(total[0] * np.outer(anchor, anchor) - mixed - mixed.T)
        yield joint, axis, float(direction @ (total[4:].reshape(3, 3) + shift) @ direction)
