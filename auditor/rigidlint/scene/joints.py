"""Joints, and what groups or poses them."""

from typing import Literal, TypeAlias

from msgspec import Struct

from rigidlint.scene.bodies import Body, World
from rigidlint.scene.engines import Engines
from rigidlint.scene.values import Entity, Pose, Setting, Value, Vector

JointKind: TypeAlias = Literal[
    "fixed", "hinge", "slider", "ball", "universal", "double-hinge", "distance", "motor", "generic"
]
Motion: TypeAlias = Literal["turn", "slide", "distance"]


class Attachment(Struct, eq=False):
    """One side of a joint. Its frame is `position` and `rotation`, seen from `base`."""

    body: Body | None  # None for the world
    base: Pose
    position: Vector = (0.0, 0.0, 0.0)
    rotation: Value[Vector] | None = None  # a quaternion: w, x, y, z
    scenery: str | None = None  # the path of what it holds on to, where that is part of the world


class Command(Struct, eq=False):
    """The positions to which something can send an axis: a servo, or a controller's soft limits."""

    source: str  # in words, such as "the control range of wrist"
    lower: float
    upper: float
    field: str


class Axis(Struct, eq=False):
    """A way in which a joint lets its second body move. Ways that are not listed are locked."""

    motion: Motion
    direction: Value[Vector]  # in the joint's frame
    lower: Value[float] | None = None
    upper: Value[float] | None = None
    state: Value[float] | None = None
    settings: list[Setting] = []  # drive gains, friction, armature, effort and speed limits
    commands: list[Command] = []
    idle: tuple[Setting, ...] = ()
    zero: float = 0.0  # what actuators and tendons take its start pose to be


class Mimic(Struct, eq=False):
    """This joint's position is `offset + ratio * leader`, plus any higher powers of the leader."""

    leader: str  # a joint's path, or empty to hold this one still
    ratio: float = 1.0
    offset: float = 0.0
    higher: Vector = ()
    field: str | None = None

    @property
    def terms(self) -> Vector:
        """The factors of the leader's powers, from 0 to 4."""
        return (self.offset, self.ratio, *self.higher, 0, 0, 0)[:5]


class Feature(Struct, eq=False):
    """A joint's field that some engines read only in an articulation, or only outside one."""

    field: str
    needs_articulation: bool
    is_tuning: bool = False  # the motion is much the same without it


class Joint(Entity, kw_only=True):
    kind: JointKind
    ends: tuple[Attachment, Attachment]
    axes: list[Axis] = []
    world: World | None = None
    enabled: bool = True
    collides: bool = False  # whether its two bodies collide with each other
    closes_loop: bool = False  # excluded from its articulation
    adds_mobility: bool = False  # joints beside it add freedoms instead of removing them
    mimics: list[Mimic] = []
    features: list[Feature] = []

    @property
    def bodies(self) -> list[Body]:
        return [end.body for end in self.ends if end.body is not None]


class Articulation(Entity, kw_only=True):
    """Marks the jointed groups that hold `bodies` for a reduced-coordinate solver."""

    bodies: list[Body] = []
    root: Body | None = None  # where the mark is on a body itself
    parent: "Articulation | None" = None
    self_collision: bool = True
    collision_caveat: str = ""  # in words: when its engine misses that self-collision is off
    ignored_by: Engines = ()


class Keyframe(Entity, kw_only=True):
    """A named state. Its figures count from the start pose."""

    positions: dict[Axis, float] = {}
    targets: dict[Axis, float] = {}  # where it sends the servos
