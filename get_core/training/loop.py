"""A training run. Every random draw is seeded by its epoch, so a resumed run repeats itself."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import distributed, nn

from get_core._support.progress import Progress, silent
from get_core.data import Dataset
from get_core.nn import Model, save_model
from get_core.nn.models.device import choose_device
from get_core.nn.models.regressor import Regressor
from get_core.training.average import Average
from get_core.training.dataset import open_dataset
from get_core.training.epoch import run_epoch, validate
from get_core.training.graphs import build_graphs
from get_core.training.kept import finish_model, merit, restore_model, take_kept
from get_core.training.linear import start_as_linear
from get_core.training.objective import ClassWeights, ElementWeights, Loss, Objective, weights_of
from get_core.training.optimiser import make_optimiser
from get_core.training.plan import Plan, make_plan
from get_core.training.recipe import Recipe, own_recipe
from get_core.training.run import Run
from get_core.training.store import Store, clear, unpacked

AfterEpoch = Callable[[Model, dict[str, Any]], object]

_MAX_CHECKPOINTS = 30


class _Process(NamedTuple):
    rank: int
    world: int
    device: torch.device


def train(
    dataset: Dataset | str | os.PathLike[str],
    out: str | os.PathLike[str],
    recipe: Recipe | None = None,
    *,
    init: nn.Module | None = None,
    loss: Loss | None = None,
    class_weights: ClassWeights | None = None,
    element_weights: ElementWeights | None = None,
    after_epoch: AfterEpoch | None = None,
    device: str | torch.device = "auto",
    progress: Progress = silent,
    say: Callable[[str], None] = lambda line: None,
) -> Path:
    """Train a model, or go on with the same run, and return the path of the model that is kept.

    Under `torchrun` each process takes batches of its own, and only the first writes models.

    Args:
        dataset: From `open_dataset`, or the folder or archive to open.
        out: The run's folder.
        recipe: The settings. By default those of the data's `train.toml`, if it has one.
        init: What to train. A stock model is copied, with a new last layer for other classes.
            Your own module, or a model that you have edited, is trained in place, and ends with
            the kept weights. Weights with `requires_grad=False` stay as they are.
        loss: Takes the outputs and the truth, with a row for each element, and gives a loss for
            each or one number. The truth is a class's index, or the targets side by side. The
            recipe's `label_smoothing` does not apply to it.
        class_weights: A number for each class, in order or by name; or "balanced", which makes
            every class count equally.
        element_weights: How much each vertex, face or mesh counts: the name of a signal, or a
            function from a `Mesh` to an array.
        after_epoch: Called with the model and its line of metrics once an epoch is saved.
            If it raises, the run stops, and the same call resumes it.
        device: "cpu", "cuda", "cuda:N", "mps", or "auto" for a GPU if one works.
        progress: Called with a stage and the share of it that is done. Raising cancels the run.
        say: Called with each line of the log.
    """
    if not isinstance(dataset, Dataset):
        dataset = open_dataset(dataset, progress=progress)
    run = Run(Path(out))
    with ExitStack() as stack:
        process = stack.enter_context(_processes(choose_device(device)))
        if process.rank == 0:
            stack.enter_context(run.claimed())
        recipe, gpu = recipe or own_recipe(dataset), process.device.type == "cuda"
        plan = make_plan(dataset, run, recipe, init, progress, gpu=gpu)
        weights = weights_of(class_weights, plan.model.config.class_names, plan.training)
        objective = Objective(loss, weights, element_weights)
        description = plan.description(process.world) | objective.describe()
        run.check(description)
        stack.enter_context(torch.random.fork_rng(devices=[]))
        _fit(run, plan, objective, description, process, after_epoch, progress, say)
        if process.world > 1:  # The first process reads graphs until its very end.
            distributed.barrier()
        clear(run.graphs)
        if process.rank == 0:
            take_kept(run, plan.model)
    return run.model


def _fit(
    run: Run,
    plan: Plan,
    objective: Objective,
    description: dict[str, Any],
    process: _Process,
    after_epoch: AfterEpoch | None,
    progress: Progress,
    say: Callable[[str], None],
) -> None:
    (rank, world, device), recipe, schedule = process, plan.recipe, plan.recipe.train
    model = plan.model.to(device)
    optimiser = make_optimiser(model, schedule.weight_decay, schedule.optimiser or "adamw")
    average = Average(model, schedule.average)
    log = run.restore(model, optimiser, average)
    if log and rank == 0 and not run.model.exists():
        model.card = _card_at(plan.card, log[-1])
        with average.applied():
            say(f"Restored {run.model} from epoch {restore_model(run, model, log, schedule.keep)}")
    done = log[-1]["epoch"] if log else 0
    if done == schedule.epochs:
        say(f"{run.folder} has already finished its {plan.length}")
        return
    for line in plan.introduction(device, done):
        say(line)

    network: nn.Module = model
    if world > 1:  # Wrapping waits for all, so none sees the folder after the first has written.
        network = nn.parallel.DistributedDataParallel(model, find_unused_parameters=True)
    if rank == 0:
        run.start(description, plan.dataset.source, plan.unset)
    store = Store(run.graphs, description, device)
    graphs = build_graphs(
        plan.training, plan.validation, model.config, recipe, objective, device, progress, store
    )
    for line in graphs.summary.lines():
        say(line)
    if plan.fits_linear:
        assert isinstance(model, Regressor)
        start_as_linear(model, (unpacked(items[0]) for items in graphs.versions))
    if model.config.linear and not log and rank == 0:
        log.append({"epoch": 0} | validate(model, graphs))
        model.card = _card_at(plan.card, log[0])
        save_model(model, run.model)
        save_model(model, run.checkpoint(0))
        if graphs.validation:
            say(f"Start{_scores(log[0]).replace(',', ':', 1)}")
    checkpoint_gap = math.ceil(schedule.epochs / _MAX_CHECKPOINTS)
    for epoch in range(done + 1, schedule.epochs + 1):
        started = time.monotonic()
        loss = run_epoch(
            network, optimiser, graphs, recipe, epoch - 1, rank, world, progress, average
        )
        if rank > 0:
            continue
        metrics: dict[str, Any] = {"epoch": epoch, "loss": loss}
        with average.applied():
            metrics |= validate(model, graphs) | {"seconds": round(time.monotonic() - started, 2)}
            best = all(merit(metrics) >= merit(earlier) for earlier in log)
            log.append(metrics)
            model.card = _card_at(plan.card, metrics)
            if best or schedule.keep == "last":
                save_model(model, run.model)
            if (schedule.epochs - epoch) % checkpoint_gap == 0:
                save_model(model, run.checkpoint(epoch))
            if epoch == schedule.epochs:
                finish_model(run, model, graphs)
        run.save(model, optimiser, average, log)
        say(f"Epoch {epoch}/{schedule.epochs}: loss {loss:.4f}{_scores(metrics)}")
        if after_epoch is not None:
            after_epoch(model, dict(metrics))


def _scores(line: dict[str, Any]) -> str:
    return "".join(f", {name} {value:.2%}" for name, value in line.items() if "val_" in name)


def _card_at(card: dict[str, Any], line: dict[str, Any]) -> dict[str, Any]:
    return card | {name: value for name, value in line.items() if name != "seconds"}


@contextmanager
def _processes(device: torch.device) -> Iterator[_Process]:
    """This process's rank, the number of processes, and its own device."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield _Process(0, 1, device)
        return
    if device.type == "cuda":
        device = choose_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield _Process(distributed.get_rank(), distributed.get_world_size(), device)
    finally:
        distributed.destroy_process_group()
