"""A segmenter's answer, with its borders shortened by tension or refined."""

from functools import cached_property

import numpy as np
from jaxtyping import Float, Int
from scipy.sparse import eye_array

from get_core.mesh import face_average
from get_core.parts.borders import refine_classes
from get_core.parts.dual import file_dual
from get_core.tasks.borders import following_faces
from get_core.tasks.classes.prediction import ClassPrediction
from get_core.tasks.labelled import DividedPrediction
from get_core.tasks.segmentation.tension import face_logits, feels_tension, promoted

_BLOCK = 50_000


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

    def _filled_indices(self, on: str) -> Int[np.ndarray, " elements"]:
        """A block at a time, as the rows of a whole scan can take gigabytes."""
        pulled = on == "faces" and self.config.tension and feels_tension(self.geometry.surface)
        if on == "mesh" or self.refine or pulled or self.face_rows is not None:
            return super()._filled_indices(on)
        mesh, found = self.geometry.mesh, []
        means = face_average(mesh) if on == "faces" else eye_array(mesh.vertex_count, format="csr")
        for first in range(0, means.shape[0], _BLOCK):
            used = np.unique((block := means[first : first + _BLOCK]).indices)
            found.append((block[:, used] @ self._rows_at(used)).argmax(1))
        return np.concatenate(found)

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
