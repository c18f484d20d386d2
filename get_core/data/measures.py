"""Read and check the signals and targets of every mesh in a data set."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core._support.quantities import Quantity, split_kind
from get_core.data.content import content_digest
from get_core.data.dataset import Dataset, Example
from get_core.data.moments import Moments
from get_core.mesh import Mesh, triangulate
from get_core.mesh.polygons import element_areas
from get_core.mesh.signals import Signal, check_known, read_quantity, read_signal
from get_core.mesh.topology import area_vectors

Wanted = str | Quantity
"""`NAME`, `NAME:KIND`, or a model's own declaration."""

_TANGENT = 0.03
"""The most of a tangent vector's square that may cross the faces, which are flat where it bends."""


def name_of(wanted: Wanted) -> str:
    return wanted.name if isinstance(wanted, Quantity) else split_kind(wanted)[0]


def with_quantities(
    dataset: Dataset, inputs: Sequence[Wanted], targets: Sequence[Wanted], progress: Progress
) -> Dataset:
    """The data set with its quantities declared, and each example with their moments."""
    wanted = [*inputs, *targets]
    names = list(map(name_of, wanted))
    if twice := [name for name in names if names.count(name) > 1]:
        raise InputError(f"{twice[0]!r} is named twice among the inputs and targets")
    examples = [x for split in dataset.splits.values() for x in split]
    declared: dict[str, Quantity] = {}
    crossing: dict[str, list[float]] = {name: [] for name in names[len(inputs) :]}
    measured: dict[Example, Example] = {}
    for done, example in enumerate(examples):
        progress("Checking the signals", done / len(examples))
        mesh, moments = replace(example.load(), name=example.name), {}
        arrays = []
        for name, asked in zip(names, wanted, strict=True):
            if name not in declared:
                declared[name] = asked if isinstance(asked, Quantity) else _declare(mesh, asked)
            signal = read_quantity(mesh, declared[name])
            arrays.append(signal.values)
            if name not in crossing:
                check_known(mesh, name, signal)
            elif signal.on == "mesh" != declared[name].on:
                raise InputError(
                    f"{mesh.name}: the target {name!r} is one value for the whole mesh, but on "
                    f"other meshes it is on {declared[name].on}"
                )
            elif declared[name].turns and signal.on != "mesh":
                crossing[name].append(_crossing(mesh, signal))
            area = np.ones(1) if signal.on == "mesh" else element_areas(mesh, signal.on)
            if found := Moments.of(signal.values, area):
                moments[name] = found
        known = any(name in moments for name in crossing)
        content = content_digest(mesh, arrays)
        measured[example] = replace(example, moments=moments, measured=known, content=content)
    for name, asked in zip(names, wanted, strict=True):
        if asked == name and crossing.get(name) and np.mean(crossing[name]) < _TANGENT:
            declared[name] = replace(declared[name], kind="tangent")
    quantities = tuple(declared.values())
    return replace(
        dataset,
        splits={name: [measured[x] for x in split] for name, split in dataset.splits.items()},
        signals=quantities[: len(inputs)],
        targets=quantities[len(inputs) :],
    )


def _declare(mesh: Mesh, text: str) -> Quantity:
    name, kind = split_kind(text)
    signal = read_signal(mesh, name, kind)
    if signal.kind == "tangent" and signal.on == "mesh":
        raise InputError(f"{name!r} is one vector for the whole mesh, so it cannot be tangent")
    zeros = (0.0,) * signal.values.shape[1]
    return Quantity(name=name, kind=signal.kind, on=signal.on, mean=zeros)


def _crossing(mesh: Mesh, signal: Signal) -> float:
    """The share of the vectors' squared length that is along the normals."""
    triangles, face = triangulate(mesh)
    sides = area_vectors(mesh.vertices / np.abs(mesh.vertices).max(), triangles)
    vectors = signal.values[face] if signal.on == "faces" else signal.values[triangles].mean(1)
    vectors, area = np.nan_to_num(vectors), np.linalg.norm(sides, axis=1) + 1e-100
    across = (np.einsum("fx,fx->f", vectors, sides) ** 2 / area).sum()
    return float(across / max(area @ np.square(vectors).sum(1), 1e-300))
