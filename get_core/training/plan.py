"""All that is decided before a run's first step: its meshes, its settings and its model."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import torch
from torch import nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress
from get_core.data import Dataset, Example
from get_core.nn import Model
from get_core.nn.models.stock import is_stock
from get_core.tasks.ranges import dataset_warnings
from get_core.training.origin import digest, identity, own_code
from get_core.training.own import declared, fit_to_data, suited
from get_core.training.recipe import Recipe, defaults_for
from get_core.training.run import Run
from get_core.training.setup import describe_start, initial_model, starts_linear
from get_core.training.splits import describe_split, split
from get_core.training.survival import choose_resolution, choose_settings

_INHERITED = {"trained_on": "pretrained_on", "terms": "terms"}
"""What stays true of a model's card after fine-tuning, and under which name."""


@dataclass(frozen=True, eq=False)
class Plan:
    dataset: Dataset
    training: list[Example]
    validation: list[Example]
    recipe: Recipe
    """With nothing left to choose."""
    unset: dict[str, list[str]]
    """The settings that the user left to the defaults."""
    model: Model
    init: str | float | None
    card: dict[str, Any]
    notes: list[str]
    fits_linear: bool
    """Whether the model's linear map is still to be fitted."""

    @property
    def length(self) -> str:
        epochs = self.recipe.train.epochs
        return "1 epoch" if epochs == 1 else f"{epochs} epochs"

    def description(self, processes: int) -> dict[str, Any]:
        """What must stay the same for a run to resume."""
        return {
            "data": {"training": digest(self.training), "validation": digest(self.validation)},
            "init": self.init,
            "code": own_code(self.model),
            "processes": processes,
            "model": asdict(self.model.config),
            "train": asdict(self.recipe.train),
            "augment": asdict(self.recipe.augment),
        }

    def introduction(self, device: torch.device, done: int) -> list[str]:
        dataset, schedule = self.dataset, self.recipe.train
        classes = f"{len(dataset.class_names)} classes, " if dataset.class_names else ""
        weights = sum(p.numel() for p in self.model.parameters() if p.requires_grad)
        lines = [
            f"{dataset.task.capitalize()}: {classes}{len(self.training)} training and "
            f"{len(self.validation)} validation meshes, {self.length}, {weights:,} parameters, "
            f"on {device}" + (f"; resuming after epoch {done}" if done else ""),
            *([] if done else self.notes),
            *describe_split(self.training, self.validation, schedule.sources),
        ]
        if schedule.keep == "best" and not self.validation:
            lines.append("No mesh can be spared for validation, so the last epoch is kept")
        return lines


def make_plan(
    dataset: Dataset,
    run: Run,
    recipe: Recipe,
    init: nn.Module | None,
    progress: Progress,
    *,
    gpu: bool = False,
) -> Plan:
    if init is not None and not isinstance(init, nn.Module):
        raise InputError(f"`init=` must be a model or a module, not a {type(init).__name__}")
    names = [x.name for x in dataset.signals + dataset.targets]
    if unknown := [name for name in recipe.units if name not in names]:
        raise InputError(f"a unit is given for {unknown[0]!r}, which is no input or target")
    init, begun = getattr(init, "_orig_mod", init), run.config()
    unset, recipe = recipe.unset(), run.as_begun(recipe)
    start = init.config if isinstance(init, Model) else None
    keep = recipe.train.keep or defaults_for(dataset.task, start).keep
    training, validation = split(dataset, replace(recipe.train, keep=keep))

    first = None if init is None else declared(init, dataset, training[0])
    origin, card = identity(first), dict(first.card) if first else {}
    if first is not None and not is_stock(first):
        recipe = suited(recipe, first, dataset.task).resolved(dataset.task, len(training), start)
        fit_to_data(model := first, dataset, recipe, begun)
        fits_linear = False
    else:
        recipe = recipe.resolved(dataset.task, len(training), start, gpu=gpu)
        model = initial_model(dataset, recipe, first, training, begun, resuming=run.has_state)
        fits_linear = starts_linear(model.config, start) and not run.has_state

    notes = []
    if first is not None and start is not None:
        notes += describe_start(model.config, start) if first.network is first else []
        notes += [f"warning: {x}" for x in dataset_warnings(start, dataset, "train")]
    if begun is None and model.config.reads == "graph":
        settings = model.config.graph_settings
        chosen, more = choose_settings(dataset, training, settings, recipe.model, progress)
        model.config, notes = replace(model.config, **chosen), notes + more  # type: ignore[arg-type]
        # Weights that were given suit the layers and the samples that they have.
        fixed = recipe.model if first is None else vars(model.config)
        finer, more = choose_resolution(training, model.config, fixed)
        notes += more
        if finer:
            adapted = replace(recipe, model=recipe.model | chosen | finer)
            model = initial_model(dataset, adapted, None, training)
            if "copies" in unset["augment"]:  # They have even fewer samples.
                recipe = replace(recipe, augment=replace(recipe.augment, copies=0))

    card = {new: card[old] for old, new in _INHERITED.items() if old in card}
    card = {"trained_on": dataset.name, **card, **recipe.card, "training_meshes": len(training)}
    card |= {"train": asdict(recipe.train), "augment": asdict(recipe.augment)}
    return Plan(
        dataset, training, validation, recipe, unset, model, origin, card, notes, fits_linear
    )
