"""Finding and loading the mesh files that a robot names."""

import os
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from rigidlint.scene import Faces, Mesh, Reading, Shape, UnreadableError
from rigidlint.scene.spelling import near_match
from rigidlint_adapters.urdf.mesh_formats import faces_in, library_for

NO_FACES = Faces(np.empty((0, 3)), np.empty(0, int), np.empty(0, int))
UNREAD_MESH = Shape("mesh", mesh=Mesh(lambda: NO_FACES, "filename"))


def candidates(address: str, robot: Path, reading: Reading) -> list[Path]:
    """Where the file may be, the likeliest first."""
    scheme, found, rest = address.replace("\\", "/").partition("://")
    if not found:
        return [folder / scheme for folder in robot.parents]  # as PyBullet looks for it
    if scheme == "file":
        return [robot.parent / unquote(rest)]
    if scheme not in ("package", "model"):
        raise UnreadableError("it is remote, and nothing is fetched")
    package, _, inside = rest.partition("/")
    if package in reading.packages:
        return [Path(reading.packages[package], inside)]
    # A checkout's folder often has another name than its package.
    return [folder / name / inside for name in (package, "") for folder in robot.parents]


class MeshFiles:
    def __init__(self, robot: Path, reading: Reading) -> None:
        self.robot, self.reading = Path(os.path.abspath(robot)), reading
        self.loaded: dict[str, Mesh | str] = reading.memory.setdefault(self.robot, {})

    def get(self, address: str) -> Mesh | str:
        """The mesh, or why there is none."""
        if address not in self.loaded:
            kind = Path(address).suffix.lower().removeprefix(".")
            library_for(kind)  # without it, the whole robot is unreadable
            try:
                faces = self.load(kind, self.find(address))
                self.loaded[address] = Mesh(lambda: faces, "filename")
            except UnreadableError as error:
                self.loaded[address] = str(error)
        return self.loaded[address]

    def load(self, kind: str, path: Path) -> Faces:
        def beside(name: str) -> bytes:  # such as the buffers of a glTF file
            self.reading.require(companion := path.parent / unquote(name))
            return companion.read_bytes()

        return faces_in(kind, path.read_bytes(), beside)

    def find(self, address: str) -> Path:
        paths = candidates(address, self.robot, self.reading)
        for path in paths:
            self.reading.depend_on(path)
            if os.path.exists(path):
                break
        else:
            path = next((path for path in paths if near_match(path)), paths[0])
        self.reading.require(path)
        return path
