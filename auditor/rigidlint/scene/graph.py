"""The records of the scene graph. Poses are in the world frame, at the start."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct, field

from rigidlint.scene.dialect import Dialect
from rigidlint.scene.engines import Engine, Engines, Trait
from rigidlint.scene.quantities import Quantity
from rigidlint.scene.read_issues import ReadIssue
from rigidlint.scene.shapes import Geometry, Shape
from rigidlint.scene.values import Entity, Location, Pose, Setting, Value, Vector
from rigidlint.scene.variants import Choice, VariantSet

BodyKind: TypeAlias = Literal["dynamic", "kinematic", "static"]
JointKind: TypeAlias = Literal[
    "fixed", "hinge", "slider", "ball", "universal", "double-hinge", "distance", "motor", "generic"
]
# How engines are to turn a mesh into something that collides.
Approximation: TypeAlias = Literal[
    "triangles", "fewer triangles", "hull", "several hulls", "distance field",
    "bounding box", "bounding sphere", "several spheres", "unknown",
]  # fmt: skip
TRIANGLES: tuple[Approximation, ...] = ("triangles", "fewer triangles")
EARTH = 9.81  # m/s²
Motion: TypeAlias = Literal["turn", "slide", "distance"]


class World(Entity, kw_only=True):
    """One simulation: its gravity, and its solver's parameters in `settings`."""

    gravity: Value[Vector]
    direction_field: str | None = None  # where the direction has a field of its own
    explicit_gains: tuple[Quantity, ...] = ()  # those that its integrator steps explicitly


class Material(Entity, kw_only=True):
    """Friction, restitution and density, in `settings`."""


class Inertial(Struct, eq=False):
    """The mass properties that a body or collider states. None means not stated."""

    mass: Value[float] | None = None
    density: Value[float] | None = None
    center: Value[Vector] | None = None  # in its owner's local coordinates
    inertia: Value[Vector] | None = None  # nine numbers, about the centre, in the frame of `axes`
    axes: Value[Vector] | None = None  # a quaternion: w, x, y, z
    other_inertia: Value[Vector] | None = None  # one engine's own tensor, in its owner's frame
    lone_placeholder: str | None = None  # moments or axes written as "unset", without the other
    model: Shape | None = None  # gives the inertia, in place of the tensor
    model_field: str = ""
    mass_unreadable: bool = False  # a mass is written, so no default or derived one stands in
    samples: tuple[Value[float], ...] = ()  # mass and density at other times


class Body(Entity, kw_only=True):
    pose: Pose
    inertial: Inertial
    label: str = ""  # the name that people know it by, where its format had to change that
    kind: BodyKind = "dynamic"
    enabled: bool = True
    parent: "Body | None" = None
    world: World | None = None
    colliders: "list[Collider]" = []
    stray_mass: float = 0.0  # declared below it, on something that is no collider
    transformable: bool = True
    instanced: bool = False  # inside an instance, where a simulator cannot write its pose
    resets_transform: bool = False
    posed: bool = True  # False where only animation says where it starts


class Collider(Entity, kw_only=True):
    pose: Pose
    shape: Shape | None  # None where no usable shape was found; a read issue says why
    body: Body | None = None  # what it moves with; None for static scenery
    nearest_body: Body | None = None  # the nearest body above it, even a disabled one
    enabled: bool = True
    approximation: Value[Approximation] | None = None
    inertial: Inertial | None = None
    material: Material | None = None
    extent: Value[Vector] | None = None  # its sides, where they are all that is authored
    world: World | None = None
    is_template: bool = False  # it is only kept to be copied, and is no part of the scene
    look_pose: Pose | None = None  # that of its body's only visual, if that has the same shape
    listed: bool = True  # False where its world's collision set leaves it out
    group: int = 1  # two colliders touch if either one's group has a bit of the other's mask
    mask: int = 1

    @property
    def approximated_as(self) -> Approximation:
        return self.approximation.si if self.approximation else "triangles"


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


class Mimic(Struct, eq=False):
    """This joint's position is `offset + ratio * leader`, plus any higher powers of the leader."""

    leader: str  # a joint's path, or empty to hold this one still
    ratio: float = 1.0
    offset: float = 0.0
    higher: Vector = ()
    field: str | None = None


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
    ignored_by: Engines = ()


class Filter(Struct, eq=False):
    """No collider of `first` touches one of `second`; or, if `inverted`, any other."""

    first: frozenset[Collider]
    second: frozenset[Collider]
    inverted: bool = False
    only_in: Engine | None = None  # where engines read one filter differently
    not_in: Engine | None = None


class ContactPair(Struct, eq=False):
    """Two colliders that touch whatever the filters say."""

    first: Collider
    second: Collider


class Keyframe(Entity, kw_only=True):
    """A named state. Its figures count from the start pose."""

    positions: dict[Axis, float] = {}
    targets: dict[Axis, float] = {}  # where it sends the servos


class Unexamined(Struct, gc=False):
    """Physics that is authored, and that nothing else in the graph stands for."""

    entity: Entity  # one of the scene's, or a plain `Entity` for what is none, such as a tendon
    name: str  # a field, in the format's own terms
    value: str  # as written, with spaces between its items
    refers_to: tuple[str, ...] = ()  # the paths in the value, which a conversion may rename


def _nowhere(entity: Entity, field: str | None) -> Location:
    return Location(site=entity.path)


def _no_visuals(body: Body) -> list[Geometry]:
    return []


def _no_variants(choices: Sequence[Choice]) -> None:
    return None


class Scene(Entity, kw_only=True):
    """Everything that is physical in one file, or in one variant of it."""

    dialect: Dialect
    worlds: list[World] = []
    bodies: list[Body] = []
    colliders: list[Collider] = []
    materials: list[Material] = []
    joints: list[Joint] = []
    articulations: list[Articulation] = []
    filters: list[Filter] = []
    contact_pairs: list[ContactPair] = []
    keyframes: list[Keyframe] = []
    read_issues: list[ReadIssue] = []
    unexamined: list[Unexamined] = []
    read_as: Engine | None = None  # the engine whose reading this is, if one was asked for
    up: Vector = (0.0, 1.0, 0.0)
    length_unit: Value[float] = field(default_factory=lambda: Value(1.0, "", authored=False))
    mass_unit: float = 1.0
    variant: str | None = None  # the selections that differ from the file's own
    is_fragment: bool = False  # it is not meant to run as it is, so only its values are judged
    variant_sets: list[VariantSet] = []
    # Reads the file again with these choices. Gives None if one of them does not exist then.
    choose: "Callable[[Sequence[Choice]], Scene | None]" = _no_variants
    # Both are costly, so they are asked only to confirm or to place a finding.
    locate: Callable[[Entity, str | None], Location] = _nowhere
    visuals: Callable[[Body], list[Geometry]] = _no_visuals

    @property
    def default_gravity(self) -> Vector:
        """What holds where the file has no word on gravity."""
        return tuple(-EARTH * part + 0.0 for part in self.up)

    @property
    def engines(self) -> Engines:
        """Those that read its format."""
        return tuple(dict.fromkeys((*self.dialect.engines, *filter(None, [self.read_as]))))

    def engines_with(self, trait: Trait) -> Engines:
        return tuple(engine for engine in self.engines if trait in engine)

    def is_read_with(self, trait: Trait) -> bool:
        return self.read_as is not None and trait in self.read_as

    @property
    def has_physics(self) -> bool:
        return bool(
            self.worlds
            or self.bodies
            or self.colliders
            or self.joints
            or self.materials
            or self.articulations
            or self.unexamined
        )
