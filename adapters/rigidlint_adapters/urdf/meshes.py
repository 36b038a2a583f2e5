"""Finding and loading the mesh files that a robot names."""

import os
import re
from codecs import BOM_UTF8
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from rigidlint.scene import Faces, Mesh, Reading, Shape, UnreadableError
from rigidlint.scene.spelling import near_match
from rigidlint_adapters.common.extras import robots_library

PLY_FACES = re.compile(rb"^element\s+face\s+(\d+)", re.MULTILINE)
INDENT = re.compile(rb"(?<=\n) +")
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
            trimesh = robots_library("trimesh")
            try:
                path = self.find(address)
                try:
                    mesh = self.load(trimesh, path)
                except Exception as error:  # each of its parsers fails in its own way
                    raise UnreadableError(f"it cannot be read as a mesh ({error})") from None
                if (
                    str(mesh.units or "").lower() not in ("", "m", "meter", "meters")
                    and path.suffix.lower() == ".dae"
                ):
                    mesh.convert_units("meters")
                triangles = np.asarray(mesh.faces, int).reshape(-1, 3)
                faces = Faces(
                    np.array(mesh.vertices).reshape(-1, 3),
                    np.full(len(triangles), 3),
                    triangles.ravel(),
                )
                self.loaded[address] = Mesh(lambda: faces, "filename")
            except UnreadableError as error:
                self.loaded[address] = str(error)
        return self.loaded[address]

    def load(self, trimesh: Any, path: Path) -> Any:
        def beside(name: str) -> bytes:  # such as the buffers of a glTF file
            self.reading.require(companion := path.parent / unquote(name))
            return companion.read_bytes()

        resolver = trimesh.resolvers.FilePathResolver(str(path))
        resolver.get = beside
        kind, data = path.suffix.lower().removeprefix("."), path.read_bytes()
        if kind == "obj":  # trimesh knows a statement only at the start of a line, before a space
            data = INDENT.sub(b"", data.removeprefix(BOM_UTF8).replace(b"\t", b" "))
        options = {"resolver": resolver, "process": False, "skip_materials": True}
        mesh = trimesh.load_mesh(BytesIO(data), file_type=kind, **options)
        promised = PLY_FACES.search(data.partition(b"end_header")[0]) if kind == "ply" else None
        if promised and len(mesh.faces) < int(promised[1]):  # trimesh keeps what there is
            raise UnreadableError("it is cut short")
        return mesh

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
