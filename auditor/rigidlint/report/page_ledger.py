"""A ledger, as the data of the page's table. Its wording is that of `inspect`."""

from collections import Counter
from collections.abc import Collection
from math import hypot, isfinite
from typing import Any

from rigidlint.findings.wording import number, plural
from rigidlint.inspect.records import Ledger
from rigidlint.report.ledger import (
    Branch,
    branches,
    mass_cells,
    scenery_text,
    shapes_text,
    share_cells,
    total_text,
    world_text,
)


def row_data(branch: Branch, total_mass: float, *, is_namesake: bool) -> dict[str, Any]:
    """A body that shares its name with another, as in each reference to a robot, gives its path."""
    body = branch.body
    mass, source, centre, inertia = mass_cells(body)
    amounts = {
        "mass": body.mass,
        "share": body.mass / total_mass if body.mass and total_mass > 0 else None,
        "centre": body.center_of_mass and hypot(*body.center_of_mass),
        "inertia": body.inertia and sum(body.inertia[i][i] for i in range(3)),
    }
    return {
        "path": body.path,
        "name": body.path if is_namesake else body.name,
        "kind": body.kind,
        "depth": branch.depth,
        "joints": branch.joints,
        "colliders": shapes_text(body.colliders),
        "mass": mass,
        "source": source,
        "centre": centre,
        "inertia": inertia,
        "shares": list(share_cells(body)),
        # For sorting.
        "amounts": {name: value for name, value in amounts.items() if value and isfinite(value)},
    }


def ledger_data(ledger: Ledger, marked: Collection[str], most: int) -> dict[str, Any]:
    """Where there are too many bodies, the heaviest stay, and those whose paths are `marked`."""
    tree = list(branches(ledger))
    by_mass = sorted(tree, key=lambda branch: -(branch.body.mass or 0))
    others = sorted(by_mass[most // 2 :], key=lambda branch: branch.body.path not in marked)
    left_out = others[most - most // 2 :]
    paths_left_out = {branch.body.path for branch in left_out}
    names = Counter(body.name for body in ledger.bodies)
    notes = [world_text(world) for world in ledger.worlds]
    notes += [scenery_text(ledger)] if ledger.static_colliders else []
    if left_out:
        mass = number(sum(branch.body.mass or 0 for branch in left_out))
        notes.append(
            f"The total includes {plural(len(left_out), 'more body')} with {mass} kg, "
            "left out here. The heaviest are shown, and `rigidlint inspect` lists them all."
        )
    return {
        "rows": [
            row_data(branch, ledger.total_mass or 0.0, is_namesake=names[branch.body.name] > 1)
            for branch in tree
            if branch.body.path not in paths_left_out
        ],
        "total": total_text(ledger),
        "notes": notes,
    }
