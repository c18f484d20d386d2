"""The model that a run keeps: which epoch it is, its summary of the data, and its recovery."""

from typing import Any

import numpy as np

from get_core._support.files import atomic_write
from get_core.analysis.prediction import infer
from get_core.nn import Model, load_model, save_model
from get_core.nn.models.familiar import Familiar, describe_shape, fit_familiar
from get_core.training.graphs import TrainingGraphs
from get_core.training.run import Run
from get_core.training.store import unpacked

_MOST_SHAPES = 256
_FEWEST_MESHES = 5
"""Fewer say so little of their kind that most others of it would be warned of."""


def merit(line: dict[str, Any]) -> float:
    """What `keep = "best"` maximises over the lines of the log."""
    sets = "val", "finer_val"
    return sum(line.get(f"{x}_accuracy", 0.0) - line.get(f"{x}_error", 0.0) for x in sets)


def restore_model(run: Run, last: Model, log: list[dict], keep: str | None) -> int:
    """Write the kept model again from the best epoch that is still there, and return that epoch."""
    stored = run.checkpoints()
    left = [line for line in log if line["epoch"] in stored or line is log[-1]]
    epoch = (left[-1] if keep == "last" else max(reversed(left), key=merit))["epoch"]
    if epoch in stored:
        with atomic_write(run.model) as file:
            file.write(stored[epoch].read_bytes())
    else:
        save_model(last, run.model)
    return epoch


def take_kept(run: Run, model: Model) -> None:
    """Give the model that was trained the weights, the card and the summary of the kept one."""
    device = next(model.parameters()).device
    kept = load_model(run.model, into=model, device=device)
    model.card, model.familiar = kept.card, kept.familiar
    model.eval()


def finish_model(run: Run, model: Model, graphs: TrainingGraphs) -> None:
    """Give the kept model its summary of the training shapes, and a checkpoint to restore from."""
    last = {name: value.clone() for name, value in model.state_dict().items()}
    take_kept(run, model)
    if model.config.class_names:
        model.familiar = summarise(model, graphs)
    save_model(model, run.model)
    save_model(model, run.checkpoint(model.card["epoch"]))
    model.load_state_dict(last)  # The run's state is still to be written.


def summarise(model: Model, graphs: TrainingGraphs) -> Familiar | None:
    """From evenly spaced meshes and copies among all that the run has seen."""
    groups = graphs.versions + [[item] for item in graphs.validation]
    if len(groups) < _FEWEST_MESHES:
        return None
    shapes = [(mesh, item) for mesh, items in enumerate(groups) for item in items]
    spaced = np.linspace(0, len(shapes) - 1, min(len(shapes), _MOST_SHAPES)).round().astype(int)
    meshes, chosen = zip(*(shapes[index] for index in spaced), strict=True)
    descriptions = [describe_shape(x.graph, infer(model, x.graph)) for x in map(unpacked, chosen)]
    return fit_familiar(np.array(descriptions, float), np.array(meshes))
