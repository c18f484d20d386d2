"""Count the kernels that a training step launches on a GPU, without one.

    python -m benchmarks.launches [RECIPE ...]

The steps run on the pretend device of the tests. Each operator that computes on it counts as one
launch, and the fused attention as the launches that `kernels/fused_gpu.py` makes.
"""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from benchmarks.measure import report
from get_core._support.progress import silent
from get_core.kernels import dispatch
from get_core.training import Dataset, Recipe, open_dataset, read_recipe
from get_core.training.epoch import run_epoch
from get_core.training.graphs import build_graphs
from get_core.training.objective import Objective
from get_core.training.optimiser import make_optimiser
from get_core.training.setup import initial_model
from tests.cuda import pretend

MESHES = 1000
"""The size of the data set for which the batch is chosen."""
_FUSED = {"get_core::attend": 3, "get_core::attend_backward": 7}
_FREE = ("aten::empty", "aten::new_empty", "aten::_unsafe_view", "profiler::")
_WAITING = ("aten::_local_scalar_dense", "aten::nonzero", "aten::masked_select", "aten::unique")


@contextmanager
def counting() -> Iterator[Counter[str]]:
    """Of each operator on the device. Any that makes the host wait also counts under "waits"."""
    counts: Counter[str] = Counter()
    compute = pretend._compute

    def counted(operator: Any, args: tuple, kwargs: dict) -> Any:
        name, there, here = operator._schema.name, [], []
        pretend._unwrapped([args, [*kwargs.values()]], there, here)
        arrives = kwargs.get("device") == pretend.DEVICE
        if (there or arrives) and not (operator.is_view or name.startswith(_FREE)):
            counts[name] += _FUSED.get(name, 1)
            leaves = kwargs.get("device") == torch.device("cpu")
            copies = name in ("aten::_to_copy", "aten::copy_") and bool(here or leaves)
            masks = name.startswith("aten::index") and any(x.dtype == torch.bool for x in there)
            counts["waits"] += name.startswith(_WAITING) or copies or masks
        return compute(operator, args, kwargs)

    with patch.object(pretend, "_compute", counted):
        yield counts


def step_counts(dataset: Dataset, recipe: Recipe, steps: int) -> tuple[int, list[Counter[str]]]:
    """The batch that a GPU takes, and the counts of each step after the first."""
    recipe = replace(recipe, augment=replace(recipe.augment, copies=0))
    recipe = recipe.resolved(dataset.task, MESHES, gpu=True)
    recipe = replace(recipe, train=replace(recipe.train, sources=()))
    batch, examples, marks = recipe.train.batch, dataset.splits["train"][:2], []
    # The CPU's kernels stand in for Triton's, behind the same operator.
    fused = patch.multiple(dispatch, path_for=lambda *_, **__: "numba")
    with pretend.pretending() as device, fused, patch("get_core.kernels.fused._check"):
        model = initial_model(dataset, recipe, None).to(device)
        graphs = build_graphs(examples, [], model.config, recipe, Objective(), device, silent)
        count = batch * (steps + 2)
        versions = [graphs.versions[index % len(examples)] for index in range(count)]
        graphs = replace(graphs, versions=versions, weights=np.full(count, 1 / count))
        optimiser = make_optimiser(model, 0.02, recipe.train.optimiser or "adamw")
        with counting() as counts:
            run_epoch(
                model, optimiser, graphs, recipe, 0, progress=lambda *_: marks.append(+counts)
            )
    return batch, [after - before for before, after in pairwise(marks[1:])]


def main() -> None:
    dataset = open_dataset("bodies")
    for name in sys.argv[1:] or ["default", "human", "human-exact"]:
        recipe = Recipe() if name == "default" else read_recipe(name)
        recipe = replace(recipe, model=recipe.model | {"samples": 256})  # The counts are the same.
        batch, steps = step_counts(dataset, recipe, 10)
        waits = sum(step.pop("waits", 0) for step in steps)
        launches = np.mean([step.total() for step in steps])
        figure = f"{launches / batch:.0f} ({launches:,.0f} in a step of {batch})"
        report(f"{name}: launches for each mesh", figure, "under 300")
        report(f"{name}: waits in ten steps", str(waits), "2, in SOAP's refresh")


if __name__ == "__main__":
    main()
