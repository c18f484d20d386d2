"""Hold out validation meshes, and weight the rest.

Meshes often come in near-identical runs, such as the frames of one animation. A run is the meshes
whose names differ only in their last number.
"""

import re
from collections import Counter
from fnmatch import fnmatchcase

import numpy as np

from get_core.errors import InputError
from get_core.training.dataset import Dataset, Example
from get_core.training.recipe import Schedule

_HELD_OUT = 0.1


def _run(example: Example) -> str:
    return re.sub(r"\d+(?=\D*$)", "", example.name)


def _named(example: Example, pattern: str) -> bool:
    return fnmatchcase(example.path.name, pattern)


def split(dataset: Dataset, schedule: Schedule) -> tuple[list[Example], list[Example]]:
    """The training and validation meshes. The test meshes are never among them."""
    examples = [x for x in dataset.splits["train"] if (x.classes >= 0).any()]
    if not examples:
        raise InputError(f"{dataset.name}: has no labelled meshes in train/")
    for setting in ("validation", "sources"):
        for pattern in getattr(schedule, setting):
            if not any(_named(x, pattern) for x in examples):
                raise InputError(f"{setting}: no training mesh is named like {pattern!r}")
    rng, given = np.random.default_rng(schedule.seed), dataset.splits["val"]
    shuffled = [examples[i] for i in rng.permutation(len(examples))]
    if schedule.validation:
        held = {x for x in examples if any(_named(x, p) for p in schedule.validation)}
    elif schedule.per_class:
        if dataset.task != "classification":
            raise InputError("per_class is a setting for classification")
        held = {x for group in _by_class(shuffled) for x in group[schedule.per_class :]}
    elif given or schedule.keep == "last":
        held = set()
    elif dataset.task == "classification":
        held = {x for g in _by_class(shuffled) for x in g[: _share(len(g))]}
    else:
        held = _whole_runs(shuffled)
    if len(held) == len(examples):
        raise InputError("validation: the patterns leave no mesh to train on")
    return [x for x in examples if x not in held], given + [x for x in examples if x in held]


def _share(count: int) -> int:
    return max(round(_HELD_OUT * count), 1) if count >= 4 else 0


def _by_class(examples: list[Example]) -> list[list[Example]]:
    classes = sorted({int(x.classes[0]) for x in examples})
    return [[x for x in examples if x.classes[0] == index] for index in classes]


def _whole_runs(shuffled: list[Example]) -> set[Example]:
    """About a tenth of the meshes: whole runs, unless all runs are too large to spare."""
    wanted, sizes = _share(len(shuffled)), Counter(map(_run, shuffled))
    runs, count = set(), 0
    for run, size in sizes.items():
        if count < wanted and count + size <= 2 * wanted:
            runs.add(run)
            count += size
    return (
        {x for x in shuffled if _run(x) in runs} if 2 * count >= wanted else set(shuffled[:wanted])
    )


def draw_weights(examples: list[Example], schedule: Schedule) -> np.ndarray:
    """The chance of drawing each mesh: even at `balance` 0, even among runs at 1.

    Each of the `sources` then gets an equal share, and so do the meshes that are in none.
    """
    balance = 0 if examples[0].on == "mesh" else schedule.balance
    sizes = Counter(map(_run, examples))
    weights = np.array([sizes[_run(x)] ** -balance for x in examples], dtype=float)
    if schedule.sources:
        patterns = (*schedule.sources, "*")
        source = np.argmax([[_named(x, p) for p in patterns] for x in examples], 1)
        weights /= np.bincount(source, weights)[source]
    return weights / weights.sum()


def draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Shuffled indices, each as near to its expected number of times as can be."""
    marks = (np.arange(count) + rng.random()) / count
    return rng.permutation(np.searchsorted(np.cumsum(weights), marks).clip(max=len(weights) - 1))
