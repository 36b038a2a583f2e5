"""What `inspect` shows: a scene's masses and joints in plain numbers, and its picture."""

from typing import Any, Literal

from msgspec import Struct

Numbers = list[float]
LedgerDetail = Literal["masses", "volumes"]  # the second measures every collider as well


class ColliderLine(Struct):
    path: str
    shape: str | None
    volume: float | None
    enabled: bool = True
    mass: float | None = None  # its share, where the body's mass is derived
    density: float | None = None
    mass_source: str | None = None


class BodyLine(Struct):
    path: str
    name: str
    kind: str
    parent: str | None  # the body that it hangs from: by a joint, or else by nesting
    mass: float | None
    mass_source: str
    center_of_mass: Numbers | None
    inertia: list[Numbers] | None
    colliders: list[ColliderLine]


class AxisLine(Struct):
    motion: str
    direction: Numbers  # in the world
    lower: float
    upper: float
    settings: dict[str, Any]


class JointLine(Struct):
    path: str
    name: str
    kind: str
    body0: str | None
    body1: str | None
    enabled: bool
    anchor: Numbers
    axes: list[AxisLine]


class WorldLine(Struct):
    path: str
    gravity: Numbers
    settings: dict[str, Any]


class Ledger(Struct):
    total_mass: float | None
    worlds: list[WorldLine]
    bodies: list[BodyLine]
    joints: list[JointLine]
    static_colliders: list[ColliderLine]


class UnexaminedLine(Struct):
    """One name, how many objects have it, and the value and place of the first."""

    name: str
    count: int
    value: str
    object: str
    file: str | None
    line: int | None
    variant: str | None


class Piece(Struct, array_like=True):
    """A collider's surface. Without triangles, a box: its middle, then its three half sides."""

    path: str
    body: str | None
    points: Numbers
    triangles: list[int]


class AxisMark(Struct):
    """One freedom of a joint. Its amounts are in radians or metres, and None for no limit."""

    motion: str
    direction: Numbers
    start: float
    lower: float | None
    upper: float | None


class JointMark(Struct):
    """Each pair is for the joint's two sides. A body of None is the world."""

    path: str
    bodies: tuple[str | None, str | None]
    anchors: tuple[Numbers, Numbers]
    axes: list[AxisMark]


class Replay(Struct):
    """The run in which a trial failed. `object` and `message` are those of its finding."""

    object: str
    message: str
    conditions: str  # in words, such as "gravity off, contacts on, drives off"
    times: Numbers
    failed_frame: int
    # By body, for each frame, how it has moved from its place in the picture: the 12 numbers of a
    # 3×4 matrix, column by column. A body that stays still is left out.
    motions: dict[str, list[Numbers]]
    floor: Numbers | None  # a point on the floor that the trial added


class View(Struct, kw_only=True):
    """A scene in the world frame, in flat lists of rounded numbers."""

    up: Numbers
    variant: str | None
    pieces: list[Piece]
    origins: dict[str, Numbers]  # by path: of the bodies, and of colliders that have no piece
    masses: dict[str, Numbers]  # by body, the box of equal mass and inertia
    joints: list[JointMark]
    replays: list[Replay] = []
    simplified: int = 0  # colliders that are drawn as a hull or a box, to fit the budget
    left_out: str | None = None  # what did not fit at all, such as "9 colliders, 4 joints"
