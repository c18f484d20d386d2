"""Make a user's own network, or an edited model, ready to train. Its layers stay as they are."""

from dataclasses import fields, replace

import torch
from torch import nn

from get_core._support.errors import InputError
from get_core._support.quantities import Quantity
from get_core._support.task_names import TaskName
from get_core.data import Dataset, Example
from get_core.data.classes import is_named
from get_core.geometry import GraphSettings
from get_core.nn import Model, ModelConfig, as_model
from get_core.nn.models.stock import has_stock_head, renew_head
from get_core.training.recipe import Recipe
from get_core.training.setup import ModelTableError, configured, with_units

_ADAMW_RATE = 0.006
_OPEN = {*(x.name for x in fields(GraphSettings)), "class_names", "tension", "closed"}
"""The options that shape no layer."""


def declared(module: nn.Module, dataset: Dataset, example: Example) -> Model:
    """A plain module reads the data's inputs and gives its targets, with vectors in space."""
    module = getattr(module, "_orig_mod", module)
    if isinstance(module, Model):
        return module
    return as_model(
        module,
        task=dataset.task if dataset.task == "parts" else None,
        signals=dataset.signals,
        targets=dataset.targets,
        on=example.load(),
    )


def suited(recipe: Recipe, model: Model, task: TaskName) -> Recipe:
    """Nothing says that a user's module keeps a batch's meshes apart, so it gets one a step."""
    schedule, augment = replace(recipe.train, batch=recipe.train.batch or 1), recipe.augment
    if task == model.config.task == "segmentation" and not has_stock_head(model):
        # SOAP needs short axes, and the usual rate goes with it.
        optimiser = schedule.optimiser or "adamw"
        schedule = replace(schedule, optimiser=optimiser, rate=schedule.rate or _ADAMW_RATE)
    if model.config.reads == "graph":
        return replace(recipe, train=schedule)
    if schedule.batch > 1 or augment.bend:
        raise InputError("a network that reads vertices and faces takes no `batch` and no `bend`")
    as_in_the_file = replace(augment, copies=0, scale=0, shift=0, bend=0, deform=0)
    return replace(recipe, train=schedule, augment=as_in_the_file)


def fit_to_data(model: Model, dataset: Dataset, recipe: Recipe, begun: ModelConfig | None) -> None:
    """Give it the data's classes and the recipe's settings, or refuse it if it does not fit."""
    own, name = model.config, type(model.network).__name__
    if closed := [k for k, x in recipe.model.items() if k not in _OPEN and x != vars(own).get(k)]:
        raise ModelTableError(f"[model] cannot set {closed[0]}, as your code builds {name}")
    if not any(weight.requires_grad for weight in model.parameters()):
        raise InputError(f"{name} has no weights to train")
    renewable = has_stock_head(model)
    teaching = renewable and (own.task, dataset.task) == ("parts", "segmentation")
    if own.task != dataset.task and not teaching:
        raise InputError(f"{dataset.name}: is for {dataset.task}, but {name} does {own.task}")
    for what in ("signals", "targets"):
        ours, theirs = _listed(getattr(own, what)), _listed(getattr(dataset, what))
        if ours != theirs:
            raise InputError(f"{name} has the {what} [{ours}], but the data has [{theirs}]")

    names = dataset.class_names if renewable else _class_names(own, dataset, name)
    settings = {k: x for k, x in vars(begun).items() if k in _OPEN} if begun else {}
    quantities = {x: with_units(getattr(own, x), recipe) for x in ("signals", "targets")}
    config = configured(dataset, recipe, vars(own) | settings | {"class_names": names}, quantities)
    if renewable and config.class_names != own.class_names:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(recipe.train.seed)
            renew_head(model, config)
    model.config, model.familiar = config, None


def _listed(quantities: tuple[Quantity, ...]) -> str:
    return ", ".join(sorted(f"{x.name} of width {x.columns}" for x in quantities))


def _class_names(own: ModelConfig, dataset: Dataset, name: str) -> tuple[str, ...]:
    """Those of the data or of the model, whichever has any. Column i is the data's class i."""
    ours, theirs = own.class_names, dataset.class_names
    if len(ours) != len(theirs):
        raise InputError(f"{name} gives {len(ours)} classes, but {dataset.name} has {len(theirs)}")
    if not any(map(is_named, own.class_labels, ours)):
        return theirs
    if ours != theirs and any(map(is_named, dataset.class_labels, theirs)):
        raise InputError(
            f"{name} has the classes {', '.join(ours)}, but {dataset.name} has "
            f"{', '.join(theirs)}; name them in that order, or leave out `class_names=`"
        )
    return ours
