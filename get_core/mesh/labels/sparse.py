"""A few labels, in a table that may list only the elements that have one."""

from pathlib import Path
from typing import Literal

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh.formats import is_mesh_file, mesh_suffix
from get_core.mesh.labels.read import read_labels, read_stored, welded_numbers
from get_core.mesh.labels.types import UNLABELLED, Element, Labels
from get_core.mesh.load import naming
from get_core.mesh.types import Mesh

VertexNumbers = Literal["points", "corners"]
"""What a table's numbers count on an STL, whose triangles share no vertices."""


def read_few(
    path: Path,
    mesh: Mesh,
    on: Element | None,
    first: int | None,
    vertex_numbers: VertexNumbers | None = None,
) -> Labels:
    """Any label file, or a sparse table. `first` is the number that it gives the first element."""
    try:
        return read_labels(path, mesh, on=on)
    except InputError:
        if is_mesh_file(path):
            raise
        with naming(path):
            stored = read_stored(path, on, sparse=True)
        if stored.numbers is None:
            raise
    with naming(path):
        if on and stored.on and on != stored.on:
            raise InputError(f"says that its labels are on {stored.on}, not {on}")
        on = on or stored.on
        if on is None or on == "edges":
            raise InputError(
                "lists elements by number, but does not say that they are vertices or faces; pass "
                '`on="vertices"` or `on="faces"`'
            )
        if on == "faces":
            own = np.arange(mesh.face_count)
        else:
            own = _numbers_of_vertices(mesh, vertex_numbers, int(stored.numbers.max()))
        values = _by_number(stored.values, stored.numbers, int(own.max()) + 1, mesh, on, first)
        return Labels(values[own], on, stored.names)


def _numbers_of_vertices(mesh: Mesh, meant: VertexNumbers | None, highest: int) -> np.ndarray:
    """The number by which the table knows each of the file's vertices."""
    if meant == "points":
        return welded_numbers(mesh)
    if meant is None and mesh_suffix(mesh.path or "") == ".stl":
        points = welded_numbers(mesh).max() + 1
        if highest <= points < mesh.vertex_count:
            raise InputError(
                f"lists vertices by number, which on an STL may count its {points} distinct points "
                f"in order of first appearance, or its {mesh.vertex_count} corners, three for each "
                'triangle; pass `vertex_numbers="points"` or `vertex_numbers="corners"`'
            )
    return np.arange(mesh.vertex_count)


def _by_number(
    labels: np.ndarray, numbers: np.ndarray, count: int, mesh: Mesh, on: Element, first: int | None
) -> np.ndarray:
    low, high = int(numbers.min()), int(numbers.max())
    if first is None and low <= 1 and count != len(numbers) == high - low + 1:
        raise InputError(
            f"has a row for each of {len(numbers)} {on}, but {mesh.name} has {count}; if it is "
            "for this mesh, pass `count_from=0` or `count_from=1`"
        )
    starts = (0, 1) if first is None else (first,)
    fitting = [start for start in starts if start <= low and high < start + count]
    if not fitting:
        counted = "" if first is None else f", counted from {first}"
        raise InputError(f"lists {on} {low} to {high}, but {mesh.name} has {count} {on}{counted}")
    if len(fitting) > 1:
        raise InputError(
            f"lists only some {on}, so it is unclear whether they count from 0 (as in Blender, "
            "MeshLab and NumPy) or from 1 (as in an OBJ); pass `count_from=0` or `count_from=1`"
        )
    values, places = np.full(count, UNLABELLED), numbers - fitting[0]
    values[places] = labels
    if len(twice := numbers[values[places] != labels]):
        raise InputError(f"lists the number {twice[0]} twice, with different labels")
    return values
