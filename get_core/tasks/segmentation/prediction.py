"""A segmenter's answer, with its borders shortened by tension or refined."""

from functools import cached_property

import numpy as np
from jaxtyping import Float, Int

from get_core.parts.borders import refine_classes
from get_core.parts.dual import file_dual
from get_core.tasks.borders import following_faces
from get_core.tasks.classes.prediction import ClassPrediction
from get_core.tasks.labelled import DividedPrediction
from get_core.tasks.segmentation.tension import face_logits, promoted


class SegmentationPrediction(ClassPrediction, DividedPrediction):
    results = "vertex_labels, face_labels, vertex_probabilities and face_probabilities"

    @property
    def label_count(self) -> int:
        return len(self.config.class_names)

    def filled_logits(self, on: str) -> Float[np.ndarray, "elements classes"]:
        own = super().filled_logits(on)
        if not self.refine or on == "mesh":
            return own
        faces = self._refined_faces
        return promoted(own, faces if on == "faces" else following_faces(self.geometry, own, faces))

    @cached_property
    def _at_faces(self) -> Float[np.ndarray, "faces classes"]:
        if self.face_rows is not None and not self.config.tension:
            return self.face_rows
        return face_logits(self.geometry, self.sample_logits, self.config.tension, self.decoded)

    @cached_property
    def _refined_faces(self) -> Int[np.ndarray, " faces"]:
        return refine_classes(file_dual(self.geometry.mesh, self.geometry.surface), self._at_faces)

    def _triangle_indices(self) -> Int[np.ndarray, " triangles"]:
        return self.working_logits[self.geometry.surface.faces].mean(1).argmax(1)
