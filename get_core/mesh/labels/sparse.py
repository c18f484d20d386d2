"""A few labels, in a table that may list only the elements that have one."""

from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from get_core.mesh.formats import is_mesh_file
from get_core.mesh.labels.read import read_labels, read_stored
from get_core.mesh.labels.types import UNLABELLED, Element, Labels, Stored
from get_core.mesh.load import naming
from get_core.mesh.types import Mesh


def read_few(path: Path, mesh: Mesh, on: Element | None, first: int | None) -> Labels:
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
        return _on_every_element(stored, stored.numbers, mesh, on or stored.on, first)


def _on_every_element(
    stored: Stored, numbers: np.ndarray, mesh: Mesh, on: Element | None, first: int | None
) -> Labels:
    if on is None or on == "edges":
        raise InputError(
            "lists elements by number, but does not say that they are vertices or faces; pass "
            "--on vertices or --on faces"
        )
    count = mesh.vertex_count if on == "vertices" else mesh.face_count
    low, high = int(numbers.min()), int(numbers.max())
    if first is None and low <= 1 and count != len(numbers) == high - low + 1:
        raise InputError(
            f"has a row for each of {len(numbers)} {on}, but {mesh.name} has {count}; if it is "
            "for this mesh, pass --count-from 0 or --count-from 1"
        )
    starts = (0, 1) if first is None else (first,)
    fitting = [start for start in starts if start <= low and high < start + count]
    if not fitting:
        counted = "" if first is None else f", counted from {first}"
        raise InputError(f"lists {on} {low} to {high}, but {mesh.name} has {count} {on}{counted}")
    if len(fitting) > 1:
        raise InputError(
            f"lists only some {on}, so it is unclear whether they count from 0 (as in Blender, "
            "MeshLab and NumPy) or from 1 (as in an OBJ); pass --count-from 0 or --count-from 1"
        )
    values, places = np.full(count, UNLABELLED), numbers - fitting[0]
    values[places] = stored.values
    if len(twice := numbers[values[places] != stored.values]):
        raise InputError(f"lists the number {twice[0]} twice, with different labels")
    return Labels(values, on, stored.names)
