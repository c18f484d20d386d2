"""Predictions that give each element a label, be it a class or an automatic part."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from jaxtyping import Float, Int

from get_core.mesh.labels import UNLABELLED
from get_core.parts import Mapping
from get_core.tasks.borders import shares_round_vertices
from get_core.tasks.prediction import Prediction


class LabelledPrediction(Prediction, ABC):
    @abstractmethod
    def _filled_indices(self, on: str) -> Int[np.ndarray, " elements"]: ...

    def indices(self, on: str) -> Int[np.ndarray, " elements"]:
        """Each element's part, or the place of its class in `config.class_names`; or else −1."""
        return np.where(self.left_out(on), UNLABELLED, self._filled_indices(on))

    def labels(self, on: str) -> Int[np.ndarray, " elements"]:
        """For the "vertices" or the "faces". Classes are numbered as in the training data."""
        return self.indices(on)

    @property
    def vertex_labels(self) -> Int[np.ndarray, " vertices"]:
        return self.labels("vertices")

    @property
    def face_labels(self) -> Int[np.ndarray, " faces"]:
        return self.labels("faces")


@dataclass(frozen=True, eq=False, repr=False)
class DividedPrediction(LabelledPrediction):
    """Its labels divide the surface into regions, which have borders."""

    refine: bool = False

    @property
    @abstractmethod
    def label_count(self) -> int: ...

    @abstractmethod
    def _triangle_indices(self) -> Int[np.ndarray, " triangles"]:
        """On the working surface, before any refining."""

    def refined(self) -> Self:
        """With labels whose borders follow the creases of the file's mesh, and without islands."""
        return replace(self, refine=True)

    def crisp_scores(self, *, file: bool = False) -> Float[np.ndarray, "vertices labels"]:
        """The share of each class or part round each working vertex, or each of the `file`'s.

        Interpolate them over a triangle and take the largest, to draw `face_labels` crisply.
        """
        geometry, faces = self.geometry, self.indices("faces")
        if file:
            shares = shares_round_vertices(geometry, faces, self.label_count)
            return np.where(self.left_out("vertices")[:, None], np.nan, shares)
        mapping, own = Mapping(geometry.mesh, geometry.surface), self._triangle_indices()
        # A skin is finer than the file's faces, and a filled hole has none.
        found = own if geometry.surface.skinned else mapping.from_file(faces, "faces")
        return mapping.vertex_scores(np.where(found < 0, own, found), self.label_count)
