"""What a step may cost on the device: no waiting, and memory in proportion to its size."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from benchmarks.launches import step_counts
from get_core.analysis.summary import GeometrySummary
from get_core.geometry import Graph, prepare
from get_core.nn import SelfAttention
from get_core.training import Recipe, open_dataset, optimiser, read_recipe
from get_core.training.epoch import run_epoch
from get_core.training.graphs import TrainingGraphs
from get_core.training.items import make_item
from get_core.training.objective import Objective
from get_core.training.optimiser import make_optimiser
from get_core.training.recipe import Augmentation, Schedule
from get_core.training.setup import initial_model
from tests.cuda.cases import random_level
from tests.cuda.studies import TINY, write_study

ORDER, FIELDS = 9, 12


@pytest.mark.parametrize("options", [{}, {"exact": True, "profile": True, "norm": "batch"}])
def test_a_training_step_never_waits_for_the_device(device, backend, options, tmp_path):
    steps, dataset = 3, open_dataset(write_study("segmentation", tmp_path).data)
    size = TINY if (device.type, backend) == ("cpu", "plain") else {"samples": 256}
    recipe = Recipe(
        model=options | size,
        train=Schedule(epochs=1, batch=2, rate=0.01),
        augment=Augmentation(mirror=True, bend=70, rotate=True),
    )
    model = initial_model(dataset, recipe, None).to(device)
    settings, examples = model.config.graph_settings, dataset.splits["train"][:2]
    config = model.config
    versions = [
        [make_item(config, x, prepare(x.load(), settings), device)] for x in examples
    ] * steps
    graphs = TrainingGraphs(
        config,
        Objective(),
        versions,
        np.full(len(versions), 1 / len(versions)),
        [],
        [],
        GeometrySummary(),
    )
    before = model.head.weight.detach().clone()
    # The first step uploads constants, and the last is followed by a look at the losses.
    modes = ["default", "error", "default"]

    def set_mode(mode):
        if device.type == "cuda":
            torch.cuda.set_sync_debug_mode(mode)

    try:
        loss = run_epoch(
            model,
            make_optimiser(model, 0.02),
            graphs,
            recipe,
            0,
            progress=lambda *_: set_mode(modes.pop(0)),
        )
    finally:
        set_mode("default")
    assert not modes
    assert math.isfinite(loss)
    assert not torch.equal(model.head.weight, before)


@pytest.mark.parametrize("name", ["default", "human"])
def test_a_step_of_a_real_recipe_makes_few_launches_and_no_wait(name, tmp_path, monkeypatch):
    monkeypatch.setattr(optimiser, "_REFRESH", 3)
    dataset = open_dataset(write_study("segmentation", tmp_path).data)
    recipe = Recipe() if name == "default" else read_recipe(name)
    recipe = replace(recipe, model=recipe.model | {"class_names": ("0", "1")})
    batch, (plain, refreshing) = step_counts(dataset, recipe, 2)
    assert (plain["waits"], refreshing["waits"]) == (0, 2)
    assert plain.total() < 300 * batch


def peak_bytes(level, device):
    """The most that one layer allocates, forward and backward, on top of its edge table."""
    layer = SelfAttention(FIELDS, FIELDS, ORDER, heads=2).to(device)
    level = level.to(device, torch.float32)
    features = torch.randn(len(level), ORDER, FIELDS, device=device, requires_grad=True)
    layer(features, level).sum().backward()
    torch.cuda.reset_peak_memory_stats(device)
    before = torch.cuda.memory_allocated(device)
    layer(features, level).sum().backward()
    return torch.cuda.max_memory_allocated(device) - before


@pytest.mark.parametrize("growing", ["points", "batch"])
def test_ten_times_the_size_takes_about_ten_times_the_memory(device, backend, body, growing):
    if device.type != "cuda":
        pytest.skip("only CUDA counts its allocations")
    small, large = (
        random_level((128,) * 1024 * n) if growing == "points" else Graph.batch([body] * n).fine
        for n in (1, 10)
    )
    peak = peak_bytes(large, device)
    assert peak < 12 * peak_bytes(small, device)
    if backend == "triton":
        assert peak < 4 * len(large.neighbour) * ORDER * FIELDS / 2, "a feature per edge is stored"
