import numpy as np
import pytest
import torch

from get_core import record
from get_core._support.symmetries import random_rotation
from get_core.analysis.prediction import infer
from get_core.analysis.replay import Replay
from get_core.nn import EquivariantLinear, GroupPool, SelfAttention
from tests.shapes import relative, untrained


def test_a_trace_has_every_layer_and_leaves_the_model_as_it_was(small_graph):
    model = untrained().train()
    trace = record(model, small_graph)
    assert [layer.coarse for layer in trace.layers] == [False] * 4 + [True] * 8 + [False] * 4
    assert trace.features["pool"].shape == (41, 9, 4)
    assert torch.equal(trace.output, model(small_graph))
    assert model.training and not any(module._forward_hooks for module in model.modules())
    for layer in trace.layers:
        sums = torch.zeros(len(layer.level), 2).double()
        assert torch.allclose(sums.index_add(0, layer.level.centre, layer.weights), sums + 1)


def test_attention_is_gauge_invariant(small_graph):
    model, turned = untrained(exact=True), small_graph.regauge(torch.rand(162) * 6)
    before, after = (record(model, graph).layers[-1] for graph in (small_graph, turned))
    assert relative(after.weights, before.weights) < 1e-10
    assert relative(after.outputs, before.outputs) > 0.1


def test_a_convolution_has_uniform_weights(small_graph):
    layer = record(untrained(layer="convolution", area_weights=False), small_graph).layers[0]
    assert layer.distance_from_uniform().max() < 1e-12
    assert layer.received().numpy() == pytest.approx(1)
    assert layer.entropy()[:, 0].numpy() == pytest.approx(np.log(np.diff(layer.level.offsets)))


def test_a_users_own_module_can_be_recorded(small_graph):
    class Own(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.lift = EquivariantLinear(1, 2, 5, source="local")
            self.look, self.pool = SelfAttention(2, 3, 5, heads=3), GroupPool()

        def forward(self, graph):
            features = self.lift(graph.local_coordinates[..., None])
            return self.pool(self.look(features, level=graph.fine))

    (layer,) = record(Own().double(), small_graph).layers
    assert layer.name == "look" and layer.weights.shape == (len(small_graph.fine.centre), 3)


def test_a_replay_is_a_real_pass_on_the_changed_graph(small_graph):
    model, rng = untrained(inputs="xyz"), np.random.default_rng(0)
    angles, rotation = rng.random(162), random_rotation(rng)
    moved = small_graph.rotate(torch.tensor(rotation)).regauge(torch.tensor(angles))
    replayed = Replay(model, small_graph)(angles, rotation)
    np.testing.assert_allclose(replayed, infer(model, moved), atol=1e-12)
