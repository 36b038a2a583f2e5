"""Rules about the units of a scene and of its layers."""

from __future__ import annotations

from math import hypot, isclose
from statistics import median
from typing import TYPE_CHECKING

from msgspec.structs import replace

from rigidlint.findings.faults import Fault, Faults
from rigidlint.findings.wording import number
from rigidlint.rules.examples import PARTS, usd, usd_crate
from rigidlint.rules.shared import (
    breaking,
    reported,
)
from rigidlint.rules.world import world_rule
from rigidlint.scene import (
    Edit,
    ReadIssueKind,
    Repair,
    Scene,
    Trait,
)

if TYPE_CHECKING:
    from rigidlint.physics import Physics

# Figures above these are taken to be in centimetres.
LARGEST_GRAVITY, LARGEST_PART = 100.0, 3.0
CRATE = '#usda 1.0\n(\n    defaultPrim = "Crate"\n    metersPerUnit = {}\n    upAxis = "Z"\n)\n'


def stated_unit(scene: Scene, physics: Physics) -> Repair | None:
    """By the figure for gravity, or else by how large the colliders would be."""
    unit, solids = scene.length_unit, physics.solids
    strengths = [
        hypot(*world.gravity.si)
        for world in scene.worlds
        if isinstance(world.gravity.written, float)
    ]
    sizes = solids.extents[solids.finite].max(axis=1).tolist()
    if any(strengths):
        is_metres = max(strengths) / unit.si < LARGEST_GRAVITY
    elif sizes:
        is_metres = median(sizes) / unit.si < LARGEST_PART
    else:
        return None
    edit = Edit(scene, unit.field, 1.0 if is_metres else unit.si)
    return Repair([edit], f"it is in {'metres' if is_metres else 'centimetres'}")


@world_rule("warning", usd("metersPerUnit = 1", ""), peers=("UN.002",))
def units_missing(scene: Scene, physics: Physics) -> Faults:
    """A USD stage with physics does not author metersPerUnit, so it is in centimetres.

    Rules that depend on scale stay silent until it does.
    """
    unit = scene.length_unit
    if (
        scene.dialect.needs_length_unit
        and not unit.authored
        and (scene.bodies or scene.colliders or scene.worlds or scene.joints)
    ):
        yield Fault(
            scene,
            f"{unit.field} is not authored, so one unit is {number(unit.si)} m. Engines that "
            "assume metres will get other sizes and masses.",
            f"author {unit.field} in the root layer.",
            unit,
            repair=stated_unit(scene, physics),
        )


@world_rule("info", usd("metersPerUnit = 1", "metersPerUnit = 0.9"), yields_to=("units-missing",))
def units_unsupported(scene: Scene, physics: Physics) -> Faults:
    """A USD stage is not in metres and kilograms, and Newton reads its figures as if it were."""
    unit = scene.length_unit
    is_si = isclose(unit.si, 1, rel_tol=1e-6) and isclose(scene.mass_unit, 1, rel_tol=1e-6)
    if unit.authored and not is_si and (scene.bodies or scene.colliders):
        yield from breaking(
            scene.engines_with(Trait.IGNORES_UNITS),
            scene,
            f"Its units are {number(unit.si)} m and {number(scene.mass_unit)} kg, but {{}} reads "
            "its figures as metres and kilograms.",
            "convert the asset to metres and kilograms.",
            unit,
            "info",
        )


@world_rule(
    "warning",
    replace(
        usd(
            PARTS,
            'def "Load" (references = @./cm.usda@) {}',
            'def "Load" (references = @./m.usda@) {}',
        ),
        beside={
            "cm.usda": CRATE.format(0.01) + usd_crate("Crate", "1, 0, 0"),
            "m.usda": CRATE.format(1) + usd_crate("Crate", "1, 0, 0"),
        },
    ),
    peers=("UN.004",),
    yields_to=("units-missing",),
)
def units_mismatch(scene: Scene, physics: Physics) -> Faults:
    """A layer with physics has other units or another up axis, and nothing corrects for it.

    USD reads only the root layer's units, and never rescales what it composes.
    """
    return reported(scene, ReadIssueKind.FOREIGN_UNITS)
