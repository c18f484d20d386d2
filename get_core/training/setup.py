"""The model that a run starts from."""

from dataclasses import asdict

import torch

from get_core.data import Dataset
from get_core.errors import InputError
from get_core.nn import Model, ModelConfig, build_model
from get_core.nn.config import TASK_OPTIONS
from get_core.settings import from_mapping
from get_core.tasks import TASKS
from get_core.training.recipe import Recipe


class ModelTableError(InputError):
    """A recipe's [model] is wrong, or does not suit the data or the model to start from."""


def initial_model(dataset: Dataset, recipe: Recipe, init: Model | None) -> Model:
    """A seeded new model, with all that fits of `init`'s weights."""
    defaults = {"skin": True} | TASKS[dataset.task].defaults.model
    if init is not None:
        defaults = asdict(init.config)
        defaults |= {option: 0 for option, task in TASK_OPTIONS.items() if task != dataset.task}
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
