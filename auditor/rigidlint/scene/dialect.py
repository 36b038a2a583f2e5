"""What a format means, as data, so that no rule has to ask which format it has."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Literal

from msgspec import Struct

from rigidlint.scene.engines import Engines
from rigidlint.scene.quantities import Parameter, Quantity


class Remedies(Struct, frozen=True, kw_only=True):
    """Hints that a format can put in its own words."""

    convex_mesh: str = "choose a convex approximation for it."
    state_inertia: str = "give each body an inertia."
    engines_agree: str = "make them agree."


class Dialect(Struct, frozen=True, kw_only=True, eq=False, dict=True):
    name: str
    # "unset": derive the mass instead. "massless": a frame, which must be welded to some mass.
    zero_mass: Literal["unset", "invalid", "massless"] = "invalid"
    relative_masses: bool = False  # masses need only be right in proportion
    constant_inertia: bool = False  # an omitted inertia or centre ignores the body's shape
    gravity_follows_up: bool = False
    needs_length_unit: bool = False  # the fallback unit is not the metre
    joins_world: bool = True  # every engine accepts a joint with one body
    free_when_reversed: tuple[str, ...] = ()  # the motions that a lower limit above the upper frees
    full_turn_is_free: bool = False  # hinge limits cannot pass half a turn each way
    signs_disputed: bool = False  # its engines disagree on which way a joint counts
    states_base: bool = True  # says whether a mechanism is fixed to the world
    states_approximation: bool = True  # says whether a mesh collides as it is, or as its hull
    has_start_pose: bool = True  # or else a pose with every joint at zero only stands in for one
    collides_by_default: bool = False  # a shape that touches nothing was made so on purpose
    has_kinematic: bool = False
    engines: Engines = ()  # those that read it, as far as their traits are known
    # The tables that the adapter reads by. What the format can express follows from them.
    fields: Collection[tuple[str, Parameter]] = ()
    joint_kinds: Collection[str] = ()
    remedies: Remedies = Remedies()

    @property
    def derives_mass(self) -> bool:
        return self.zero_mass == "unset"

    @cached_property
    def fields_by_quantity(self) -> Mapping[Quantity, list[tuple[str, Parameter]]]:
        found = defaultdict(list)
        for name, parameter in self.fields:
            found[parameter.quantity].append((name, parameter))
        return dict(found)

    def field_for(self, quantity: Quantity, joint_kind: str | None = None) -> str | None:
        """The field in which the format states a quantity, or None if it has no place for it."""
        fitting = (
            name
            for name, parameter in self.fields_by_quantity.get(quantity, ())
            if joint_kind is None or parameter.joint_kind in (None, joint_kind)
        )
        return next(fitting, None)
