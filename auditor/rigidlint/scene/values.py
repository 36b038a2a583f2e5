"""Values that remember how they were written, and the entities that hold them."""

from typing import TYPE_CHECKING, Any, Generic, TypeAlias, TypeVar

from msgspec import Struct

from rigidlint.scene.quantities import Parameter, Quantity

if TYPE_CHECKING:
    from numpy.typing import NDArray

    Array: TypeAlias = NDArray[Any]
else:
    Array = Any  # so that the graph and the rules can be imported without numpy

T = TypeVar("T")

Pose: TypeAlias = Array  # 4x4, acts on columns, in metres, with any scale or shear kept
Vector: TypeAlias = tuple[float, ...]


class Value(Struct, Generic[T], gc=False):
    """An amount in SI, with the field and the figure that the user wrote."""

    si: T
    field: str
    written: Any = None
    authored: bool = True
    driven: bool = False  # something sets it at run time, so this is only where it starts
    unit: float = 1.0  # what 1 is in SI, as it is written


class Setting(Struct, gc=False):
    parameter: Parameter
    value: Value[Any]  # a number, a flag, a word or a vector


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
    idle: tuple[Setting, ...] = ()  # settings that have no effect, as the file was read
    driven: bool = False  # its pose, parts or links are set at run time

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.path}>"

    def setting(self, quantity: Quantity) -> Value[Any] | None:
        return first_value(self.settings, quantity)

    def amount(self, quantity: Quantity) -> Any:
        """The quantity in SI, or its default if it is not stated."""
        value = self.setting(quantity)
        return quantity.definition.default if value is None else value.si

    def terms(self, quantity: Quantity, count: int) -> Vector:
        """The first figures of a list whose trailing zeros are left out."""
        return (*self.amount(quantity), *(0.0,) * count)[:count]


def path_of(entity: Entity | None) -> str | None:
    return entity.path if entity else None


def first_value(settings: list[Setting], quantity: Quantity) -> Value[Any] | None:
    for setting in settings:
        if setting.parameter.quantity == quantity:
            return setting.value
    return None
