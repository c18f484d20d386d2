"""What a run starts from: the model, and the graphs that it draws its batches from."""

import hashlib
from dataclasses import asdict, dataclass

import numpy as np
import torch

from get_core.errors import InputError
from get_core.geometry import GraphSettings, prepare
from get_core.nn import Model, ModelConfig, build_model
from get_core.progress import Progress
from get_core.settings import from_mapping
from get_core.training.dataset import Dataset, Example
from get_core.training.items import Item, make_item, remeshed, varied
from get_core.training.recipe import Recipe
from get_core.training.remesh import subdivide
from get_core.training.splits import draw, draw_weights

_CLASSIFIER = {"fields": 9, "heads": 3, "norm": "batch"}
_MAX_COPIES = 2048
"""A large data set has variety enough, and each copy takes about 3 MB."""


class ModelTableError(InputError):
    """A recipe's [model] is wrong, or does not suit the data or the model to start from."""


def initial_model(dataset: Dataset, recipe: Recipe, init: Model | None) -> Model:
    """A seeded new model, with all that fits of `init`'s weights."""
    defaults = {"skin": True} | (_CLASSIFIER if dataset.task == "classification" else {})
    if init is not None:
        defaults = asdict(init.config)
        defaults["hidden" if dataset.task == "segmentation" else "tension"] = 0
    found = {"task": dataset.task, "class_labels": dataset.class_labels}
    if fixed := found.keys() & recipe.model.keys():
        raise ModelTableError(f"[model] cannot set {min(fixed)}, which comes from the data")
    options = defaults | {"class_names": dataset.class_names} | recipe.model | found
    try:
        config = from_mapping(ModelConfig, options)
    except InputError as error:
        raise ModelTableError(f"[model]: {error}") from error
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.train.seed)
        model = build_model(config)
    if init is None:
        return model
    same = model.config.class_names == init.config.class_names
    own = model.state_dict()
    taken = {
        name: value
        for name, value in init.state_dict().items()
        if name in own and (same or not name.startswith("head."))
    }
    if any(own[name].shape != value.shape for name, value in taken.items()):
        changes = ", ".join(
            f"{name} from {defaults[name]} to {value}"
            for name, value in recipe.model.items()
            if name != "class_names" and value != defaults[name]
        )
        raise ModelTableError(
            f"[model] changes {changes}, so the weights of --init do not fit; "
            "leave out what changes a layer's size"
        )
    model.load_state_dict(taken, strict=False)
    return model


def digest(examples: list[Example]) -> str:
    hashed = hashlib.sha256()
    for example in examples:
        hashed.update(example.name.encode(errors="replace") + example.path.read_bytes())
        hashed.update(example.classes.astype(np.int64).tobytes())
    return hashed.hexdigest()[:16]


@dataclass(frozen=True)
class Pool:
    """Each training mesh's graph followed by those of its copies, and the validation graphs."""

    versions: list[list[Item]]
    weights: np.ndarray
    validation: list[Item]
    finer_validation: list[Item]

    def epoch(self, count: int, rng: np.random.Generator) -> list[Item]:
        """Two draws in three are of a copy, where the mesh has any."""
        chosen = [self.versions[index] for index in draw(self.weights, count, rng)]
        return [
            items[rng.integers(1, len(items)) if len(items) > 1 and rng.random() < 2 / 3 else 0]
            for items in chosen
        ]


def build_pool(
    training: list[Example],
    validation: list[Example],
    settings: GraphSettings,
    recipe: Recipe,
    device: torch.device,
    progress: Progress,
) -> Pool:
    weights = draw_weights(training, recipe.train)
    total = min(recipe.augment.copies * len(training), _MAX_COPIES)
    # The copies do not depend on the run's seed, so runs share them through the geometry cache.
    copies = np.bincount(draw(weights, total, np.random.default_rng(0)), minlength=len(training))
    pool = Pool([], weights, [], [])
    for index, example in enumerate(training + validation):
        progress("Building graphs", index / (len(training) + len(validation)))
        base = prepare(example.load(), settings)
        item = make_item(example, base, device)
        if index < len(training):
            name = list(example.name.encode(errors="replace"))
            rngs = (np.random.default_rng([copy, *name]) for copy in range(copies[index]))
            others = (varied(base, recipe.augment, rng) for rng in rngs)
            pool.versions.append([item, *(make_item(example, x, device) for x in others)])
            continue
        pool.validation.append(item)
        if recipe.augment.copies and len(base.surface.vertices) < 2 * settings.samples:
            finer = subdivide(base.surface.vertices, base.surface.faces)
            pool.finer_validation.append(
                make_item(example, remeshed(base, *finer, settings), device)
            )
    return pool
