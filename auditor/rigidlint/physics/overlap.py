"""Colliders that start inside each other although they may collide."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from rigidlint.physics.arrays import SceneArrays
from rigidlint.physics.broadphase import intersecting_pairs
from rigidlint.physics.contacts import Contacts, world_of
from rigidlint.physics.crowds import LEAST_CROWD, lanes_of, teams_of
from rigidlint.physics.graph import Node
from rigidlint.physics.penetration import box_depths, depth, line_depths
from rigidlint.physics.solids import Form
from rigidlint.scene import TRIANGLES, Array, Collider, Engines, Quantity, Trait, World

# A heap of n bodies on one spot has n² overlaps; a few per body say all there is to say.
MAX_OVERLAPS_PER_BODY = 4
WHOLLY = 0.9  # of their thickness: two panels that are this deep in each other stand on one spot


class Overlap(NamedTuple):
    first: Collider  # belongs to a body that can move
    second: Collider
    depth: float
    engines: Engines  # those in which they may touch; none if no engine's traits are known


def takes_part(collider: Collider) -> bool:
    running = not (world := world_of(collider)) or bool(world.amount(Quantity.ENABLED))
    return (
        running
        and collider.enabled
        and collider.listed
        and not collider.is_template
        and (collider.body is None or collider.body.posed)
    )


class OverlapSearch:
    def __init__(self, arrays: SceneArrays, least_depth: float, least_share: float) -> None:
        self.arrays, self.solids, self.colliders = arrays, arrays.solids, arrays.scene.colliders
        self.least_depth, self.least_share = least_depth, least_share
        self.active = np.array([takes_part(collider) for collider in self.colliders], bool)
        self.moving = np.array([arrays.graph.moves(c.body) for c in self.colliders], bool)
        # Flat ground has no size of its own: the other shape is the smaller one.
        self.size = np.where(
            self.solids.has_volume, self.solids.extents.max(axis=1, initial=0), np.inf
        )
        self.thickness = np.where(self.solids.has_volume, self.solids.extents.min(axis=1), np.inf)
        skins: dict[World | None, float] = {
            world: world.amount(Quantity.CONTACT_THICKNESS) for world in arrays.scene.worlds
        }
        self.skin = np.array([skins.get(world_of(c), 0.0) for c in self.colliders])
        self.counts: Counter[Node] = Counter()
        # By a body's row: it has an overlap, and more were passed over. The last is scenery.
        self.is_in_heap = np.zeros(len(arrays.scene.bodies) + 1, bool)
        self.found: dict[frozenset[Node | Collider], Overlap] = {}

    @cached_property
    def contacts(self) -> list[Contacts]:
        engines = self.arrays.scene.engines or [None]
        return [Contacts(self.arrays, engine, minds_caveats=True) for engine in engines]

    def floor(self, pairs: Array) -> Array:
        by_size = self.least_share * self.size[pairs].min(axis=1)
        by_thickness = WHOLLY * self.thickness[pairs].max(axis=1)
        allowed = np.maximum(self.least_depth, np.minimum(by_size, by_thickness))
        return allowed + np.fmax(self.skin[pairs].max(axis=1), 0)

    def run(self) -> list[Overlap]:
        rows = np.flatnonzero(self.active & self.solids.finite)
        low, high = (corner[rows] for corner in self.solids.bounds)
        wanted, owners = self.moving[rows], self.arrays.owners
        margin, crowds = self.least_depth / 2, {}
        if (filters := self.arrays.scene.filters) and len(rows) >= LEAST_CROWD:
            own = [self.colliders[row] for row in rows]
            crowds = {
                "lanes": lanes_of(own, self.contacts),
                "teams": teams_of(own, self.contacts, filters),
            }
        for chunk in intersecting_pairs(low + margin, high - margin, wanted, **crowds):
            pairs = rows[chunk]
            self.measure(pairs[owners[pairs[:, 0]] != owners[pairs[:, 1]]])
            wanted &= ~self.is_in_heap[owners[rows]]
        for plane in np.flatnonzero(self.active & (self.solids.form == Form.PLANE)):
            self.measure_plane(int(plane), rows[self.moving[rows]])
        row = self.arrays.row
        return sorted(self.found.values(), key=lambda hit: (row[hit.first], row[hit.second]))

    def candidates(self, pairs: Array) -> Iterator[tuple[int, Collider, Collider]]:
        owners = self.arrays.owners
        for index, (one, other) in enumerate(pairs.tolist()):
            if not self.moving[one]:
                one, other = other, one
            first, second = self.colliders[one], self.colliders[other]
            counts = self.counts[first.body], self.counts[second.body] if self.moving[other] else 0
            if max(counts) >= MAX_OVERLAPS_PER_BODY and min(counts) > 0:
                self.is_in_heap[owners[one]] = self.is_in_heap[owners[other]] = True
            elif self.key(first, second) not in self.found and any(
                contacts.allowed(first, second) for contacts in self.contacts
            ):
                yield index, first, second

    def measure(self, pairs: Array) -> None:
        (most, axes), floor = box_depths(self.solids, pairs), self.floor(pairs)
        close = most > floor
        plain = close & (self.solids.form[pairs] != Form.MESH).all(axis=1)  # meshes cost too much
        close[plain] = line_depths(self.solids, pairs[plain]) > floor[plain]
        pairs, axes, floor = pairs[close], axes[close], floor[close]
        for index, first, second in self.candidates(pairs):
            one, other = pairs[index]
            measured = partial(depth, self.solids, one, other, axes[index], floor[index])
            if (found := measured()) > floor[index]:
                self.record(first, second, found)
            elif (
                self.hulled.intersection(pairs[index])
                and (found := measured(self.hulled)) > floor[index]
            ):
                self.record(first, second, found, Trait.HULLS_MOVING_MESHES)

    @cached_property
    def hulled(self) -> set[int]:
        """The rows of the triangle meshes that some engine turns into their hulls."""
        rows = (
            self.solids.measures
            if self.arrays.scene.engines_with(Trait.HULLS_MOVING_MESHES)
            else ()
        )
        return {
            row for row in rows if self.moving[row] and self.solids.approximation[row] in TRIANGLES
        }

    def measure_plane(self, plane: int, rows: Array) -> None:
        solids = self.solids
        normal = solids.plane_normal(plane)
        most = np.abs(normal @ solids.edges[rows]).sum(axis=1)
        rows = rows[most - (solids.center[rows] - solids.origin[plane]) @ normal > self.least_depth]
        depths = (solids.origin[plane] - solids.support(rows, -normal[None])[:, 0]) @ normal
        pairs = np.stack([rows, np.full_like(rows, plane)], axis=1)
        deep = depths > self.floor(pairs)
        for index, first, second in self.candidates(pairs[deep]):
            self.record(first, second, float(depths[deep][index]))

    @staticmethod
    def key(first: Collider, second: Collider) -> frozenset[Node | Collider]:
        return frozenset((first.body or first, second.body or second))

    def record(
        self, first: Collider, second: Collider, found: float, only_with: Trait | None = None
    ) -> None:
        allowing = (c.engine for c in self.contacts if c.engine and c.allowed(first, second))
        engines = tuple(engine for engine in allowing if not only_with or only_with in engine)
        if engines or not only_with:
            self.found[self.key(first, second)] = Overlap(first, second, found, engines)
        self.counts.update([first.body, second.body])
