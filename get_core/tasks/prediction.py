"""What the predictions of all tasks share: a network's rows, and their way back to the file."""

import textwrap
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from jaxtyping import Bool, Float

from get_core._support.errors import InputError
from get_core.geometry import Geometry
from get_core.geometry.trust import mesh_warnings
from get_core.mesh import face_average
from get_core.mesh.topology import find_edges, lengths
from get_core.nn import ModelConfig
from get_core.nn.models.familiar import Familiar
from get_core.tasks.left_out import left_out, left_out_warnings
from get_core.tasks.ranges import input_warnings, output_warnings

_NEAR = 0.01
"""How far from one of the file's vertices its row holds on a skin."""


class NoSuchResultError(InputError, AttributeError):
    """A prediction was asked for something that its task does not give."""


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """A model's output on one mesh, read in the file's own order. Each task has a subclass.

    The logits of a model of fields are its standardised targets, and those of a model of parts are
    descriptors. On an object that was left out, numbers are NaN and labels are −1.

    Args:
        geometry: The mesh as the model read it.
        config: The model's.
        sample_logits: The network's row at each sample.
        familiar: The model's summary of the shapes that it learned from, if it has one.
        decoded: The rows at the file's vertices, if the model gives them itself.
        face_rows: The same for its faces.
    """

    geometry: Geometry
    config: ModelConfig
    sample_logits: Float[np.ndarray, "samples columns"]
    familiar: Familiar | None = None
    decoded: Float[np.ndarray, "vertices columns"] | None = None
    face_rows: Float[np.ndarray, "faces columns"] | None = None

    results: ClassVar[str] = "vertex_logits and face_logits"
    """Its chief members, for one who has asked for another task's."""

    def __repr__(self) -> str:
        names = self.config.class_names + tuple(x.name for x in self.config.targets)
        what = f"{self.config.task}: {', '.join(names)}" if names else self.config.task
        return f"Prediction({self.geometry.mesh.name!r}, {textwrap.shorten(what, 120)})"

    if not TYPE_CHECKING:  # A type checker would take it to allow every name.

        def __getattr__(self, name: str) -> Any:
            if name.startswith("_") or hasattr(type(self), name) or "config" not in vars(self):
                return object.__getattribute__(self, name)
            raise NoSuchResultError(
                f"a prediction for {self.config.task} has no {name}; it has {self.results}"
            )

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Reasons not to trust the result, as plain sentences."""
        geometry, sentences = self.geometry, mesh_warnings(self.geometry)
        # On a mesh that is too coarse or broken, nothing can be told about the shape.
        if not sentences and self.familiar is not None:
            sentences = self.familiar.warnings(geometry.graph, self.sample_logits)
        if self.config.closed and len(find_edges(geometry.surface.faces).border()):
            sentences.append(
                "The mesh is open, and this model knows only closed surfaces, so its result may "
                "mean nothing. Close the openings in a mesh editor."
            )
        ranges = input_warnings(self.config, geometry)
        ranges = ranges or output_warnings(self.config, self.sample_logits)
        return (*sentences, *left_out_warnings(geometry), *ranges)

    def left_out(self, on: str) -> Bool[np.ndarray, " elements"]:
        """Whether each of the "vertices" or "faces" is on an object that the model did not see."""
        return left_out(self.geometry, on)

    def logits(self, on: str) -> Float[np.ndarray, "elements columns"]:
        """A row for each of the "vertices" or "faces", or a single row for the "mesh"."""
        rows, unseen = self.filled_logits(on), self.left_out(on)
        return np.where(unseen[:, None], np.nan, rows) if unseen.any() else rows

    @property
    def vertex_logits(self) -> Float[np.ndarray, "vertices columns"]:
        return self.logits("vertices")

    @property
    def face_logits(self) -> Float[np.ndarray, "faces columns"]:
        return self.logits("faces")

    @property
    def mesh_logits(self) -> Float[np.ndarray, " columns"]:
        """The mean over the surface: a classifier's output."""
        weights = self.geometry.graph.fine.area.numpy() if self.config.area_weights else None
        return np.average(self.sample_logits, axis=0, weights=weights)

    def filled_logits(self, on: str) -> Float[np.ndarray, "elements columns"]:
        """`logits` with the nearest row in place of NaN, for code that masks `left_out` itself."""
        if on == "mesh":
            return self.mesh_logits[None]
        return self._at_vertices if on == "vertices" else self._at_faces

    @cached_property
    def working_logits(self) -> Float[np.ndarray, "working columns"]:
        """At the vertices of the working surface."""
        surface, lifted = self.geometry.surface, self.geometry.sampled.lift @ self.sample_logits
        if self.decoded is None:
            return lifted
        places = surface.to_file[surface.file_vertex] @ surface.vertices
        near = np.exp(-np.square(lengths(places - surface.vertices) / _NEAR))[:, None]
        return near * self.decoded[surface.file_vertex] + (1 - near) * lifted

    @cached_property
    def _at_vertices(self) -> Float[np.ndarray, "vertices columns"]:
        return self._rows_at(slice(None))

    def _rows_at(self, vertices: np.ndarray | slice) -> Float[np.ndarray, "chosen columns"]:
        if self.decoded is not None:
            return self.decoded[vertices].astype(float, copy=False)
        return self.geometry.surface.to_file[vertices] @ self.working_logits

    @cached_property
    def _at_faces(self) -> Float[np.ndarray, "faces columns"]:
        if self.face_rows is not None:
            return self.face_rows
        return face_average(self.geometry.mesh) @ self._at_vertices


P = TypeVar("P", bound=Prediction)
