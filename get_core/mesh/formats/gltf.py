"""glTF 2 and its binary form, GLB, through trimesh."""

import io
import json
import struct
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from get_core.errors import InputError
from get_core.mesh.types import Mesh
from get_core.mesh.validate import build_mesh, check_size, truncated
from get_core.progress import Progress

_GLB_HEADER = struct.Struct("<4sIII4s")
_COMPRESSION = ("KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression")
_TRIANGLE_FAN = 6


def read_gltf(path: Path, progress: Progress) -> Mesh:
    """Each triangle primitive in the file's order, placed once for each node that shows it."""
    try:
        parts = _placed_primitives(path)
    except InputError:
        raise
    except FileNotFoundError as error:
        raise InputError(f"needs a file that is not beside it ({error})") from error
    except Exception as error:  # trimesh reports damage with whatever exception comes up
        cause = f"{type(error).__name__} {error}".strip()
        raise InputError(f"is truncated, damaged or not glTF 2 ({cause[:120]})") from error
    vertices, corners, count = [np.empty((0, 3))], [np.empty(0, int)], 0
    for points, faces in parts:
        if faces.max(initial=-1) >= len(points):
            raise InputError(f"has a vertex index out of range in a part of {len(points)} vertices")
        vertices.append(points)
        corners.append(faces.ravel() + count)
        count += len(points)
    sizes = np.full(sum(map(len, corners)) // 3, 3)
    return build_mesh(np.concatenate(vertices), np.concatenate(corners), sizes)


def _placed_primitives(path: Path) -> list[tuple[np.ndarray, np.ndarray]]:
    tree, binary = _read_tree(path)
    _check_tree(tree)

    import trimesh

    for buffer in tree.get("buffers", ()):
        if "uri" in buffer:
            buffer["uri"] = unquote(buffer["uri"])
    source = io.BytesIO(path.read_bytes() if binary else json.dumps(tree).encode())
    scene = trimesh.load_scene(
        source,
        file_type="glb" if binary else "gltf",
        resolver=trimesh.resolvers.FilePathResolver(str(path)),
        process=False,
        skip_materials=True,
    )
    placed = [
        (geometry, scene.graph[node][0])
        for name, geometry in scene.geometry.items()
        for node in scene.graph.geometry_nodes.get(name, ())
    ]
    surfaces = [entry for entry in placed if isinstance(entry[0], trimesh.Trimesh)]
    if not surfaces:
        return [(np.asarray(part.vertices), np.empty((0, 3), int)) for part, _ in placed]
    check_size(
        sum(len(part.vertices) for part, _ in surfaces),
        sum(len(part.faces) for part, _ in surfaces),
    )
    # A mirroring transform reverses the winding, which glTF says to undo.
    return [
        (
            np.asarray(part.vertices) @ matrix[:3, :3].T + matrix[:3, 3],
            np.asarray(part.faces)[:, :: -1 if np.linalg.det(matrix) < 0 else 1],
        )
        for part, matrix in surfaces
    ]


def _read_tree(path: Path) -> tuple[dict[str, Any], bool]:
    """The JSON of either form, and whether the form is binary."""
    with path.open("rb") as file:
        start = file.read(_GLB_HEADER.size)
        if not start.startswith(b"glTF"):
            return json.loads(start + file.read()), False
        _, _, size, json_size, _ = _GLB_HEADER.unpack(start)
        if size > path.stat().st_size or json_size > size:
            raise truncated(size, "bytes")
        return json.loads(file.read(json_size)), True


def _check_tree(tree: dict[str, Any]) -> None:
    """Refuse what trimesh would allocate blindly, leave out, or fill with zeros."""
    for extension in set(_COMPRESSION) & set(tree.get("extensionsRequired", ())):
        raise InputError(f"is compressed with {extension}; export it without compression")
    accessors = tree.get("accessors", [])
    for accessor in accessors:
        check_size(accessor["count"] if accessor["type"] != "SCALAR" else 0, accessor["count"] // 3)
    for mesh in tree.get("meshes", ()):
        for primitive in mesh["primitives"]:
            if primitive.get("mode") == _TRIANGLE_FAN:
                raise InputError("holds triangle fans, which are not supported; export triangles")
            used = (primitive["attributes"].get("POSITION"), primitive.get("indices"))
            for accessor in (accessors[index] for index in used if index is not None):
                if "sparse" in accessor or accessor.get("normalized"):
                    raise InputError("holds sparse or quantised positions; export plain ones")
