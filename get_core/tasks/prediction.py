"""A model's output on one mesh, read in the file's own order."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from jaxtyping import Float, Int
from scipy.special import softmax

from get_core.geometry import Geometry
from get_core.geometry.trust import mesh_warnings
from get_core.nn import ModelConfig
from get_core.nn.familiar import Familiar
from get_core.tasks.borders import face_logits


@dataclass(frozen=True, eq=False)
class Prediction:
    """Labels are numbered as in the training data; probabilities follow `config.class_names`."""

    geometry: Geometry
    config: ModelConfig
    sample_logits: Float[np.ndarray, "samples classes"]
    familiar: Familiar | None = None

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """Reasons not to trust the result, as plain sentences."""
        sentences = mesh_warnings(self.geometry)
        # On a mesh that is too coarse or broken, nothing can be told about the shape.
        if not sentences and self.familiar is not None:
            sentences = self.familiar.warnings(self.geometry.graph, self.sample_logits)
        return tuple(sentences)

    @cached_property
    def vertex_logits(self) -> Float[np.ndarray, "vertices classes"]:
        return self.geometry.to_vertices(self.sample_logits)

    @cached_property
    def face_logits(self) -> Float[np.ndarray, "faces classes"]:
        return face_logits(self.geometry, self.sample_logits, self.config.tension)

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

    def probabilities(self, on: str) -> Float[np.ndarray, "elements classes"]:
        return softmax(self.logits(on), axis=1)

    def labels(self, on: str) -> Int[np.ndarray, " elements"]:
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
