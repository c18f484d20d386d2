"""Run the CUDA tests, then measure the plain and the Triton path against their targets.

    python benchmarks/gpu.py

If GET_DATA names a folder with human_seg.tar.gz, the epoch is of that data set. The exit status is
zero when the tests pass and every figure could be measured, whether or not it meets its target.
"""

import argparse
import math
import os
import platform
import statistics
import subprocess
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import metadata
from itertools import count
from pathlib import Path

import numpy as np
import torch

ROOT = Path(__file__).resolve().parents[1]
# A borrowed machine often has a copy of the repository and no way to install it.
sys.path.insert(0, str(ROOT))

from get_core._support.progress import silent  # noqa: E402
from get_core.analysis.prediction import geometry_for  # noqa: E402
from get_core.analysis.replay import Replay  # noqa: E402
from get_core.geometry import Graph, GraphSettings, prepare  # noqa: E402
from get_core.kernels import Backend, use_backend  # noqa: E402
from get_core.nn import GlobalAttention, SelfAttention, load_model  # noqa: E402
from get_core.training import Recipe, open_dataset, read_recipe  # noqa: E402
from get_core.training.epoch import run_epoch  # noqa: E402
from get_core.training.graphs import build_graphs  # noqa: E402
from get_core.training.objective import Objective  # noqa: E402
from get_core.training.optimiser import make_optimiser  # noqa: E402
from get_core.training.setup import initial_model  # noqa: E402

FORWARD_MS, LAYER_SPEED_UP, EPOCH_S = 3, 5, 3
HUMAN_SEG_MESHES = 381
RECIPE_MESHES = 1400
"""What the shipped models of bodies learn from. A recipe chooses its batch by this."""
TEST_LIMIT_S = 300


@dataclass(frozen=True)
class Setup:
    device: torch.device
    fused: Backend
    batch: int
    """Of a single layer. A recipe chooses its own."""
    repeats: int
    meshes: int
    """The most that an epoch draws."""

    def seconds(self, work: Callable[[], object], repeats: int) -> float:
        """The median, after a first run that compiles the kernels and fills the allocator."""
        times = []
        for _ in range(repeats + 1):
            started = time.perf_counter()
            work()
            if self.device.type == "cuda":
                torch.cuda.synchronize(self.device)
            times.append(time.perf_counter() - started)
        return statistics.median(times[1:])

    def on_both(self, make: Callable[[], Callable[[], object]], repeats: int) -> list[float]:
        """Seconds on the plain and on the fused path; NaN for one that fails."""
        results = []
        for backend in ("plain", self.fused):
            try:
                with use_backend(backend):
                    results.append(self.seconds(make(), repeats))
            except Exception:
                # The other figures are still worth having from a machine that is hard to get.
                traceback.print_exc()
                results.append(math.nan)
        return results

    def report(self, title: str, seconds: list[float], unit: str, target: str, met: bool) -> bool:
        """Print one line, and return whether both figures were measured."""
        plain, fused = (
            "failed" if math.isnan(x) else f"{x * (1e3 if unit == 'ms' else 1):.2f} {unit}"
            for x in seconds
        )
        line = f"{title}: plain {plain}, {self.fused} {fused}"
        measured = not any(map(math.isnan, seconds))
        if measured:
            line += f" ({seconds[0] / seconds[1]:.1f}x)"
        verdict = f": {'met' if met else 'missed'}" if measured and self.fused == "triton" else ""
        print(f"{line}; H100 target {target}{verdict}" if target else line, flush=True)
        return measured


def forward(name: str, setup: Setup) -> bool:
    """As the viewer runs it: upload the angles, regauge, replay and download the logits."""
    model = load_model(name, device=setup.device)
    graph = geometry_for(model, "body").graph
    angles = np.random.default_rng(0).uniform(0, 2 * math.pi, len(graph.fine))
    seconds = setup.on_both(lambda: partial(Replay(model, graph), angles, np.eye(3)), setup.repeats)
    title = f"Forward pass of {name} on body, {len(graph.fine)} samples, by Replay"
    return setup.report(title, seconds, "ms", f"{FORWARD_MS} ms", seconds[1] <= FORWARD_MS / 1e3)


def layer(kind: str, setup: Setup) -> bool:
    """A global layer has no kernel of its own, so its two paths should take equally long."""
    body = prepare("body", GraphSettings(pairs=True)).graph.to(setup.device, torch.float32)
    graph = Graph.batch([body] * setup.batch)
    if kind == "local":
        attention, where = SelfAttention(12, 12, 9, heads=2), graph.fine
        shape = len(graph.fine), 9, 12
    else:
        attention, where = GlobalAttention(64, 64, 5), graph
        shape = len(graph.coarse), 5, 64
    attention.to(setup.device)
    features = torch.randn(shape, device=setup.device, requires_grad=True)

    def run(backward: bool) -> None:
        with torch.set_grad_enabled(backward):
            output = attention(features, where)
        if backward:
            output.sum().backward()

    def measure(passes: str, backward: bool) -> bool:
        seconds = setup.on_both(lambda: partial(run, backward), setup.repeats)
        title = f"A {kind} layer at batch {setup.batch}, {passes}"
        target = f"{LAYER_SPEED_UP}x" if kind == "local" else ""
        return setup.report(title, seconds, "ms", target, seconds[0] >= LAYER_SPEED_UP * seconds[1])

    return all([measure("forward", False), measure("forward and backward", True)])


def epoch(name: str, setup: Setup) -> bool:
    """With a recipe's own batch and optimiser, but not its copies, which take long to build."""
    archive = Path(os.environ.get("GET_DATA", "")) / "human_seg.tar.gz"
    real = "GET_DATA" in os.environ and archive.is_file()
    dataset = open_dataset(archive if real else "bodies")
    examples = dataset.splits["train"][: setup.meshes]
    recipe = Recipe() if name == "default" else read_recipe(name)
    recipe = recipe.resolved(dataset.task, RECIPE_MESHES, gpu=True)
    schedule = replace(recipe.train, sources=(), batch=min(recipe.train.batch, setup.meshes))
    recipe = replace(recipe, train=schedule, augment=replace(recipe.augment, copies=0))
    config = initial_model(dataset, recipe, None).config
    graphs = build_graphs(examples, [], config, recipe, Objective(), setup.device, silent)
    if not real:
        versions = [graphs.versions[i % len(examples)] for i in range(setup.meshes)]
        graphs = replace(graphs, versions=versions, weights=np.full(setup.meshes, 1 / setup.meshes))

    def make() -> Callable[[], object]:
        model = initial_model(dataset, recipe, None).to(setup.device)
        optimiser, epochs = (
            make_optimiser(model, schedule.weight_decay, schedule.optimiser),
            count(),
        )
        return lambda: run_epoch(model, optimiser, graphs, recipe, next(epochs))

    seconds = setup.on_both(make, min(setup.repeats, 3))
    steps = f"{math.ceil(len(graphs.versions) / schedule.batch)} steps at batch {schedule.batch}"
    title = "Epoch of human_seg" if real else "Stand-in for an epoch, on bodies and NOT human_seg"
    return setup.report(
        f"{title}, recipe {name}, {steps}", seconds, "s", f"{EPOCH_S} s", seconds[1] <= EPOCH_S
    )


def describe(device: torch.device) -> None:
    if device.type == "cuda":
        gpu = torch.cuda.get_device_properties(device)
        print(f"{gpu.name}, sm_{gpu.major}{gpu.minor}, {gpu.total_memory / 2**30:.0f} GiB")
    else:
        print("A rehearsal on the CPU: its figures say nothing about a GPU.")
    triton = next((x.version for x in metadata.distributions(name="triton")), "not installed")
    print(f"{platform.platform()}, {os.cpu_count()} CPU cores, Python {platform.python_version()}")
    print(f"torch {torch.__version__}, CUDA {torch.version.cuda}, Triton {triton}", flush=True)


def tests_pass(device: torch.device) -> bool:
    command = [sys.executable, "-m", "pytest", "-q", "-rfEs", "--tb=short", "tests/cuda"]
    if device.type == "cpu":
        command += ["-k", "repeats_itself"]
    environment = os.environ | {"GET_TEST_DEVICE": device.type}
    try:
        result = subprocess.run(command, cwd=ROOT, env=environment, timeout=TEST_LIMIT_S)
    except subprocess.TimeoutExpired:
        print(f"\nThe tests were stopped after {TEST_LIMIT_S} s.")
        return False
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--rehearse", action="store_true", help="check this script on the CPU, in a reduced form"
    )
    if parser.parse_args().rehearse:
        setup = Setup(torch.device("cpu"), "numba", batch=2, repeats=1, meshes=2)
    elif torch.cuda.is_available():
        setup = Setup(torch.device("cuda"), "triton", batch=16, repeats=50, meshes=HUMAN_SEG_MESHES)
    else:
        print(f"No CUDA GPU is available to torch {torch.__version__}.", file=sys.stderr)
        return 1
    started = time.monotonic()
    describe(setup.device)
    passed = tests_pass(setup.device)
    measured = all(
        [forward(name, setup) for name in ("human", "human-exact")]
        + [layer(kind, setup) for kind in ("local", "global")]
        + [epoch(name, setup) for name in ("default", "human", "human-exact")]
    )
    print(f"Tests {'passed' if passed else 'FAILED'}; {time.monotonic() - started:.0f} s in all.")
    return 0 if passed and measured else 1


if __name__ == "__main__":
    sys.exit(main())
