"""Bring a mesh's signals and relief to the samples, and to the vertices between them.

None of this is in the geometry cache, so a new signal costs no new geometry.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal
from weakref import WeakKeyDictionary

import numpy as np
import torch
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from get_core._support.errors import InputError
from get_core._support.quantities import Quantity
from get_core.geometry.build import Sampled
from get_core.geometry.combing import outward_angles
from get_core.geometry.file_mesh import FileMesh
from get_core.geometry.graph import Graph
from get_core.geometry.intrinsic import vertex_areas
from get_core.geometry.relief import SCALES, Relief, measure_relief
from get_core.geometry.sampling import heaviest
from get_core.geometry.values import Points, Signals
from get_core.mesh import Mesh, Surface, triangulate
from get_core.mesh.polygons import element_areas
from get_core.mesh.signals import Signal, check_known, read_quantity

_reliefs: WeakKeyDictionary[Sampled, Relief] = WeakKeyDictionary()


@dataclass(frozen=True, kw_only=True)
class InputSpec:
    """What a model reads besides the graph. `ModelConfig` has the same options."""

    signals: tuple[Quantity, ...] = ()
    relief: bool = False
    detail: bool = False
    space: bool = False
    proportional_to: str = ""
    combed: bool = False
    reads: Literal["graph", "mesh"] = "graph"


class Inputs:
    """The signals that one model reads on one mesh. Those in `given` go before the mesh's own."""

    def __init__(
        self,
        mesh: Mesh,
        surface: Surface,
        sampled: Sampled,
        spec: InputSpec,
        given: Mapping[str, Any],
    ) -> None:
        self.spec, self.given = spec, dict(given)
        self._mesh, self._surface, self._sampled = mesh, surface, sampled
        self.signals: dict[str, Signal] = {}
        """In the user's units, on the file's own vertices or faces."""
        for quantity in spec.signals:
            self.signals[quantity.name] = read_quantity(mesh, quantity, given)
            check_known(mesh, quantity.name, self.signals[quantity.name])

        self.factor = 1.0
        """The length of the signal `proportional_to`, in which all vectors are then measured."""
        if spec.proportional_to:
            self.factor = float(np.linalg.norm(self.signals[spec.proportional_to].values))
            if not self.factor:
                raise InputError(f"{mesh.name}: {spec.proportional_to} must not be zero")
        self._at_file = {x.name: self._standardised(x) for x in spec.signals}
        self._at_working = {name: self._to_working(x) for name, x in self._at_file.items()}

    def __repr__(self) -> str:
        return f"Inputs({', '.join(self.signals)})"

    @cached_property
    def graph(self) -> Graph:
        """Each sample takes the mean over the area that it stands for."""
        surface, sampled = self._surface, self._sampled
        shares = sampled.lift.T * vertex_areas(surface.vertices, surface.faces)
        mean = csr_array(shares / sampled.graph.fine.area.numpy()[:, None].clip(1e-300))
        vertices = surface.file_vertex[sampled.samples]
        itself = csr_array(
            (np.ones(len(vertices)), sampled.samples, np.arange(len(vertices) + 1)), mean.shape
        )
        graph = sampled.graph
        return replace(
            graph.regauge(outward_angles(graph)) if self.spec.combed else graph,
            signals=self._signals({name: mean @ x for name, x in self._at_working.items()}),
            relief=self._relief(mean),
            placing=self._placing(mean) if self.spec.space else Signals(),
            points=self._points(itself, vertices) if self.spec.detail else None,
            mesh=self._file_mesh(vertices) if self.spec.reads == "mesh" else None,
        )

    def _file_mesh(self, sample_vertex: np.ndarray) -> FileMesh:
        indices = (
            torch.tensor(x, dtype=torch.int64) for x in (*triangulate(self._mesh), sample_vertex)
        )
        triangles, face, samples = indices
        signals = self._signals(self._at_file)
        return FileMesh(torch.tensor(self._mesh.vertices), triangles, face, samples, signals)

    def points(self, vertices: Int[np.ndarray, " points"]) -> Points:
        """These of the file's vertices."""
        return self._points(self._surface.to_file[vertices], vertices)

    def _points(self, from_working: csr_array, vertices: np.ndarray) -> Points:
        surface, sampled = self._surface, self._sampled
        lift = from_working @ sampled.lift
        entries, normals = lift.tocoo(), from_working @ sampled.frames[:, 2]
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
        offsets = from_working @ surface.vertices - lift @ surface.vertices[sampled.samples]
        return Points(
            point=torch.from_numpy(entries.row.astype(np.int64)),
            sample=torch.from_numpy(entries.col.astype(np.int64)),
            weight=torch.from_numpy(entries.data),
            nearest=torch.from_numpy(heaviest(lift).astype(np.int64)),
            normals=torch.from_numpy(normals),
            offsets=torch.from_numpy(4 * np.sqrt(len(sampled.samples)) * offsets),
            signals=self._signals({name: x[vertices] for name, x in self._at_file.items()}),
            relief=self._relief(from_working),
        )

    def _placing(self, mean: csr_array) -> Signals:
        surface, sampled = self._surface, self._sampled
        origin = surface.object_centre[surface.component[sampled.samples]]
        vectors = {"origin": origin, "normal": mean @ sampled.frames[:, 2]}
        return Signals({}, {name: torch.from_numpy(x) for name, x in vectors.items()})

    def _standardised(self, quantity: Quantity) -> Float[np.ndarray, "vertices columns"]:
        signal = self.signals[quantity.name]
        scale = np.multiply(quantity.scale, self.factor if quantity.turns else 1)
        values = replace(signal, values=(signal.values - quantity.mean) / scale)
        return np.nan_to_num(values.at_vertices(self._mesh))

    @cached_property
    def _file_areas(self) -> np.ndarray:
        return element_areas(self._mesh, "vertices")[:, None]

    def _to_working(self, values: np.ndarray) -> np.ndarray:
        """The mean of the file's vertices that lie near each working one, or else the nearest."""
        back, nearest = self._surface.to_file.T, values[self._surface.file_vertex]
        covered = back @ self._file_areas
        spare = 1e-9 * covered.mean()
        return (back @ (self._file_areas * values) + spare * nearest) / (covered + spare)

    def _signals(self, values: dict[str, np.ndarray]) -> Signals:
        found = {x: torch.from_numpy(values[x.name]) for x in self.spec.signals}
        return Signals(
            {x.name: rows for x, rows in found.items() if not x.turns},
            {x.name: rows for x, rows in found.items() if x.turns},
        )

    @cached_property
    def _working_relief(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        if self._sampled not in _reliefs:
            _reliefs[self._sampled] = measure_relief(self._surface.vertices, self._surface.faces)
        relief = _reliefs[self._sampled]
        vectors = {f"shape {i}": x for i, x in enumerate(relief.vectors.swapaxes(0, 1))}
        for name in (x.name for x in self.spec.signals if x.turns):
            crossing = np.einsum("vsij,vj->svi", relief.facing, self._at_working[name])
            vectors |= {f"{name} across {s}": x for s, x in zip(SCALES, crossing, strict=True)}
        return relief.scalars, vectors

    def _relief(self, from_working: csr_array) -> Signals:
        if not self.spec.relief:
            return Signals()
        scalars, vectors = self._working_relief
        return Signals(
            {"shape": torch.from_numpy(from_working @ scalars)},
            {name: torch.from_numpy(from_working @ x) for name, x in vectors.items()},
        )
