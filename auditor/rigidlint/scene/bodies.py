"""Worlds, bodies and what they touch with. Poses are in the world frame, at the start."""

from typing import Literal, TypeAlias

from msgspec import Struct

from rigidlint.scene.engines import Engine
from rigidlint.scene.shapes import Shape
from rigidlint.scene.values import Entity, Pose, Value, Vector

BodyKind: TypeAlias = Literal["dynamic", "kinematic", "static"]
# How engines are to turn a mesh into something that collides.
Approximation: TypeAlias = Literal[
    "triangles", "fewer triangles", "hull", "several hulls", "distance field",
    "bounding box", "bounding sphere", "several spheres", "unknown",
]  # fmt: skip
# Where a collider's mass lies, if an engine is told. A "fan" is the tetrahedra between a mesh's
# faces and its centre, each counted as positive.
Filling: TypeAlias = Literal["none", "shell", "enclosed", "hull", "fan"]
TRIANGLES: tuple[Approximation, ...] = ("triangles", "fewer triangles")


class World(Entity, kw_only=True):
    """One simulation: its gravity, and its solver's parameters in `settings`."""

    gravity: Value[Vector]
    direction_field: str | None = None  # where the direction has a field of its own


class Material(Entity, kw_only=True):
    """Friction, restitution, density and how two materials combine, in `settings`."""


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
    filling: Filling | None = None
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


class Filter(Struct, eq=False):
    """No collider of `first` touches one of `second`; or, if `inverted`, any other."""

    first: frozenset[Collider]
    second: frozenset[Collider]
    inverted: bool = False
    only_in: Engine | None = None  # where engines read one filter differently
    not_in: Engine | None = None
    among: frozenset[Collider] | None = None  # it says nothing of the colliders outside these

    def keeps_from(self, other: Collider) -> bool:
        return (other in self.second) != self.inverted and (
            self.among is None or other in self.among
        )


class ContactPair(Entity, kw_only=True):
    """Two colliders that touch whatever the filters say, with `settings` in place of their own."""

    first: Collider
    second: Collider
