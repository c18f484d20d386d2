"""A training run. Every random draw is seeded by its epoch, so a resumed run repeats itself."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch
from torch import distributed, nn

from get_core._support.progress import Progress, silent
from get_core.data import Dataset
from get_core.nn import Model, save_model
from get_core.nn.models.device import choose_device
from get_core.training.epoch import run_epoch, validate
from get_core.training.graphs import build_graphs
from get_core.training.kept import finish_model, merit, restore_model
from get_core.training.optimiser import make_optimiser
from get_core.training.origin import digest, fingerprint
from get_core.training.recipe import Recipe, defaults_for
from get_core.training.run import Run
from get_core.training.setup import describe_start, initial_model
from get_core.training.splits import describe_split, split

_MAX_CHECKPOINTS = 30


def train(
    dataset: Dataset,
    out: str | os.PathLike[str],
    recipe: Recipe | None = None,
    *,
    init: Model | None = None,
    device: str | torch.device = "auto",
    progress: Progress = silent,
    say: Callable[[str], None] = lambda line: None,
) -> Path:
    """Train, or go on with the same run in `out`, and return the path of the kept model.

    Under `torchrun` each process takes batches of its own, and only the first one writes.
    """
    recipe, run = recipe or Recipe(), Run(Path(out))
    start = None if init is None else init.config
    keep = recipe.train.keep or defaults_for(dataset.task, start).keep
    training, validation = split(dataset, replace(recipe.train, keep=keep))
    recipe = recipe.resolved(dataset.task, len(training), start)
    recipe = replace(recipe, model=run.earlier_defaults() | recipe.model)
    schedule, model = recipe.train, initial_model(dataset, recipe, init, training)
    with _processes(choose_device(device)) as (rank, world, device):
        description = {
            "data": {"training": digest(training), "validation": digest(validation)},
            "init": None if init is None else fingerprint(init),
            "processes": world,
            "model": asdict(model.config),
            "train": asdict(schedule),
            "augment": asdict(recipe.augment),
        }
        run.check(description)
        model.to(device)
        optimiser = make_optimiser(model, schedule.weight_decay, schedule.optimiser or "adamw")
        log = run.restore(model, optimiser)
        length = "1 epoch" if schedule.epochs == 1 else f"{schedule.epochs} epochs"
        card = {"trained_on": dataset.name, **_inherited(init), **recipe.card}
        card["training_meshes"] = len(training)
        card |= {"train": description["train"], "augment": description["augment"]}
        if log and rank == 0 and not run.model.exists():
            model.card = _card_at(card, log[-1])
            say(f"Restored {run.model} from epoch {restore_model(run, model, log, keep)}")
        if len(log) == schedule.epochs:
            say(f"{run.folder} has already finished its {length}")
            return run.model
        classes = f"{len(dataset.class_names)} classes, " if dataset.class_names else ""
        say(
            f"{dataset.task.capitalize()}: {classes}{len(training)} "
            f"training and {len(validation)} validation meshes, {length}, "
            f"{sum(p.numel() for p in model.parameters()):,} parameters, on {device}"
            + (f"; resuming after epoch {len(log)}" if log else "")
        )
        notes = [] if start is None or log else describe_start(model.config, start)
        for note in [*notes, *describe_split(training, validation, schedule.sources)]:
            say(note)
        if keep == "best" and not validation:
            say("No mesh can be spared for validation, so the last epoch is kept")
        # Wrapping waits for all processes, so none sees the folder after the first has written.
        network = nn.parallel.DistributedDataParallel(model) if world > 1 else model
        if rank == 0:
            run.start(description)
        graphs = build_graphs(training, validation, model.config, recipe, device, progress)
        checkpoint_gap = math.ceil(schedule.epochs / _MAX_CHECKPOINTS)
        for epoch in range(len(log), schedule.epochs):
            started = time.monotonic()
            loss = run_epoch(network, optimiser, graphs, recipe, epoch, rank, world, progress)
            line: dict[str, Any] = {"epoch": epoch + 1, "loss": loss}
            line |= validate(model, graphs) | {"seconds": round(time.monotonic() - started, 2)}
            best = all(merit(line) >= merit(earlier) for earlier in log)
            log.append(line)
            if rank > 0:
                continue
            model.card = _card_at(card, line)
            if best or keep == "last":
                save_model(model, run.model)
            if (schedule.epochs - len(log)) % checkpoint_gap == 0:
                save_model(model, run.checkpoint(len(log)))
            if len(log) == schedule.epochs:
                finish_model(run, graphs, device)
            run.save(model, optimiser, log)
            scores = "".join(f", {k} {v:.2%}" for k, v in line.items() if "val_" in k)
            say(f"Epoch {len(log)}/{schedule.epochs}: loss {loss:.4f}{scores}")
    return run.model


def _card_at(card: dict[str, Any], line: dict[str, Any]) -> dict[str, Any]:
    return card | {name: value for name, value in line.items() if name != "seconds"}


def _inherited(init: Model | None) -> dict[str, Any]:
    """What stays true of a model's card after fine-tuning."""
    card, names = init.card if init else {}, {"trained_on": "pretrained_on", "terms": "terms"}
    return {new: card[old] for old, new in names.items() if old in card}


@contextmanager
def _processes(device: torch.device) -> Iterator[tuple[int, int, torch.device]]:
    """This process's rank, the number of processes, and its own device."""
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield 0, 1, device
        return
    if device.type == "cuda":
        device = choose_device(f"cuda:{os.environ['LOCAL_RANK']}")
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield distributed.get_rank(), distributed.get_world_size(), device
    finally:
        distributed.destroy_process_group()
