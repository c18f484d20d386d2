"""A prediction whose rows are the logits of classes."""

import numpy as np
from jaxtyping import Float, Int
from scipy.special import softmax

from get_core.mesh.labels import UNLABELLED
from get_core.tasks.labelled import LabelledPrediction


class ClassPrediction(LabelledPrediction):
    """Labels are numbered as in the training data; probabilities follow `config.class_names`."""

    def _filled_indices(self, on: str) -> Int[np.ndarray, " elements"]:
        return self.filled_logits(on).argmax(1)

    def labels(self, on: str) -> Int[np.ndarray, " elements"]:
        return np.array([*self.config.class_labels, UNLABELLED])[self.indices(on)]

    def probabilities(self, on: str) -> Float[np.ndarray, "elements classes"]:
        """For the "vertices" or the "faces"."""
        return softmax(self.logits(on), axis=1)

    @property
    def vertex_probabilities(self) -> Float[np.ndarray, "vertices classes"]:
        return self.probabilities("vertices")

    @property
    def face_probabilities(self) -> Float[np.ndarray, "faces classes"]:
        return self.probabilities("faces")

    @property
    def uncertainty(self) -> float:
        """From 0 to 1: the chance of the classes that were not chosen, over the area.

        It orders the meshes of one model, and is no estimate of the error.
        """
        doubt = 1 - softmax(self.sample_logits, axis=1).max(1)
        return float(np.average(doubt, weights=self.geometry.graph.fine.area.numpy()))
