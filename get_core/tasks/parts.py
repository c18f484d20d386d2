"""A descriptor for each point, such that neighbours are close exactly when they are on one part.

The labels of a training mesh only say which of its elements belong together.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from scipy.spatial import KDTree
from torch import Tensor, nn

from get_core._support.symmetries import VALUE_CHANGE
from get_core.data import Dataset, Example, Folder
from get_core.data.labelled import read_labelled
from get_core.geometry import Geometry
from get_core.geometry.sampling import heaviest
from get_core.mesh.polygons import element_areas
from get_core.mesh.write import MeshArrays
from get_core.nn import ModelConfig
from get_core.parts.agreement import connected_parts, rand_error
from get_core.parts.export import label_colours
from get_core.tasks.base import Defaults, On, Targets, Task, Truth, choose_by_area, readout_of
from get_core.tasks.part_scores import PartReport, PartScore
from get_core.tasks.prediction import Prediction

_ELEMENTS, _PAIRS = 2048, 8192
_REACH = 0.12
"""How far apart, on a surface of unit area, the two ends of a training pair may be."""


def same_part_logit(distance: Tensor) -> Tensor:
    """The odds that two neighbours are on one part are even when their descriptors are 1 apart."""
    return 4 - 4 * distance


class Parts(Task):
    defaults = Defaults(
        batch=1,
        rate=0.01,
        most_epochs=60,
        optimiser="soap",
        model={"exact": True, "profile": True, "relief": True, "detail": True},
    )
    does = "finds parts"
    sample_answers = "descriptors"
    has_parts = True

    def read(self, folder: Folder) -> Dataset:
        return replace(read_labelled(folder), task="parts", class_names=(), class_labels=())

    def check_learnable(self, dataset: Dataset) -> None:
        """Any will do, as a mesh of one part teaches where no border lies."""

    def check_fits(self, config: ModelConfig, dataset: Dataset) -> None:
        """Any will do, as parts have no names."""

    def targets(self, example: Example, geometry: Geometry, config: ModelConfig) -> Targets:
        """Each row is the difference of two elements, and says whether they are on one part."""
        area = element_areas(geometry.mesh, example.on) * (example.classes >= 0)
        # By the root of the area, so that a crease between small triangles gets its share.
        chosen, _ = choose_by_area(np.sqrt(area), _ELEMENTS, example.name)
        readout, parts = readout_of(geometry.mesh, example.on, chosen), example.classes[chosen]
        first, second = _pairs(geometry, readout @ geometry.surface.to_file, parts)
        same = parts[first] == parts[second]
        return Targets(readout[first] - readout[second], same.astype(float), np.ones(len(same)))

    def loss(self, outputs: Tensor, truth: Truth, config: ModelConfig, smoothing: float) -> Tensor:
        wanted = truth.values * (1 - smoothing) + smoothing / 2
        losses = nn.functional.binary_cross_entropy_with_logits(
            _logits(outputs), wanted, reduction="none"
        )
        return truth.mean(losses)

    def validate(self, meshes: Sequence[tuple[Tensor, Truth]], config: ModelConfig) -> float:
        hits = torch.cat([(_logits(rows) > 0) == (truth.values > 0) for rows, truth in meshes])
        return int(hits.sum()) / len(hits)

    def score(self, prediction: Prediction, dataset: Dataset, example: Example) -> PartScore:
        mesh, surface, on = prediction.geometry.mesh, prediction.geometry.surface, example.on
        known, found = example.classes >= 0, prediction.labels(on)
        truth = connected_parts(mesh, surface, example.classes, on)[known]
        error = rand_error(found[known], truth, element_areas(mesh, on)[known] + 1e-300)
        return PartScore(example, error, len(np.unique(found)), len(np.unique(truth)))

    def report(self, config: ModelConfig, scores: list, split: str) -> PartReport:
        protocol = "by area, against the labels' connected parts"
        return PartReport(f"{protocol}; the mean over {len(scores)} {split} meshes", scores)

    def answer(self, prediction: Prediction, vertices: Any = ...) -> np.ndarray:
        return prediction.vertex_logits[vertices]

    def announce(self, prediction: Prediction) -> str:
        count = prediction.part_count or prediction.hierarchy.default
        return "1 part" if count == 1 else f"{count} parts"

    def text_rows(self, prediction: Prediction, on: On) -> list:
        return prediction.labels(on).tolist()

    def mesh_arrays(self, prediction: Prediction, on: On) -> MeshArrays:
        labels = prediction.labels(on)
        return MeshArrays(on, label_colours(labels), labels)

    def arrays(self, prediction: Prediction, on: On) -> dict[str, Any]:
        descriptors = prediction.logits(on).astype(np.float32)
        return {"labels": prediction.labels(on), "descriptors": descriptors}

    def collapse(self, prediction: Prediction) -> str | None:
        # A ball is one part, so only a lack of any variation counts.
        flat = np.ptp(prediction.sample_logits, axis=0).max() < 1e-4
        return "the descriptors are the same all over the surface" if flat else None

    def describe_change(self, share: float) -> str:
        how = f"by over {VALUE_CHANGE:.0%} of their typical size"
        some = f"at most {share:.1%} of the" if share else "no"
        return f"{some} descriptors move {how}"

    def remeshing(
        self, before: Prediction, after: Prediction, at_samples: np.ndarray
    ) -> tuple[float, str]:
        old, new = (
            replace(before, sample_logits=x, decoded=None)
            for x in (before.sample_logits, at_samples)
        )
        error = rand_error(old.hierarchy.cut(), new.hierarchy.cut(), old.patches.dual.area)
        return error, f"{error:.1%} of all pairs of points join or leave each other's part"


def _logits(differences: Tensor) -> Tensor:
    return same_part_logit((differences.square().sum(1) + 1e-6).sqrt())


def _pairs(geometry: Geometry, to_working: np.ndarray, parts: np.ndarray) -> np.ndarray:
    """Pairs of elements that are near along the surface. Near ones and those across borders are
    drawn more often."""
    places, level = to_working @ geometry.surface.vertices, geometry.graph.fine
    sample = heaviest(to_working @ geometry.sampled.lift)
    linked = np.zeros((len(level), len(level)), bool)
    near = level.log_map.norm(dim=1) < _REACH
    linked[level.centre[near], level.neighbour[near]] = True
    pairs = KDTree(places).query_pairs(_REACH, output_type="ndarray").T
    pairs = pairs[:, linked[sample[pairs[0]], sample[pairs[1]]]]
    gap = np.linalg.norm(places[pairs[0]] - places[pairs[1]], axis=1)
    chance = np.where(parts[pairs[0]] == parts[pairs[1]], 1, 3) / (gap + 0.01)
    rng = np.random.default_rng(0)
    return pairs[:, np.argsort(rng.exponential(size=len(chance)) / chance)[:_PAIRS]]
