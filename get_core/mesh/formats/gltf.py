"""glTF 2, its binary form GLB, and VRM, which is a GLB.

trimesh drops skins and cannot undo quantisation, so the scene is put together here.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.bind_pose import BindPose
from get_core.mesh.formats.gltf_data import GltfData, Json
from get_core.mesh.formats.guards import refusing_damage
from get_core.mesh.formats.scene import Matrix, Part, join_parts, walk
from get_core.mesh.types import Mesh

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(path: Path, progress: Progress) -> Mesh:
    """Each triangle primitive in the file's order, placed once for each node that shows it."""
    notes: list[str] = []
    with refusing_damage("glTF 2"):
        return join_parts(_placed_primitives(GltfData(path, notes), notes), notes)


def _placed_primitives(data: GltfData, notes: list[str]) -> Iterator[tuple[Part, Matrix]]:
    return ((part, matrix) for _, part, matrix in shown_primitives(data, notes))


def shown_primitives(data: GltfData, notes: list[str]) -> Iterator[tuple[Json, Part, Matrix]]:
    places = _places_of_meshes(data, notes)
    primitives = [
        (primitive, places[mesh])
        for mesh in sorted(places)
        for primitive in data.entry("meshes", mesh)["primitives"]
        if "POSITION" in primitive["attributes"]
    ]
    surfaces = [entry for entry in primitives if entry[0].get("mode", _TRIANGLES) >= _TRIANGLES]
    if primitives and not surfaces:
        raise InputError("is a point cloud or a set of lines, not a surface")
    if len(surfaces) < len(primitives):
        notes.append("passed over points and lines")
    for primitive, matrices in surfaces:
        positions, indices, colours = data.primitive(primitive)
        part = Part(positions, *_faces(indices, primitive.get("mode", _TRIANGLES)), colours)
        for matrix in matrices:
            yield primitive, part, matrix


def _places_of_meshes(data: GltfData, notes: list[str]) -> dict[int, list[Matrix]]:
    """Where each mesh is shown. The specification ignores the transform of a skinned node."""
    nodes = data.tree.get("nodes", [])
    if not any("mesh" in node for node in nodes):  # a library of meshes, with nothing placed
        return {mesh: [np.eye(4)] for mesh in range(len(data.tree.get("meshes", ())))}
    parents = {child: i for i, node in enumerate(nodes) for child in node.get("children", ())}
    roots = [index for index in range(len(nodes)) if index not in parents]
    # A skin's joints may lie outside the scene that is shown.
    world = dict(_walk_nodes(data, roots))
    if data.tree.get("scenes"):
        roots = data.entry("scenes", data.tree.get("scene", 0)).get("nodes", [])
    in_scene = [(i, matrix) for i, matrix in _walk_nodes(data, roots) if "mesh" in nodes[i]]
    hidden: set[int] = set()
    for index in world:  # Parents come before their children.
        visibility = nodes[index].get("extensions", {}).get("KHR_node_visibility", {})
        if not visibility.get("visible", True) or parents.get(index) in hidden:
            hidden.add(index)
    shown = [(index, matrix) for index, matrix in in_scene if index not in hidden]
    if not shown:
        raise InputError("shows no mesh: each is hidden, or is not in its scene")
    if len(shown) < len(in_scene):
        notes.append("passed over hidden parts")
    skins = {nodes[index]["skin"] for index, _ in shown if "skin" in nodes[index]}
    pose = BindPose({i: _inverse_bind(data, i) for i in sorted(skins)}, world, parents, notes)
    places = defaultdict(list)
    for index, matrix in shown:
        node = nodes[index]
        if "EXT_mesh_gpu_instancing" in node.get("extensions", {}):
            raise InputError(
                "uses GPU instancing (EXT_mesh_gpu_instancing), which is not supported; "
                "export it without instancing"
            )
        place = pose.of_skin[node["skin"]] if "skin" in node else pose.of_node(index, matrix)
        places[node["mesh"]].append(place)
    return places


def _inverse_bind(data: GltfData, index: int) -> dict[int, Matrix]:
    skin = data.entry("skins", index)
    if "inverseBindMatrices" not in skin:
        return dict.fromkeys(skin["joints"], np.eye(4))
    columns = data.accessor(skin["inverseBindMatrices"]).astype(np.float64).reshape(-1, 4, 4)
    return {joint: columns[i].T for i, joint in enumerate(skin["joints"])}


def _walk_nodes(data: GltfData, roots: list[int]) -> Iterator[tuple[int, Matrix]]:
    def placed(indices: list[int]) -> list[tuple[int, Matrix]]:
        # Last first: users' label files number the copies of a mesh in this order.
        ordered = dict.fromkeys(reversed(indices))
        return [(index, _local_matrix(data.entry("nodes", index))) for index in ordered]

    return walk(placed(roots), lambda index: placed(data.entry("nodes", index).get("children", [])))


def _local_matrix(node: Json) -> Matrix:
    from trimesh.transformations import quaternion_matrix

    x, y, z, w = node.get("rotation", (0, 0, 0, 1))
    matrix = quaternion_matrix([w, x, y, z])
    matrix[:3, :3] *= node.get("scale", 1)
    matrix[:3, 3] = node.get("translation", 0)
    return np.reshape(node["matrix"], (4, 4)).T @ matrix if "matrix" in node else matrix


def _faces(indices: np.ndarray, mode: int) -> tuple[np.ndarray, np.ndarray]:
    """The corners and sizes of a primitive's faces. Indices left over make a short last face."""
    if indices.dtype.kind not in "iu":
        raise InputError("has faces whose vertex numbers are not whole")
    if mode == _STRIP:
        triangles = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
        triangles[1::2] = triangles[1::2, ::-1]
        indices = triangles.ravel()
    elif mode != _TRIANGLES:
        kind = "triangle fans" if mode == _FAN else f"primitives of mode {mode}"
        raise InputError(f"holds {kind}, which are not supported; export triangles")
    return indices, np.diff(np.append(np.arange(0, len(indices), 3), len(indices)))
