"""3MF, through lib3mf."""

import zipfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.mesh.formats.guards import check_expansion, refusing_damage, require
from get_core.mesh.formats.isolation import read_apart
from get_core.mesh.formats.scene import Matrix, Part, join_parts, walk
from get_core.mesh.types import Mesh
from get_core.mesh.validate import check_size


def read_3mf(path: Path, progress: Progress) -> Mesh:
    """Each item on the build plate in turn, with its components, where the file places it."""
    require("lib3mf", "3MF")
    with refusing_damage("3MF"), zipfile.ZipFile(path) as zipped:
        check_expansion((item.file_size for item in zipped.infolist()), path.stat().st_size)
    return read_apart(_read, path, "3MF")


def _read(path: Path) -> Mesh:
    import lib3mf

    model = lib3mf.get_wrapper().CreateModel()
    reader = model.QueryReader("3mf")
    reader.ReadFromFile(str(path))
    flaws = (reader.GetWarning(index)[1] for index in range(reader.GetWarningCount()))
    return join_parts(_placed_meshes(model), [f"passed over a flaw ({flaw})" for flaw in flaws])


def _placed_meshes(model: Any) -> Iterator[tuple[Part, Matrix]]:
    objects = {}

    def placed(resource: Any, transform: Any) -> tuple[int, Matrix]:
        objects[resource.GetUniqueResourceID()] = resource
        matrix = np.eye(4)
        matrix[:3] = np.array(transform.Fields).T
        return resource.GetUniqueResourceID(), matrix

    def components(key: int) -> list[tuple[int, Matrix]]:
        if not objects[key].IsComponentsObject():
            return []
        listed = map(objects[key].GetComponent, range(objects[key].GetComponentCount()))
        return [placed(item.GetObjectResource(), item.GetTransform()) for item in listed]

    @cache
    def part(key: int) -> Part | None:
        return _as_part(objects[key]) if objects[key].IsMeshObject() else None

    roots, items = [], model.GetBuildItems()
    while items.MoveNext():
        item = items.GetCurrent()
        roots.append(placed(item.GetObjectResource(), item.GetObjectTransform()))
    if not roots:
        raise InputError("has nothing on its build plate")
    for key, matrix in walk(roots, components):
        if found := part(key):
            yield found, matrix


def _as_part(mesh: Any) -> Part:
    check_size(mesh.GetVertexCount(), mesh.GetTriangleCount())
    vertices = np.frombuffer(b"".join(mesh.GetVertices()), np.float32).reshape(-1, 3)
    corners = np.frombuffer(b"".join(mesh.GetTriangleIndices()), np.uint32)
    return Part(vertices, corners, np.full(len(corners) // 3, 3))
