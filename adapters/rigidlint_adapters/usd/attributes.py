"""Reading one prim's authored attributes as SI values."""

import re
from collections.abc import Collection
from functools import cache
from math import pi
from typing import Any, NamedTuple

from pxr import Gf, Tf, Usd

from rigidlint.scene import (
    Entity,
    ReadIssue,
    ReadIssueKind,
    Repair,
    Setting,
    Trait,
    UnreadableError,
    Value,
    Vector,
)
from rigidlint.scene.engines import PHYSX
from rigidlint.scene.spelling import evident, nearest
from rigidlint_adapters.common.issues import PendingIssues, own_repair
from rigidlint_adapters.common.parameters import is_unit
from rigidlint_adapters.usd import schema
from rigidlint_adapters.usd.physics_names import ROLES, carrier_of, physics_names
from rigidlint_adapters.usd.readers import is_read_by
from rigidlint_adapters.usd.schema import FIELDS, Field
from rigidlint_adapters.usd.spec_edits import SCHEMAS
from rigidlint_adapters.usd.traversal import Context

DEGREE = pi / 180
CORE_PREFIXES = ("physics:", "drive:", "limit:")
ANY_AXIS = re.compile(r"^(drive|limit):\w+:")
# What is left of a type's name is the same for those that differ only in precision or role.
FAMILY = re.compile(
    r"(?:float|double|half|int|point|vector|normal|(quat))(?:(?<=quat)[fdh])?|(?<=\d)[fdh]"
)
DIMENSIONS = ("size", "radius", "height")
# The PhysX attributes whose loss changes the motion outright, each with its default.
SWITCHES = {
    schema.NO_GRAVITY: False,
    "physxArticulation:enabledSelfCollisions": True,
    "physxRigidBody:lockedPosAxis": False,
    "physxRigidBody:lockedRotAxis": False,
}
AXES = {"X": 0, "Y": 1, "Z": 2}


class Units(NamedTuple):
    length: float
    mass: float

    def factor(self, field: Field) -> float:
        return self.length**field.length * self.mass**field.mass * DEGREE**field.degrees


def read_units(stage: Any) -> Units:
    try:
        amounts = [stage.GetMetadata(key) for key in ("metersPerUnit", "kilogramsPerUnit")]
    except Tf.ErrorException:
        amounts = [None]
    if not all(isinstance(amount, float) and is_unit(amount) for amount in amounts):
        raise UnreadableError("its metersPerUnit and kilogramsPerUnit must be real units, above 0")
    return Units(*amounts)


@cache
def precision_of(name: str) -> str | None:
    return (
        "float"
        if name.startswith(CORE_PREFIXES)
        else "double"
        if name.startswith(DIMENSIONS)
        else None
    )


@cache
def core_definitions() -> list[Any]:
    registry = Usd.SchemaRegistry()
    apis = (schema.BODY, schema.COLLISION, schema.MESH_COLLISION, schema.MASS, schema.MATERIAL)
    return [
        *map(registry.FindAppliedAPIPrimDefinition, (*apis, schema.FILTERED_PAIRS)),
        *map(registry.FindConcretePrimDefinition, (*schema.JOINT_KINDS, "PhysicsScene")),
    ]


@cache
def core_names() -> frozenset[str]:
    drives = (
        f"drive:{a}:physics:{key}"
        for a in schema.AXIS_NAMES
        for key in (*schema.DRIVE_FIELDS, schema.DRIVE_TYPE)
    )
    limits = (f"limit:{a}:physics:{key}" for a in schema.AXIS_NAMES for key in ("low", "high"))
    return frozenset(name for d in core_definitions() for name in d.GetPropertyNames()).union(
        drives, limits
    )


def applied(api: str) -> Repair:
    return own_repair(SCHEMAS, api, action="add")


class Names(NamedTuple):
    """A prim's authored property names. Most prims repeat another's, so this is cached."""

    all: frozenset[str]
    settings: tuple[str, ...]
    misspelt: tuple[tuple[str, str], ...]


@cache
def sort_names(names: tuple[str, ...]) -> Names:
    # Custom attributes are legal, so only a near miss of a real name is taken for a mistake.
    # A drive or a limit on an axis that does not exist is reported once, for its joint.
    unknown = [
        name
        for name in names
        if name.startswith(CORE_PREFIXES) and ANY_AXIS.sub(r"\1:rotX:", name) not in core_names()
    ]
    guesses = [(name, nearest(name, core_names(), cutoff=0.92)) for name in unknown]
    return Names(
        frozenset(names),
        tuple(name for name in names if name in FIELDS),
        tuple((name, guess) for name, guess in guesses if guess),
    )


class Attributes:
    """Values at the default time, which is where physics parsers read them.

    Reading a name consumes it. The physics that is left over is listed as unexamined.
    """

    __slots__ = (
        "apis",
        "authored",
        "consumed",
        "context",
        "issues",
        "kind",
        "names",
        "physics",
        "prim",
        "units",
    )

    def __init__(
        self, prim: Any, kind: str, apis: frozenset[str], context: Context, units: Units
    ) -> None:
        self.prim, self.kind, self.apis, self.context, self.units = prim, kind, apis, context, units
        self.names = sort_names(tuple(prim.GetAuthoredPropertyNames()))
        self.authored = self.names.all
        self.physics = physics_names(kind, apis, self.authored)
        self.consumed: set[str] = set()
        self.issues = PendingIssues()

    def identity(self) -> dict[str, Any]:
        path = self.context.name(self.prim.GetPath())
        return {"path": path, "name": path.rpartition("/")[2], "origin": self.prim}

    def issues_of(self, entity: Entity | None) -> list[ReadIssue]:
        """What was met so far, once there is an entity to blame."""
        has_unknown_schema = self.physics.schemas and self.apis.isdisjoint(ROLES)
        for name, guess in self.names.misspelt if not has_unknown_schema else ():
            detail = f"{name} is no attribute of UsdPhysics, so engines ignore it."
            repair = None if guess in self.authored else own_repair(name, guess, name, "rename")
            self.issues.add(
                ReadIssueKind.UNKNOWN_FIELD, detail, f"did you mean {guess}?", name, repair=repair
            )
        for name, guess in self.physics.misspelt:
            detail = f"{name} is no schema of UsdPhysics, so engines ignore it."
            meant = "".join((guess, *name.partition(":")[1:]))  # with its instance's name
            repair = own_repair("" if name == self.kind else SCHEMAS, meant, name, "rename")
            self.issues.add(
                ReadIssueKind.UNKNOWN_FIELD, detail, f"did you mean {guess}?", name, repair=repair
            )
        if (stray := self.physics.without_schema) and not self.issues:
            detail = f"{stray} is on a prim without any physics schema, so engines ignore it."
            remedy = "apply the schema that it belongs to."
            self.issues.add(ReadIssueKind.UNKNOWN_FIELD, detail, remedy, stray)
        self.note_orphans()
        if not self.issues:
            return []
        issues = list(self.issues.blamed_on(entity or Entity(**self.identity())))
        for issue in issues:
            if issue.kind is ReadIssueKind.UNREAD_MASS and self.context.body:
                issue.affects = (self.context.body,)
        return issues

    def note_orphans(self) -> None:
        for name in sorted(self.physics.orphans):
            is_known = name in SWITCHES or name.endswith("FrictionEffort")
            value = self.peek(name) if is_known else None
            matters = value is not None and bool(value) != SWITCHES.get(name, False)
            api = carrier_of(name)
            self.issues.add(
                ReadIssueKind.NO_EFFECT if matters else ReadIssueKind.LITTLE_EFFECT,
                f"{name} is written without {api}, so PhysX ignores it.",
                f"apply {api}.",
                name,
                engines=(PHYSX,),
                shared_cause=api,
                repair=applied(":".join([api, *name.split(":")[1:-1]])),
            )

    def get(self, name: str, kind: type | tuple[type, ...], default: Any = None) -> Any:
        if name not in self.authored or (
            name in self.physics.orphans and self.context.engine is PHYSX
        ):
            return default
        try:
            value = self.prim.GetAttribute(name).Get()
        except RuntimeError:  # it is a relationship
            return default
        if value is None:  # it is only declared, or only animated
            return default
        self.consumed.add(name)
        if isinstance(value, kind):
            return value
        self.mistyped(name)
        return default

    def is_surely_read(self, name: str) -> bool:
        """Whether the reading of an engine is asked for, and that engine reads this name."""
        return self.context.engine is not None and is_read_by(self.context.engine, name)

    def peek(self, name: str) -> Any:
        """An attribute's value, of whatever type. This does not consume it."""
        is_there = name in self.authored and self.prim.HasAttribute(name)
        return self.prim.GetAttribute(name).Get() if is_there else None

    def put_back(self, *names: str) -> None:
        """These were read, but the graph does not tell all that they say."""
        self.consumed.difference_update(names)

    def declared_type(self, name: str) -> str:
        """`GetTypeName` gives the schema's type, which can differ from the authored one."""
        specs = self.prim.GetProperty(name).GetPropertyStack()
        spec = max(specs, key=lambda s: s.HasInfo("default")) if specs[1:] else specs[0]
        if spec.HasInfo("spline"):  # noticed here, since only here are the specs at hand
            self.put_back(name)
        return str(getattr(spec, "typeName", "a relationship"))

    def is_declared_as(self, name: str, precision: str) -> bool:
        declared = self.declared_type(name)
        is_lenient = self.context.reads_with(Trait.READS_ANY_PRECISION)
        return declared == precision or (is_lenient and declared in ("float", "double"))

    def mistyped(self, name: str) -> None:
        expected, actual = str(self.prim.GetAttribute(name).GetTypeName()), self.declared_type(name)
        wanted = "the type that its schema gives" if expected == actual else expected
        detail = f"{name} is written as {actual}, which engines cannot read."
        is_castable = (
            FAMILY.sub(r"\1", expected) == FAMILY.sub(r"\1", actual) and expected != actual
        )
        repair = own_repair(name, expected, actual, "retype") if is_castable else None
        self.issues.add(
            ReadIssueKind.INVALID_FIELD, detail, f"declare it as {wanted}.", name, repair=repair
        )

    def flag(self, name: str, default: bool) -> bool:
        return self.get(name, bool, default) if name in self.authored else default

    def any_number(self, name: str, factor: float = 1.0) -> Value[float] | None:
        written = self.get(name, (float, int)) if name in self.authored else None
        return None if written is None else Value(written * factor, name, written, unit=factor)

    def number(self, name: str, factor: float = 1.0) -> Value[float] | None:
        """OpenUSD drops a core attribute of another precision, although Python reads it."""
        value = self.any_number(name, factor)
        if value and (wanted := precision_of(name)) and not self.is_declared_as(name, wanted):
            self.mistyped(name)
            return None
        return value

    def vector(self, name: str, factor: float = 1.0) -> Value[Vector] | None:
        value = self.get(name, Gf.Vec3f)
        if value is None:
            return None
        x, y, z = written = memoryview(value).tolist()
        return Value((x * factor, y * factor, z * factor), name, written, unit=factor)

    def quaternion(self, name: str) -> Value[Vector] | None:
        value = self.get(name, Gf.Quatf)
        return (
            None
            if value is None
            else Value((value.real, *memoryview(value.imaginary).tolist()), name)
        )

    def token(self, name: str, allowed: Collection[str]) -> str:
        """Empty if it is not authored, or is none of those allowed."""
        token = self.get(name, str)
        if token is not None and token not in allowed:
            *others, last = allowed
            remedy = f"write {', '.join(others)} or {last}."
            repair = own_repair(name, meant, token) if (meant := evident(token, allowed)) else None
            self.issues.add(
                ReadIssueKind.INVALID_FIELD, f'{name} is "{token}".', remedy, name, repair=repair
            )
        return token if token in allowed else ""

    def axis(self, name: str, default: int) -> int:
        return AXES.get(self.token(name, AXES), default)

    def targets(self, name: str) -> list[Any]:
        self.consumed.add(name)
        try:
            return self.prim.GetRelationship(name).GetTargets() if name in self.authored else []
        except RuntimeError:
            detail = f"{name} is written as an attribute, which engines cannot follow."
            self.issues.add(ReadIssueKind.INVALID_FIELD, detail, "declare it as rel.", name)
            return []

    def setting(self, name: str, field: Field) -> list[Setting]:
        kind, factor = field.parameter.quantity.definition.type, self.units.factor(field)
        value: Value[Any] | None
        if kind is str:
            value = Value(word, name) if (word := self.get(name, str)) else None
        else:
            value = self.vector(name, factor) if kind is tuple else self.number(name, factor)
        return [Setting(field.parameter, value)] if value else []

    def settings(self, *prefixes: str) -> list[Setting]:
        """One prim can be a body, a collider and more; each takes the names that are its own."""
        if not self.names.settings:
            return []
        names = (name for name in self.names.settings if name.startswith(prefixes))
        return [setting for name in names for setting in self.setting(name, FIELDS[name])]
