"""A class for each vertex or face."""

from dataclasses import replace
from typing import Any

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
from get_core.tasks.labelling import Labelling, model_classes
from get_core.tasks.prediction import Prediction
from get_core.tasks.scores import MeshScore

_MOST_TARGETS = 4096
"""A finer mesh trains on a random choice of its labels."""
_COLLAPSED = 0.98


class Segmentation(Labelling):
    defaults = Defaults(batch=1, rate=0.006, most_epochs=60)
    does = "labels each vertex"
    sample_answers = "labels"
    has_parts = True
    one_class_cause = "all their labels are the same"

    def read(self, folder: Folder) -> Dataset:
        return read_labelled(folder)

    def targets(self, example: Example, geometry: Geometry, config: ModelConfig) -> Targets:
        labelled = np.flatnonzero(example.classes >= 0)
        chosen = np.sort(np.random.default_rng(0).permutation(labelled)[:_MOST_TARGETS])
        readout = readout_of(geometry.mesh, example.on, chosen)
        return Targets(readout, example.classes[chosen], np.ones(len(chosen)))

    def score(self, prediction: Prediction, dataset: Dataset, example: Example) -> MeshScore:
        truth = model_classes(prediction.config, dataset)[example.classes]
        right = prediction.logits(example.on).argmax(1) == truth
        areas = element_areas(prediction.geometry.mesh, example.on) * (truth >= 0)
        return replace(
            super().score(prediction, dataset, example),
            soft_edges=_soft_edges(prediction, dataset, example),
            area_accuracy=float(areas[right].sum() / areas.sum()) if areas.any() else None,
        )

    def answer(self, prediction: Prediction, vertices: Any = ...) -> np.ndarray:
        return prediction.vertex_logits[vertices]

    def text_rows(self, prediction: Prediction, on: On) -> list:
        return prediction.labels(on).tolist()

    def part_names(self, prediction: Prediction) -> dict[int, str]:
        config = prediction.config
        return dict(zip(config.class_labels, config.class_names, strict=True))

    def collapse(self, prediction: Prediction) -> str | None:
        names, area = prediction.config.class_names, prediction.geometry.graph.fine.area.numpy()
        shares = np.bincount(prediction.sample_logits.argmax(1), area) / area.sum()
        if len(names) < 2 or shares.max() < _COLLAPSED:
            return None
        return f"{shares.max():.0%} of the surface is labelled {names[shares.argmax()]!r}"

    def describe_change(self, share: float) -> str:
        return f"at most {share:.1%} of the labels change" if share else "no label changes"

    def remeshing(
        self, before: Prediction, after: Prediction, at_samples: np.ndarray
    ) -> tuple[float, str]:
        changed = at_samples.argmax(1) != before.sample_logits.argmax(1)
        share = float(np.average(changed, weights=before.geometry.graph.fine.area.numpy()))
        return share, f"{share:.1%} of the area changes its label"


def _soft_edges(
    prediction: Prediction, dataset: Dataset, example: Example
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
    chosen = prediction.logits("vertices")[edges].sum(1).argmax(1)
    return int(accepted[np.arange(len(edges)), chosen].sum()), len(edges)
