"""What the commands that run a model share: its overrides, and what to say of a mesh."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from torch import nn

from get_core._support.errors import InputError
from get_core._support.factory import Factory
from get_core._support.shipped import locate
from get_core.cli.console import say
from get_core.mesh import describe_repairs
from get_core.nn import Model, as_model, load_model
from get_core.nn.models.device import choose_device
from get_core.tasks import TASKS, Prediction


def given(**options: Any) -> dict[str, Any]:
    """The options that were on the command line."""
    return {name: value for name, value in options.items() if value is not None}


def open_module(source: str, weights: str | None, seed: int = 0) -> nn.Module:
    """A stored model, or what the user's function returns, with its `weights` if there are any."""
    if (factory := Factory.parse(source, weights)) is None:
        return load_model(source)
    module = factory.build(seed)
    return module if factory.weights is None else load_model(factory.weights, into=module)


def open_model(source: str, weights: str | None, device: str, **options: Any) -> Model:
    """A model, with the settings that were given in place of its own."""
    if (factory := Factory.parse(source, weights)) and not weights:
        say(f"Without --weights, the model has those that {factory.function}() gives it")
    model = as_model(open_module(source, weights)).to(choose_device(device)).eval()
    model.config = replace(model.config, **given(**options))
    return model


def model_files(source: str, weights: str | None) -> list[Path]:
    """They are inputs, which no output may replace."""
    if (factory := Factory.parse(source, weights)) is None:
        return [locate("model", source)]
    return [path for path in (factory.path, factory.weights) if path]


def check_borders(source: str, model: Model, refine: bool, parts: int | None) -> None:
    """Refuse --refine and --parts where they mean nothing."""
    task = TASKS[model.config.task]
    if refine and not task.has_parts:
        raise InputError(f"{source}: has no borders for --refine, as it {task.does}")
    if parts and model.config.task != "parts":
        raise InputError(f"--parts needs --model parts; {source} {task.does}")


def report(source: str, prediction: Prediction) -> None:
    """Say what was passed over or mended in a mesh, and why not to trust its result."""
    geometry = prediction.geometry
    if notes := "; ".join(filter(None, [*geometry.mesh.notes, describe_repairs(geometry.surface)])):
        say(f"{source}: {notes}")
    for warning in prediction.warnings:
        say(f"warning: {source}: {warning}")
