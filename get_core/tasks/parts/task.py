"""A model of parts learns from labelled meshes, whatever their classes are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, nn

from get_core._support.symmetries import VALUE_CHANGE
from get_core.data import Dataset, Example, Folder
from get_core.data.labelled import read_labelled
from get_core.geometry import Geometry
from get_core.mesh.polygons import element_areas
from get_core.mesh.write import MeshArrays
from get_core.nn import ModelConfig
from get_core.parts.export import label_colours
from get_core.tasks.attribution import Explained, checked_direction, unit
from get_core.tasks.base import Defaults, On, Targets, Task, Truth, choose_by_area, readout_of
from get_core.tasks.left_out import greyed, left_out, left_out_share
from get_core.tasks.parts.judge import PartsJudge
from get_core.tasks.parts.pairs import pair_logits, training_pairs
from get_core.tasks.parts.prediction import PartsPrediction
from get_core.tasks.parts.scores import PartReport, PartScore, rand_error_of, true_parts

_ELEMENTS = 2048


class Parts(Task[PartsPrediction]):
    prediction = PartsPrediction
    judge = PartsJudge
    defaults = Defaults(
        batch=1,
        rate=0.01,
        most_epochs=60,
        optimiser="soap",
        model={"exact": True, "profile": True, "relief": True, "detail": True},
    )
    does = "finds parts"
    has_parts = True

    def read(self, folder: Folder) -> Dataset:
        return replace(read_labelled(folder), task="parts", class_names=(), class_labels=())

    def check_learnable(self, dataset: Dataset) -> None:
        """Any will do, as a mesh of one part teaches where no border lies."""

    def check_fits(self, config: ModelConfig, dataset: Dataset) -> None:
        """Any will do, as parts have no names."""

    def targets(self, example: Example, geometry: Geometry, config: ModelConfig) -> Targets:
        """Each row is the difference of two elements, and says whether they are on one part."""
        known = (example.classes >= 0) & ~left_out(geometry, example.on)
        area = element_areas(geometry.mesh, example.on) * known
        # By the root of the area, so that a crease between small triangles gets its share.
        chosen, _ = choose_by_area(np.sqrt(area), _ELEMENTS, example.name)
        readout, parts = readout_of(geometry.mesh, example.on, chosen), example.classes[chosen]
        first, second = training_pairs(geometry, readout @ geometry.surface.to_file, parts)
        same = parts[first] == parts[second]
        return Targets(readout[first] - readout[second], same.astype(float), np.ones(len(same)))

    def loss(self, outputs: Tensor, truth: Truth, config: ModelConfig, smoothing: float) -> Tensor:
        wanted = truth.values * (1 - smoothing) + smoothing / 2
        losses = nn.functional.binary_cross_entropy_with_logits(
            pair_logits(outputs), wanted, reduction="none"
        )
        return truth.mean(losses)

    def validate(self, meshes: Sequence[tuple[Tensor, Truth]], config: ModelConfig) -> float:
        hits = torch.cat([(pair_logits(rows) > 0) == (truth.values > 0) for rows, truth in meshes])
        return int(hits.sum()) / len(hits)

    def score(self, prediction: PartsPrediction, dataset: Dataset, example: Example) -> PartScore:
        on, true = example.on, true_parts(prediction, example.classes, example.on)
        found = len(np.setdiff1d(prediction.labels(on), [-1]))
        unseen = left_out_share(prediction.geometry, on, true >= 0)
        error = rand_error_of(prediction, true, on)
        return PartScore(example, error, found, int(true.max()) + 1, left_out=unseen)

    def report(self, config: ModelConfig, scores: list, split: str) -> PartReport:
        protocol = "by area, against the labels' connected parts"
        return PartReport(f"{protocol}; the mean over {len(scores)} {split} meshes", scores)

    def announce(self, prediction: PartsPrediction) -> str:
        count = prediction.label_count
        return "1 part" if count == 1 else f"{count} parts"

    def text_rows(self, prediction: PartsPrediction, on: On) -> list:
        return prediction.labels(on).tolist()

    def mesh_arrays(self, prediction: PartsPrediction, on: On) -> MeshArrays:
        labels = prediction.labels(on)
        return MeshArrays(on, greyed(label_colours(labels), labels < 0), labels)

    def arrays(self, prediction: PartsPrediction, on: On) -> dict[str, Any]:
        descriptors = prediction.logits(on).astype(np.float32)
        return {"labels": prediction.labels(on), "descriptors": descriptors}

    def describe_change(self, share: float) -> str:
        how = f"by over {VALUE_CHANGE:.0%} of their typical size"
        some = f"at most {share:.1%} of the" if share else "no"
        return f"{some} descriptors move {how}"

    def explained(
        self,
        config: ModelConfig,
        row: np.ndarray,
        rise: np.ndarray,
        target: int | None,
        direction: ArrayLike | None,
    ) -> Explained:
        if direction is None:
            return Explained(0, unit(rise), "the descriptor's distance from that of the baseline")
        along = checked_direction(direction, "descriptor", len(row))
        return Explained(0, along, "the descriptor along the given direction")
