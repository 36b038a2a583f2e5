"""Rotations and poses, for adapters and physics alike. Leading array dimensions are batches."""

import numpy as np
from numpy.typing import ArrayLike

from rigidlint.scene.values import Array, Pose

IDENTITY: Pose = np.eye(4)
IDENTITY.flags.writeable = False
NEXT, PREVIOUS = np.array([1, 2, 0]), np.array([2, 0, 1])


def unit(vectors: ArrayLike) -> Array:
    """Scale to length 1. A zero vector stays zero."""
    array = np.asarray(vectors, dtype=float)
    length = np.sqrt(np.vecdot(array, array))[..., None]
    return array / np.where(length > 0, length, 1.0)


def cross(first: Array, second: Array) -> Array:
    """As `np.cross`, which is several times slower on the few rows of a usual asset."""
    return first[..., NEXT] * second[..., PREVIOUS] - first[..., PREVIOUS] * second[..., NEXT]


def quaternion_matrix(quaternions: ArrayLike) -> Array:
    """(..., 4) as w, x, y, z -> (..., 3, 3). A zero quaternion gives the identity."""
    parts = unit(quaternions)
    w, x, y, z = (parts[..., index] for index in range(4))
    entries = [
        *(1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
        *(2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
        *(2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
    ]
    return np.stack(entries, axis=-1).reshape(*np.shape(w), 3, 3)


def matrix_quaternion(rotation: Array) -> Array:
    """(3, 3) -> w, x, y, z, with w of 0 or more."""
    skew = (rotation - rotation.T)[[2, 0, 1], [1, 2, 0]]
    products = np.empty((4, 4))  # of each two of the four parts, times 4
    products[0, 0], products[0, 1:], products[1:, 0] = 1 + rotation.trace(), skew, skew
    products[1:, 1:] = rotation + rotation.T + (1 - rotation.trace()) * np.eye(3)
    parts = unit(products[products.diagonal().argmax()])
    return -parts if parts[0] < 0 else parts


def principal_axes(tensor: Array) -> tuple[Array, Array]:
    """Its moments, and the quaternion of their axes. One that is diagonal keeps its own."""
    if np.abs(tensor - np.diag(tensor.diagonal())).max() <= 1e-6 * tensor.trace():
        return tensor.diagonal(), np.array([1.0, 0.0, 0.0, 0.0])
    moments, axes = np.linalg.eigh(tensor)
    return moments, matrix_quaternion(axes * np.linalg.det(axes))


def axis_angle_matrix(axes: ArrayLike, angles: ArrayLike) -> Array:
    """(..., 3) and (...) -> (..., 3, 3)."""
    half = np.asarray(angles, dtype=float)[..., None] / 2
    return quaternion_matrix(np.concatenate([np.cos(half), unit(axes) * np.sin(half)], -1))


def pose(rotation: ArrayLike, position: ArrayLike) -> Pose:
    """(..., 3, 3) and (..., 3) -> (..., 4, 4)."""
    result = np.zeros((*np.shape(position)[:-1], 4, 4))
    result[..., :3, :3], result[..., :3, 3], result[..., 3, 3] = rotation, position, 1
    return result


def stacked(poses: list[Pose]) -> Array:
    return np.array(poses, dtype=float).reshape(-1, 4, 4)


def rotation_of(linear: Array) -> Array:
    """The rotation in (..., 3, 3) matrices. A mirror counts as a negative scale on every axis."""
    columns = linear * np.where(np.linalg.det(linear) < 0, -1.0, 1.0)[..., None, None]
    x = unit(columns[..., 0])
    z = unit(cross(x, columns[..., 1]))
    rotation = np.stack([x, cross(z, x), z], axis=-1)
    usable = np.abs((z * z).sum(-1) - 1) < 1e-6
    return np.where(usable[..., None, None], rotation, np.eye(3))


def apply(matrices: Array, vectors: Array) -> Array:
    """(..., 3, 3) times (..., 3)."""
    return np.einsum("...ij,...j->...i", matrices, vectors)


def turned(rotations: Array, tensors: Array) -> Array:
    """Tensors (..., 3, 3) as seen from outside the frames `rotations`."""
    return rotations @ tensors @ rotations.mT
