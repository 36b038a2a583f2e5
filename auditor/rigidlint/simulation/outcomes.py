"""What a trial has measured where it did not hold."""

from collections.abc import Iterator
from typing import NamedTuple

from rigidlint.scene import Axis, Entity


class Failure(NamedTuple):
    kind: str  # one of those that its rule has words for
    entity: Entity
    time: float = 0.0
    figure: float = 0.0  # in SI
    expected: float = 0.0
    axis: Axis | None = None  # whose unit the figures have; without one they are lengths
    words: str = ""


Failures = Iterator[Failure]
