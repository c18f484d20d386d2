"""Hold out validation meshes, and weight the rest.

Meshes often come in near-identical series, such as the frames of one animation. A series is the
meshes whose names differ only in their last number.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from fnmatch import fnmatchcase

import numpy as np

from get_core._support.errors import InputError
from get_core.data import Dataset, Example
from get_core.data.dataset import describe_copies
from get_core.tasks import TASKS
from get_core.tasks.base import Task
from get_core.training.recipe import Schedule

_HELD_OUT = 0.1
_LISTED = 5


def _series(example: Example) -> str:
    return re.sub(r"\d+(?=\D*$)", "", example.name)


def _file_name(example: Example) -> str:
    return (example.subject or example.path).name


def _named(example: Example, pattern: str) -> bool:
    return fnmatchcase(_file_name(example), pattern)


def _source(example: Example, sources: tuple[str, ...]) -> int:
    """The index of the first pattern that matches, or one past the last."""
    return [_named(example, pattern) for pattern in (*sources, "*")].index(True)


def split(dataset: Dataset, schedule: Schedule) -> tuple[list[Example], list[Example]]:
    """The training and validation meshes. The test meshes are never among them.

    Where we choose, identical meshes stay on one side.
    """
    examples = [x for x in dataset.splits["train"] if x.labelled]
    if not examples:
        raise InputError(f"{dataset.name}: has no labelled meshes in train/")
    task = TASKS[dataset.task]
    task.check_learnable(dataset)
    for setting in ("validation", "sources"):
        for pattern in getattr(schedule, setting):
            if not any(_named(x, pattern) for x in examples):
                raise InputError(
                    f"{setting}: no training mesh is named like {pattern!r}; patterns match a "
                    f"file's name without its folder, such as {_file_name(examples[0])!r}"
                )
    rng, given = np.random.default_rng(schedule.seed), dataset.splits["val"]
    shuffled = [examples[i] for i in rng.permutation(len(examples))]
    if schedule.validation:
        held = {x for x in examples if any(_named(x, p) for p in schedule.validation)}
    elif not schedule.per_class and (given or schedule.keep == "last"):
        held = set()
    else:
        held = _hold_out(shuffled, task, schedule)
        # Only then, since a run resumes only with the split that it began with.
        if set(map(_content, held)) & set(map(_content, set(examples) - held)):
            distinct = list({_content(x): x for x in shuffled}.values())
            chosen = set(map(_content, _hold_out(distinct, task, schedule)))
            held = {x for x in examples if _content(x) in chosen}
    if len(held) == len(examples):
        raise InputError("validation: the patterns leave no mesh to train on")
    return [x for x in examples if x not in held], given + [x for x in examples if x in held]


def _content(example: Example) -> str:
    return example.content or example.name


def _hold_out(shuffled: list[Example], task: Task, schedule: Schedule) -> set[Example]:
    strata = task.strata(shuffled)
    if strata is None:
        if schedule.per_class:
            raise InputError("per_class is a setting for classification")
        return _whole_series(shuffled, schedule.sources)
    if schedule.per_class:
        return {x for group in strata for x in group[schedule.per_class :]}
    return {x for group in strata for x in group[: _share(len(group))]}


def _share(count: int) -> int:
    return max(round(_HELD_OUT * count), 1) if count >= 4 else 0


def _whole_series(shuffled: list[Example], sources: tuple[str, ...]) -> set[Example]:
    """About a tenth of the meshes: whole series, unless all series are too large to spare.

    Every source keeps a mesh to train on.
    """
    wanted, source = _share(len(shuffled)), {x: _source(x, sources) for x in shuffled}
    sizes = Counter(source.values())

    def take(groups: Iterable[list[Example]]) -> set[Example]:
        held: list[Example] = []
        for group in groups:
            if len(held) < wanted and len(held) + len(group) <= 2 * wanted:
                taken = Counter(source[x] for x in held + group)
                if all(taken[index] < sizes[index] for index in taken if index < len(sources)):
                    held += group
        return set(held)

    series = defaultdict(list)
    for example in shuffled:
        series[_series(example)].append(example)
    whole = take(series.values())
    return whole if 2 * len(whole) >= wanted else take([x] for x in shuffled)


def describe_split(
    training: list[Example], validation: list[Example], sources: tuple[str, ...]
) -> list[str]:
    """Lines that say which meshes validate, and how many each source has left to train on."""
    lines = []
    if validation:
        more = f" and {len(validation) - _LISTED} more" if len(validation) > _LISTED else ""
        lines.append(f"Validating on {', '.join(x.name for x in validation[:_LISTED])}{more}")
        lines += describe_copies({"training": training, "validation": validation})
    if sources:
        sizes = Counter(_source(x, sources) for x in training)
        counts = (f"{name} {sizes[index]}" for index, name in enumerate((*sources, "others")))
        lines.append(f"Training meshes by source: {', '.join(counts)}")
        lines += [
            f"Warning: the source {pattern!r} is not trained on, as its meshes are held out "
            "or match an earlier pattern"
            for index, pattern in enumerate(sources)
            if not sizes[index]
        ]
    return lines


def draw_weights(examples: list[Example], schedule: Schedule) -> np.ndarray:
    """The chance of drawing each mesh: even at `balance` 0, even among series at 1.

    Each of the `sources` then gets an equal share, and so do the meshes that are in none.
    """
    balance = 0 if examples[0].on == "mesh" else schedule.balance
    sizes = Counter(map(_series, examples))
    weights = np.array([sizes[_series(x)] ** -balance for x in examples], dtype=float)
    if schedule.sources:
        source = np.array([_source(x, schedule.sources) for x in examples])
        weights /= np.bincount(source, weights)[source]
    return weights / weights.sum()


def draw(weights: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """Shuffled indices, each as near to its expected number of times as can be."""
    marks = (np.arange(count) + rng.random()) / count
    return rng.permutation(np.searchsorted(np.cumsum(weights), marks).clip(max=len(weights) - 1))
