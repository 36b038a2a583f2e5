"""URDF, read as it is written, so that no importer's own losses are hidden."""

from collections.abc import Iterator
from pathlib import Path

from rigidlint.scene import Format, Reading, Scene
from rigidlint_adapters.common.markup import root_tag


def read(path: Path, reading: Reading) -> Iterator[Scene]:
    import numpy as np

    from rigidlint_adapters.urdf.reader import RobotReader

    with np.errstate(invalid="ignore", over="ignore"):
        scene = RobotReader(path, reading).read()
    yield scene


def holds_urdf(path: Path) -> bool:
    """Other tools have a <robot> root too, such as SRDF and Robot Framework."""
    return root_tag(path) == "robot" and b"<link" in path.read_bytes().replace(b"\0", b"").lower()


FORMAT = Format(
    name="urdf",
    read=read,
    suffixes=(".urdf", ".xacro"),
    shared_suffixes=(".xml",),
    companion_suffixes=(".stl", ".obj", ".dae", ".ply", ".gltf", ".glb", ".msh"),
    recognises=holds_urdf,
)
