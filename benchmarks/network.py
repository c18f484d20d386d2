"""Speed and memory of the network on the CPU."""

from functools import partial

import numpy as np
import torch
from torch.optim import Optimizer

from benchmarks.measure import body, in_new_process, report, side_by_side
from get_core import Graph, Level, geometry_for, load_model
from get_core.analysis.replay import Replay
from get_core.kernels import use_backend
from get_core.nn import Model, SelfAttention

NEIGHBOURS, ORDER, FIELDS, HEADS, TERMS = 100, 9, 12, 2, 6


def random_level(points: int, meshes: int = 1) -> Level:
    count = points * meshes
    centre = torch.arange(count).repeat_interleave(NEIGHBOURS)
    return Level(
        offsets=torch.arange(count + 1) * NEIGHBOURS,
        centre=centre,
        neighbour=torch.randint(points, centre.shape) + centre // points * points,
        log_map=0.1 * torch.randn(len(centre), 2),
        transport_angle=6 * torch.rand(len(centre)),
        area=torch.full((count,), 1 / points),
        mesh_index=torch.arange(count) // points,
        mesh_count=meshes,
        max_neighbours=NEIGHBOURS,
        radius=0.2,
    )


def step(layer: SelfAttention, level: Level) -> None:
    layer(torch.ones(len(level), ORDER, FIELDS, requires_grad=True), level).sum().backward()


def speed() -> None:
    torch.manual_seed(0)
    matrix = torch.randn(2048, 2048)
    layer, level = SelfAttention(FIELDS, FIELDS, ORDER, heads=HEADS), random_level(1024)
    product, plain, fused = side_by_side(
        lambda: matrix @ matrix,
        use_backend("plain")(lambda: step(layer, level)),
        use_backend("numba")(lambda: step(layer, level)),
    )
    report("2048 x 2048 float32 product", f"{1e3 * product:.0f} ms")
    figure = f"{plain / fused:.1f}x ({1e3 * plain:.0f} ms, {1e3 * fused:.1f} ms)"
    report("Layer, forward and backward: plain over fused", figure, "10x")
    # Multiply-adds of the neighbour sum and the value matrices; each has two gradients.
    useful = 3 * 1024 * TERMS * ORDER * FIELDS * (NEIGHBOURS * HEADS + ORDER * FIELDS)
    report("  share of the matrix product's rate", f"{useful / fused / (2048**3 / product):.0%}")


def whole_models() -> None:
    """A pass after a gauge change; and forward, backward and AdamW on one mesh."""
    matrix, rng = torch.randn(2048, 2048), np.random.default_rng(0)
    for name in ("human", "human-exact"):
        model, learner = load_model(name), load_model(name).train()
        graph = geometry_for(model, body()).graph
        replay, labels = Replay(model, graph), torch.randint(8, (len(graph.fine),))
        optimiser = torch.optim.AdamW(learner.parameters(), lr=1e-5, fused=True)
        product, *times = side_by_side(
            lambda: matrix @ matrix,
            partial(replay, 6 * rng.random(1024), np.eye(3)),
            partial(_train, learner, optimiser, graph.to(dtype=torch.float32), labels),
            rounds=5,
        )
        works = ("after a gauge change", "0.6"), ("in a training step", "1.3")
        for (work, target), took in zip(works, times, strict=True):
            figure = f"{took / product:.2f} ({1e3 * took:.0f} ms)"
            report(f"`{name}` {work}, over the product", figure, target)


def _train(model: Model, optimiser: Optimizer, graph: Graph, labels: torch.Tensor) -> None:
    output = model(graph.regauge(6 * torch.rand(len(labels))))
    optimiser.zero_grad()
    torch.nn.functional.cross_entropy(output, labels).backward()
    optimiser.step()


def memory() -> None:
    def peak(points: int, meshes: int) -> float:
        return in_new_process(
            "from benchmarks.network import *\n"
            "layer = SelfAttention(FIELDS, FIELDS, ORDER, heads=HEADS)\n"
            f"step(layer, random_level({points}, {meshes}))"
        )[1]

    peak(8, 1)
    empty = peak(8, 1)
    base = peak(1024, 1) - empty
    report("Layer's peak memory, edge list included", f"{1e3 * base:.0f} MB")
    for name, sizes in (("points", (10240, 1)), ("batch", (1024, 10))):
        grown = peak(*sizes) - empty
        per_edge = 1e9 * grown / (10240 * NEIGHBOURS)
        figure = f"{grown / base:.1f}x ({per_edge:.0f} bytes per edge)"
        report(
            f"  at ten times the {name}", figure, f"under one row of features, {4 * ORDER * FIELDS}"
        )
