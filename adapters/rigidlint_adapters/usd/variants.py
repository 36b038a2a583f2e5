"""A stage's variant sets, and reading it with a choice among them."""

import re
from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace
from pxr import Sdf

from rigidlint.scene import Choice, Engine, NotAnAssetError, Reading, Scene, VariantSet
from rigidlint.scene.engines import MUJOCO
from rigidlint.scene.variants import selection_text
from rigidlint_adapters.usd.layers import Opener, quietly
from rigidlint_adapters.usd.overlays import read_overlay
from rigidlint_adapters.usd.reader import StageReader
from rigidlint_adapters.usd.relevance import Relevance
from rigidlint_adapters.usd.specs import defines_schemas, only_places
from rigidlint_adapters.usd.texts import place_text

# What such a choice leaves behind is not meant to run.
SWITCHED_OFF = re.compile(r"(?i)\w*physics\w*=(none|off|disabled?|no_?physics)")


def site_of(prim: Any, name: str) -> tuple[tuple[str, Any], ...]:
    """The specs that hold a set, and the stronger ones that do more than place this copy."""
    site, is_stronger = [], True
    for spec in prim.GetPrimStack():
        holds_set = name in spec.variantSets
        if holds_set or (is_stronger and not only_places(spec)):
            site.append((spec.layer.identifier, spec.path))
        is_stronger &= not holds_set
    return tuple(site)


def variant_sets(reader: StageReader, opener: Opener) -> Iterator[VariantSet]:
    relevance = Relevance(reader, opener.physical_layers)
    matters: dict[Hashable, bool] = {}
    for prim in reader.varied:
        for name in prim.GetVariantSets().GetNames():
            specs = [s.variantSets[name] for s in prim.GetPrimStack() if name in s.variantSets]
            site = (name, *site_of(prim, name))
            if site not in matters:
                matters[site] = any(relevance.set_matters(prim, spec) for spec in specs)
            variant_set = prim.GetVariantSet(name)
            yield VariantSet(
                path=str(prim.GetPath()),
                name=name,
                origin=prim,
                variants=tuple(variant_set.GetVariantNames()),
                selected=variant_set.GetVariantSelection(),
                matters=matters[site],
                site=site,
                placement=place_text(prim) if matters[site] else "",
            )


def open_with(opener: Opener, choices: Sequence[Choice]) -> Any:
    """A stage with these selections, or None if one of them does not exist beside the others."""
    layer = Sdf.Layer.CreateAnonymous()
    for path, name, variant in choices:
        Sdf.CreatePrimInLayer(layer, path).variantSelections[name] = variant
    stage = opener.open(layer)
    for path, name, variant in choices:
        for above in Sdf.Path(path).GetPrefixes()[:-1]:
            if (prim := stage.GetPrimAtPath(above)) and prim.IsInstance():
                layer.GetPrimAtPath(above).instanceable = False  # nothing can be chosen inside one
        prim = stage.GetPrimAtPath(path)
        if not (prim and prim.GetVariantSet(name).HasAuthoredVariant(variant)):
            return None
    return stage


def with_variants(reader: StageReader, opener: Opener, choices: Sequence[Choice]) -> Scene:
    scene = reader.read()
    scene.variant_sets = list(variant_sets(reader, opener))
    scene.variant, scene.choose = selection_text(choices) or None, partial(read_choice, opener)
    scene.is_fragment = any(SWITCHED_OFF.fullmatch(f"{c.name}={c.variant}") for c in choices)
    if not scene.read_as:
        engines = (*scene.engines, *[MUJOCO] * reader.is_for_mujoco)
        scene.readings = {engine: partial(read_again, reader, engine) for engine in engines}
    return scene


def read_again(first: StageReader, engine: Engine) -> Scene:
    """The stage that is already open, as this engine reads it."""
    reading = replace(first.links.reading, engine=engine)
    with quietly():
        scene = StageReader(first.stage, reading, first.geometry.meshes).read()
    scene.variant, scene.variant_sets = first.scene.variant, first.scene.variant_sets
    return scene


def read_choice(opener: Opener, choices: Sequence[Choice]) -> Scene | None:
    with quietly():
        stage = open_with(opener, choices)
        return with_variants(StageReader(stage, opener.reading), opener, choices) if stage else None


def read_scenes(source: Any, reading: Reading) -> Iterator[Scene]:
    """The stage, and then what it authors on prims that no layer defines."""
    with quietly():
        opener = Opener(source, reading)
        if defines_schemas(opener.root):
            raise NotAnAssetError("it defines schemas, and holds no scene")
        reader = StageReader(opener.open(), reading)
        scene = with_variants(reader, opener, ())
        overlay = read_overlay(reader)
    yield scene
    if overlay:
        yield overlay
