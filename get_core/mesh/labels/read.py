"""Read labels in any format, and fit them to a mesh."""

import os
from dataclasses import replace
from pathlib import Path
from typing import get_args

import numpy as np
from jaxtyping import Int

from get_core._support.errors import InputError
from get_core._support.outputs import role_of
from get_core.mesh.formats import is_mesh_file
from get_core.mesh.labels.arrays import read_json, read_npy, read_npz
from get_core.mesh.labels.edges import mesh_edges
from get_core.mesh.labels.gifti import GIFTI_SUFFIXES, read_gifti_labels
from get_core.mesh.labels.own import own_labels
from get_core.mesh.labels.text import read_text
from get_core.mesh.labels.types import UNLABELLED, Element, Labels, Stored
from get_core.mesh.load import load_mesh, naming
from get_core.mesh.types import Mesh

LABEL_SUFFIXES = (
    *(".txt", ".seg", ".eseg", ".labels", ".csv", ".tsv", ".npy", ".npz", ".json"),
    *GIFTI_SUFFIXES,
)

# What an ending means when the count fits several readings, best first.
_CONVENTIONS: dict[str, tuple[Element, ...]] = {".eseg": ("edges", "faces"), ".seg": ("faces",)}


def read_labels(path: str | os.PathLike[str], mesh: Mesh, *, on: Element | None = None) -> Labels:
    """Read a mesh's labels from a label file, or from a mesh file's own property.

    Unless `on` or the file says what they are on, their count does. Named parts count from 0 in
    the file's order, and faces that are in none get −1.

    Args:
        path: The file, in any of the formats that docs/data.md lists.
        mesh: The mesh that the labels are for.
        on: `"vertices"`, `"faces"` or `"edges"`, where the count fits several.
    """
    holder = load_mesh(path) if _is_mesh(Path(path)) else None
    with naming(path):
        if on is not None and on not in get_args(Element):
            raise InputError(f"labels are on vertices, faces or edges, not {on!r}")
        stored = own_labels(holder, on) if holder else read_stored(Path(path), on)
        if on and stored.on and on != stored.on:
            raise InputError(f"says that its labels are on {stored.on}, not {on}")
        if stored.faces is not None:
            return Labels(_on_every_face(stored.values, stored.faces, mesh), "faces", stored.names)
        values, on = _fit(stored.values, mesh, on or stored.on, Path(path).suffix.lower())
        return Labels(values, on, stored.names, stored.keys)


def read_stored(path: Path, on: Element | None = None, *, sparse: bool = False) -> Stored:
    """What a label file holds. `on` chooses where it has labels for several kinds of element."""
    stored = _read(path, on, sparse=sparse)
    return replace(stored, predicted=True) if role_of(path) == "prediction" else stored


def has_label_suffix(path: Path) -> bool:
    return path.name.lower().endswith(LABEL_SUFFIXES)


def _is_mesh(path: Path) -> bool:
    return is_mesh_file(path) and not has_label_suffix(path)


def _read(path: Path, on: Element | None, *, sparse: bool) -> Stored:
    if _is_mesh(path):
        return own_labels(load_mesh(path), on)
    if path.name.lower().endswith(GIFTI_SUFFIXES):
        return read_gifti_labels(path)
    match path.suffix.lower():
        case ".npy":
            return read_npy(path)
        case ".npz":
            return read_npz(path, on)
        case ".json":
            return read_json(path, on, sparse=sparse)
    return read_text(path, sparse=sparse)


def _fit(
    values: np.ndarray, mesh: Mesh, on: Element | None, suffix: str
) -> tuple[np.ndarray, Element]:
    count = len(values)
    sizes: dict[Element, int] = {
        "vertices": mesh.vertex_count,
        "faces": mesh.face_count,
        "edges": len(mesh_edges(mesh)),
    }
    if on is not None:
        sizes = {on: sizes[on]}
    fits = [element for element, size in sizes.items() if size == count]
    soup = mesh.vertex_count == len(mesh.corners)
    if not fits:
        has = [f"{size} {element}" for element, size in sizes.items()]
        if soup and "vertices" in sizes:
            welded = welded_numbers(mesh)
            if welded.max() + 1 == count:
                return values[welded], "vertices"
            has[0] += f" ({welded.max() + 1} when welded)"
        raise InputError(f"has {count} labels, but {mesh.name} has {', '.join(has)}")
    usual = [element for element in _CONVENTIONS.get(suffix, ()) if element in fits]
    # A soup, such as any STL file, has an edge for each vertex, but nobody labels those.
    if len(fits) > 1 and not usual and not (soup and fits == ["vertices", "edges"]):
        raise InputError(
            f"has {count} labels, and {mesh.name} has as many {' as '.join(fits)}; "
            "say which they are on"
        )
    return values, (usual or fits)[0]


def welded_numbers(mesh: Mesh) -> Int[np.ndarray, " vertices"]:
    """Each vertex's number among the distinct points, in order of first appearance."""
    _, first, point = np.unique(mesh.vertices, axis=0, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[point.ravel()]


def _on_every_face(parts: np.ndarray, faces: np.ndarray, mesh: Mesh) -> Int[np.ndarray, " faces"]:
    if len(outside := faces[(faces < 1) | (faces > mesh.face_count)]):
        raise InputError(
            f"lists face {outside[0]}, but {mesh.name} has faces 1 to {mesh.face_count}"
        )
    values = np.full(mesh.face_count, UNLABELLED)
    values[faces - 1] = parts
    if len(taken := faces[values[faces - 1] != parts]):
        raise InputError(f"face {taken[0]} is in two parts")
    return values
