"""Label files: one label per vertex, face or edge, or named parts with their faces."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

import numpy as np
from jaxtyping import Int

from get_core.errors import InputError
from get_core.mesh.load import naming
from get_core.mesh.types import Mesh

Element = Literal["vertices", "faces", "edges"]

UNLABELLED = -1

_ENDINGS = (".labels.txt", ".txt", ".seg", ".eseg", "_labels.txt")
# What an ending means when the count fits several readings, best first.
_CONVENTIONS: dict[str, tuple[Element, ...]] = {".eseg": ("edges", "faces"), ".seg": ("faces",)}
# A comma, semicolon or decimal point makes a line numeric, and so an error rather than a name.
_NUMERIC = re.compile(r"(?:[-+.,;\d\s]|(?<=[\d.])[eE])+|nan|inf", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Labels:
    """One label per element, numbered as in the file. `names[i]` is the name of label `i`."""

    values: Int[np.ndarray, " elements"]
    on: Element
    names: tuple[str, ...] | None = None


def find_labels(mesh_path: str | os.PathLike[str]) -> Path | None:
    """The label file beside a mesh, or in a `seg` folder beside it or beside its folder."""
    path = Path(mesh_path)
    above = Path(os.path.abspath(path)).parent.parent
    for folder in (path.parent, path.parent / "seg", above / "seg"):
        for ending in _ENDINGS:
            if os.path.isfile(candidate := folder / (path.stem + ending)):
                return candidate
    return None


def read_labels(path: str | os.PathLike[str], mesh: Mesh, *, on: Element | None = None) -> Labels:
    """Read the labels of a mesh. Unless `on` is given, their count says what they are on.

    In a Labeled PSB file, parts count from 0 in the file's order, and faces left out get −1.
    """
    with naming(path):
        if on is not None and on not in get_args(Element):
            raise InputError(f"labels are on vertices, faces or edges, not {on!r}")
        text = Path(path).read_text(encoding="utf-8-sig", errors="replace")
        if "\0" in text:
            raise InputError("holds binary or UTF-16 data; save it as UTF-8 text")
        stripped = (line.partition("#")[0].strip() for line in text.split("\n"))
        lines = [(number, line) for number, line in enumerate(stripped, 1) if line]
        if not lines:
            raise InputError("is empty")
        if not _NUMERIC.fullmatch(lines[0][1]):
            if on not in (None, "faces"):
                raise InputError(f"starts with a name, so it lists the faces of parts, not {on}")
            return _read_parts(lines, mesh)
        values = _integers(lines)
        if len(lines) not in (1, len(values)):
            number, line = next(entry for entry in lines if len(entry[1].split()) > 1)
            raise InputError(f"line {number} has {len(line.split())} values; expected one label")
        return Labels(values, _element(len(values), mesh, on, Path(path).suffix.lower()))


def mesh_edges(mesh: Mesh) -> Int[np.ndarray, "edges 2"]:
    """Edges as (lower, higher) vertex numbers, by first appearance in the faces, as in MeshCNN."""
    return _number_edges(mesh)[0]


def to_faces(labels: Labels, mesh: Mesh) -> Int[np.ndarray, " faces"]:
    """The commonest label among each face's edges or vertices. A tie goes to the lowest."""
    if labels.on == "faces":
        return labels.values
    votes = labels.values[mesh.corners if labels.on == "vertices" else _number_edges(mesh)[1]]
    classes, vote = np.unique(votes, return_inverse=True)
    voter = np.repeat(np.arange(mesh.face_count), np.diff(mesh.face_offsets))
    tallied, count = np.unique(voter * len(classes) + vote, return_counts=True)
    face, choice = np.divmod(tallied, len(classes))
    ranked = np.lexsort((-count, face))
    return classes[choice[ranked[np.searchsorted(face, np.arange(mesh.face_count))]]]


def _number_edges(mesh: Mesh) -> tuple[np.ndarray, np.ndarray]:
    """The edges, and the number of the edge that leaves each corner."""
    after = np.arange(1, len(mesh.corners) + 1)
    after[mesh.face_offsets[1:] - 1] = mesh.face_offsets[:-1]
    ends = np.sort(np.column_stack([mesh.corners, mesh.corners[after]]), axis=1)
    key = ends[:, 0] * mesh.vertex_count + ends[:, 1]
    _, first, edge = np.unique(key, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return ends[first[order]], np.argsort(order)[edge]


def _element(count: int, mesh: Mesh, on: Element | None, suffix: str) -> Element:
    sizes: dict[Element, int] = {
        "vertices": mesh.vertex_count,
        "faces": mesh.face_count,
        "edges": len(mesh_edges(mesh)),
    }
    if on is not None:
        sizes = {on: sizes[on]}
    fits = [element for element, size in sizes.items() if size == count]
    if not fits:
        has = ", ".join(f"{size} {element}" for element, size in sizes.items())
        raise InputError(f"has {count} labels, but {mesh.name} has {has}")
    usual = [element for element in _CONVENTIONS.get(suffix, ()) if element in fits]
    # A soup, such as any STL file, has an edge for each vertex, but nobody labels those.
    soup = fits == ["vertices", "edges"] and count == len(mesh.corners)
    if len(fits) > 1 and not usual and not soup:
        raise InputError(
            f"has {count} labels, and {mesh.name} has as many {' as '.join(fits)}; "
            "say which they are on"
        )
    return (usual or fits)[0]


def _integers(lines: list[tuple[int, str]]) -> np.ndarray:
    values = []
    for number, line in lines:
        for word in line.split():
            # numpy.savetxt writes the label 3 as 3.000000000000000000e+00.
            try:
                value = float(word)
            except ValueError:
                value = np.nan
            if not value.is_integer() or abs(value) >= 2**53:
                raise InputError(f"line {number}: {word[:30]!r} is not a whole number")
            values.append(value)
    return np.array(values, dtype=np.int64)


def _read_parts(lines: list[tuple[int, str]], mesh: Mesh) -> Labels:
    """Labeled PSB: a part's name on one line, then its faces, counted from 1."""
    values = np.full(mesh.face_count, UNLABELLED)
    names: dict[str, int] = {}
    listed, part = True, UNLABELLED
    for number, line in lines:
        if not _NUMERIC.fullmatch(line):
            listed, part = False, names.setdefault(line, len(names))
            continue
        if listed and len(line.split()) == 1 and len(names) == 1:
            raise InputError(f"line {lines[0][0]}: {lines[0][1][:30]!r} is not a whole number")
        listed, faces = True, _integers([(number, line)])
        if len(outside := faces[(faces < 1) | (faces > mesh.face_count)]):
            raise InputError(
                f"line {number} lists face {outside[0]}, "
                f"but {mesh.name} has faces 1 to {mesh.face_count}"
            )
        if len(taken := faces[~np.isin(values[faces - 1], (UNLABELLED, part))]):
            raise InputError(f"line {number}: face {taken[0]} is in two parts")
        values[faces - 1] = part
    if (values == UNLABELLED).all():
        raise InputError(f"line {lines[0][0]}: {lines[0][1][:30]!r} is not a whole number")
    return Labels(values, "faces", tuple(names))
