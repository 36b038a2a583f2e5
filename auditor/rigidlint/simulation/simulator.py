"""What the trials ask of an engine."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from rigidlint.scene import Array, Axis, Body, Engine, Entity, Joint
from rigidlint.scene.setups import Setup

if TYPE_CHECKING:
    from rigidlint.physics import Physics


class Refusal(NamedTuple):
    entity: Entity
    words: str  # the engine's own


class Built(NamedTuple):
    """What an engine has made of a scene."""

    refusals: list[Refusal]
    masses: Mapping[Body, float | None]  # None for a body that it did not make
    freedoms: Mapping[Joint, int]  # of those joints for which it tells
    can_run: bool = True


class Simulator:
    """One scene in one engine. Each run begins with `start`, as if there had been none before."""

    engine: Engine
    is_rebuilt = False

    def __init__(self, physics: "Physics") -> None:
        self.physics, self.scene = physics, physics.scene
        self.left_out: list[str] = []  # in words
        self.untracked: set[Entity] = set()  # the bodies and joints that it lacks or cannot follow

    def load(self) -> Built:
        raise NotImplementedError

    def start(self, setup: Setup) -> None:
        raise NotImplementedError

    def advance(self, seconds: float) -> float:
        """Gives the time that it has then reached, in whole steps of its own."""
        raise NotImplementedError

    def motions(self) -> Array:
        """(bodies, 4, 4): how each body has moved from its pose in the scene."""
        raise NotImplementedError

    def travels(self) -> Mapping[Axis, float]:
        """How far axes are from that pose. Those that it leaves out follow from `motions`."""
        return {}

    def divergence(self) -> tuple[Entity, float] | None:
        """Where and when this run has diverged, if the engine says so."""
        return None

    def close(self) -> None:
        """Releases the scene."""
