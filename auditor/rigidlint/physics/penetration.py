"""How deep two solids lie in each other: the shortest move that would part them."""

from collections.abc import Callable, Container
from functools import partial
from typing import Any

import manifold3d
import numpy as np

from rigidlint.physics.clouds import farthest
from rigidlint.physics.meshes import convex_hull
from rigidlint.physics.primitives import spread_directions
from rigidlint.physics.solids import Form, Solids
from rigidlint.scene import Array
from rigidlint.scene.poses import cross, unit

Support = Callable[[Array], Array]  # directions (k, 3) -> the farthest points (k, 3)

FIRST_DIRECTIONS = spread_directions(3)
PRECISION = 0.01
MAX_ROUNDS = 24
FACES_PER_ROUND = 12
MAX_TRIANGLES = 16  # of a concave mesh, the deepest candidates that are measured


def box_depths(solids: Solids, pairs: Array) -> tuple[Array, Array]:
    """How deep the pairs' oriented boxes overlap, and the 15 separating axes that were tried.

    The depth is exact for boxes, and an upper bound for the shapes inside them.
    """
    first, second = solids.edges[pairs[:, 0]].mT, solids.edges[pairs[:, 1]].mT
    one, other = unit(solids.basis[pairs[:, 0]].mT), unit(solids.basis[pairs[:, 1]].mT)
    faces = [cross(edges[:, [1, 2, 0]], edges[:, [2, 0, 1]]) for edges in (one, other)]
    crossed = cross(one[:, :, None], other[:, None]).reshape(-1, 9, 3)
    axes = unit(np.concatenate([*faces, crossed], axis=1))
    apart = solids.center[pairs[:, 1]] - solids.center[pairs[:, 0]]
    depths = np.abs(axes @ np.concatenate([first, second], axis=1).mT).sum(axis=2)
    depths -= np.abs(axes @ apart[:, :, None])[:, :, 0]
    return np.where(axes.any(axis=2), depths, np.inf).min(axis=1), axes


def line_depths(solids: Solids, pairs: Array) -> Array:
    """Another upper bound, along the line between each pair's centres. It is exact for spheres."""
    line = unit(solids.center[pairs[:, 1]] - solids.center[pairs[:, 0]])[:, None]
    gap = solids.support(pairs[:, 0], line) - solids.support(pairs[:, 1], -line)
    return np.where(line.any(axis=2), np.vecdot(gap, line), np.inf)[:, 0]


def convex_depth(first: Support, second: Support, hints: Array, floor: float) -> float:
    """Grow a hull inside the Minkowski difference until its nearest face is the true one.

    Returns 0 as soon as the depth is known to be at most `floor`.
    """
    hints = hints[hints.any(axis=1)]
    directions = np.vstack([FIRST_DIRECTIONS, hints, -hints])
    points, least, most = np.empty((0, 3)), 0.0, np.inf
    for _ in range(MAX_ROUNDS):
        found = first(directions) - second(-directions)
        most = min(most, float((found * directions).sum(axis=1).min()))
        if most <= floor:
            return 0.0
        points, triangles = convex_hull(np.vstack([points, found]))
        a, b, c = points[triangles.T]
        normals = unit(cross(b - a, c - a))
        offsets = np.where(normals.any(axis=1), (normals * a).sum(axis=1), np.inf)
        if not np.isfinite(offsets).any():
            return 0.0
        least = float(offsets.min())
        if least > floor and least >= (1 - PRECISION) * most:
            return most
        directions = normals[
            np.argsort(offsets)[: min(FACES_PER_ROUND, np.isfinite(offsets).sum())]
        ]
    return most if least > floor else 0.0


def support_of(solids: Solids, row: int) -> Support:
    if solids.form[row] in (Form.MESH, Form.BOX):
        return partial(farthest, solids.points(row))
    return lambda directions: solids.support(np.array([row]), directions)[0]


def is_convex(solids: Solids, row: int) -> bool:
    if solids.form[row] != Form.MESH or solids.is_hull(row):
        return True
    return solids.measures[row].convex


def world_surface(solids: Solids, row: int) -> tuple[Array, Array]:
    points, triangles = solids.measures[row].surface
    return solids.origin[row] + points @ solids.basis[row].T, triangles


def surface_depth(solids: Solids, convex: int, concave: int, floor: float) -> float:
    """A lower bound: parting from a surface means parting from each of its triangles."""
    points, triangles = world_surface(solids, concave)
    corners, (low, high) = points[triangles], solids.bounds
    corners = corners[((corners.max(1) > low[convex]) & (corners.min(1) < high[convex])).all(1)]
    if not len(corners):
        return 0.0
    support = support_of(solids, convex)
    normals = unit(cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    extent = (support(FIRST_DIRECTIONS) * FIRST_DIRECTIONS).sum(axis=1)
    most = (extent - (corners @ FIRST_DIRECTIONS.T).min(axis=1)).min(axis=1)
    near = np.flatnonzero(most > floor)
    for side in (normals[near], -normals[near]):
        most[near] = np.minimum(most[near], ((support(side) - corners[near, 0]) * side).sum(1))
    deepest = 0.0
    for index in np.argsort(-most)[:MAX_TRIANGLES]:
        if most[index] > max(floor, deepest * (1 + PRECISION)):
            triangle = partial(farthest, corners[index])
            deepest = max(deepest, convex_depth(support, triangle, normals[index, None], floor))
    return deepest


def as_manifold(solids: Solids, row: int, *, as_hull: bool = False) -> Any:
    """The solid itself if it is a closed mesh that is not to be its hull; otherwise its hull."""
    measures = solids.measures[row] if solids.form[row] == Form.MESH else None
    if not measures or not measures.closed or as_hull:
        points, triangles = convex_hull(solids.points(row))
    else:
        points, triangles = world_surface(solids, row)
        if measures.enclosed[0] * np.linalg.det(solids.basis[row]) < 0:
            triangles = triangles[:, ::-1]
    return manifold3d.Manifold(
        manifold3d.Mesh64(points, np.ascontiguousarray(triangles, np.uint64))
    )


def shared_thickness(solids: Solids, first: int, second: int) -> float:
    """For two concave solids: twice volume over area of what they share, at most its width."""
    if not all(solids.measures[row].is_solid for row in (first, second)):
        return 0.0
    pieces = (as_manifold(solids, first) ^ as_manifold(solids, second)).decompose()
    return max((2 * p.volume() / p.surface_area() for p in pieces if p.volume() > 0), default=0.0)


def depth(
    solids: Solids, first: int, second: int, hints: Array, floor: float, hulled: Container[int] = ()
) -> float:
    """The depth of two finite solids. A result at or below `floor` only means "not deeper".

    The `hulled` rows count as their hulls.
    """
    if solids.form[first] == solids.form[second] == Form.BOX:
        return float(box_depths(solids, np.array([[first, second]]))[0][0])
    line = unit(solids.center[second] - solids.center[first])
    supports = support_of(solids, first), support_of(solids, second)
    of_hulls = convex_depth(*supports, np.vstack([hints, line]), floor)
    if of_hulls <= floor:
        return 0.0
    match [row in hulled or is_convex(solids, row) for row in (first, second)]:
        case True, True:
            return of_hulls
        case True, False:
            return surface_depth(solids, first, second, floor)
        case False, True:
            return surface_depth(solids, second, first, floor)
    return shared_thickness(solids, first, second)
