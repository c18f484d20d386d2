"""Named values on a mesh: from the caller, from `STEM.npz` beside it, or from its own properties.

Each source goes before the next. An exported prediction is no source.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from jaxtyping import Float

from get_core._support.errors import InputError
from get_core._support.quantities import MOST_COLUMNS, Domain, Kind, Quantity
from get_core.mesh.formats import mesh_stem
from get_core.mesh.formats.cloudcompare import under_every_name
from get_core.mesh.formats.colours import SCALES, colour_fractions
from get_core.mesh.load import naming
from get_core.mesh.npz import is_export, npz_array, npz_names
from get_core.mesh.polygons import element_areas, face_average, triangulate
from get_core.mesh.topology import areas
from get_core.mesh.types import Mesh

SIZE = "size"
"""The one signal that every mesh has: the square root of its area, in the file's units."""
_COMPONENT = re.compile(r"(?P<name>.+?)(?P<tail>[_.: ]?[xX]|[_.: ]0)")
_COLOUR = re.compile(r"colou?rs?|rgba?", re.IGNORECASE)
_DOMAINS: dict[str, Domain] = {"@vertices": "vertices", "@faces": "faces", "@mesh": "mesh"}
_LISTED = 12


@dataclass(frozen=True, eq=False)
class Signal:
    """One for the whole mesh has a single row. Colours run from 0 to 1."""

    values: Float[np.ndarray, "rows columns"]
    on: Domain
    kind: Kind

    def at_vertices(self, mesh: Mesh) -> Float[np.ndarray, "vertices columns"]:
        """Values on faces are averaged by area, over those of a vertex's faces that are known."""
        if self.on != "faces":
            return np.broadcast_to(self.values, (mesh.vertex_count, self.values.shape[1]))
        known = np.isfinite(self.values) * (element_areas(mesh, "faces")[:, None] + 1e-200)
        around = face_average(mesh).T
        with np.errstate(invalid="ignore"):
            return around @ (known * np.nan_to_num(self.values)) / (around @ known)


@dataclass(frozen=True)
class _Source:
    read: Callable[[], Any]
    on: Domain | None = None


def signal_file(mesh_path: Path) -> Path:
    return mesh_path.with_name(f"{mesh_stem(mesh_path)}.npz")


def signal_names(mesh: Mesh) -> list[str]:
    return list(_sources(mesh, {}))


def read_signal(
    mesh: Mesh,
    name: str,
    kind: Kind | None = None,
    given: Mapping[str, Any] | None = None,
    hint: str = "",
) -> Signal:
    """Without a `kind`, three columns are a vector unless they are named as a colour."""
    sources = _sources(mesh, given or {})
    if name not in sources:
        why = "is an exported prediction, so it " if mesh.predicted else ""
        raise _refusal(mesh, f"{why}has no signal {name!r}{hint}", sources)
    found = sources[name].read()
    try:
        return _checked(mesh, name, found, sources[name].on, kind)
    except InputError as error:
        raise _refusal(mesh, f"the signal {name!r} {error}", sources) from error


def read_quantity(mesh: Mesh, wanted: Quantity, given: Mapping[str, Any] | None = None) -> Signal:
    example = {wanted.name: [1, *[0] * (wanted.columns - 1)]}
    can_give = wanted.on == "mesh" and given is not None
    hint = f" (give it as in `signals={example}`)" if can_give else ""
    signal = read_signal(mesh, wanted.name, wanted.kind, given, hint)
    if (columns := signal.values.shape[1]) != wanted.columns:
        problem = f"has {columns} numbers in a row, but the model takes {wanted.describe()}"
    elif wanted.on == "mesh" and signal.on != "mesh":
        problem = f"is on {signal.on}, but the model takes {wanted.describe()}"
    else:
        return signal
    raise _refusal(mesh, f"the signal {wanted.name!r} {problem}", _sources(mesh, given or {}))


def check_known(mesh: Mesh, name: str, signal: Signal) -> None:
    """An input has no gaps. A vertex that no face uses does not count."""
    gaps = np.isnan(signal.values).any(1)
    if signal.on == "vertices":
        gaps &= np.bincount(mesh.corners, minlength=mesh.vertex_count) > 0
    if gaps.any():
        raise InputError(
            f"{mesh.name}: the signal {name!r} is NaN in row {gaps.argmax()}, or masked; "
            "only a target may be unknown"
        )


def _refusal(mesh: Mesh, problem: str, sources: dict[str, _Source]) -> InputError:
    names = [name for name in sources if name != SIZE]
    listed = ", ".join(names[:_LISTED]) + (", ..." if len(names) > _LISTED else "")
    return InputError(f"{mesh.name}: {problem}; signals found: {listed or 'none'}")


def _sources(mesh: Mesh, given: Mapping[str, Any]) -> dict[str, _Source]:
    sources = {SIZE: _Source(partial(_size, mesh), "mesh")}
    if not mesh.predicted:
        sources |= _properties(mesh.face_arrays, "faces")
        sources |= _properties(mesh.vertex_arrays, "vertices")
    if mesh.path and os.path.isfile(file := signal_file(mesh.path)):
        with naming(file):
            names = npz_names(file)
        for key in () if is_export(names) else names:
            name, on = placed(key)
            sources[name] = _Source(partial(_stored, file, key), on)
    for key in given:
        name, on = placed(key)
        sources[name] = _Source(partial(given.__getitem__, key), on)
    return sources


def placed(key: str) -> tuple[str, Domain | None]:
    """The name and the place in a key such as `heat@faces`."""
    ending = next((x for x in _DOMAINS if key.endswith(x)), "")
    return key.removesuffix(ending), _DOMAINS.get(ending)


def _stored(file: Path, key: str) -> np.ndarray:
    with naming(file):
        return npz_array(file, key)


def _size(mesh: Mesh) -> float:
    return float(np.sqrt(areas(mesh.vertices, triangulate(mesh)[0]).sum()))


def _properties(arrays: dict[str, np.ndarray], on: Domain) -> dict[str, _Source]:
    """Each property alone, and those that belong together as one signal too."""
    arrays = under_every_name(arrays)
    groups = dict(_groups(arrays)) | {name: [name] for name in arrays}
    return {
        name: _Source(partial(np.column_stack, [arrays[x] for x in members]), on)
        for name, members in groups.items()
    }


def _groups(arrays: dict[str, np.ndarray]) -> Iterator[tuple[str, list[str]]]:
    """`wind_x`, `wind_y` and `wind_z` are `wind`; `red`, `green` and `blue` are `colour`."""
    if arrays.keys() >= {"red", "green", "blue"}:
        yield from ((name, ["red", "green", "blue"]) for name in ("colour", "color"))
    for first in arrays:
        if match := _COMPONENT.fullmatch(first):
            letters = {"x": "xyz", "X": "XYZ", "0": "012"}[first[-1]]
            members = [first[:-1] + letter for letter in letters]
            if arrays.keys() >= set(members) and first[:-1] + "3" not in arrays:
                yield match["name"], members


def real_array(values: Any) -> np.ndarray:
    """A caller's values as a plain array, with NaN for whatever a masked array hides."""
    try:
        array = np.ma.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError("is not an array of numbers") from error
    if array.dtype.kind not in "biuf":
        raise InputError("is not an array of real numbers")
    return np.where(array.mask, np.nan, array.data) if array.mask.any() else np.asarray(array)


def _checked(mesh: Mesh, name: str, found: Any, on: Domain | None, kind: Kind | None) -> Signal:
    array = real_array(found)
    on = _domain(mesh, name, array, on)
    rows = array.reshape(1 if on == "mesh" or not array.ndim else len(array), -1)
    values, columns = rows.astype(float), rows.shape[1]
    if kind is None:
        colour = columns in (3, 4) and _COLOUR.fullmatch(name)
        kind = "colour" if colour else "vector" if columns == 3 else "scalar"
    if kind == "colour" and columns in (3, 4):
        if (fractions := colour_fractions(rows)) is None:
            raise InputError(f"is a colour, so it must be {SCALES}")
        values = fractions
    elif kind != "scalar" and columns != 3:
        raise InputError(f"has {columns} number{'s' * (columns > 1)} in a row, but a {kind} has 3")
    if columns > MOST_COLUMNS:
        raise InputError(f"has {columns} numbers in a row; the limit is {MOST_COLUMNS}")
    if (np.abs(values) > 1e18).any():
        raise InputError("holds infinity or a number above 1e18; mark an unknown target with NaN")
    return Signal(values, on, kind)


def _domain(mesh: Mesh, name: str, array: np.ndarray, on: Domain | None) -> Domain:
    counts: dict[Domain, int] = {"vertices": mesh.vertex_count, "faces": mesh.face_count}
    rows = len(array) if array.ndim else 1
    fitting = [place for place, count in counts.items() if count == rows and on in (None, place)]
    if array.size and array.ndim <= 2:
        if len(fitting) > 1:
            raise InputError(
                f"fits both the vertices and the faces; call it '{name}@vertices' or '{name}@faces'"
            )
        if fitting:
            return fitting[0]
        if on in (None, "mesh") and (rows == 1 or (array.ndim == 1 and (on or rows <= 3))):
            return "mesh"
    raise InputError(
        f"has the shape {array.shape}, but needs a row for each of the {mesh.vertex_count} "
        f"vertices or {mesh.face_count} faces, or one row for the whole mesh"
    )
