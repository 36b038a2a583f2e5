"""What a format means, as data, so that no rule has to ask which format it has."""

from typing import Literal

from msgspec import Struct


class Dialect(Struct, frozen=True, kw_only=True):
    name: str
    # "unset": derive the mass instead. "massless": a frame, which must be welded to some mass.
    zero_mass: Literal["unset", "invalid", "massless"] = "invalid"
    relative_masses: bool = False  # masses need only be right in proportion
    constant_inertia: bool = False  # an omitted inertia or centre ignores the body's shape
    gravity_follows_up: bool = False
    needs_length_unit: bool = False  # the fallback unit is not the metre
    needs_convex: bool = False  # engines cannot move a plain triangle mesh
    joins_world: bool = True  # every engine accepts a joint with one body
    reversed_slider_is_free: bool = False
    full_turn_is_free: bool = False  # hinge limits cannot pass half a turn each way
    states_base: bool = True  # says whether a mechanism is fixed to the world
    has_kinematic: bool = False
    quantities: frozenset[str] = frozenset()  # the settings and joint kinds it has a place for

    @property
    def derives_mass(self) -> bool:
        return self.zero_mass == "unset"
