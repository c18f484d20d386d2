"""The shipped models on the device: outputs, gradients, symmetries and replay."""

import math
from functools import cache

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

from get_core._support.shipped import shipped
from get_core.analysis.prediction import geometry_for, infer
from get_core.analysis.replay import Replay
from get_core.geometry import Graph, GraphSettings, prepare
from get_core.kernels import use_backend
from get_core.nn import load_model
from get_core.nn.models.device import on_device_of
from tests.cuda.cases import relative_error


@pytest.fixture(scope="module")
def small_body(mesh):
    """The reference keeps features of every edge for its gradient: gigabytes at full size."""
    return prepare(mesh, GraphSettings(samples=256, pairs=True)).graph


@cache
def reference(compute, name, graph):
    with use_backend("plain"):
        return compute(load_model(name).double(), graph)


@cache
def graph_for(name, mesh):
    model = load_model(name)
    signals = {x.name: np.ones(x.columns) for x in model.config.signals}
    return geometry_for(model, prepare(mesh), signals=signals).graph


def gradient(model, graph):
    loss = model(on_device_of(model, graph)).square().mean()
    return torch.cat([x.flatten() for x in torch.autograd.grad(loss, list(model.parameters()))])


def moved(graph, angles, rotation):
    return graph.rotate(torch.tensor(rotation)).regauge(torch.tensor(angles))


@pytest.mark.parametrize("name", shipped("model"))
def test_outputs_match_the_cpu(device, backend, mesh, name):
    model = load_model(name, device=device)
    assert model.head.weight.device.type == device.type
    graph = graph_for(name, mesh)
    assert relative_error(infer(model, graph), reference(infer, name, graph)) < 1e-4


# Rounding puts a few of the first model's ReLUs on the other side of their kinks.
@pytest.mark.parametrize(("name", "tolerance"), [("human", 1e-2), ("human-exact", 1e-3)])
def test_gradients_match_the_cpu(device, backend, small_body, name, tolerance):
    found = gradient(load_model(name, device=device), small_body)
    assert relative_error(found, reference(gradient, name, small_body)) < tolerance


def test_a_batch_gives_each_mesh_its_own_output(device, backend, body):
    model = load_model("human", device=device)
    other = body.regauge(torch.linspace(0, 100, len(body.fine)))
    apart = np.concatenate([infer(model, graph) for graph in (body, other)])
    assert relative_error(infer(model, Graph.batch([body, other])), apart) < 1e-4


@pytest.mark.parametrize("name", ["human", "human-exact"])
def test_gauges_and_rotations_change_nothing(device, backend, mesh, name):
    body = graph_for(name, mesh)
    model, rng = load_model(name, device=device), np.random.default_rng(0)
    steps = rng.uniform(0, model.config.order, len(body.fine))
    angles = (steps if model.config.exact else steps.round()) * 2 * math.pi / model.config.order
    changed = moved(body, angles, Rotation.from_rotvec(rng.normal(size=3)).as_matrix())
    # The rehearsal's blob is unlike a body, and the models amplify rounding on it.
    tolerance = 1e-5 if device.type == "cuda" else 1e-4
    assert relative_error(infer(model, changed), infer(model, body)) < tolerance


def test_replay_follows_its_inputs(device, backend, body):
    """Free angles move this model's output, so a capture that ignored them would show."""
    model, rng = load_model("human", device=device), np.random.default_rng(0)
    replay = Replay(model, body)
    inputs = [
        (rng.uniform(0, 7, len(body.fine)), Rotation.from_rotvec(rng.normal(size=3)).as_matrix())
        for _ in range(2)
    ]
    outputs = [replay(*pair) for pair in inputs]
    assert relative_error(*outputs) > 1e-3
    for output, pair in zip(outputs, inputs, strict=True):
        assert relative_error(output, infer(model, moved(body, *pair))) < 1e-4
