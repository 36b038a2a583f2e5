"""The scene graph that every format becomes: plain records, in SI units."""

from rigidlint.scene.dialect import Dialect
from rigidlint.scene.formats import Format, Reading, UnreadableError
from rigidlint.scene.graph import (
    Articulation,
    Attachment,
    Axis,
    Body,
    BodyKind,
    Collider,
    Filter,
    Inertial,
    Joint,
    JointKind,
    Material,
    Mimic,
    Motion,
    Scene,
    World,
)
from rigidlint.scene.problems import Problem, Trouble
from rigidlint.scene.shapes import ROUND_KINDS, Faces, Geometry, Mesh, Shape, ShapeKind
from rigidlint.scene.values import (
    Array,
    Entity,
    Location,
    Parameter,
    Pose,
    Setting,
    Topic,
    Value,
    Vector,
    first_value,
    path_of,
)

__all__ = [
    "ROUND_KINDS", "Array", "Articulation", "Attachment", "Axis", "Body", "BodyKind", "Collider",
    "Dialect", "Entity", "Faces", "Filter", "Format", "Geometry", "Inertial", "Joint", "JointKind",
    "Location", "Material", "Mesh", "Mimic", "Motion", "Parameter", "Pose", "Problem", "Reading",
    "Scene", "Setting", "Shape", "ShapeKind", "Topic", "Trouble", "UnreadableError", "Value",
    "Vector", "World", "first_value", "path_of",
]  # fmt: skip
