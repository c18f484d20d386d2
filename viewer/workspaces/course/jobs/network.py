"""The network's own arithmetic, for the course."""

from functools import lru_cache

import numpy as np
import torch

from get_core._support.symmetries import compare, random_motion
from get_core.analysis.prediction import infer
from get_core.analysis.recording import Trace, record
from get_core.debug.arithmetic import HeadArithmetic, explain_head
from get_core.geometry import GraphSettings, prepare
from get_core.kernels import transport, use_backend
from get_core.nn import ModelConfig, build_model
from viewer.jobs.store import Loaded, Store
from viewer.results import Source
from viewer.state import SYMMETRIES, Pose
from viewer.workspaces.course.results import Head

SMALL_GRAPH = GraphSettings(samples=256)
SEEDS = 3


def turn_matrices(store: Store, source: Source, order: int) -> dict[str, np.ndarray]:
    """Each of the layers' transport rules as a matrix, at every whole degree from 0 to 360."""
    angles = torch.arange(361, dtype=torch.float64).deg2rad()
    identity = torch.eye(order, dtype=torch.float64).expand(len(angles), -1, -1)
    rules = "extension", "interpolation", "truncation"
    return {rule: transport(identity, angles, rule).numpy() for rule in rules}


@lru_cache(maxsize=2)
def _trace(loaded: Loaded, pose: Pose) -> Trace:
    graph = loaded.geometry.graph
    return record(loaded.model, graph.move(pose.motion(len(graph.fine), loaded.order)))


def head(
    store: Store, source: Source, layer: str, number: int, sample: int, pose: Pose
) -> list[Head]:
    """A fine layer's head as loaded and in this pose, each from a whole forward pass."""
    loaded = store.load(source)
    poses = Pose(), pose if pose.regauges or pose.rotates else Pose()
    sums = [explain_head(loaded.model, _trace(loaded, x), layer, number, sample) for x in poses]
    both = [x for x in sums if isinstance(x, HeadArithmetic)]  # As every fine layer gives.
    field = both[0].output.std(axis=0).argmax()
    return [
        Head(
            *(x.key, x.query, x.transported_query, x.transport_angle, x.score, x.area, x.weight),
            value=x.value[..., field],
            output=x.output[:, field],
        )
        for x in both
    ]


def change(store: Store, source: Source, pose: Pose) -> float:
    """Of the loaded model's logits, from a real pass in this pose."""
    loaded = store.load(source)
    moved = loaded.moved(pose.motion(len(loaded.geometry.graph.fine), loaded.order))
    return compare(loaded.prediction.sample_logits, moved.sample_logits).error


def untrained_errors(store: Store, source: Source, order: int) -> tuple[float, float]:
    """The mean output change of small untrained segmenters under C_N gauges, and under any."""
    graph = prepare(store.load(source).geometry.mesh, SMALL_GRAPH, progress=store.progress).graph
    config = ModelConfig(class_names=tuple("abcdefgh"), order=order, fields=4)
    errors = np.zeros((SEEDS, 2))
    # Numba would compile for seconds at each new N.
    with use_backend("plain"), torch.random.fork_rng(devices=[]):
        for seed in range(SEEDS):
            store.progress("Running untrained networks", seed / SEEDS)
            torch.default_generator.manual_seed(seed)
            model, rng = build_model(config), np.random.default_rng(seed)
            base = infer(model, graph)
            for column, symmetry in enumerate(SYMMETRIES.values()):
                moved = graph.move(random_motion(symmetry, len(graph.fine), order, rng))
                errors[seed, column] = compare(base, infer(model, moved)).error
    cyclic, other = errors.mean(axis=0).tolist()
    return cyclic, other
