"""A segmenter learns from a label file for each mesh."""

from dataclasses import replace

import numpy as np

from get_core._support.errors import InputError
from get_core.data import Dataset, Example, Folder
from get_core.data.labelled import read_labelled
from get_core.geometry import Geometry
from get_core.mesh.formats import mesh_stem
from get_core.mesh.labels import mesh_edges
from get_core.mesh.polygons import element_areas
from get_core.nn import ModelConfig
from get_core.tasks.base import Defaults, On, Targets, readout_of
from get_core.tasks.classes.matching import model_classes
from get_core.tasks.classes.scores import ClassScore
from get_core.tasks.classes.task import ClassTask
from get_core.tasks.left_out import left_out
from get_core.tasks.segmentation.judge import SegmentationJudge
from get_core.tasks.segmentation.prediction import SegmentationPrediction

_MOST_TARGETS = 4096
"""A finer mesh trains on a random choice of its labels."""


class Segmentation(ClassTask[SegmentationPrediction]):
    prediction = SegmentationPrediction
    judge = SegmentationJudge
    defaults = Defaults(
        batch=1,
        gpu_batch=12,
        rate=0.01,
        most_epochs=60,
        fewest_epochs=10,
        optimiser="soap",
        label_smoothing=0.02,
        model={
            "exact": True,
            "profile": True,
            "detail": True,
            "order": 5,
            "heads": 1,
            "radius": 0.15,
            "fine_blocks": 1,
            "global_blocks": 4,
        },
    )
    does = "labels each vertex"
    sample_answers = "labels"
    has_parts = True
    one_class_cause = "all their labels are the same"

    def read(self, folder: Folder) -> Dataset:
        return read_labelled(folder)

    def targets(self, example: Example, geometry: Geometry, config: ModelConfig) -> Targets:
        labelled = np.flatnonzero((example.classes >= 0) & ~left_out(geometry, example.on))
        chosen = np.sort(np.random.default_rng(0).permutation(labelled)[:_MOST_TARGETS])
        readout = readout_of(geometry.mesh, example.on, chosen)
        return Targets(readout, example.classes[chosen], np.ones(len(chosen)), (example.on, chosen))

    def score(
        self, prediction: SegmentationPrediction, dataset: Dataset, example: Example
    ) -> ClassScore:
        truth = model_classes(prediction.config, dataset)[example.classes]
        right = prediction.indices(example.on) == truth
        areas = element_areas(prediction.geometry.mesh, example.on) * (truth >= 0)
        return replace(
            super().score(prediction, dataset, example),
            soft_edges=_soft_edges(prediction, dataset, example),
            area_accuracy=float(areas[right].sum() / areas.sum()) if areas.any() else None,
        )

    def text_rows(self, prediction: SegmentationPrediction, on: On) -> list:
        return prediction.labels(on).tolist()

    def part_names(self, prediction: SegmentationPrediction) -> dict[int, str]:
        config = prediction.config
        return dict(zip(config.class_labels, config.class_names, strict=True))

    def describe_change(self, share: float) -> str:
        return f"at most {share:.1%} of the labels change" if share else "no label changes"


def _soft_edges(
    prediction: SegmentationPrediction, dataset: Dataset, example: Example
) -> tuple[int, int] | None:
    path = dataset.root / "sseg" / f"{mesh_stem(example.path)}.seseg"
    if not example.from_edges or not path.is_file():
        return None
    edges = mesh_edges(prediction.geometry.mesh)
    try:
        accepted = np.loadtxt(path, ndmin=2, encoding="utf-8-sig") > 0
    except ValueError as error:
        raise InputError(f"{path}: is not a table of numbers ({error})") from error
    wanted = len(edges), len(prediction.config.class_names)
    if accepted.shape != wanted:
        raise InputError(f"{path}: has {accepted.shape} rows and columns, not {wanted}")
    chosen = prediction.filled_logits("vertices")[edges].sum(1).argmax(1)
    seen = ~prediction.left_out("vertices")[edges].any(1)
    return int(accepted[np.arange(len(edges)), chosen][seen].sum()), len(edges)
