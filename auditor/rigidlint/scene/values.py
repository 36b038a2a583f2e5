"""Values that remember how they were written, and the entities that hold them."""

from math import inf, isfinite
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeAlias, TypeVar

from msgspec import Struct

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any  # so that the graph and the rules can be imported without numpy

T = TypeVar("T")

Pose: TypeAlias = Array  # 4x4, acts on columns, in metres, with any scale or shear kept
Vector: TypeAlias = tuple[float, ...]
Topic: TypeAlias = Literal["solver", "body", "material", "joint"]


class Value(Struct, Generic[T], gc=False):
    """An amount in SI, with the field and the figure that the user wrote."""

    si: T
    field: str
    written: Any = None
    authored: bool = True
    driven: bool = False  # something sets it at run time, so this is only where it starts


class Parameter(Struct, frozen=True):
    """What a field means, and the range that its format allows."""

    quantity: str  # shared between formats, such as "iterations" or "restitution"
    topic: Topic
    low: float = -inf
    high: float = inf
    sentinels: tuple[float, ...] = ()  # legal although out of range: "unset", "unlimited"
    unit: str = ""
    default: float = 0.0  # what holds where it is left out
    engine: str = ""  # the only engine that reads it, if it is a vendor's
    tolerated: bool = False  # engines accept values out of range

    def allows(self, amount: float) -> bool:
        return amount in self.sentinels or (isfinite(amount) and self.low <= amount <= self.high)


class Setting(Struct, gc=False):
    parameter: Parameter
    value: Value[Any]  # a number, a flag or a vector


class Location(Struct, frozen=True):
    """Where something was authored. Copies of one authored thing have equal locations."""

    file: str | None = None
    line: int | None = None
    site: str = ""


class Entity(Struct, kw_only=True, eq=False):
    """Anything that a finding can be about."""

    path: str
    name: str = ""
    origin: Any = None  # the adapter's own handle, for `Scene.locate`
    settings: list[Setting] = []
    driven: bool = False  # its pose, parts or links are set at run time

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path}>"

    def setting(self, quantity: str) -> Value[Any] | None:
        return first_value(self.settings, quantity)

    def amount(self, quantity: str, default: float = 0.0) -> float:
        value = self.setting(quantity)
        return default if value is None else value.si


def path_of(entity: Entity | None) -> str | None:
    return entity.path if entity else None


def first_value(settings: list[Setting], quantity: str) -> Value[Any] | None:
    for setting in settings:
        if setting.parameter.quantity == quantity:
            return setting.value
    return None
