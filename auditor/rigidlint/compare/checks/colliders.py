"""Comparing collision geometry: by what it fills, so that a collider may be split or merged."""

from itertools import zip_longest

import numpy as np

from rigidlint.compare.checks.outlines import Bulk, Outlines
from rigidlint.compare.differences import Difference, Differences, point_text
from rigidlint.compare.match.alignment import UNMOVED, unmatched_planes
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.scenes import HALF_DIRECTIONS
from rigidlint.findings.wording import length, number, plural
from rigidlint.scene import Body, Entity

CONGRUENT = 0.001  # relative, on principal second moments


class ColliderComparison:
    def __init__(self, pairing: Pairing) -> None:
        self.pairing, self.tolerance = pairing, pairing.tolerances.collider
        sets, count = pairing.collider_sets
        self.before = Outlines(pairing.source, sets[0], count, pairing.alignment)
        self.after = Outlines(pairing.converted, sets[1], count, UNMOVED)
        self.both = self.before, self.after
        self.distances = np.full(count, pairing.distance)
        for collider in (c for c in pairing.source.colliders if pairing.collider_set[c] >= 0):
            self.distances[pairing.collider_set[collider]] = pairing.distance_at(collider.body)

    def run(self) -> Differences:
        before, after = self.both
        same = (
            (before.count == after.count)
            & (np.abs(before.support_extent - after.support_extent).max(axis=1) <= self.distances)
            & before.fingerprints.agree_with(after.fingerprints, self.distances)
        )
        for index in np.flatnonzero(before.count + after.count).tolist():
            if (not same[index] and (changed := self.changed_shape(index))) or (
                before.fingerprints.mesh_spread[index]
                and (changed := self.changed_approximation(index))
            ):
                yield changed

    def subjects(self, index: int) -> tuple[Entity | None, Entity | None]:
        ours, theirs = ([c.body or c for c in side.colliders(index)] for side in self.both)
        match = (
            self.pairing.number.get(first)
            if isinstance(first := (ours or theirs)[0], Body)
            else None
        )
        leads = self.pairing.leads(match) if match is not None and match >= 0 else (None, None)
        return next(iter(ours), leads[0]), next(iter(theirs), leads[1])

    def changed_shape(self, index: int) -> Difference | None:
        counts = [int(side.count[index]) for side in self.both]
        hulls = any("hull" in side.approximations(index) for side in self.both)
        ours, theirs = (s.bulk(index, as_hull=hulls and counts[0] == counts[1]) for s in self.both)
        if all(counts) and self.is_close(ours.volume, theirs.volume):
            return self.changed_outline(index, ours, theirs)
        if counts[0] != counts[1] and ours.volume and theirs.volume:
            filled = [side.union_volume(index) for side in self.both]
            if self.is_close(*filled):
                return self.changed_outline(index, ours._replace(volume=0), ours)
        before, after = (
            f"{number(bulk.volume)} m³ in {plural(count, 'collider')}"
            for bulk, count in zip((ours, theirs), counts)
        )
        subjects, lost = (
            self.subjects(index),
            counts[1] < counts[0] and theirs.volume <= ours.volume,
        )
        rule = "collider-lost" if lost else "collider-changed"
        if not all(subjects) and any(isinstance(subject, Body) for subject in subjects):
            rule = "body-lost" if lost else "body-added"
        return Difference(rule, "geometry", *subjects, (before, after))

    def is_close(self, before: float, after: float) -> bool:
        return abs(before - after) <= self.tolerance * before

    def changed_outline(self, index: int, ours: Bulk, theirs: Bulk) -> Difference | None:
        """For sets of one volume: whether one has moved, or has another shape."""
        subjects, distance = self.subjects(index), self.distances[index]
        support_extent = [
            side.support_extent[index].reshape(2, len(HALF_DIRECTIONS)) for side in self.both
        ]
        widths, middles = (
            [r[0] + r[1] for r in support_extent],
            [(r[0] - r[1]) / 2 for r in support_extent],
        )
        stretch, shift = np.abs(widths[1] - widths[0]).max(), np.abs(middles[1] - middles[0]).max()
        drift = float(np.linalg.norm(theirs.centroid - ours.centroid))
        allowed, moved = self.tolerance * widths[0].max(), shift - stretch / 2
        growth = np.abs(theirs.moments / ours.moments - 1).max()
        if congruent := ours.volume and growth <= CONGRUENT:
            moved = max(shift + (stretch - growth * widths[0].max()) / 2, drift)
        places = point_text(ours.centroid), point_text(theirs.centroid)
        if moved > distance and (congruent or stretch <= allowed):
            verb = "It moved" if drift > distance else "It turned, and its surface moved"
            note = f"{verb} by {length(moved)}."
            return Difference("pose-changed", "middle", *subjects, places, note=note)
        if stretch > allowed:
            worst = int(np.abs(widths[1] - widths[0]).argmax())
            values = length(widths[0][worst]), length(widths[1][worst])
            label = f"width along {number(HALF_DIRECTIONS[worst], 2)}"
            return Difference("collider-changed", "width", *subjects, values, label=label)
        if drift > allowed:
            return Difference("collider-changed", "centroid", *subjects, places)
        return None

    def changed_approximation(self, index: int) -> Difference | None:
        ours, theirs = (side.approximations(index) for side in self.both)
        harmless = ours | theirs <= {"triangles", "hull"}
        if ours == theirs or not theirs or (harmless and not self.before.is_concave(index)):
            return None
        values = ", ".join(sorted(ours)), ", ".join(sorted(theirs))
        found = Difference("collider-changed", "approximation", *self.subjects(index), values)
        found.once = True
        if not all(side.dialect.states_approximation for side in self.pairing.scenes):
            found.severity = "info"
        elif ("hull" in ours) == ("hull" in theirs) or not self.before.is_concave(index):
            found.severity = "warning"  # the hollows that it has stay as they are
        return found


def compare_colliders(pairing: Pairing) -> Differences:
    yield from ColliderComparison(pairing).run()
    lost, added = unmatched_planes(*pairing.scenes, pairing.alignment, pairing.distance)
    for ours, theirs in zip_longest(lost, added):
        values = str(ours or "none"), str(theirs or "none")
        rule = (
            "pose-changed" if ours and theirs else "collider-lost" if ours else "collider-changed"
        )
        yield Difference(
            rule,
            "plane",
            ours.collider if ours else None,
            theirs.collider if theirs else None,
            values,
        )
