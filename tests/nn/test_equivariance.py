"""Theorem 2, the exact variant, and the controls that must fail."""

import numpy as np
import pytest
import torch

from get_core import ModelConfig, build_model, prepare
from get_core._support.symmetries import random_motion, random_rotation
from get_core.kernels import transport
from get_core.nn import Activation, EquivariantLinear, FieldNorm, SelfAttention
from tests.shapes import blob, relative, untrained


def gauge(graph, order, seed=0):
    symmetry, rng = "cyclic_gauge" if order else "any_gauge", np.random.default_rng(seed)
    return torch.from_numpy(random_motion(symmetry, len(graph.fine), order, rng).angles)


@torch.no_grad()
def drift(model, graph, order):
    return relative(model(graph.regauge(gauge(graph, order))), model(graph))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"order": 3, "degree": 3},
        {"order": 5, "task": "classification", "norm": "batch"},
        {"order": 5, "task": "classification", "hidden": 16},
        {"order": 5, "layer": "convolution", "area_weights": False},
        {"order": 5, "transport": "interpolation", "profile": True},
        {"order": 5, "transport": "truncation", "inputs": "xyz"},
    ],
)
def test_cyclic_gauges_change_nothing(small_graph, options):
    model = untrained(**options)
    assert drift(model, small_graph, model.config.order) < 1e-10
    assert drift(model, small_graph, None) > 1e-4


@pytest.mark.parametrize("options", [{}, {"order": 3}, {"order": 7, "task": "classification"}])
def test_the_exact_variant_holds_for_any_angle(small_graph, options):
    assert drift(untrained(exact=True, **options), small_graph, None) < 1e-10


def test_the_drift_falls_as_the_order_grows(small_graph):
    drifts = [
        np.mean([drift(untrained(seed, order=order), small_graph, None) for seed in range(3)])
        for order in (3, 7, 15)
    ]
    assert drifts[0] > 1.3 * drifts[1] > 1.3**2 * drifts[2]


@pytest.mark.parametrize("options", [{"layer": "graph_attention"}, {"transport": "none"}])
def test_the_gauge_controls_fail(small_graph, options):
    assert drift(untrained(**options), small_graph, 9) > 0.02


@torch.no_grad()
def test_only_local_coordinates_ignore_a_rotation(small_graph):
    (vertices, faces), rotation = blob(2), random_rotation(np.random.default_rng(0))
    rebuilt = prepare((vertices @ rotation.T + 3, faces)).graph
    local, raw = untrained(), untrained(inputs="xyz")
    assert relative(local(rebuilt), local(small_graph)) < 1e-10
    assert relative(raw(rebuilt), raw(small_graph)) > 0.02
    assert relative(raw(small_graph.rotate(torch.from_numpy(rotation))), raw(rebuilt)) < 1e-10


@pytest.mark.parametrize("exact", [False, True])
def test_each_layer_commutes_with_the_gauge(small_graph, exact):
    angle = gauge(small_graph, None if exact else 9)
    before, after = small_graph.fine, small_graph.regauge(angle).fine
    features = torch.randn(len(before), 9, 3, dtype=torch.float64)
    linear, activation = EquivariantLinear(3, 2, 9).double(), Activation(exact=exact)
    for layer in (
        lambda x, _: linear(x),
        lambda x, _: activation(x),
        FieldNorm(3).double(),
        FieldNorm(3, batch=True).double(),
        SelfAttention(3, 4, 9, heads=2, exact=exact).double(),
    ):
        expected = transport(layer(features, before), -angle)
        assert relative(layer(transport(features, -angle), after), expected) < 1e-12


def test_the_models_have_the_published_sizes():
    def size(**options):
        return sum(p.numel() for p in build_model(ModelConfig(**options)).parameters())

    assert 140_000 < size(class_names=tuple("abcdefgh")) <= 160_000
    names = tuple(map(str, range(30)))
    assert 11_000 < size(class_names=names, task="classification", fields=9, heads=3) <= 12_000
