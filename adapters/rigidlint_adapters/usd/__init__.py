"""OpenUSD with the UsdPhysics schemas."""

import sys
from collections.abc import Iterator
from typing import Any

from rigidlint.scene import Format, Reading, Scene, UnreadableError

OLDEST_USD = (26, 11)


def require_usd() -> None:
    """Another program's `pxr`, such as Isaac Sim's, may be found in place of usd-core's."""
    needed = "it needs OpenUSD {}.{:02} or later".format(*OLDEST_USD)
    try:
        from pxr import Usd
    except ImportError as error:
        raise UnreadableError(f"{needed}, and pxr cannot be imported: {error}") from None
    if (version := tuple(Usd.GetVersion()[1:])) < OLDEST_USD:
        found = "{}.{:02}".format(*version)
        raise UnreadableError(
            f"{needed}, but the pxr here is {found}: install rigidlint in an environment of its own"
        )


def read(source: Any, reading: Reading) -> Iterator[Scene]:
    require_usd()
    from rigidlint_adapters.usd.variants import read_scenes

    return read_scenes(source, reading)


def overlay(path: str) -> tuple[str, bytes]:
    require_usd()
    from rigidlint_adapters.usd import editor

    return editor.overlay(path)


def has_unsaved_edits() -> bool:
    if not (sdf := sys.modules.get("pxr.Sdf")):
        return False
    layers = filter(None, sdf.Layer.GetLoadedLayers())  # one may close at any time
    return any(
        layer.dirty and layer.realPath and not layer.GetFileFormatArguments() for layer in layers
    )


FORMAT = Format(
    name="usd",
    read=read,
    suffixes=(".usd", ".usda", ".usdc", ".usdz"),
    accepts=lambda source: (type(source).__module__, type(source).__name__) == ("pxr.Usd", "Stage"),
    has_unsaved_edits=has_unsaved_edits,
    overlay=overlay,
    variables=("PXR_", "USD"),
    thread_variable="PXR_WORK_THREAD_LIMIT",
)
