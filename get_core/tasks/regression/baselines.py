"""How well fields on one shared mesh can be guessed without looking at a subject's inputs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from get_core._support.quantities import Quantity
from get_core.data import Dataset, Example
from get_core.mesh import Mesh
from get_core.mesh.signals import Signal, read_quantity
from get_core.nn import ModelConfig
from get_core.tasks.regression.scores import FieldReport, FieldScore, error_of, written
from get_core.tasks.scores import Baseline, baseline_examples, share_a_mesh


def field_baselines(config: ModelConfig, dataset: Dataset, split: str) -> list[Baseline]:
    """Each element's own mean, if all are on one mesh."""
    known, scored, source = baseline_examples(dataset, split)
    targets = [x for x in config.targets if any(x.name == y.name for y in dataset.targets)]
    if len(known) < 2 or all(x.on == "mesh" for x in targets):
        return []
    if not share_a_mesh(dict.fromkeys(scored + known)):
        return []
    means, scores = _means(known, targets), []
    for example in scored:
        mesh, score = example.load(), FieldScore(example, {}, {})
        for name, truth in _truths(mesh, targets):
            if (name, truth.on) not in means:
                return []
            if found := error_of(means[name, truth.on], truth, mesh):
                score.errors[name], score.truths[name] = found
        scores.append(score)
    error = FieldReport("", scores, tuple(targets)).relative_error
    element = "vertex" if any(on == "vertices" for _, on in means) else "face"
    predicts = f"each {element}'s mean over the {source}"
    return [Baseline(predicts, {"relative_error": error}, written(error))]


def _truths(mesh: Mesh, targets: Sequence[Quantity]) -> Iterator[tuple[str, Signal]]:
    return ((x.name, read_quantity(mesh, x)) for x in targets)


def _means(
    examples: Sequence[Example], targets: Sequence[Quantity]
) -> dict[tuple[str, str], np.ndarray]:
    """By name and place. An element that is never known takes the mean of all."""
    sums: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros(()))
    for example in examples:
        for name, truth in _truths(example.load(), targets):
            known = np.isfinite(truth.values)
            own = np.stack([np.where(known, truth.values, 0), known])
            sums[name, truth.on] = sums[name, truth.on] + own
    return {
        key: np.where(count, total / count.clip(1), total.sum(0) / count.sum(0).clip(1))
        for key, (total, count) in sums.items()
    }
