"""A stage's variant sets, and reading it with a choice among them."""

import re
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from functools import cache, partial
from typing import Any

from msgspec.structs import replace
from pxr import Sdf

from rigidlint.scene import Choice, Engine, NotAnAssetError, Reading, Scene, VariantSet
from rigidlint.scene.engines import MUJOCO
from rigidlint.scene.variants import selection_text
from rigidlint_adapters.usd.excerpts import Ties, absent_targets, shared_paths
from rigidlint_adapters.usd.folding import Folding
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
    relevance = Relevance(reader, opener.relevance)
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


def session_with(opener: Opener, choices: Sequence[Choice]) -> Any:
    layer = opener.session()
    for path, name, variant in choices:
        Sdf.CreatePrimInLayer(layer, path).variantSelections[name] = variant
    return layer


def takes_choices(stage: Any, choices: Sequence[Choice]) -> bool:
    """Makes the instances above them plain prims. Gives whether each exists beside the others."""
    for path, name, variant in choices:
        for above in Sdf.Path(path).GetPrefixes()[:-1]:
            if (prim := stage.GetPrimAtPath(above)) and prim.IsInstance():
                # Nothing can be chosen inside one.
                stage.GetSessionLayer().GetPrimAtPath(above).instanceable = False
        prim = stage.GetPrimAtPath(path)
        if not (prim and prim.GetVariantSet(name).HasAuthoredVariant(variant)):
            return False
    return True


def read_stage(opener: Opener, stage: Any, choices: Sequence[Choice]) -> StageReader:
    reader = StageReader(stage, opener.reading)
    scene = reader.read()
    scene.variant_sets = list(variant_sets(reader, opener))
    scene.variant, scene.choose = selection_text(choices) or None, partial(read_choice, opener)
    scene.excerpt = partial(read_excerpt, opener, cache(partial(Ties, reader)))
    scene.is_fragment = any(SWITCHED_OFF.fullmatch(f"{c.name}={c.variant}") for c in choices)
    if not scene.read_as:
        engines = (*scene.engines, *[MUJOCO] * reader.is_for_mujoco)
        scene.readings = {engine: partial(read_again, reader, engine) for engine in engines}
    return reader


def read_again(first: StageReader, engine: Engine) -> Scene:
    """The stage that is already open, as this engine reads it."""
    reading = replace(first.links.reading, engine=engine)
    with quietly():
        scene = StageReader(first.stage, reading, first.geometry.meshes).read()
    scene.variant, scene.variant_sets = first.scene.variant, first.scene.variant_sets
    return scene


@quietly()
def read_folded(
    folding: Folding, choices: Sequence[Choice], apart: Collection[str] = ()
) -> StageReader | None:
    stage, repeats = folding.open(apart)
    if not takes_choices(stage, choices):
        return None
    reader = read_stage(folding.opener, stage, choices)
    if not repeats:
        return reader
    if reader.links.groups:  # whose members may be given by a pattern
        return read_folded(folding, choices, {*apart, *(repeat.path for repeat in repeats)})

    def unfold(more: Collection[str]) -> Scene:
        again = read_folded(folding, choices, {*apart, *more})
        assert again
        return again.scene

    reader.scene.repeats, reader.scene.unfold = repeats, unfold
    return reader


@quietly()
def read_choice(opener: Opener, choices: Sequence[Choice]) -> Scene | None:
    reader = read_folded(Folding(opener, session_with(opener, choices)), choices)
    return reader.scene if reader else None


@quietly()
def read_excerpt(
    opener: Opener, ties_of: Callable[[], Ties], choices: Sequence[Choice], paths: Collection[str]
) -> Scene | None:
    ties, chosen, named = ties_of(), [choice.path for choice in choices], set[str]()
    if not all(map(ties.is_local, chosen)):
        return None
    session = session_with(opener, choices)
    while mask := ties.mask([*chosen, *paths], named):
        if not takes_choices(stage := opener.open(session, mask), choices):
            break
        if not (absent := absent_targets(stage) - named):
            reader = read_stage(opener, stage, choices)
            return reader.scene if shared_paths(reader) == ties.shared else None
        named |= absent
    return None


def read_scenes(source: Any, reading: Reading) -> Iterator[Scene]:
    """The stage, and then what it authors on prims that no layer defines."""
    with quietly():
        opener = Opener(source, reading)
        if defines_schemas(opener.root):
            raise NotAnAssetError("it defines schemas, and holds no scene")
        reader = read_folded(Folding(opener, opener.session()), ())
        assert reader
        overlay = read_overlay(reader)
    yield reader.scene
    if overlay:
        yield overlay
