"""Writing edits into a URDF. A field is a path such as `inertial/mass/@value`."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from rigidlint.scene import Array, Body, Collider, Edit, Editor, Entity, Vector
from rigidlint.scene.edits import CannotEditError, Change, Scope, rounded
from rigidlint.scene.poses import quaternion_matrix, turned
from rigidlint_adapters.common.splices import Splice, figures
from rigidlint_adapters.common.tags import Markup

ENTRIES = {"ixx": 0, "ixy": 1, "ixz": 2, "iyy": 4, "iyz": 5, "izz": 8}


def new_lines(edits: dict[str, Edit]) -> list[str]:
    """Markup for elements that are not there yet. `edits` are by their paths from the parent."""
    children: dict[str, dict[str, Edit]] = defaultdict(dict)
    for path, edit in edits.items():
        name, _, rest = path.partition("/")
        children[name][rest] = edit
    lines: list[str] = []
    for name, own in children.items():
        attributes = "".join(f' {p[1:]}="{figures(e.new)}"' for p, e in own.items() if p[0] == "@")
        if inner := new_lines({path: edit for path, edit in own.items() if path[0] != "@"}):
            lines += f"<{name}{attributes}>", *(f"  {line}" for line in inner), f"</{name}>"
        else:
            lines.append(f"<{name}{attributes}/>")
    return lines


class RobotEditor(Editor):
    def __init__(self, path: str, data: bytes, root: Any) -> None:
        self.path, self.data, self.root = path, data, root

    def mass(
        self,
        owner: Body | Collider,
        mass: float | None = None,
        center: Vector | None = None,
        inertia: Array | None = None,
    ) -> list[Edit]:
        amounts = {"origin/@xyz": center and rounded(center), "mass/@value": mass and rounded(mass)}
        if inertia is not None:  # it is written in the frame of the inertial's origin
            axes = owner.inertial.axes if owner.inertial else None
            entries = rounded(
                np.ravel(turned(quaternion_matrix(axes.si).T, inertia) if axes else inertia)
            )
            amounts |= {f"inertia/@{name}": entries[index] for name, index in ENTRIES.items()}
        edits = []
        for path, new in ((f"inertial/{p}", new) for p, new in amounts.items() if new is not None):
            old = str(owner.origin.xpath(f"string({path})")) or None
            edits.append(Edit(owner, path, new, old))
        return [edit for edit in edits if not is_written(edit)]

    def removal(self, entity: Entity) -> list[Edit]:
        return [Edit(entity, "", action="remove")] * isinstance(entity, Collider)

    def place(self, edit: Edit, scope: Scope) -> Change:
        if reason := scope.may_write(self.path):
            raise CannotEditError(reason)
        return Change(os.path.realpath(self.path), edit.entity.origin, edit.entity.origin, edit)

    def rewritten(self, file: str, changes: Sequence[Change]) -> bytes:
        markup, splices = Markup(self.data, self.root.iter("*")), list[Splice]()
        # The edits that need new elements, by the nearest element that is there.
        absent: dict[Any, dict[str, Edit]] = defaultdict(dict)
        for change in changes:
            element, steps = change.target, list(filter(None, change.edit.field.split("/")))
            while steps and steps[0][0] != "@" and (child := element.find(steps[0])) is not None:
                element, steps = child, steps[1:]
            if steps[1:]:
                absent[element]["/".join(steps)] = change.edit
            else:
                splices += markup.splices(element, "".join(steps)[1:], change.edit)
        splices += (markup.insertion(parent, new_lines(own)) for parent, own in absent.items())
        return markup.spliced(splices)


def is_written(edit: Edit) -> bool:
    """Whether the file has that very figure already, however it spells it."""
    try:
        return float(edit.old) == edit.new
    except (TypeError, ValueError):
        return False
