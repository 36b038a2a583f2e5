"""X3D with the RigidBodyPhysics component, in every text encoding."""

from collections.abc import Iterator
from typing import Any

from rigidlint.scene import Format, Reading, Scene
from rigidlint_adapters.x3d.sniffing import SUFFIXES, holds_x3d


def read(source: Any, reading: Reading) -> Iterator[Scene]:
    from rigidlint_adapters.x3d.builder import read_scene

    yield read_scene(source, reading)


FORMAT = Format(
    name="x3d",
    read=read,
    suffixes=SUFFIXES,
    shared_suffixes=(".xml", ".json", ".html", ".htm", ".xhtml", ".wrl", ".wrz", ".wrl.gz"),
    recognises=holds_x3d,
    accepts=lambda source: type(source).__name__ == "X3D" and hasattr(source, "XML"),
)
