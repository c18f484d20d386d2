"""The graphs that a run draws its batches from."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain

import numpy as np
import torch
from torch import distributed

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.analysis.summary import GeometrySummary
from get_core.data import Example
from get_core.geometry import Geometry, prepare
from get_core.mesh import Mesh
from get_core.mesh.remesh import subdivide
from get_core.nn import ModelConfig
from get_core.training.items import Item, make_item, remeshed, varied
from get_core.training.objective import Objective
from get_core.training.packing import packed
from get_core.training.recipe import Recipe
from get_core.training.splits import draw, draw_weights
from get_core.training.store import Store, Stored, unpacked

_MAX_COPIES = 2048
"""A large data set has variety enough, and each copy takes about 3 MB."""


@dataclass(frozen=True)
class TrainingGraphs:
    """Each training mesh's graph followed by those of its copies, and the validation graphs."""

    config: ModelConfig
    objective: Objective
    versions: list[list[Stored]]
    weights: np.ndarray
    validation: list[Stored]
    finer_validation: list[Stored]
    summary: GeometrySummary

    def epoch(self, count: int, rng: np.random.Generator) -> list[Stored]:
        """Two draws in three are of a copy, where the mesh has any."""
        chosen = [self.versions[index] for index in draw(self.weights, count, rng)]
        return [
            items[rng.integers(1, len(items)) if len(items) > 1 and rng.random() < 2 / 3 else 0]
            for items in chosen
        ]


def build_graphs(
    training: list[Example],
    validation: list[Example],
    config: ModelConfig,
    recipe: Recipe,
    objective: Objective,
    device: torch.device,
    progress: Progress,
    store: Store | None = None,
) -> TrainingGraphs:
    """Those that the `store` has are not built again. Without one, all stay in memory.

    Under `torchrun` each process builds its share, and then reads the others' from the store.
    """
    settings, examples = config.graph_settings, training + validation
    weights = draw_weights(training, recipe.train)
    total = min((recipe.augment.copies or 0) * len(training), _MAX_COPIES)
    # The copies do not depend on the run's seed, so runs share them through the geometry cache.
    copies = np.bincount(draw(weights, total, np.random.default_rng(0)), minlength=len(training))
    graphs = TrainingGraphs(config, objective, [], weights, [], [], GeometrySummary())
    base: Geometry | None = None

    def build(index: int) -> Iterator[Item]:
        nonlocal base
        mesh = (example := examples[index]).load()
        same = base is not None and _same_shape(mesh, base.mesh)
        base = replace(base, mesh=mesh) if base and same else prepare(mesh, settings)
        graphs.summary.add(base, example.name)
        if index < len(training):
            name = list(example.name.encode(errors="replace"))
            rngs = (np.random.default_rng([copy, *name]) for copy in range(copies[index]))
            for version in chain([base], map(partial(varied, base, recipe.augment), rngs)):
                yield packed(make_item(config, example, version, device, objective))
            return
        yield packed(make_item(config, example, base, device))
        if recipe.augment.copies and len(base.surface.vertices) < 2 * settings.samples:
            finer = subdivide(base.surface.vertices, base.surface.faces)
            yield packed(make_item(config, example, remeshed(base, *finer, settings), device))

    def fetch(indices: Sequence[int], stage: str) -> Iterator[list[Stored]]:
        for done, index in enumerate(indices):
            progress(stage, done / len(indices))
            yield store.fetch(index, partial(build, index)) if store else [*build(index)]

    every, stage = range(len(examples)), "Building graphs"
    if store and distributed.is_initialized():
        share = np.array_split(every, distributed.get_world_size())[distributed.get_rank()]
        deque(fetch(share.tolist(), stage), maxlen=0)
        distributed.barrier()
        stage = "Reading graphs"
    for index, items in enumerate(fetch(every, stage)):
        if index < len(training):
            graphs.versions.append(items)
        else:
            graphs.validation.append(items[0])
            graphs.finer_validation.extend(items[1:])
    if not any(unpacked(items[0]).truth.weight.any() for items in graphs.versions):
        raise InputError("no training element has a weight above zero, so nothing can be learned")
    return graphs


def _same_shape(first: Mesh, second: Mesh) -> bool:
    names = "vertices", "corners", "face_offsets"
    return all(np.array_equal(getattr(first, name), getattr(second, name)) for name in names)
