"""Judge descriptors of parts by what they mean: whether two nearby samples are on one part."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from jaxtyping import Float, Int
from scipy.special import expit

from get_core._support.errors import InputError
from get_core.data import Dataset, Example
from get_core.geometry import Geometry
from get_core.mesh.labels import Labels, find_labels, read_labels
from get_core.nn import ModelConfig
from get_core.parts.agreement import rand_error
from get_core.tasks.judging import APART, Disagreement, Judge, Rightness, largest_first
from get_core.tasks.parts.pairs import same_part_logit
from get_core.tasks.parts.prediction import PartsPrediction
from get_core.tasks.truth import GroundTruth, placed_labels
from get_core.tasks.words import percent

_REACH = 0.1
"""Along a surface of unit area. Descriptors that are much further apart need not differ."""


class PartsJudge(Judge[PartsPrediction]):
    def own_truth(self) -> Labels | None:
        mesh = self.prediction.geometry.mesh
        path = mesh.path and find_labels(mesh.path, mesh)
        return self.read_labels(path) if path else None

    def read_labels(self, path: Path, *, strict: bool = False) -> Labels:
        return read_labels(path, self.prediction.geometry.mesh)

    @staticmethod
    def true_labels(config: ModelConfig, dataset: Dataset, example: Example) -> Labels:
        return Labels(example.classes, example.on)  # type: ignore[arg-type]

    def rightness(self, truth: GroundTruth) -> Rightness:
        _, margins = self._margins(truth)
        right, loss = float(np.mean(margins > 0)), float(np.logaddexp(0, -margins).mean())
        message = f"Of the pairs of nearby samples, {percent(right)} are rightly joined or parted."
        if self.prediction.left_out("vertices").any():
            message += " Objects that the model did not see have no samples, and are not scored."
        return Rightness("accuracy", right, message, "pairs of nearby samples", loss)

    def wrong_vertices(self, truth: GroundTruth) -> Int[np.ndarray, " wrong"]:
        samples, margins = self._margins(truth)
        blame = np.bincount(samples, (-margins).clip(0))
        return self.prediction.geometry.sample_vertices[largest_first(blame)]

    def disagreement(self, other: PartsPrediction) -> Disagreement:
        """The descriptors of two models need not be alike to agree."""
        first, geometry = self.prediction, self.prediction.geometry
        ends, count = _nearby(geometry), len(geometry.graph.fine)
        vertices = geometry.sample_vertices[ends]
        ours, theirs = (expit(_odds(x.filled_logits("vertices"), vertices)) for x in (first, other))
        gaps = np.bincount(ends[0], np.abs(ours - theirs), count)
        distance = geometry.to_vertices(gaps / np.bincount(ends[0], minlength=count).clip(1))
        distance[first.left_out("vertices") | other.left_out("vertices")] = np.nan
        return Disagreement(distance > APART, distance, {})

    def change(self, after: PartsPrediction) -> float:
        ends = _nearby(self.prediction.geometry)
        old, new = (_odds(x.sample_logits, ends) > 0 for x in (self.prediction, after))
        return float(np.mean(old != new)) if ends.size else 0.0

    def remeshing(self, after: PartsPrediction, at_samples: np.ndarray) -> tuple[float, str]:
        old, new = (
            replace(self.prediction, sample_logits=x, decoded=None)
            for x in (self.prediction.sample_logits, at_samples)
        )
        error = rand_error(old.hierarchy.cut(), new.hierarchy.cut(), old.patches.dual.area)
        return error, f"{error:.1%} of all pairs of points join or leave each other's part"

    def collapse(self) -> str | None:
        # A ball is one part, so only a lack of any variation counts.
        flat = np.ptp(self.prediction.sample_logits, axis=0).max() < 1e-4
        return "the descriptors are the same all over the surface" if flat else None

    def sample_parts(self) -> Int[np.ndarray, " samples"]:
        return self.prediction.vertex_labels[self.prediction.geometry.sample_vertices].clip(0)

    def _margins(
        self, truth: GroundTruth
    ) -> tuple[Int[np.ndarray, " pairs"], Float[np.ndarray, " pairs"]]:
        """The first sample of each labelled pair, and the log odds of the right answer."""
        geometry, mesh = self.prediction.geometry, self.prediction.geometry.mesh
        labels, on = placed_labels(mesh, truth)
        if on == "mesh" or labels.dtype.kind not in "iuf":
            raise InputError(f"{mesh.name}: parts need a number for each vertex or face")
        if on == "faces":
            corners = labels.repeat(np.diff(mesh.face_offsets))
            labels = np.full(mesh.vertex_count, -1)
            labels[mesh.corners[corners >= 0]] = corners[corners >= 0]
        ends = _nearby(geometry)
        ends = ends[:, (labels[geometry.sample_vertices[ends]] >= 0).all(0)]
        if not ends.size:
            raise InputError(f"{mesh.name}: no two nearby samples have labels")
        vertices = geometry.sample_vertices[ends]
        sign = np.where(np.equal(*labels[vertices]), 1, -1)
        return ends[0], sign * _odds(self.prediction.filled_logits("vertices"), vertices)


def _nearby(geometry: Geometry) -> Int[np.ndarray, "2 pairs"]:
    level = geometry.graph.fine
    near = (level.log_map.norm(dim=1) < _REACH) & (level.centre != level.neighbour)
    return torch.stack([level.centre, level.neighbour])[:, near].numpy()


def _odds(descriptors: np.ndarray, ends: Int[np.ndarray, "2 pairs"]) -> Float[np.ndarray, " pairs"]:
    """The log odds that both ends are on one part."""
    first, second = descriptors[ends]
    return same_part_logit(torch.from_numpy(np.linalg.norm(first - second, axis=1))).numpy()
