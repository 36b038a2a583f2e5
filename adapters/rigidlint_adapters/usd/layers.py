"""Opening a stage, and learning which files it rests on."""

import codecs
import gc
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pxr import Ar, Sdf, Tf, Usd

from rigidlint.scene import Reading, UnreadableError
from rigidlint.scene.formats import Stamp, stamp
from rigidlint_adapters.usd.specs import has_physics_outside, payloads_of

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
    if path.encode(errors="replace") != os.fsencode(path):
        raise UnreadableError("USD cannot open a file whose name is not UTF-8")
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


def locate_asset(layer: Any, asset: str, reading: Reading) -> str:
    """The file that an asset path leads to. A bare name has several places to be looked for."""
    search = os.environ.get("PXR_AR_DEFAULT_SEARCH_PATH", "").split(os.pathsep)
    for folder in (
        os.path.dirname(layer.realPath),
        *(() if asset.startswith(".") else ("", *search)),
    ):
        reading.depend_on(os.path.join(folder, asset))
    located = Sdf.Layer.SplitIdentifier(Sdf.ComputeAssetPathRelativeToLayer(layer, asset))[0]
    path = os.path.abspath(Ar.SplitPackageRelativePathOuter(located)[0])
    reading.depend_on(path)
    if os.path.exists(path) and not (os.path.isfile(path) or os.path.isdir(path)):
        raise UnreadableError(f"it refers to {asset}, which is not a regular file")
    if path in _opened and not os.path.exists(path):
        gc.collect()  # an earlier scene may hold the layer, which USD would go on using
        if Sdf.Layer.Find(path):
            raise UnreadableError(f"it refers to {asset}, which is deleted but still open here")
    return path


def hold_dependencies(root: Any, reading: Reading) -> tuple[list[Any], set[str]]:
    """Open every layer that any variant can reach, before USD would block on a pipe among them.

    Also gives the files that are pulled in whole, as sublayers or payloads.
    """
    layers, opened = [root], {root.realPath: root}
    whole, targets = set[str](), defaultdict(set)
    for layer in layers:
        assets = sorted(
            a for a in layer.GetCompositionAssetDependencies() if a and not REMOTE.match(a)
        )
        paths = {asset: locate_asset(layer, asset, reading) for asset in assets}
        sublayers = paths.keys() & set(layer.subLayerPaths)
        whole.update(paths[asset] for asset in sublayers)
        for payload in payloads_of(layer) if paths.keys() - sublayers else ():
            if payload.assetPath in paths:
                targets[paths[payload.assetPath]].add(payload.primPath)
        for path in (
            path for path in paths.values() if path not in opened and os.path.isfile(path)
        ):
            opened[path] = None
            with suppress(UnreadableError, OSError):  # composition reports it, if it is really used
                opened[path] = open_layer(path)
                layers.append(opened[path])
    for path, prims in targets.items():
        if opened.get(path) and not has_physics_outside(opened[path], prims):
            whole.add(path)
    return layers, whole


class Opener:
    """Makes stages of our own over a file's layers, or over those of a user's stage."""

    def __init__(self, source: Any, reading: Reading) -> None:
        self.reading = reading
        self.given = source if isinstance(source, Usd.Stage) else None
        self.root = source.GetRootLayer() if self.given else open_layer(os.path.abspath(source))
        self.held, self.whole = (
            ([], set[str]()) if self.given else hold_dependencies(self.root, reading)
        )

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
            if path := Ar.SplitPackageRelativePathOuter(layer.realPath)[0]:
                self.reading.depend_on(path, part=path in self.whole)
                self.reading.reusable &= not layer.dirty  # this process has unsaved edits to it
        return stage
