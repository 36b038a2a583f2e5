"""Opening a stage, and learning which files it rests on."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from pxr import Ar, Sdf, Tf, Usd

from rigidlint.scene import Reading, UnreadableError
from rigidlint.scene.formats import Stamp, stamp
from rigidlint.scene.spelling import is_utf8
from rigidlint_adapters.usd.specs import top_arcs

T = TypeVar("T")

TEXT_MARK = b"#usda"
SIGNATURES = {
    ".usda": (b"#usda",),
    ".usdc": (b"PXR-USDC",),
    ".usdz": (b"PK",),
    ".usd": (b"#usda", b"PXR-USDC"),
}
REMOTE = re.compile(r"[A-Za-z][\w+.-]+:/")

# USD shares open layers within a process. These are the ones that rigidlint opened itself, each
# with its file's stamp at that time. Any other belongs to the caller, and is left as it is.
_opened: dict[str, Stamp] = {}
_surveys: dict[str, dict[Any, Any]] = {}  # for those still open, what `surveyed` has found
_copy_numbers = count()
COPY = "rigidlint"  # a layer that is opened with an argument of its own is a separate object


@contextmanager
def quietly() -> Iterator[None]:
    """Keep USD's warnings off the terminal. Those that matter become findings."""
    with Tf.DiagnosticTrap() as trap:
        try:
            yield
        finally:
            trap.Clear()


def head_of(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read(16)


@contextmanager
def layer_of(data: bytes, arguments: dict[str, str] | None = None) -> Iterator[Any]:
    """A layer of its own with this content. USD reads its binary format only from a file."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (path := Path(folder, "draft.usd")).write_bytes(data)
        yield open_layer(str(path), arguments or {})


def layer_over(root: Any, path: str, content: Any = None) -> Any:
    """A new root over `path`. Only a root's stage metadata counts, so it repeats that of `root`."""
    layer = Sdf.Layer.CreateAnonymous(".usda")
    if content:
        layer.TransferContent(content)
    for key in set(root.pseudoRoot.ListInfoKeys()) - {"subLayers", "subLayerOffsets"}:
        layer.pseudoRoot.SetInfo(key, root.pseudoRoot.GetInfo(key))
    layer.subLayerPaths.append(path)
    return layer


def explain_failure(path: str, diagnostics: str) -> str:
    head, suffix = head_of(path), Path(path).suffix.lower()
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


def open_layer(path: str, arguments: dict[str, str]) -> Any:
    if not is_utf8(path):
        raise UnreadableError("USD cannot open a file whose name is not UTF-8")
    diagnostics = ""
    try:
        now, is_open = stamp(path), Sdf.Layer.Find(path, arguments)
        layer = Sdf.Layer.FindOrOpen(path, arguments)
        if layer and not (is_open or arguments):
            _opened[layer.identifier], _surveys[layer.identifier] = now, {}
    except Tf.ErrorException as error:
        layer = None
        with suppress(UnicodeError):  # USD quotes the bytes that it stumbled on
            diagnostics = str(error)
    if not layer:
        raise UnreadableError(explain_failure(path, diagnostics))
    return layer


def already_open(path: str) -> Any:
    """The layer, if this process has it open.

    `Find` alone does not hold it, so it would close whenever garbage that owns it is collected.
    """
    return is_utf8(path) and Sdf.Layer.Find(path) and Sdf.Layer.FindOrOpen(path)


def may_differ_from_file(path: str) -> bool:
    """Whether this process has a layer open that may not be what the file holds now."""
    if not (layer := already_open(path)):
        return False
    return layer.dirty or _opened.get(layer.identifier, ()) != stamp(path)


def surveyed(layer: Any, survey: Callable[[Any], T]) -> T:
    """What a scan of a whole layer finds. It is done once while the layer stays open."""
    found = _surveys.get(layer.identifier)
    if found is None or may_differ_from_file(layer.identifier):
        return survey(layer)
    if survey not in found:
        found[survey] = survey(layer)
    return found[survey]


def asset_paths(layer: Any) -> list[str]:
    """Those of its sublayers, references and payloads. An internal reference has an empty one."""
    return layer.GetCompositionAssetDependencies()


def is_animated(layer: Any) -> bool:
    return bool(layer.ListAllTimeSamples())


def is_edited(layer: Any) -> bool:
    """By the caller. A copy only has its asset paths changed."""
    return layer.dirty and COPY not in layer.GetFileFormatArguments()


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
    return path


def childless(path: Any) -> Any:
    """A path with which a stage composes this prim and none below it."""
    return Sdf.Path(path).AppendChild("rigidlint_none")


class StaleLayerError(Exception):
    """A layer is open here already, and may differ from its file."""


class Closure:
    """Every layer that any variant of a file can reach, opened before USD could block on a pipe.

    With `as_copies`, they are private copies that refer to each other, so that the caller's open
    layers are neither read nor reloaded.
    """

    def __init__(self, path: str, reading: Reading, *, as_copies: bool) -> None:
        self.reading = reading
        self.arguments = {COPY: str(next(_copy_numbers))} if as_copies else {}
        self.root = self.open(path)
        self.layers = {path: self.root}
        self.assets: dict[Any, dict[str, str]] = {}  # by layer, the file that each asset path names
        waiting = [self.root]
        for layer in waiting:
            names = (a for a in surveyed(layer, asset_paths) if a and not REMOTE.match(a))
            self.assets[layer] = {
                asset: locate_asset(layer, asset, reading) for asset in sorted(names)
            }
            for found in (p for p in self.assets[layer].values() if p not in self.layers):
                self.layers[found] = None
                with suppress(UnreadableError, OSError):  # composition reports it, if it is used
                    self.layers[found] = self.open(found)
                    waiting.append(self.layers[found])

    def open(self, path: str) -> Any:
        if draft := self.reading.draft_of(path):
            with layer_of(draft, self.arguments) as layer:
                layer.identifier = Sdf.Layer.CreateIdentifier(path, self.arguments)
                return layer
        if may_differ_from_file(path):
            if self.reading.unsaved_edits and (layer := already_open(path)) and layer.dirty:
                return layer
            if not self.arguments:
                raise StaleLayerError
        return open_layer(path, self.arguments)

    def redirect(self) -> None:
        """Make the copies refer to each other."""
        for layer, assets in self.assets.items():
            for asset, path in assets.items() if COPY in layer.GetFileFormatArguments() else ():
                target = self.layers[path]
                is_copy = (
                    COPY in target.GetFileFormatArguments()
                    if target
                    else may_differ_from_file(path)
                )
                if is_copy and not Ar.IsPackageRelativePath(
                    Sdf.ComputeAssetPathRelativeToLayer(layer, asset)
                ):
                    layer.UpdateCompositionAssetDependency(
                        asset, Sdf.Layer.CreateIdentifier(asset, self.arguments)
                    )

    def own_layers(self) -> set[str]:
        """The files that make up the asset itself: sublayers, and the arcs of its top prim."""
        found, waiting = set(), [self.root]
        for layer in waiting:
            for asset in (*layer.subLayerPaths, *surveyed(layer, top_arcs)):
                path = self.assets[layer].get(asset)
                if path and path not in found and self.layers[path]:
                    found.add(path)
                    waiting.append(self.layers[path])
        return found


class Opener:
    """Makes stages of our own over a file's layers, or over those of a user's stage."""

    def __init__(self, source: Any, reading: Reading) -> None:
        self.reading = reading
        self.relevance: dict[Any, Any] = {}  # what `Relevance` has found, for the next stage
        for identifier in [known for known in _surveys if not Sdf.Layer.Find(known)]:
            del _surveys[identifier]
        self.given = source if isinstance(source, Usd.Stage) else None
        if self.given:
            self.root = source.GetRootLayer()
            return
        try:
            self.held = Closure(os.path.abspath(source), reading, as_copies=bool(reading.drafts))
        except StaleLayerError:
            self.held = Closure(os.path.abspath(source), reading, as_copies=True)
        self.root = self.held.root
        reading.parts.update(
            os.path.realpath(path) for path, layer in self.held.layers.items() if layer
        )
        reading.layers.update(map(os.path.realpath, self.held.own_layers()))
        if not self.held.arguments:
            reading.kept_open += self.held.layers.values()
        self.held.redirect()

    def session(self) -> Any:
        """A new layer for opinions that are stronger than all others."""
        layer = Sdf.Layer.CreateAnonymous()
        if self.given and (theirs := self.given.GetSessionLayer()):
            layer.subLayerPaths.append(theirs.identifier)
        return layer

    def open(self, session: Any, paths: Iterable[Any] = ("/",)) -> Any:
        """Only the prims at these paths are composed, with all that is above and below them."""
        mask = Usd.StagePopulationMask(list(paths))
        try:
            if not self.given:
                stage = Usd.Stage.OpenMasked(self.root, session, mask, Usd.Stage.LoadAll)
            else:
                context = self.given.GetPathResolverContext()
                mask = mask.GetIntersection(self.given.GetPopulationMask())
                stage = Usd.Stage.OpenMasked(self.root, session, context, mask, Usd.Stage.LoadAll)
                stage.MuteAndUnmuteLayers(self.given.GetMutedLayers(), [])
        except Tf.ErrorException:
            raise UnreadableError("it, or a layer that it uses, is damaged") from None
        for layer in stage.GetUsedLayers():
            if path := Ar.SplitPackageRelativePathOuter(layer.realPath)[0]:
                self.reading.depend_on(path)
                self.reading.reusable &= not is_edited(layer)
        return stage
