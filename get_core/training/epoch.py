"""One pass of training, and one of validation."""

import math

import numpy as np
import torch
from torch import distributed, nn

from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.nn import Model
from get_core.nn.models.wrapping import evaluating
from get_core.tasks import TASKS
from get_core.training.augment import augment
from get_core.training.average import Average
from get_core.training.graphs import TrainingGraphs
from get_core.training.recipe import Recipe
from get_core.training.store import unpacked


def run_epoch(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    graphs: TrainingGraphs,
    recipe: Recipe,
    epoch: int,
    rank: int = 0,
    world: int = 1,
    progress: Progress = silent,
    average: Average | None = None,
) -> float:
    """Draw as many meshes as there are, and return the mean loss."""
    schedule, config = recipe.train, graphs.config
    smoothing = schedule.label_smoothing or 0.0
    per_step = schedule.batch * world
    steps = math.ceil(len(graphs.versions) / per_step)
    rng = np.random.default_rng([schedule.seed, epoch])
    items = graphs.epoch(steps * per_step, rng)
    device = next(network.parameters()).device
    generator = torch.Generator(device).manual_seed(seed := int(rng.integers(2**62)) + rank)
    torch.manual_seed(seed + world)  # For a user's own dropout, say.
    # Looking at a loss makes the host wait for a GPU, so there it is done once an epoch.
    eager = device.type == "cpu" and world == 1
    losses = torch.zeros(steps, world, device=device)
    network.train()
    for step in range(steps):
        done = (epoch + step / steps) / schedule.epochs
        progress("Training", done)
        for group in optimiser.param_groups:
            group["lr"] = schedule.rate_at(done)
        first = step * per_step + rank * schedule.batch
        batch = unpacked(*items[first : first + schedule.batch])
        batch = augment(batch, recipe.augment, generator, config.targets, config.combed)
        loss = graphs.objective(batch.run(network), batch.truth, config, smoothing)
        optimiser.zero_grad()
        loss.backward()
        norm = nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=device.type != "mps")
        optimiser.step()
        if average is not None:
            average.update(epoch * steps + step, schedule.epochs * steps)
        losses[step, rank] = torch.where(norm.isfinite(), loss.detach(), torch.nan)
        if eager and not losses[step, 0].isfinite():
            break
    if world > 1:
        distributed.all_reduce(losses)
    if len(bad := (~losses.isfinite()).nonzero()):
        first = int(bad[0, 0]) * per_step
        names = ", ".join(x.names[0] for x in items[first : first + per_step])
        kept = f"the checkpoints up to epoch {epoch} are kept" if epoch else "no epoch had finished"
        raise InputError(f"the loss or its gradient is not finite on {names}; {kept}")
    return float(losses.mean())


def validate(model: Model, graphs: TrainingGraphs) -> dict[str, float]:
    task, scores = TASKS[model.config.task], {}
    with evaluating(model):
        for name, items in {"val": graphs.validation, "finer_val": graphs.finer_validation}.items():
            if meshes := [
                (x.run(model), x.truth) for x in map(unpacked, items) if len(x.truth.values)
            ]:
                scores[f"{name}_{task.measure}"] = task.validate(meshes, model.config)
    return scores
