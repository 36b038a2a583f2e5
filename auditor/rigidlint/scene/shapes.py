"""Geometry as it was authored."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from rigidlint.scene.values import Array, Pose, Value, Vector

ShapeKind: TypeAlias = Literal[
    "box", "sphere", "capsule", "cylinder", "cone", "ellipsoid", "plane", "mesh"
]
ROUND_KINDS = frozenset({"sphere", "capsule", "cylinder", "cone"})


class Faces(Struct, gc=False):
    """Polygons, unchecked: `points` (n, 3), corners per face, and the corners' indices."""

    points: Array
    counts: Array
    indices: Array
    clockwise: bool = False


class Mesh(Struct, eq=False):
    """Read when first needed. Instances share one `Mesh`, so that it is measured once."""

    load: Callable[[], Faces]
    field: str = "points"


class HeightField(Struct, eq=False):
    """Ground that is solid from its surface down to `depth` below its origin."""

    heights: Array  # (rows, columns), in metres; rows run along Y
    half_sides: Vector  # along X and Y
    depth: float


class Shape(Struct, eq=False):
    """A shape about its own origin. `size` is in metres:

    - box: its three edges; ellipsoid: its three radii
    - sphere, capsule, cylinder, cone: bottom radius, top radius, and height without caps
    - mesh: the metres in one unit of its points, per axis
    """

    kind: ShapeKind
    size: Vector = (1.0, 1.0, 1.0)
    axis: int = 2  # of a round shape, or a plane's normal
    mesh: Mesh | None = None
    dimensions: tuple[Value[Any], ...] = ()  # the fields that `size` came from
    height_field: HeightField | None = None  # what its mesh was made from

    @property
    def extents(self) -> Vector:
        """The edge lengths of the smallest box that holds a box or a round shape."""
        if self.kind not in ROUND_KINDS:
            return self.size
        width = 2 * max(self.size[:2])
        length = self.size[2] + (sum(self.size[:2]) if self.kind in ("sphere", "capsule") else 0)
        return tuple(length if axis == self.axis else width for axis in range(3))


class Geometry(Struct, eq=False):
    """A shape that is placed in the world."""

    shape: Shape
    pose: Pose
