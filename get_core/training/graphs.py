"""The graphs that a run draws its batches from."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import torch

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.analysis.summary import GeometrySummary
from get_core.data import Example
from get_core.geometry import prepare
from get_core.mesh import Mesh
from get_core.mesh.remesh import subdivide
from get_core.nn import ModelConfig
from get_core.training.items import Item, make_item, remeshed, varied
from get_core.training.objective import Objective
from get_core.training.packing import packed
from get_core.training.recipe import Recipe
from get_core.training.splits import draw, draw_weights

_MAX_COPIES = 2048
"""A large data set has variety enough, and each copy takes about 3 MB."""


@dataclass(frozen=True)
class TrainingGraphs:
    """Each training mesh's graph followed by those of its copies, and the validation graphs.

    The `versions` are packed, and `Item.batch` unpacks them.
    """

    config: ModelConfig
    objective: Objective
    versions: list[list[Item]]
    weights: np.ndarray
    validation: list[Item]
    finer_validation: list[Item]
    summary: GeometrySummary

    def epoch(self, count: int, rng: np.random.Generator) -> list[Item]:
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
) -> TrainingGraphs:
    settings, base = config.graph_settings, None
    weights = draw_weights(training, recipe.train)
    total = min(recipe.augment.copies * len(training), _MAX_COPIES)
    # The copies do not depend on the run's seed, so runs share them through the geometry cache.
    copies = np.bincount(draw(weights, total, np.random.default_rng(0)), minlength=len(training))
    graphs = TrainingGraphs(config, objective, [], weights, [], [], GeometrySummary())
    for index, example in enumerate(training + validation):
        progress("Building graphs", index / (len(training) + len(validation)))
        mesh = example.load()
        same = base is not None and _same_shape(mesh, base.mesh)
        base = replace(base, mesh=mesh) if base and same else prepare(mesh, settings)
        graphs.summary.add(base, example.name)
        if index < len(training):
            name = list(example.name.encode(errors="replace"))
            rngs = (np.random.default_rng([copy, *name]) for copy in range(copies[index]))
            others = (varied(base, recipe.augment, rng) for rng in rngs)
            versions = chain([base], others)
            graphs.versions.append(
                [packed(make_item(config, example, x, device, objective)) for x in versions]
            )
            continue
        graphs.validation.append(make_item(config, example, base, device))
        if recipe.augment.copies and len(base.surface.vertices) < 2 * settings.samples:
            finer = subdivide(base.surface.vertices, base.surface.faces)
            graphs.finer_validation.append(
                make_item(config, example, remeshed(base, *finer, settings), device)
            )
    if not any(items[0].truth.weight.any() for items in graphs.versions):
        raise InputError("no training element has a weight above zero, so nothing can be learned")
    return graphs


def _same_shape(first: Mesh, second: Mesh) -> bool:
    names = "vertices", "corners", "face_offsets"
    return all(np.array_equal(getattr(first, name), getattr(second, name)) for name in names)
