"""What a comparison lists besides its findings."""

from msgspec import Struct


class ContactChange(Struct, frozen=True):
    """Two bodies or pieces of scenery, by their converted paths, that only one scene lets touch."""

    first: str
    second: str
    now: str  # "allowed" or "filtered"
    can_meet: bool
    depth: float | None  # by which they overlap at the start, in metres
    engines: tuple[str, ...] | None = None  # those that it holds for, where that is not all
