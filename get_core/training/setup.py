"""The stock model that a run starts from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch

from get_core._support.errors import InputError
from get_core._support.quantities import Quantity
from get_core._support.settings import from_mapping
from get_core.data import Dataset, Example
from get_core.data.moments import fitted
from get_core.geometry.build import radius_for
from get_core.nn import Model, ModelConfig, build_model
from get_core.nn.models.config import TASK_OPTIONS
from get_core.nn.models.detail import output_vectors
from get_core.tasks import TASKS
from get_core.training.recipe import Recipe


class ModelTableError(InputError):
    """A recipe's [model] is wrong, or does not suit the data or the model to start from."""


def initial_model(
    dataset: Dataset,
    recipe: Recipe,
    init: Model | None,
    training: Sequence[Example] = (),
    begun: ModelConfig | None = None,
    *,
    resuming: bool = False,
) -> Model:
    """A seeded stock model, with all that fits of `init`'s weights, and scales from `training`.

    A run that has `begun` keeps its own config and, if it is `resuming`, needs no weights.
    """
    start = begun or (init and init.config)
    defaults = dict(TASKS[dataset.task].defaults.model)
    if recipe.model.get("layer", "attention") != "attention" or recipe.model.get("order") == 1:
        defaults.pop("global_blocks", None)  # A control gets no attention by the back door.
    if dataset.signals and dataset.task == "regression":
        defaults["linear"] = True
    if start:
        unfit = [option for option, tasks in TASK_OPTIONS.items() if dataset.task not in tasks]
        defaults = {name: x for name, x in vars(start).items() if name not in unfit}
        if start.proportional_to not in (x.name for x in dataset.signals):
            del defaults["proportional_to"]
    quantities = _quantities(dataset, recipe, start or None, training, defaults | recipe.model)
    config = configured(
        dataset, recipe, defaults | {"class_names": dataset.class_names}, quantities
    )
    if (config.reads, config.gives) != ("graph", "vertices"):
        raise ModelTableError("[model] cannot set reads or gives, which describe your own network")
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(recipe.train.seed)
        model = build_model(config)
    if init is None:
        return model
    frozen = {name for name, weight in init.named_parameters() if not weight.requires_grad}
    same = _outputs(model.config) == _outputs(init.config)
    fresh: tuple[str, ...] = () if same else ("head.",)
    if model.config.detail != init.config.detail:
        fresh = ("head.",)
    if starts_linear(model.config, init.config):
        fresh += ("linear_",)
    own = model.state_dict()
    if _inputs(model.config) != _inputs(init.config):
        fresh += ("stem.reader.", "detail.")
    elif not same and output_vectors(model.config) != output_vectors(init.config):
        fresh += ("detail.",)
    taken = {
        name: value
        for name, value in init.state_dict().items()
        if name in own and not name.startswith(fresh)
    }
    for name, weight in model.named_parameters():
        weight.requires_grad_(not (name in frozen and name in taken))
    if resuming:
        return model
    if any(own[name].shape != value.shape for name, value in taken.items()):
        changes = ", ".join(
            f"{name} from {defaults.get(name)} to {value}"
            for name, value in recipe.model.items()
            if name != "class_names" and value != defaults.get(name)
        )
        raise ModelTableError(
            f"[model] changes {changes}, so the weights of `init=` do not fit; "
            "leave out what changes a layer's size"
        )
    model.load_state_dict(taken, strict=False)
    return model


def starts_linear(config: ModelConfig, init: ModelConfig | None) -> bool:
    """Whether the model has a linear map that it does not take over from `init`."""
    if init is None or not init.linear:
        return config.linear
    return config.linear and (_inputs(config), _outputs(config)) != (_inputs(init), _outputs(init))


def configured(
    dataset: Dataset, recipe: Recipe, defaults: dict[str, Any], quantities: dict[str, Any]
) -> ModelConfig:
    """The recipe's [model] over the `defaults`, and what comes from the data over both."""
    found = {"task": dataset.task, "class_labels": dataset.class_labels, **quantities}
    if fixed := found.keys() & recipe.model.keys():
        raise ModelTableError(f"[model] cannot set {min(fixed)}, which comes from the data")
    try:
        config = from_mapping(ModelConfig, defaults | recipe.model | found)
    except InputError as error:
        raise ModelTableError(f"[model]: {error}") from error
    if "radius" in recipe.model or "radius" not in defaults:
        return config
    known = defaults.get("samples", ModelConfig.samples)
    return replace(config, radius=radius_for(config.samples, known, defaults["radius"]))


def with_units(quantities: Sequence[Quantity], recipe: Recipe) -> tuple[Quantity, ...]:
    return tuple(replace(x, unit=recipe.units.get(x.name, x.unit)) for x in quantities)


def describe_start(config: ModelConfig, start: ModelConfig) -> list[str]:
    """A note if classes that may be meant as the same do not keep the last layer's weights."""
    before, now = start.class_names, config.class_names
    if before == now or len(before) != len(now):
        return []
    old, new = next((old, new) for old, new in zip(before, now, strict=True) if old != new)
    return [
        f"The last layer starts anew, as the data has {new!r} where the model has {old!r}. "
        "If the classes are the same, give them the model's names in classes.txt"
    ]


def _inputs(config: ModelConfig) -> tuple:
    return config.relief, [(x.name, x.kind, x.columns) for x in config.signals]


def _outputs(config: ModelConfig) -> tuple:
    return config.class_names, [(x.name, x.kind, x.columns) for x in config.targets]


def _quantities(
    dataset: Dataset,
    recipe: Recipe,
    start: ModelConfig | None,
    training: Sequence[Example],
    options: dict[str, Any],
) -> dict[str, tuple[Quantity, ...]]:
    """The signals and targets. Those that `start` knows keep the scales that its weights expect."""
    moments = [x.moments for x in training or dataset.splits["train"]]
    earlier = start.signals + start.targets if start else ()
    known = {(x.name, x.kind, x.on, x.columns): x for x in earlier}

    def scaled(x: Quantity) -> Quantity:
        new = fitted(x, moments, str(options.get("proportional_to", "")))
        return known.get((x.name, x.kind, x.on, x.columns), new)

    return {
        "signals": with_units(list(map(scaled, dataset.signals)), recipe),
        "targets": with_units(list(map(scaled, dataset.targets)), recipe),
    }
