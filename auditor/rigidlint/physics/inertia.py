"""Whether stated inertia tensors could belong to a solid."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal

import numpy as np

from rigidlint.physics.mass_properties import stated_tensors
from rigidlint.scene import Array, Inertial, Vector

Flaw = Literal["not finite", "asymmetric", "not positive", "triangle"]
THICKNESS = 0.01  # keeps a repaired tensor clear of a flat plate's, which rounding could break


def conflicting_tensors(inertials: Sequence[Inertial], tolerance: float) -> list[int]:
    """The indices of those whose two statements of their inertia differ."""
    others = np.reshape([p.other_inertia.si for p in inertials if p.other_inertia], (-1, 3, 3))
    gap = np.linalg.norm(stated_tensors(inertials) - others, axis=(1, 2))
    return np.flatnonzero(gap > tolerance * np.linalg.norm(others, axis=(1, 2))).tolist()


def flawed_tensors(
    inertials: Sequence[Inertial], tolerance: float
) -> Iterator[tuple[int, Flaw, Vector]]:
    """The index, flaw and rising principal moments of each impossible tensor."""
    tensors = np.reshape([part.inertia.si for part in inertials if part.inertia], (-1, 3, 3))
    return flaws_among(tensors, tolerance)


def flaws_among(tensors: Array, tolerance: float) -> Iterator[tuple[int, Flaw, Vector]]:
    finite = np.isfinite(tensors).all(axis=(1, 2))
    tensors[~finite] = 0
    moments = np.linalg.eigvalsh(tensors)
    slack = tolerance * np.abs(moments).sum(axis=1)
    flaws: dict[Flaw, Any] = {
        "not finite": ~finite,
        "asymmetric": np.abs(tensors - tensors.mT).max(axis=(1, 2)) > slack,
        "not positive": moments[:, 0] <= 0,
        "triangle": moments[:, 2] - moments[:, 1] - moments[:, 0] > slack,
    }
    for index in np.flatnonzero(np.any(list(flaws.values()), axis=0)):
        flaw = next(flaw for flaw, holds in flaws.items() if holds[index])
        yield int(index), flaw, tuple(moments[index].tolist())


def nearest_solid(inertial: Inertial) -> Array | None:
    """An impossible tensor with its largest moment cut, and without its products if need be."""
    (tensor,) = stated_tensors([inertial])
    for kept in (tensor, np.diag(tensor.diagonal())) if np.isfinite(tensor).all() else ():
        moments, axes = np.linalg.eigh((kept + kept.T) / 2)
        if moments[0] > 0:
            moments[2] = min(moments[2], moments[1] + moments[0] * (1 - THICKNESS))
            return axes * moments @ axes.T
    return None
