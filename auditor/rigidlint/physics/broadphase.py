"""Finding the boxes that intersect, in time near-linear in their number."""

from collections.abc import Iterator

import numpy as np

from rigidlint.scene import Array

BITS = np.arange(20)
TEAM = 4  # the dimension after X, Y, Z and the lane
CHUNK = 16_000  # pairs handled at a time, which bounds memory when everything intersects


def morton_order(points: Array) -> Array:
    """An order that keeps neighbours together. Ranks stand in for far-flung coordinates."""
    codes = np.zeros(len(points), np.int64)
    for axis in range(3):
        distinct, rank = np.unique(points[:, axis], return_inverse=True)
        cell = (rank << 20) // len(distinct)
        codes |= ((cell[:, None] >> BITS & 1) << (3 * BITS + axis)).sum(axis=1)
    return np.argsort(codes, kind="stable")


def intersecting_pairs(
    low: Array,
    high: Array,
    wanted: Array | None = None,
    *,
    lanes: Array | None = None,
    teams: Array | None = None,
) -> Iterator[Array]:
    """Chunks (k, 2) of index pairs whose boxes (n, 3) touch, each pair once.

    Only pairs with a `wanted` member are given. The caller may clear entries between chunks.
    None is given from two `lanes` or from one of the `teams`, which `crowds` makes.
    """
    if len(low) < 2:
        return
    order = morton_order(low + high)
    if lanes is not None and teams is not None:
        order = order[np.lexsort((teams[order], np.nan_to_num(lanes[order], nan=-1)))]
        # They become two more dimensions of the boxes.
        low = np.column_stack([low, np.nan_to_num(lanes, nan=-np.inf), teams])
        high = np.column_stack([high, np.nan_to_num(lanes, nan=np.inf), teams])
    depth = (len(low) - 1).bit_length()
    padding = np.full((low.shape[1], 2**depth - len(low)), np.inf)
    lows, highs = [np.hstack([low[order].T, padding])], [np.hstack([high[order].T, -padding])]
    for _ in range(depth):
        lows.append(np.minimum(lows[-1][:, ::2], lows[-1][:, 1::2]))
        highs.append(np.maximum(highs[-1][:, ::2], highs[-1][:, 1::2]))

    def wanted_levels() -> list[Array]:
        leaves = np.zeros(2**depth, bool)
        leaves[: len(low)] = True if wanted is None else wanted[order]
        return [leaves.reshape(-1, 2**level).max(axis=1) for level in range(depth + 1)]

    live = wanted_levels()
    stack = [(depth, np.zeros(1, int), np.zeros(1, int))]
    while stack:
        level, first, second = stack.pop()
        level -= 1
        first = (2 * first[:, None] + [0, 0, 1, 1]).ravel()
        second = (2 * second[:, None] + [0, 1, 0, 1]).ravel()
        keep = (first <= second if level else first < second) & (
            live[level][first] | live[level][second]
        )
        for least, most in zip(lows[level][TEAM:], highs[level][TEAM:]):
            is_one = (least[first] == most[second]) & (least[second] == most[first])
            keep &= ~is_one | (least[first] < 0)
        for bottom, top in zip(lows[level][:TEAM], highs[level][:TEAM]):
            first, second = first[keep], second[keep]
            keep = (bottom[first] <= top[second]) & (bottom[second] <= top[first])
        first, second = first[keep], second[keep]
        if level:
            starts = range(0, len(first), CHUNK // 4)
            stack += [
                (level, first[s : s + CHUNK // 4], second[s : s + CHUNK // 4]) for s in starts
            ]
        elif len(first):
            yield np.sort(np.stack([order[first], order[second]], axis=1), axis=1)
            live = wanted_levels()
