"""FBX, text and binary, through ufbx."""

import codecs
import ctypes
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from get_core._support.progress import Progress
from get_core.mesh.formats.bind_pose import BindPose
from get_core.mesh.formats.guards import require
from get_core.mesh.formats.isolation import read_apart
from get_core.mesh.formats.scene import MAX_DEPTH, Matrix, Part, join_parts
from get_core.mesh.types import Mesh
from get_core.mesh.validate import check_size


def read_fbx(path: Path, progress: Progress) -> Mesh:
    """Each mesh in the file's order, placed once for each node that shows it, in the bind pose."""
    require("ufbx", "FBX")
    return read_apart(_read, path, "FBX")


def _read(path: Path) -> Mesh:
    import ufbx

    notes: list[str] = []
    scene = ufbx.load_memory(
        path.read_bytes().removeprefix(codecs.BOM_UTF8),
        file_format=ufbx.FileFormat.FBX,
        ignore_animation=True,
        ignore_embedded=True,
        node_depth_limit=MAX_DEPTH,
    )
    with scene:
        return join_parts(_placed_meshes(scene, notes), notes)


def _placed_meshes(scene: Any, notes: list[str]) -> Iterator[tuple[Part, Matrix]]:
    # ufbx lists parents before their children.
    nodes, meshes = list(map(_owned, scene.nodes)), list(map(_owned, scene.meshes))
    world = {node.typed_id: _as_matrix(node.node_to_world) for node in nodes}
    parents = {_owned(child).typed_id: node.typed_id for node in nodes for child in node.children}
    skins = {mesh.typed_id: joints for mesh in meshes if (joints := _inverse_bind(mesh))}
    pose = BindPose(skins, world, parents, notes)
    if len(scene.nurbs_surfaces):
        notes.append("passed over NURBS surfaces")
    for mesh in meshes:
        part = _as_part(mesh)
        if mesh.typed_id in skins:
            yield part, pose.of_skin[mesh.typed_id]
            continue
        for node in map(_owned, mesh.instances):
            yield part, pose.of_node(node.typed_id, _as_matrix(node.geometry_to_world))


def _owned(element: Any) -> Any:
    """Every node, mesh, skin or cluster must pass through here each time that it is fetched.

    ufbx 0.0.5 hands them out without counting the reference, so Python would free them too soon
    and crash.
    """
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(element))
    return element


def _inverse_bind(mesh: Any) -> dict[int, Matrix]:
    return {
        _owned(cluster.bone_node).typed_id: _as_matrix(cluster.geometry_to_bone)
        for skin in map(_owned, mesh.skin_deformers)
        for cluster in map(_owned, skin.clusters)
    }


def _as_part(mesh: Any) -> Part:
    check_size(mesh.num_vertices, mesh.num_faces)
    first_and_size = np.array(mesh.faces, np.int64).reshape(-1, 2)
    vertices = np.array(mesh.vertices, np.float64).reshape(-1, 3)
    return Part(vertices, np.array(mesh.vertex_indices, np.int64), first_and_size[:, 1])


def _as_matrix(columns: Any) -> Matrix:
    return np.vstack([np.transpose(columns), [0, 0, 0, 1]])
