"""Meshes whose points form a grid."""

import numpy as np

from rigidlint.scene import Array


def grid_quads(rows: int, columns: int) -> Array:
    """(n, 4) corners of the cells of a grid whose points are numbered row by row."""
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return first + np.array([0, 1, columns + 1, columns])
