"""The triangles in a mesh file.

The libraries' parsers are called directly: their mesh objects would hash and copy every array.
"""

import re
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import Any

import numpy as np

from rigidlint.scene import Array, Faces, UnreadableError
from rigidlint.scene.poses import IDENTITY
from rigidlint.scene.remembering import remembered
from rigidlint_adapters.common.extras import robots_library

Part = tuple[Array, Array, Array]  # points (n, 3), triangles (t, 3) and a pose
Companions = Callable[[str], bytes]  # gives the content of a file that this one names

WITH_COMPANIONS = ("gltf", "glb")
PLY_FACES = re.compile(rb"^element\s+face\s+(\d+)", re.MULTILINE)
INDENT = re.compile(r"\n +")
OBJ_LOOKS = re.compile(r"/[\d/+-]*|\nv[nt] [^\n]*")  # normals, texture coordinates, their indices


def library_for(kind: str) -> Any:
    return robots_library("collada" if kind == "dae" else "trimesh")


def collada_parts(data: bytes) -> Iterator[Part]:
    collada = library_for("dae")
    document = collada.Collada(BytesIO(data), ignore=[collada.DaeError])
    if document.scene is None:
        raise UnreadableError("it has no scene")
    unit = document.assetInfo.unitmeter
    metres = IDENTITY if unit is None else np.diag([unit, unit, unit, 1.0])
    for placed in document.scene.objects("geometry"):
        for primitive in placed.original.primitives:
            polygons = isinstance(primitive, collada.polylist.Polylist)
            found = primitive.triangleset() if polygons else primitive
            if isinstance(found, collada.triangleset.TriangleSet) and found.vertex is not None:
                is_used = np.bincount(found.vertex_index.ravel(), minlength=len(found.vertex)) > 0
                renumbered = (np.cumsum(is_used) - 1)[found.vertex_index]
                yield found.vertex[is_used], renumbered, metres @ placed.matrix


def trimesh_parts(kind: str, data: bytes, companions: Companions | None) -> Iterator[Part]:
    trimesh = library_for(kind)
    if kind == "obj":  # trimesh knows a statement only at the start of a line, before a space
        text = trimesh.util.decode_text(data, "utf-8-sig").replace("\t", " ")
        data = OBJ_LOOKS.sub("", INDENT.sub("\n", text)).encode()
    if kind not in trimesh.exchange.load.mesh_loaders:
        raise UnreadableError(f"no reader knows the suffix .{kind}")
    resolver = trimesh.resolvers.ZipResolver({})
    resolver.get = companions or resolver.get
    parsed = trimesh.exchange.load.mesh_loaders[kind](
        file_obj=BytesIO(data), file_type=kind, resolver=resolver, skip_materials=True
    )
    meshes = parsed.get("geometry", {"": parsed})
    for name, pose in placements(trimesh, parsed) or [(name, IDENTITY) for name in meshes]:
        if (polygons := meshes[name].get("faces")) is not None and len(polygons):
            yield meshes[name]["vertices"], trimesh.geometry.triangulate_quads(polygons), pose


def placements(trimesh: Any, parsed: dict[str, Any]) -> list[tuple[str, Array]]:
    """The name and the pose of each mesh in a file's tree of nodes, if it has one."""
    if not parsed.get("graph"):
        return []
    graph = trimesh.scene.transforms.SceneGraph(parsed.get("base_frame", "world"))
    for edge in parsed["graph"]:
        graph.update(**edge)
    return [(name, pose) for pose, name in map(graph.get, graph.nodes_geometry)]


def parse_faces(kind: str, data: bytes, companions: Companions | None = None) -> Faces:
    all_points, all_triangles = [np.empty((0, 3), np.float32)], [np.empty((0, 3), int)]
    parts = collada_parts(data) if kind == "dae" else trimesh_parts(kind, data, companions)
    for points, triangles, pose in parts:
        if (pose != IDENTITY).any():
            points = points @ pose[:3, :3].T + pose[:3, 3]
            triangles = triangles[:, ::-1] if np.linalg.det(pose) < 0 else triangles
        all_triangles.append(triangles.astype(int, copy=False) + sum(map(len, all_points)))
        all_points.append(points)
    triangles = np.concatenate(all_triangles)
    promised = PLY_FACES.search(data.partition(b"end_header")[0]) if kind == "ply" else None
    if promised and len(triangles) < int(promised[1]):  # trimesh keeps what there is
        raise UnreadableError("it is cut short")
    return Faces(np.concatenate(all_points), np.full(len(triangles), 3), triangles.ravel())


remembered_faces = remembered(parse_faces)


def faces_in(kind: str, data: bytes, companions: Companions) -> Faces:
    """`kind` is the file's suffix."""
    try:
        if kind in WITH_COMPANIONS:
            return parse_faces(kind, data, companions)
        return remembered_faces(kind, data)
    except Exception as error:  # each parser fails in its own way
        raise UnreadableError(f"it cannot be read as a mesh ({error})") from None
