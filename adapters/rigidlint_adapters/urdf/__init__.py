"""URDF, read as it is written, so that no importer's own losses are hidden."""

import re
from collections.abc import Iterator
from pathlib import Path

from rigidlint.scene import Format, Reading, Scene
from rigidlint_adapters.common.markup import decode, root_tag


def read(path: Path, reading: Reading) -> Iterator[Scene]:
    import numpy as np

    from rigidlint_adapters.urdf.reader import RobotReader

    with np.errstate(invalid="ignore", over="ignore"):
        scene = RobotReader(path, reading).read()
    yield scene


def holds_urdf(path: Path) -> bool:
    """Other tools have a <robot> root too, such as SRDF and Robot Framework."""
    if root_tag(path) != "robot":
        return False
    text = decode(path.read_bytes()).lower()
    is_whole = re.search(r"</robot|<robot[^>]*/>", text)
    return "<link" in text or not is_whole


FORMAT = Format(
    name="urdf",
    read=read,
    suffixes=(".urdf", ".xacro"),
    shared_suffixes=(".xml",),
    companion_suffixes=(".stl", ".obj", ".dae", ".ply", ".gltf", ".glb", ".msh"),
    recognises=holds_urdf,
)
