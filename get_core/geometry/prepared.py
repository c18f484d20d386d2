"""A mesh made ready for a network, with the way back to its file's order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import csr_array

from get_core._support.progress import Progress, silent
from get_core.geometry import cache as stored
from get_core.geometry.build import GraphSettings, Sampled, build_graph
from get_core.geometry.graph import Graph
from get_core.geometry.inputs import Inputs, InputSpec
from get_core.mesh import Mesh, Surface, as_mesh, face_average, make_surface
from get_core.mesh.signals import placed


@dataclass(frozen=True, eq=False, repr=False)
class Geometry:
    """File → working surface → samples. The graph is in float64 on the CPU.

    Args:
        mesh: As its file has it.
        surface: The working mesh.
        sampled: The graph, and how it sits on the surface.
        settings: What it was prepared with.
        flip: Whether the surface was turned inside out.
        by_default: Whether nobody chose its settings, so that a model may put its own instead.
        inputs: What a model reads here besides the shape. `with_inputs` sets it.
    """

    mesh: Mesh
    surface: Surface
    sampled: Sampled
    settings: GraphSettings
    flip: bool
    by_default: bool = False
    inputs: Inputs | None = None

    def __repr__(self) -> str:
        return f"Geometry({self.mesh.name!r}, {self.mesh.vertex_count} vertices, {self.graph!r})"

    @property
    def graph(self) -> Graph:
        return self.sampled.graph if self.inputs is None else self.inputs.graph

    @property
    def factor(self) -> float:
        """The unit of vectors, for a model whose vectors are proportional to a signal."""
        return 1.0 if self.inputs is None else self.inputs.factor

    def given(self, signals: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """The signals that callers have given so far, with these in place of their namesakes."""
        new, old = dict(signals or {}), self.inputs.given if self.inputs else {}
        names = {placed(key)[0] for key in new}
        return {key: x for key, x in old.items() if placed(key)[0] not in names} | new

    def with_inputs(self, spec: InputSpec, signals: Mapping[str, Any] | None = None) -> "Geometry":
        """With these inputs on its graph. Signals that were given before stay, unless replaced."""
        if not signals and spec == (self.inputs.spec if self.inputs else InputSpec()):
            return self
        given = self.given(signals)
        return replace(self, inputs=Inputs(self.mesh, self.surface, self.sampled, spec, given))

    @property
    def sample_vertices(self) -> Int[np.ndarray, " samples"]:
        """The file's vertex at each sample."""
        return self.surface.file_vertex[self.sampled.samples]

    def to_vertices(self, values: Float[np.ndarray, "samples ..."]) -> np.ndarray:
        """Interpolate values at the samples to the file's vertices."""
        return self.surface.to_file @ (self.sampled.lift @ values)

    def to_faces(self, values: Float[np.ndarray, "samples ..."]) -> np.ndarray:
        """Interpolate values at the samples to the file's faces."""
        return self._face_average @ self.to_vertices(values)

    @cached_property
    def _face_average(self) -> csr_array:
        return face_average(self.mesh)


def prepare(
    mesh: Any,
    settings: GraphSettings | None = None,
    *,
    flip: bool = False,
    cache: bool = True,
    progress: Progress = silent,
) -> Geometry:
    """Mend, sample and measure a mesh.

    Args:
        mesh: A `Mesh`, a path, a shipped name, a `trimesh.Trimesh` or a (vertices, faces) pair.
        settings: How to mend and sample it. The default is `GraphSettings()`.
        flip: Take the other side of the surface as its outside.
        cache: Look for the result on disk, and keep it there.
        progress: Called with a stage and the share done. It cancels by raising.
    """
    mesh, by_default, settings = as_mesh(mesh), settings is None, settings or GraphSettings()

    def compute() -> tuple[Surface, Sampled]:
        surface = make_surface(
            mesh,
            flip=flip,
            skin=settings.skin,
            fill_holes=settings.fill_holes,
            drop_floor=settings.drop_floor,
            split_faces=settings.split_faces,
            progress=progress,
        )
        return surface, build_graph(surface, settings, progress=progress)

    surface, sampled = stored.fetch(mesh, (settings, flip), compute) if cache else compute()
    return Geometry(mesh, surface, sampled, settings, flip, by_default)
