"""What a run recorded, and what a trial has measured where it did not hold."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct

from rigidlint.scene import Array, Axis, Entity
from rigidlint.scene.setups import Setup


class Recording(Struct):
    """A row for each sample. The first is from before the first step."""

    setup: Setup
    times: Array
    corners: Array  # (samples, bodies, 8, 3) of the bodies' outlines
    positions: Array  # (samples, axes)
    gaps: Array  # (samples, joints): between the two frames, in metres
    motions: Array  # (samples, bodies, 4, 4): how each body has moved from its pose in the scene
    divergence: tuple[Entity, float] | None

    @property
    def centers(self) -> Array:
        return self.corners.mean(axis=2)


class Failure(NamedTuple):
    kind: str  # one of those that its rule has words for
    entity: Entity
    time: float = 0.0
    figure: float = 0.0  # in SI
    expected: float = 0.0
    axis: Axis | None = None  # whose unit the figures have; without one they are lengths
    words: str = ""
    run: Recording | None = None  # the one that shows it


Failures = Iterator[Failure]


def blown_up(run: Recording, circumstance: str) -> Failures:
    """The failure of a run that has diverged, and so shows nothing else."""
    if run.divergence:
        yield Failure("diverged", *run.divergence, words=circumstance, run=run)
