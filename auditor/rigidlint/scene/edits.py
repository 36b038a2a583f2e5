"""Changes to what a file says, and the contract by which its adapter carries them out."""

from collections.abc import Callable, Hashable, Sequence
from struct import pack, unpack
from typing import Any, Literal, TypeAlias

from msgspec import Struct

from rigidlint.scene.bodies import Approximation, Body, Collider, World
from rigidlint.scene.joints import Axis, Joint
from rigidlint.scene.values import Array, Entity, Setting, Value, Vector

# "rename" and "retype" keep the value. "add" and "drop" are for a list, such as that of schemas.
Action: TypeAlias = Literal["set", "remove", "rename", "retype", "add", "drop"]
DIGITS = 7  # as many as a float32 holds


class CannotEditError(Exception):
    """The message says why not, in plain words."""


class Edit(Struct, eq=False):
    """In the format's own terms and units. With no field, it is about the entity itself."""

    entity: Entity
    field: str
    new: Any = None
    old: Any = None
    action: Action = "set"


class Repair(Struct, eq=False):
    """It is safe if it is the one right answer, and otherwise says what it assumed."""

    edits: Sequence[Edit]
    assumption: str | None = None


class Scope(Struct, frozen=True):
    """Where an edit may go."""

    may_write: Callable[[str], str | None]  # gives the reason why a file is not to be written
    is_shared: bool = False  # other objects have the same authored value, and are to keep it
    is_for_variant: bool = False  # the same object is to keep it in other variants


class Change(Struct, eq=False):
    """An edit that has found its file. Only its adapter looks into `target`."""

    file: str  # a real path
    site: Hashable  # the same for the edits of one authored object
    target: Any
    edit: Edit


def rounded(amount: Any, digits: int = DIGITS) -> Any:
    """A number or a vector as it is to be written, without what rounding left of a zero."""
    if isinstance(amount, bool | int | str):
        return amount
    if isinstance(amount, float):
        return float(f"{amount:.{digits}g}") + 0.0
    least = max(map(abs, amount), default=0) * 10**-digits
    return tuple(rounded(float(part), digits) if abs(part) > least else 0.0 for part in amount)


def is_single_precision(figure: float) -> bool:
    return abs(figure) < 1e38 and unpack("f", pack("f", figure))[0] == figure


def set_value(entity: Entity, value: Value[Any], si: Any, *others: Value[Any] | None) -> Edit:
    """Gives a value another amount, in the unit in which it was written.

    One that is its own or another's but for the sign keeps all its digits.
    """
    sources = (v for v in (value, *others) if v and isinstance(v.si, float))
    source = next((v for v in sources if isinstance(si, float) and abs(v.si) == abs(si)), None)
    is_exact = source and not is_single_precision(
        source.si if source.written is None else source.written
    )
    if value.unit != 1:
        si = si / value.unit if isinstance(si, float | int) else [x / value.unit for x in si]
    old = value.si if value.written is None else value.written
    return Edit(
        entity,
        value.field,
        rounded(si, 15 if is_exact else DIGITS),
        old if value.authored else None,
    )


class Editor:
    """Each format has one. Amounts are in SI, and it gives no edits for what it cannot write."""

    def mass(
        self,
        owner: Body | Collider,
        mass: float | None = None,
        center: Vector | None = None,
        inertia: Array | None = None,
    ) -> list[Edit]:
        """The centre and the tensor are in the owner's own frame. None leaves one as it is."""
        return []

    def setting(self, entity: Entity, setting: Setting, amount: Any) -> list[Edit]:
        return [set_value(entity, setting.value, amount)]

    def limits(self, joint: Joint, axis: Axis, lower: float, upper: float) -> list[Edit]:
        ends = zip((axis.lower, axis.upper), (lower, upper))
        return [
            set_value(joint, limit, amount, axis.lower, axis.upper)
            for limit, amount in ends
            if limit and limit.si != amount
        ]

    def gravity(self, world: World, gravity: Vector) -> list[Edit]:
        return [set_value(world, world.gravity, gravity)]

    def approximation(self, collider: Collider, approximation: Approximation) -> list[Edit]:
        return []

    def removal(self, entity: Entity) -> list[Edit]:
        """Of a collider or an articulation's root."""
        return []

    def frame(self, joint: Joint, side: int, position: Vector, rotation: Array) -> list[Edit]:
        """One of a joint's frames, seen from the base of that attachment."""
        return []

    def reversal(self, joint: Joint) -> list[Edit]:
        """Swaps a joint's sides, and keeps what its limits and targets mean."""
        return []

    def place(self, edit: Edit, scope: Scope) -> Change:
        """Raises `CannotEditError`."""
        raise CannotEditError("this format cannot be written")

    def rewritten(self, file: str, changes: Sequence[Change]) -> bytes:
        """All of a file, with these changes in it. Raises `CannotEditError`."""
        raise NotImplementedError
