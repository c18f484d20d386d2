"""Train, score and export the logits of classes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core._support.palette import class_colours
from get_core._support.symmetries import Change, compare
from get_core.data import Dataset, Example
from get_core.mesh.write import MeshArrays
from get_core.nn import ModelConfig
from get_core.tasks.attribution import Explained, checked_direction
from get_core.tasks.base import On, Task, Truth
from get_core.tasks.classes.baselines import class_baselines
from get_core.tasks.classes.judge import C
from get_core.tasks.classes.matching import model_classes
from get_core.tasks.classes.scores import ClassReport, ClassScore
from get_core.tasks.left_out import greyed
from get_core.tasks.scores import Baseline


class ClassTask(Task[C]):
    row_words = "logit", "labels"
    sample_answers: str
    """What the model's choices at the samples are called."""
    one_class_cause: str
    """Why a data set may have come out with a single class."""

    def check_learnable(self, dataset: Dataset) -> None:
        present = {int(i) for x in dataset.splits["train"] for i in np.unique(x.classes) if i >= 0}
        if len(present) == 1:
            raise InputError(
                f"{dataset.name}: its training meshes have only one class, "
                f"{dataset.class_names[min(present)]!r}, as {self.one_class_cause}; it cannot be "
                f'trained on, and scoring it needs `task="{dataset.task}"`'
            )

    def check_fits(self, config: ModelConfig, dataset: Dataset) -> None:
        model_classes(config, dataset)

    def loss(self, outputs: Tensor, truth: Truth, config: ModelConfig, smoothing: float) -> Tensor:
        losses = nn.functional.cross_entropy(
            outputs, truth.values, label_smoothing=smoothing, reduction="none"
        )
        return truth.mean(losses)

    def validate(self, meshes: Sequence[tuple[Tensor, Truth]], config: ModelConfig) -> float:
        hits = torch.cat([outputs.argmax(1) == truth.values for outputs, truth in meshes])
        return int(hits.sum()) / len(hits)

    def report(self, config: ModelConfig, scores: list, split: str) -> ClassReport:
        examples = [score.example for score in scores]
        elements = " and ".join(sorted({x.on for x in examples})).replace("mesh", "meshes")
        protocol = f"share of {elements} right, over {len(scores)} {split} meshes"
        if any(x.from_edges for x in examples):
            protocol = f"hard faces: {protocol}; a face's label is the majority of its edges"
        if config.tension and any(x.on == "faces" for x in examples):
            protocol += f"; tension {config.tension:g}"
        return ClassReport(protocol, scores, config.class_names)

    def baselines(self, config: ModelConfig, dataset: Dataset, split: str) -> list[Baseline]:
        return class_baselines(config, dataset, split)

    def score(self, prediction: C, dataset: Dataset, example: Example) -> ClassScore:
        true = model_classes(prediction.config, dataset)[example.classes]
        count = len(prediction.config.class_names)
        return ClassScore.of(example, true, prediction.indices(example.on), count)

    def mesh_arrays(self, prediction: C, on: On) -> MeshArrays:
        colours = class_colours(len(prediction.config.class_names))[prediction.indices(on)]
        return MeshArrays(on, greyed(colours, prediction.left_out(on)), prediction.labels(on))

    def arrays(self, prediction: C, on: On) -> dict[str, Any]:
        return {
            "class_names": prediction.config.class_names,
            "class_labels": prediction.config.class_labels,
            "labels": prediction.labels(on),
            "probabilities": prediction.probabilities(on).astype(np.float32),
        }

    def compare(self, config: ModelConfig, before: np.ndarray, after: np.ndarray) -> Change:
        return compare(before, after)

    def describe_move(self, change: Change) -> str:
        labels = f"{change.labels_changed:.1%} of {self.sample_answers} change"
        return f"the logits move by {change.error:.1e} of their norm and {labels}"

    def explained(
        self,
        config: ModelConfig,
        row: np.ndarray,
        rise: np.ndarray,
        target: int | None,
        direction: ArrayLike | None,
    ) -> Explained:
        index = int(row.argmax()) if target is None else target
        name, weights = config.class_names[index], (np.arange(len(row)) == index) - 1 / len(row)
        if direction is not None:
            checked_direction(direction, name, 1)
        return Explained(index, weights, f"the logit of {name}, less the mean logit")
