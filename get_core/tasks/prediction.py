"""A model's output on one mesh, read in the file's own order."""

import textwrap
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int
from scipy.special import softmax

from get_core.errors import InputError
from get_core.geometry import Geometry
from get_core.geometry.trust import mesh_warnings
from get_core.mesh.topology import find_edges
from get_core.nn import ModelConfig
from get_core.nn.familiar import Familiar
from get_core.quantities import spans
from get_core.tasks.borders import face_logits


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """Labels are numbered as in the training data; probabilities follow `config.class_names`.

    The logits of a model of fields are its standardised targets. Its values are in the user's
    units, with vectors in the file's 3D coordinates.
    """

    geometry: Geometry
    config: ModelConfig
    sample_logits: Float[np.ndarray, "samples classes"]
    familiar: Familiar | None = None
    decoded: Float[np.ndarray, "vertices classes"] | None = None
    """The rows at the file's vertices, if the model gives them itself."""

    def __repr__(self) -> str:
        names = self.config.class_names + tuple(x.name for x in self.config.targets)
        what = f"{self.config.task}: {', '.join(names)}" if names else self.config.task
        return f"Prediction({self.geometry.mesh.name!r}, {textwrap.shorten(what, 120)})"

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Reasons not to trust the result, as plain sentences."""
        sentences = mesh_warnings(self.geometry)
        # On a mesh that is too coarse or broken, nothing can be told about the shape.
        if not sentences and self.familiar is not None:
            sentences = self.familiar.warnings(self.geometry.graph, self.sample_logits)
        if self.config.closed and len(find_edges(self.geometry.surface.faces).border()):
            sentences.append(
                "The mesh is open, and this model knows only closed surfaces, so its result may "
                "mean nothing. Close the openings in a mesh editor."
            )
        return tuple(sentences)

    @cached_property
    def vertex_logits(self) -> Float[np.ndarray, "vertices classes"]:
        if self.decoded is not None:
            return self.decoded
        return self.geometry.to_vertices(self.sample_logits)

    @cached_property
    def face_logits(self) -> Float[np.ndarray, "faces classes"]:
        return face_logits(self.geometry, self.sample_logits, self.config.tension, self.decoded)

    @property
    def mesh_logits(self) -> Float[np.ndarray, " classes"]:
        """The mean over the surface: a classifier's output."""
        weights = self.geometry.graph.fine.area.numpy() if self.config.area_weights else None
        return np.average(self.sample_logits, axis=0, weights=weights)

    def logits(self, on: str) -> Float[np.ndarray, "elements classes"]:
        """A row for each of the "vertices" or "faces", or a single row for the "mesh"."""
        if on == "mesh":
            return self.mesh_logits[None]
        return self.vertex_logits if on == "vertices" else self.face_logits

    def in_units(self, rows: Float[np.ndarray, "rows columns"]) -> np.ndarray:
        """Standardised targets in the user's units."""
        targets, factor = self.config.targets, self.geometry.factor
        scale = [s * (factor if x.turns else 1) for x in targets for s in x.scale]
        return rows * scale + [mean for x in targets for mean in x.mean]

    def values(self, on: str) -> dict[str, np.ndarray]:
        """The targets on the "vertices", "faces" or "samples", or those of the whole "mesh"."""
        if not self.config.targets:
            return {}
        rows = self.in_units(self.sample_logits if on in ("samples", "mesh") else self.logits(on))
        return {
            x.name: rows[0 if on == "mesh" else ..., span.start if x.columns == 1 else span]
            for x, span in spans(self.config.targets)
            if (x.on == "mesh") == (on == "mesh")
        }

    @property
    def vertex_values(self) -> dict[str, np.ndarray]:
        return self.values("vertices")

    @property
    def face_values(self) -> dict[str, np.ndarray]:
        return self.values("faces")

    @property
    def mesh_values(self) -> dict[str, np.ndarray]:
        return self.values("mesh")

    def _check_classes(self) -> None:
        if not self.config.class_names:
            raise InputError(f"a model for {self.config.task} has no classes")

    def probabilities(self, on: str) -> Float[np.ndarray, "elements classes"]:
        self._check_classes()
        return softmax(self.logits(on), axis=1)

    def labels(self, on: str) -> Int[np.ndarray, " elements"]:
        self._check_classes()
        return np.take(self.config.class_labels, self.logits(on).argmax(1))

    @property
    def vertex_probabilities(self) -> Float[np.ndarray, "vertices classes"]:
        return self.probabilities("vertices")

    @property
    def face_probabilities(self) -> Float[np.ndarray, "faces classes"]:
        return self.probabilities("faces")

    @property
    def mesh_probabilities(self) -> Float[np.ndarray, " classes"]:
        return softmax(self.mesh_logits)

    @property
    def vertex_labels(self) -> Int[np.ndarray, " vertices"]:
        return self.labels("vertices")

    @property
    def face_labels(self) -> Int[np.ndarray, " faces"]:
        return self.labels("faces")

    @property
    def mesh_label(self) -> int:
        return self.config.class_labels[self.mesh_logits.argmax()]
