"""A classifier's answer. Its labels and probabilities on the surface are each element's vote."""

import numpy as np
from jaxtyping import Float
from scipy.special import softmax

from get_core.tasks.classes.prediction import ClassPrediction


class ClassificationPrediction(ClassPrediction):
    results = "mesh_label and mesh_probabilities"

    @property
    def mesh_probabilities(self) -> Float[np.ndarray, " classes"]:
        return softmax(self.mesh_logits)

    @property
    def mesh_label(self) -> int:
        return self.config.class_labels[self.mesh_logits.argmax()]

    @property
    def mesh_class_name(self) -> str:
        return self.config.class_names[self.mesh_logits.argmax()]
