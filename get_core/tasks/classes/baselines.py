"""How well labels can be guessed without looking at a mesh's shape."""

import numpy as np

from get_core.data import Dataset
from get_core.nn import ModelConfig
from get_core.tasks.classes.matching import model_classes
from get_core.tasks.classes.scores import ClassReport, ClassScore
from get_core.tasks.scores import Baseline, baseline_examples, share_a_mesh


def class_baselines(config: ModelConfig, dataset: Dataset, split: str) -> list[Baseline]:
    """The commonest class and, if all are on one mesh, each element's own commonest."""
    known, scored, source = baseline_examples(dataset, split)
    index, count = model_classes(config, dataset), len(config.class_names)

    def baseline(predicts: str, chosen: np.ndarray) -> Baseline:
        scores = [ClassScore.of(x, index[x.classes], chosen, count) for x in scored]
        report = ClassReport("", scores, config.class_names)
        words = f"{report.accuracy:.2%}, and a mean IoU of {report.mean_iou:.2%}"
        return Baseline(predicts, {"accuracy": report.accuracy, "mean_iou": report.mean_iou}, words)

    totals = np.zeros(count, np.int64)
    for example in known:
        totals += np.bincount(index[example.classes[example.classes >= 0]], minlength=count)
    name = config.class_names[totals.argmax()]
    found = [baseline(f"the commonest class of the {source} ({name})", np.asarray(totals.argmax()))]

    every = list(dict.fromkeys(known + scored))
    (on, size), *others = {(x.on, len(x.classes)) for x in every}
    if on != "mesh" and not others and len(known) > 1 and share_a_mesh(every):
        # Ties, and elements that never have a label, go to the class that is commoner overall.
        votes = np.tile(np.append(totals / (totals.sum() + 1), 0).astype(np.float32), (size, 1))
        for example in known:
            votes[np.arange(size), index[example.classes]] += 1
        element = "vertex" if on == "vertices" else "face"
        predicts = f"each {element}'s commonest class in the {source}"
        found.append(baseline(predicts, votes[:, :-1].argmax(1)))
    return found
