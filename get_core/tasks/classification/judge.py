"""A classifier's part of the debugger."""

from typing import Any

import numpy as np

from get_core.tasks.classes.judge import ClassJudge
from get_core.tasks.classification.prediction import ClassificationPrediction


class ClassificationJudge(ClassJudge[ClassificationPrediction]):
    def own_truth(self) -> None:
        """Only a data set's folders say what a mesh is."""

    def answer(self, vertices: Any = ...) -> np.ndarray:
        return self.prediction.mesh_logits[None]

    def change(self, after: ClassificationPrediction) -> float:
        """The total variation of the probabilities."""
        return float(abs(after.mesh_probabilities - self.prediction.mesh_probabilities).sum() / 2)

    def remeshing(
        self, after: ClassificationPrediction, at_samples: np.ndarray
    ) -> tuple[float, str]:
        old, new = self.prediction.mesh_class_name, after.mesh_class_name
        if old == new:
            return 0, f"the class {old!r} stays"
        return 1, f"the class {old!r} becomes {new!r}"

    def collapse(self) -> str | None:
        # One class everywhere is a classifier's job, so only a lack of any preference counts.
        logits = self.prediction.mesh_logits
        return "all logits are equal" if len(logits) > 1 and np.ptp(logits) < 1e-4 else None
