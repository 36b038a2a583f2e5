"""`inspect` as text: the body tree, with what each body weighs and why."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from math import degrees, hypot, inf
from typing import NamedTuple

from click import style

from rigidlint.findings.wording import number, plural
from rigidlint.inspect.records import (
    AxisLine,
    BodyLine,
    ColliderLine,
    JointLine,
    Ledger,
    UnexaminedLine,
    WorldLine,
)
from rigidlint.report.common import escape_controls, unexamined_line, without_commands

MAX_INDENT = 24
MAX_SHARES = 6


def axis_text(axis: AxisLine) -> str:
    if (axis.lower, axis.upper) == (-inf, inf):
        return ""
    if axis.motion == "turn":
        return f" {number(degrees(axis.lower), 3)}° to {number(degrees(axis.upper), 3)}°"
    return f" {number(axis.lower, 3)} to {number(axis.upper, 3)} m"


def joint_text(joint: JointLine) -> str:
    return joint.kind + (axis_text(joint.axes[0]) if len(joint.axes) == 1 else "")


def shapes_text(colliders: list[ColliderLine]) -> str:
    counts = Counter(collider.shape or "no shape" for collider in colliders if collider.enabled)
    return ", ".join(
        shape if count == 1 else f"{shape} ×{count}" for shape, count in counts.items()
    )


def share_text(collider: ColliderLine) -> str:
    if collider.density is None:
        return str(collider.mass_source)
    return f"{number(collider.volume or 0)} m³ × {number(collider.density)} kg/m³"


def mass_cells(body: BodyLine) -> tuple[str, str, str, str]:
    """The mass, its source, the centre, and the diagonal of the inertia."""
    return (
        "?" if body.mass is None else number(body.mass),
        body.mass_source,
        number([round(x, 6) for x in body.center_of_mass], 3) if body.center_of_mass else "",
        number([body.inertia[i][i] for i in range(3)], 3) if body.inertia else "",
    )


class Branch(NamedTuple):
    """A body's place in the tree."""

    body: BodyLine
    depth: int
    is_last: bool  # among its siblings
    has_children: bool
    joints: str  # those that hold it to its parent, in words


def branches(ledger: Ledger) -> Iterator[Branch]:
    """Each body comes before those that hang from it."""
    children: dict[str | None, list[BodyLine]] = defaultdict(list)
    for body in ledger.bodies:
        children[body.parent].append(body)
    joints = defaultdict(list)
    for joint in ledger.joints:
        if joint.enabled:
            joints[frozenset((joint.body0, joint.body1))].append(joint)
    stack = [(body, 0) for body in reversed(children[None])]
    while stack:
        body, depth = stack.pop()
        held = " + ".join(map(joint_text, joints[frozenset((body.parent, body.path))]))
        held = f"{held} to the world" if held and not body.parent else held
        is_last = body is children[body.parent][-1]
        yield Branch(body, depth, is_last, bool(children[body.path]), held)
        stack += ((child, depth + 1) for child in reversed(children[body.path]))


def share_cells(body: BodyLine) -> Iterator[tuple[str, str, str]]:
    """The name, mass and derivation of each collider's share, where the body's mass is derived."""
    shares = [collider for collider in body.colliders if collider.mass is not None]
    for share in shares[:MAX_SHARES]:
        name = body.name if share.path == body.path else share.path.removeprefix(f"{body.path}/")
        yield name, number(share.mass), share_text(share)
    if rest := shares[MAX_SHARES:]:
        yield f"{len(rest)} more", number(sum(share.mass or 0 for share in rest)), ""


def tree_rows(ledger: Ledger) -> Iterator[tuple[str, ...]]:
    indents: dict[str | None, str] = {None: ""}  # by body, what stands before those below it
    for body, depth, is_last, has_children, joints in branches(ledger):
        twig, stem = ("", "") if not depth else ("└ ", "  ") if is_last else ("├ ", "│ ")
        indent = indents[body.parent]
        below = indents[body.path] = (indent + stem)[-MAX_INDENT:]
        kind = "" if body.kind == "dynamic" else f" ({body.kind})"
        name = f"{indent}{twig}{body.name}{kind}"
        yield name, *mass_cells(body), shapes_text(body.colliders), joints
        for name, mass, derivation in share_cells(body):
            yield (
                f"{below}{'│' if has_children else ' '} · {name}",
                mass,
                derivation,
                "",
                "",
                "",
                "",
            )


def world_text(world: WorldLine) -> str:
    gravity = f"{number(hypot(*world.gravity))} m/s² ({number(world.gravity)})"
    return f"world {world.path}: gravity {gravity}"


def scenery_text(ledger: Ledger) -> str:
    return f"static scenery: {shapes_text(ledger.static_colliders)}"


def total_text(ledger: Ledger) -> str:
    unknown = sum(body.mass is None for body in ledger.bodies)
    total = f"{number(ledger.total_mass or 0.0, 6)} kg in {plural(len(ledger.bodies), 'body')}"
    total += f", {unknown} of them without a usable mass" if unknown else ""
    return f"{total}; {plural(len(ledger.joints), 'joint')}."


def render(path: str, ledger: Ledger, unexamined: list[UnexaminedLine]) -> str:
    header = (
        "body",
        "kg",
        "mass from",
        "centre (m)",
        "Ixx, Iyy, Izz (kg·m²)",
        "colliders",
        "joint",
    )
    rows = (
        [header, *(tuple(map(escape_controls, row)) for row in tree_rows(ledger))]
        if ledger.bodies
        else []
    )
    widths = [max(map(len, column)) for column in zip(*rows)]
    lines = [style(escape_controls(path), bold=True)]
    lines += (escape_controls(world_text(world)) for world in ledger.worlds)
    lines.append("")
    for row in rows:
        cells = (
            cell.rjust(w) if i == 1 else cell.ljust(w)
            for i, (cell, w) in enumerate(zip(row, widths))
        )
        line = "  ".join(cells).rstrip()
        lines.append(style(line, dim=True) if row is header else line)
    if ledger.static_colliders:
        lines.append(scenery_text(ledger))
    if unexamined:
        lines += ["", unexamined_line(unexamined)]
    lines += ["", style(total_text(ledger), bold=True), ""]
    return without_commands("\n".join(lines))
