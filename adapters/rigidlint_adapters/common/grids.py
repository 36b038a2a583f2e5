"""Meshes whose points form a grid."""

import numpy as np

from rigidlint.scene import Array, Faces, HeightField


def grid_quads(rows: int, columns: int) -> Array:
    """(n, 4) corners of the cells of a grid whose points are numbered row by row."""
    first = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return first + np.array([0, 1, columns + 1, columns])


def solid_ground(field: HeightField) -> Faces:
    """A height field's surface, closed by walls and a bottom."""
    # A further ring of points at the bottom turns the walls into cells of the same grid.
    heights = np.pad(field.heights, 1, constant_values=-field.depth)
    rows, columns = heights.shape
    x, y = (
        np.pad(np.linspace(-half, half, count - 2), 1, "edge")
        for half, count in zip(field.half_sides, (columns, rows))
    )
    points = np.dstack([*np.meshgrid(x, y), heights]).reshape(-1, 3)
    grid = np.arange(len(points)).reshape(rows, columns)
    rim = np.concatenate([grid[0, :-1], grid[:-1, -1], grid[-1, :0:-1], grid[:0:-1, 0]])
    bottom = np.stack([np.full(len(rim), len(points)), np.roll(rim, -1), rim], axis=1)
    triangles = np.vstack([grid_quads(rows, columns)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3), bottom])
    points = np.vstack([points, (0, 0, -field.depth)])
    return Faces(points, np.full(len(triangles), 3), triangles.ravel())
