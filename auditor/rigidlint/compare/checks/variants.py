"""Variants that only one scene has. Those that both have are compared as scenes of their own."""

from collections.abc import Collection

from rigidlint.compare.differences import Difference, Differences
from rigidlint.compare.match.pairing import Pairing
from rigidlint.findings.records import Severity
from rigidlint.scene.variants import paired_sets


def compare_variant_sets(pairing: Pairing, chosen: Collection[str]) -> Differences:
    """Of the sets that the user has `chosen` from, no other variant is wanted."""
    source, converted = (side.scene for side in pairing.scenes)
    lost: Severity = "warning" if source.has_physics else "error"
    for ours, theirs in paired_sets(source.variant_sets, converted.variant_sets):
        for own, other, side in ((ours, theirs, "source"), (theirs, ours, "converted")):
            if not (own and own.matters) or own.name in chosen:
                continue
            compared = {own.selected, *(other.variants if other else ())}
            if alone := [variant for variant in own.variants if variant not in compared]:
                names = ", ".join(f"{own.name}={variant}" for variant in alone)
                yield Difference(
                    "variant-unpaired",
                    own.name,
                    own if own is ours else None,
                    own if own is theirs else None,
                    severity=lost if own is ours else "info",
                    note=f"Only the {side} file has {names}, which was not compared.",
                    hint="to compare one variant with the other file, choose it with --variant.",
                    once=True,
                    incomplete=own is ours and source.has_physics,
                )
