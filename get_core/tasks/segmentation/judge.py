"""A segmenter's part of the debugger."""

from pathlib import Path

import numpy as np
from jaxtyping import Int

from get_core._support.errors import InputError
from get_core._support.shipped import ASSETS
from get_core.mesh.labels import Labels, find_labels
from get_core.tasks.classes.judge import ClassJudge
from get_core.tasks.classes.matching import model_labels
from get_core.tasks.segmentation.kinds import ErrorKinds, error_kinds
from get_core.tasks.segmentation.prediction import SegmentationPrediction
from get_core.tasks.segmentation.resolution import too_few_samples
from get_core.tasks.truth import GroundTruth

_COLLAPSED = 0.98


class SegmentationJudge(ClassJudge[SegmentationPrediction]):
    def own_truth(self) -> Labels | None:
        """Labels of other classes are refused."""
        mesh, known = self.prediction.geometry.mesh, self.prediction.config.class_labels
        if mesh.path is None or (path := find_labels(mesh.path, mesh)) is None:
            return None
        labels = self.read_labels(path, strict=True)
        # The shipped bodies' labels would be matched by number to a model of anything.
        other = path.is_relative_to(ASSETS) and set(known) != set(labels.values.tolist())
        return None if other else labels

    def read_labels(self, path: Path, *, strict: bool = False) -> Labels:
        return model_labels(path, self.prediction.geometry.mesh, self.prediction.config, strict)

    def error_shares(self, truth: GroundTruth) -> dict[str, float]:
        return {} if self.true_indices(truth)[1] == "mesh" else self.error_kinds(truth).shares

    def error_cause(self, truth: GroundTruth) -> str:
        prediction, (true, on) = self.prediction, self.true_indices(truth)
        if on == "mesh":
            return ""
        return too_few_samples(prediction.geometry, on, true, prediction.indices(on))

    def error_kinds(self, truth: GroundTruth) -> ErrorKinds:
        geometry, (true, on) = self.prediction.geometry, self.true_indices(truth)
        if on == "mesh":
            name = geometry.mesh.name
            raise InputError(f"{name}: kinds of errors need a label for each vertex or face")
        return error_kinds(geometry, on, true, self.prediction.indices(on))

    def change(self, after: SegmentationPrediction) -> float:
        return self._relabelled(after.sample_logits)

    def remeshing(self, after: SegmentationPrediction, at_samples: np.ndarray) -> tuple[float, str]:
        share = self._relabelled(at_samples)
        return share, f"{share:.1%} of the area changes its label"

    def collapse(self) -> str | None:
        names, area = self.prediction.config.class_names, self._areas
        shares = np.bincount(self.sample_parts(), area) / area.sum()
        if len(names) < 2 or shares.max() < _COLLAPSED:
            return None
        return f"{shares.max():.0%} of the surface is labelled {names[shares.argmax()]!r}"

    def sample_parts(self) -> Int[np.ndarray, " samples"]:
        return self.prediction.sample_logits.argmax(1)

    @property
    def _areas(self) -> np.ndarray:
        return self.prediction.geometry.graph.fine.area.numpy()

    def _relabelled(self, at_samples: np.ndarray) -> float:
        return float(np.average(at_samples.argmax(1) != self.sample_parts(), weights=self._areas))
