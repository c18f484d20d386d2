"""What the tasks share whose output is a logit for each class."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from jaxtyping import Int
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core._support.palette import class_colours
from get_core.data import Dataset, Example
from get_core.data.classes import class_index, describe_class, listed_indices
from get_core.mesh.load import naming
from get_core.mesh.write import MeshArrays
from get_core.nn import ModelConfig
from get_core.tasks.base import On, Task, Truth
from get_core.tasks.prediction import Prediction
from get_core.tasks.scores import MeshScore, Report


def model_classes(config: ModelConfig, dataset: Dataset) -> Int[np.ndarray, " classes+1"]:
    """The model's index for each class of the data; the last entry keeps −1 as −1."""
    if dataset.by_name:
        with naming(dataset.name):
            found = [class_index(name, config.class_names) for name in dataset.class_names]
    elif None in (found := listed_indices(dataset.class_names, config.class_names)):
        ours = config.class_labels
        found = [ours.index(label) if label in ours else None for label in dataset.class_labels]
    if unknown := [at for at, index in enumerate(found) if index is None]:
        raise InputError(_unknown_classes(config, dataset, unknown))
    return np.array([*found, -1])


def _unknown_classes(config: ModelConfig, dataset: Dataset, unknown: list[int]) -> str:
    label, name = dataset.class_labels[unknown[0]], dataset.class_names[unknown[0]]
    numbered = map(describe_class, config.class_labels, config.class_names)
    known = ", ".join(config.class_names if dataset.by_name else numbered)
    theirs = repr(name) if dataset.by_name else describe_class(label, name)
    remedy = "teach or train a model again on these classes"
    if len(unknown) > 1:
        theirs += f" and {len(unknown) - 1} more"
    elif dataset.task == "segmentation":
        remedy += f", or pass --ignore-label {label}"
    return f"{dataset.name}: has the class {theirs}, but the model knows only {known}; {remedy}"


class Labelling(Task):
    one_class_cause: str
    """Why a data set may have come out with a single class."""

    def check_learnable(self, dataset: Dataset) -> None:
        present = {int(i) for x in dataset.splits["train"] for i in np.unique(x.classes) if i >= 0}
        if len(present) == 1:
            raise InputError(
                f"{dataset.name}: its training meshes have only one class, "
                f"{dataset.class_names[min(present)]!r}, as {self.one_class_cause}; it cannot be "
                f"trained on, and scoring it needs --task {dataset.task}"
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

    def report(self, config: ModelConfig, scores: list, split: str) -> Report:
        examples = [score.example for score in scores]
        elements = " and ".join(sorted({x.on for x in examples})).replace("mesh", "meshes")
        protocol = f"share of {elements} right, over {len(scores)} {split} meshes"
        if any(x.from_edges for x in examples):
            protocol = f"hard faces: {protocol}; a face's label is the majority of its edges"
        if config.tension and any(x.on == "faces" for x in examples):
            protocol += f"; tension {config.tension:g}"
        return Report(protocol, config.class_names, scores)

    def score(self, prediction: Prediction, dataset: Dataset, example: Example) -> MeshScore:
        truth = model_classes(prediction.config, dataset)[example.classes]
        chosen, count = prediction.logits(example.on).argmax(1), len(prediction.config.class_names)
        pairs = (truth * count + chosen)[truth >= 0]
        return MeshScore(example, np.bincount(pairs, minlength=count**2).reshape(count, count))

    def mesh_arrays(self, prediction: Prediction, on: On) -> MeshArrays:
        palette = class_colours(len(prediction.config.class_names))
        return MeshArrays(on, palette[prediction.logits(on).argmax(1)], prediction.labels(on))

    def arrays(self, prediction: Prediction, on: On) -> dict[str, Any]:
        return {
            "class_names": prediction.config.class_names,
            "class_labels": prediction.config.class_labels,
            "labels": prediction.labels(on),
            "probabilities": prediction.probabilities(on).astype(np.float32),
        }
