"""Comparing mass, centre and inertia. Each may follow from a change of the one before."""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace

from rigidlint.compare.checks.explained import Explained
from rigidlint.compare.differences import (
    MASS_RATIOS,
    Difference,
    Differences,
    field_of,
    known_ratio,
    point_text,
)
from rigidlint.compare.match.pairing import Pairing
from rigidlint.compare.match.scenes import GroupedScene
from rigidlint.findings.wording import length, number, plural
from rigidlint.physics.mass_properties import MassTable, combine, prefer, stated_properties
from rigidlint.scene import Array, Body, Inertial, Value
from rigidlint.scene.poses import turned


def authors(bodies: Sequence[Body], name: str) -> Value[object] | None:
    """The first authored mass, centre or inertia among these bodies and their colliders."""
    for body in bodies:
        for part in (body.inertial, *(c.inertial for c in body.colliders if c.inertial)):
            if (value := getattr(part, name)) and value.authored:
                return value
            if name == "inertia" and part.model:
                return Value(None, part.model_field)
    return None


def uses_mesh(bodies: Sequence[Body], name: str) -> bool:
    return any(
        not ((value := getattr(body.inertial, name)) and value.authored)
        and any(c.enabled and c.shape and c.shape.mesh for c in body.colliders)
        for body in bodies
    )


def by_default_density(side: GroupedScene, bodies: Sequence[Body]) -> list[tuple[Body, float]]:
    shares = ((b, s) for b in bodies for s in side.physics.masses.derived.get(b, ()))
    return [
        (body, share.mass)
        for body, share in shares
        if share.source == "default density" and share.mass
    ]


def inverted_axes(part: Inertial) -> Inertial:
    axes = part.axes
    return replace(part, axes=axes and replace(axes, si=(-axes.si[0], *axes.si[1:])))


def vendor_tensor(part: Inertial) -> Inertial:
    return replace(part, inertia=part.other_inertia, axes=None) if part.other_inertia else part


def tensor_text(tensor: Array) -> str:
    entries = tensor[[0, 1, 2, 0, 0, 1], [0, 1, 2, 1, 2, 2]]
    return f"{number(np.where(np.abs(entries) < 1e-6 * np.abs(entries).max(), 0, entries))} kg·m²"


class MassComparison:
    def __init__(self, pairing: Pairing, explained: Explained) -> None:
        self.pairing, self.explained, self.tolerances = pairing, explained, pairing.tolerances
        ours, self.after = (
            side.masses(members) for side, members in zip(pairing.scenes, pairing.members)
        )
        rotation = pairing.alignment.rotation
        self.before = ours._replace(
            center=pairing.alignment.points(ours.center), inertia=turned(rotation, ours.inertia)
        )
        self.mass_error = np.abs(self.after.mass - ours.mass) / np.maximum(
            self.after.mass, ours.mass
        )
        self.center_error = np.linalg.norm(self.after.center - self.before.center, axis=1)
        self.inertia_error = self.relative(self.before.inertia, self.after.inertia)

    @staticmethod
    def relative(before: Array, after: Array) -> Array:
        return np.linalg.norm(after - before, axis=(-2, -1)) / np.linalg.norm(before, axis=(-2, -1))

    def run(self) -> Differences:
        suspects = (
            (self.mass_error > self.tolerances.mass)
            | (self.center_error > self.pairing.distances[:-1])
            | (self.inertia_error > self.tolerances.inertia)
        )
        found = {int(i): list(self.differences(int(i))) for i in np.flatnonzero(suspects)}
        self.blame_mass_unit(
            {i: own[0] for i, own in found.items() if own and own[0].key == "mass"}
        )
        for index in range(len(self.pairing.matches)):
            yield from found.get(index) or filter(None, [self.changed_vendor_inertia(index)])

    def bodies(self, index: int) -> tuple[list[Body], list[Body]]:
        return self.pairing.members[0][index], self.pairing.members[1][index]

    def tolerance(self, index: int, name: str, usual: float) -> float:
        from_mesh = any(
            not side.dialect.constant_inertia and uses_mesh(bodies, name)
            for side, bodies in zip(self.pairing.scenes, self.bodies(index))
        )
        return max(usual, self.tolerances.mesh_derived) if from_mesh else usual

    def difference(
        self, rule: str, index: int, name: str, values: tuple[str, str]
    ) -> Difference | None:
        """None for a fixed body whose value is only derived, since that moves nothing."""
        ours, theirs = (authors(bodies, name) for bodies in self.bodies(index))
        derived = not ours or not theirs
        if derived and self.pairing.is_fixed(index):
            return None
        difference = Difference(rule, name, *self.pairing.leads(index), values)
        difference.fields = field_of(ours), field_of(theirs)
        difference = difference.after(self.explained.reshaped.get(index) if derived else None)
        dialects = [side.dialect for side in self.pairing.scenes]
        constant = [d.constant_inertia and not value for d, value in zip(dialects, (ours, theirs))]
        if not ours and not theirs and any(constant) and not all(constant):
            if name == "mass":
                return replace(difference, cause="default-differs")
            note = "Neither side authors the inertia or the centre, and the defaults differ."
            return Difference(
                "inertia-changed",
                "defaults",
                *self.pairing.leads(index),
                None,
                "default-differs",
                "warning",
                note=note,
                once=True,
                follows=difference.follows,
            )
        left_out = (constant[0] and not theirs) or (constant[1] and not ours)
        return replace(difference, cause="default-differs") if left_out else difference

    def differences(self, index: int) -> Differences:
        if any(body.inertial.mass_unreadable for own in self.bodies(index) for body in own):
            return
        mass, moved = None, self.explained.moved.get(index)
        if self.mass_error[index] > self.tolerance(index, "mass", self.tolerances.mass):
            if not (mass := self.changed_mass(index)):
                return
            yield mass
        center = self.changed_center(index)
        inertia = self.changed_inertia(index)
        if center and center.severity:  # it only says that the defaults differ
            center, inertia = None, inertia or center
        if center:
            yield (center := center.after(mass, moved))
        if inertia:
            yield inertia.after(mass, moved, center)

    def changed_center(self, index: int) -> Difference | None:
        pairing = self.pairing
        half_extents = pairing.converted.landmarks[pairing.matches[index].converted[0].index, 3:]
        size = 2 * float(np.linalg.norm(half_extents))
        if not self.center_error[index] > max(
            pairing.distances[index], self.tolerance(index, "center", 0) * size
        ):
            return None
        before, after = (point_text(table.center[index]) for table in (self.before, self.after))
        if found := self.difference("center-of-mass-changed", index, "center", (before, after)):
            found.note = found.note or f"It moved by {length(self.center_error[index])}."
        return found

    def changed_mass(self, index: int) -> Difference | None:
        before, after = float(self.before.mass[index]), float(self.after.mass[index])
        if self.pairing.explained_by_scale(before, after):
            return None
        found = self.difference(
            "mass-changed", index, "mass", (f"{number(before)} kg", f"{number(after)} kg")
        )
        filled, had = (
            by_default_density(self.pairing.scenes[s], self.bodies(index)[s]) for s in (1, 0)
        )
        engine = self.pairing.converted.scene.read_as
        invented = [b for b in self.bodies(index)[1] if b in self.pairing.converted.invented]
        if found and engine and invented:
            if not before and self.pairing.stays_still(index):
                return None
            found.cause, found.converted = "invented-mass", invented[0]
            found.note = f"{engine.name} gives 1 kg to each body that has no mass."
        elif found and len(filled) > len(had):
            found.cause, found.converted = "default-density", filled[0][0]
            added = number(sum(mass for _, mass in filled))
            found.note = f"Volume times the default density gives {added} kg."
        return found

    def changed_inertia(self, index: int) -> Difference | None:
        before, after = self.before.inertia[index], self.after.inertia[index]
        # An inertia that only scaled with the mass has not changed of itself.
        scaled = before * self.after.mass[index] / self.before.mass[index]
        error = np.fmin(self.inertia_error[index], self.relative(scaled, after))
        if not error > self.tolerance(index, "inertia", self.tolerances.inertia):
            return None
        if self.pairing.explained_by_scale(np.trace(before), np.trace(after)):
            return None
        values = tensor_text(before), tensor_text(after)
        found = self.difference("inertia-changed", index, "inertia", values)
        if found and found.values:
            tolerance, rotation = 10 * self.tolerances.inertia, self.pairing.alignment.rotation
            error = min(
                self.relative(before, self.inertia_if(index, 1, inverted_axes)),
                self.relative(turned(rotation, self.inertia_if(index, 0, inverted_axes)), after),
            )
            if error <= min(tolerance, self.inertia_error[index] / 2):
                found.cause = "inverted-principal-axes"
        return found

    def inertia_if(self, index: int, number: int, restate: Callable[[Inertial], Inertial]) -> Array:
        """A match's inertia on one side, had its bodies stated theirs in another way."""
        side, bodies = self.pairing.scenes[number], self.bodies(index)[number]
        rows, inertials = side.physics.rows(bodies), [restate(body.inertial) for body in bodies]
        _, stated = stated_properties(
            inertials, side.physics.poses[rows], side.physics.rotations[rows]
        )
        mass, center, inertia = (column[rows] for column in side.body_masses)
        parts = MassTable(mass, center, prefer(stated, inertia))
        return combine(parts, np.zeros(len(rows), int), 1).inertia[0]

    def changed_vendor_inertia(self, index: int) -> Difference | None:
        """The inertia as an engine sees it that has a tensor of its own beside the format's."""
        own = [
            next((b.inertial.other_inertia for b in bodies if b.inertial.other_inertia), None)
            for bodies in self.bodies(index)
        ]
        if not any(own) or self.inertia_error[index] > self.tolerances.inertia:
            return None
        before, after = (self.inertia_if(index, side, vendor_tensor) for side in (0, 1))
        before = turned(self.pairing.alignment.rotation, before)
        if not self.relative(before, after) > 2 * self.tolerances.inertia:
            return None
        values, fields = (
            (tensor_text(before), tensor_text(after)),
            (field_of(own[0]), field_of(own[1])),
        )
        return Difference(
            "inertia-changed", "inertia", *self.pairing.leads(index), values, fields=fields
        )

    def blame_mass_unit(self, found: dict[int, Difference]) -> None:
        """One unit ratio on every authored mass is one fault."""
        changed = list(found)
        ratios = {
            i: known_ratio(self.before.mass[i], self.after.mass[i], MASS_RATIOS) for i in changed
        }
        if not any(ratios.values()):
            return
        indices = range(len(self.pairing.matches))
        authored = [i for i in indices if all(authors(bodies, "mass") for bodies in self.bodies(i))]
        if len(shared := {ratios.get(index) for index in authored or changed}) == 1 and (
            ratio := shared.pop()
        ):
            scaled = [index for index in changed if ratios[index] == ratio]
            note = (
                f"The mass of {plural(len(scaled), 'body')} is {number(ratio)} times what it was."
            )
            for index in scaled:
                found[index].cause, found[index].note, found[index].once = "mass-unit", note, True


def compare_masses(pairing: Pairing, explained: Explained) -> Differences:
    return MassComparison(pairing, explained).run()
