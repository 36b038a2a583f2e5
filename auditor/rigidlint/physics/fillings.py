"""The integrals of a collider whose mass does not fill it evenly."""

import numpy as np

from rigidlint.physics.meshes import Integrals, triangulate
from rigidlint.physics.primitives import box_integrals, round_integrals
from rigidlint.physics.solids import Form, Solids
from rigidlint.scene import Array, Filling
from rigidlint.scene.poses import cross, turned

SKIN = 1e-6  # of a primitive's size: a shell is what so thin a layer adds


def primitive_shell(solids: Solids, row: int) -> Integrals:
    """With its area in place of its volume."""
    scale = np.linalg.norm(solids.basis[row], axis=0)
    size, is_capped = solids.size[row] * scale, solids.form[row] == Form.CAPPED
    skin = SKIN * size.max()
    sizes = np.array([size, size + skin * np.array([1, 1, not is_capped])])
    if solids.form[row] == Form.BOX:
        volumes, _, moments = box_integrals(sizes)
    else:
        volumes, _, moments = round_integrals(sizes, np.full(2, is_capped))
    moment = turned(solids.basis[row] / scale, np.diag(moments[1] - moments[0]) / skin)
    return float(volumes[1] - volumes[0]) / skin, solids.origin[row], moment


def corner_moment(corners: Array, weights: Array) -> Array:
    """The weighted sum of what gives a simplex its second moment. `corners` are (3, t, 3)."""
    return np.sum([(v.T * weights) @ v for v in (*corners, corners.sum(axis=0))], axis=0)


def mesh_integrals(corners: Array, *, as_shell: bool) -> Integrals:
    """Of its surface, or else of the fan of its faces. `corners` are (3, triangles, 3)."""
    normals = cross(corners[1] - corners[0], corners[2] - corners[0])
    areas, middles = np.linalg.norm(normals, axis=1) / 2, corners.mean(axis=0)
    center = areas @ middles / areas.sum()
    if as_shell:
        return float(areas.sum()), center, corner_moment(corners - center, areas) / 12
    volumes = np.abs(np.vecdot(middles - center, normals))
    center = volumes @ (0.75 * middles + 0.25 * center) / volumes.sum()
    volumes = np.abs(np.vecdot(middles - center, normals)) / 6
    return float(volumes.sum()), center, corner_moment(corners - center, volumes) / 20


def filled_integrals(solids: Solids, row: int, filling: Filling) -> Integrals:
    """As `Solids.integrals`, for one row."""
    if filling == "none" or not solids.finite[row]:
        return 0.0, solids.origin[row], np.zeros((3, 3))
    if solids.form[row] == Form.MESH and filling in ("shell", "fan"):
        faces = solids.measures[row].mesh.load()
        points = solids.origin[row] + faces.points @ solids.basis[row].T
        return mesh_integrals(points[triangulate(faces).T], as_shell=filling == "shell")
    if filling == "shell":
        return primitive_shell(solids, row)
    volume, centroid, moment = solids.integrals(np.array([row]), [filling == "hull"])
    return float(volume[0]), centroid[0], moment[0]
