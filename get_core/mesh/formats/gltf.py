"""glTF 2, its binary form GLB, and VRM, which is a GLB.

trimesh drops skins and cannot undo quantisation, so the scene is put together here.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from jaxtyping import Float

from get_core.errors import InputError
from get_core.mesh.formats.gltf_data import GltfData, Json
from get_core.mesh.formats.guards import refusing_damage
from get_core.mesh.formats.scene import Matrix, Part, join_parts, walk
from get_core.mesh.types import Mesh
from get_core.progress import Progress

_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf(path: Path, progress: Progress) -> Mesh:
    """Each triangle primitive in the file's order, placed once for each node that shows it."""
    notes: list[str] = []
    with refusing_damage("glTF 2"):
        return join_parts(_placed_primitives(GltfData(path, notes), notes), notes)


def _placed_primitives(data: GltfData, notes: list[str]) -> Iterator[tuple[Part, Matrix]]:
    nodes = data.tree.get("nodes", [])
    children = {child for node in nodes for child in node.get("children", ())}
    roots = [index for index in range(len(nodes)) if index not in children]
    # A skin's joints may lie outside the scene that is shown.
    world = dict(_walk_nodes(data, roots))
    if data.tree.get("scenes"):
        roots = data.entry("scenes", data.tree.get("scene", 0)).get("nodes", [])
    showing = defaultdict(list)
    for index, matrix in _walk_nodes(data, roots):
        if "EXT_mesh_gpu_instancing" in nodes[index].get("extensions", {}):
            raise InputError(
                "uses GPU instancing (EXT_mesh_gpu_instancing), which is not supported; "
                "export it without instancing"
            )
        if "mesh" in nodes[index]:
            showing[nodes[index]["mesh"]].append((nodes[index], matrix))

    primitives = [
        (primitive, showing[mesh])
        for mesh in sorted(showing)
        for primitive in data.entry("meshes", mesh)["primitives"]
        if "POSITION" in primitive["attributes"]
    ]
    surfaces = [entry for entry in primitives if entry[0].get("mode", _TRIANGLES) >= _TRIANGLES]
    if primitives and not surfaces:
        raise InputError("is a point cloud or a set of lines, not a surface")
    if len(surfaces) < len(primitives):
        notes.append("passed over points and lines")
    for primitive, places in surfaces:
        attributes, indices = data.primitive(primitive)
        corners, sizes = _faces(indices, primitive.get("mode", _TRIANGLES))
        part = Part(attributes["POSITION"], corners, sizes)
        for node, matrix in places:
            if "skin" in node and "JOINTS_0" in attributes:
                joints = _joint_matrices(data, data.entry("skins", node["skin"]), world)
                yield _skinned(part, attributes, joints)
            else:
                yield part, matrix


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


def _joint_matrices(
    data: GltfData, skin: Json, world: dict[int, Matrix]
) -> Float[np.ndarray, "joints 4 4"]:
    """For each joint, the map from the mesh's own coordinates to the world."""
    joints = np.array([world[joint] for joint in skin["joints"]])
    if "inverseBindMatrices" not in skin:
        return joints
    inverse_bind = data.accessor(skin["inverseBindMatrices"]).reshape(-1, 4, 4)
    return joints @ inverse_bind[: len(joints)].transpose(0, 2, 1)


def _skinned(
    part: Part, attributes: dict[str, np.ndarray], joints: Float[np.ndarray, "joints 4 4"]
) -> tuple[Part, Matrix]:
    """A part placed by its joints alone: the specification ignores a skinned node's transform."""
    sets = range(sum(name.startswith("JOINTS_") for name in attributes))
    joint = np.hstack([attributes[f"JOINTS_{i}"] for i in sets]).astype(np.int64)
    weight = np.hstack([attributes[f"WEIGHTS_{i}"] for i in sets]).astype(np.float64)
    joint[weight == 0] = 0
    # A vertex with no weight would fall to the origin; it follows the first joint instead.
    weight[weight.sum(axis=1) == 0, 0] = 1
    weight /= weight.sum(axis=1, keepdims=True)
    points = np.column_stack([part.vertices, np.ones(len(part.vertices))])
    moved = np.zeros((len(points), 3))
    for column in range(joint.shape[1]):
        matrices = joints[joint[:, column], :3]
        moved += weight[:, [column]] * np.einsum("vij,vj->vi", matrices, points)
    return Part(moved, part.corners, part.sizes), np.eye(4)
