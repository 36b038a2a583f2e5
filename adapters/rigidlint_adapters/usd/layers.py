"""Opening a stage, and learning which files it rests on."""

import codecs
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pxr import Ar, Sdf, Tf, Usd

from rigidlint.scene import Reading, UnreadableError
from rigidlint.scene.formats import Stamp, stamp

SIGNATURES = {
    ".usda": (b"#usda",),
    ".usdc": (b"PXR-USDC",),
    ".usdz": (b"PK",),
    ".usd": (b"#usda", b"PXR-USDC"),
}
REMOTE = re.compile(r"[A-Za-z][\w+.-]+:/")

# USD shares open layers within a process, and by itself notices only a new modification time.
_opened: dict[str, Stamp] = {}


@contextmanager
def quietly() -> Iterator[None]:
    """Keep USD's warnings off the terminal. Those that matter become findings."""
    with Tf.DiagnosticTrap() as trap:
        try:
            yield
        finally:
            trap.Clear()


def explain_failure(path: str, diagnostics: str) -> str:
    with open(path, "rb") as file:
        head = file.read(16)
    suffix = Path(path).suffix.lower()
    if head.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "it starts with a byte-order mark, which USD refuses: save it as UTF-8 without one"
    if not head.startswith(SIGNATURES.get(suffix, ())):
        actual = next(
            (kind for kind, starts in SIGNATURES.items() if head.startswith(starts)), None
        )
        return (
            f"it holds {actual} data, but is named {suffix}" if actual else "it is not a USD file"
        )
    if re.match(rb"#usda[^\n]*\r[^\n]", head):
        return "its lines end in a bare carriage return, which USD refuses"
    if head.startswith(b"#usda"):
        place = re.search(r":(\d+):\d+: ([^\r\n]{1,80}?)(?: at '|\r|\n|$)", diagnostics)
        where = f" at line {place[1]} ({place[2].strip()})" if place else ""
        return f"its text is cut short or has a syntax error{where}"
    return "it is truncated or damaged, or was written by a newer version of USD"


def open_layer(path: str) -> Any:
    diagnostics = ""
    try:
        now, layer = stamp(path), Sdf.Layer.Find(path)
        if layer and not layer.dirty and _opened.get(path) != now:
            layer.Reload(force=path in _opened)
        _opened[path] = now
        layer = layer or Sdf.Layer.FindOrOpen(path)
    except Tf.ErrorException as error:
        layer = None
        with suppress(UnicodeError):  # USD quotes the bytes that it stumbled on
            diagnostics = str(error)
    if not layer:
        raise UnreadableError(explain_failure(path, diagnostics))
    return layer


def prim_specs(root: Any) -> Iterator[Any]:
    """A prim spec and all below it, in every variant."""
    stack = [root]
    while stack:
        spec = stack.pop()
        yield spec
        stack.extend(spec.nameChildren)
        for variant_set in spec.variantSets:
            stack.extend(variant.primSpec for variant in variant_set.variants)


def payloads_of(layer: Any) -> set[str]:
    specs = (spec for spec in prim_specs(layer.pseudoRoot) if spec.hasPayloads)
    return {arc.assetPath for spec in specs for arc in spec.payloadList.GetAddedOrExplicitItems()}


def hold_dependencies(root: Any, reading: Reading) -> list[Any]:
    """Open every layer that any variant can reach, before USD would block on a pipe among them."""
    layers, seen = [root], {root.realPath}
    for layer in layers:
        assets = set(layer.GetCompositionAssetDependencies()) - {""}
        sublayers = set(layer.subLayerPaths)
        parts = sublayers | (payloads_of(layer) if assets - sublayers else set())
        for asset in sorted(asset for asset in assets if not REMOTE.match(asset)):
            located = Sdf.ComputeAssetPathRelativeToLayer(layer, asset)
            path, inner = Ar.SplitPackageRelativePathOuter(Sdf.Layer.SplitIdentifier(located)[0])
            # A bare name is looked for beside its layer first, and then on the search path.
            reading.depend_on(os.path.join(os.path.dirname(layer.realPath), asset))
            reading.depend_on(path, part=asset in parts and not inner)
            if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
                raise UnreadableError(f"it refers to {asset}, which is not a regular file")
            if os.path.isfile(path) and (path := os.path.abspath(path)) not in seen:
                seen.add(path)
                try:
                    layers.append(open_layer(path))
                except (UnreadableError, OSError):
                    continue  # composition reports it, if it is really used
    return layers


class Opener:
    """Makes stages of our own over a file's layers, or over those of a user's stage."""

    def __init__(self, source: Any, reading: Reading) -> None:
        self.reading = reading
        self.given = source if isinstance(source, Usd.Stage) else None
        self.root = source.GetRootLayer() if self.given else open_layer(os.path.abspath(source))
        self.held = [] if self.given else hold_dependencies(self.root, reading)

    def open(self, edits: Any = None) -> Any:
        """`edits` is a layer of opinions stronger than all others."""
        session = edits or Sdf.Layer.CreateAnonymous()
        try:
            if not self.given:
                stage = Usd.Stage.Open(self.root, session, Usd.Stage.LoadAll)
            else:
                if theirs := self.given.GetSessionLayer():
                    session.subLayerPaths.append(theirs.identifier)
                context, mask = self.given.GetPathResolverContext(), self.given.GetPopulationMask()
                stage = Usd.Stage.OpenMasked(self.root, session, context, mask, Usd.Stage.LoadAll)
                stage.MuteAndUnmuteLayers(self.given.GetMutedLayers(), [])
        except Tf.ErrorException:
            raise UnreadableError("it, or a layer that it uses, is damaged") from None
        for layer in stage.GetUsedLayers():
            if layer.realPath:
                self.reading.depend_on(Ar.SplitPackageRelativePathOuter(layer.realPath)[0])
        return stage
