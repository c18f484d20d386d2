"""What the commands that run a model share: its overrides, and what to say of a mesh."""

from dataclasses import replace
from typing import Any

from get_core._support.errors import InputError
from get_core.cli.console import say
from get_core.mesh import describe_repairs
from get_core.nn import Model, load_model
from get_core.tasks import TASKS, Prediction


def given(**options: Any) -> dict[str, Any]:
    """The options that were on the command line."""
    return {name: value for name, value in options.items() if value is not None}


def open_model(source: str, device: str, **options: Any) -> Model:
    """A model, with the settings that were given in place of its own."""
    model = load_model(source, device=device)
    model.config = replace(model.config, **given(**options))
    return model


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
