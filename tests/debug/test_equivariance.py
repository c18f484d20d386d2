import numpy as np
import pytest
import torch
from torch import nn

from get_core import InputError, assert_equivariant
from get_core.debug import equivariance_errors
from get_core.nn import Activation, GroupPool, Pool, ResidualBlock, SelfAttention, Unpool
from tests.debug.subjects import DirectionalBias, Own


def faulty(errors):
    return [x.layer for x in errors if x.error > 1e-9]


def test_a_fault_taints_neither_later_layers_nor_parents(model, graph, flipped_rule):
    assert faulty(equivariance_errors(model, graph)) == []
    model.encoder[0].first.transport = model.pool.transport = flipped_rule
    errors = equivariance_errors(model, graph)
    assert faulty(errors) == ["encoder.0.first", "pool"]
    assert all(x.samples.shape == (len(graph.fine),) for x in errors)


def test_the_error_lies_at_the_faulty_samples(model, graph):
    def spoil(module, args, output):
        output[:20, 0] += 1

    model.join.register_forward_hook(spoil)
    (error,) = (x for x in equivariance_errors(model, graph) if x.error > 1e-9)
    assert error.layer == "join"
    assert error.samples[20:].max() < 1e-9 and np.median(error.samples[:20]) > 0.01


def test_a_fault_between_layers_is_their_parents(graph):
    class Sloppy(Own):
        def forward(self, graph):
            x = self.lift(graph.local_coordinates[..., None])
            return self.readout(self.near(x.flip(1), graph.fine))

    assert faulty(equivariance_errors(nn.Sequential(Sloppy()), graph)) == ["0"]


@pytest.mark.parametrize(
    ("module", "options"),
    [
        (Own(), {}),
        (Own(classifies=True), {"symmetry": "rotation"}),
        (ResidualBlock(2, 5, exact=True).double(), {"fields": 2, "symmetry": "any_gauge"}),
        (SelfAttention(2, 4, 3).double(), {"fields": 2, "coarse": True}),
        (Pool(), {"fields": 2}),
        (Unpool(), {"fields": 2, "coarse": True}),
        (GroupPool(), {"fields": 2}),
        (nn.ReLU(inplace=True), {"fields": 2}),
    ],
)
def test_assert_equivariant_accepts_a_module_and_refuses_its_spoilt_twin(module, options):
    assert_equivariant(module, **options)
    noise = module.register_forward_hook(lambda _, args, x: x + 0.1 * torch.randn_like(x))
    with noise, pytest.raises(AssertionError, match="is not equivariant"):
        assert_equivariant(module, **options)


def test_the_failure_names_the_part_and_a_likely_cause():
    layers = nn.Sequential(Activation(), DirectionalBias(nn.Identity()), Activation())
    with pytest.raises(AssertionError, match=r"input:\n  1: \S+\nLook for a bias"):
        assert_equivariant(layers, fields=3)
    with pytest.raises(AssertionError, match="exact=True"):
        assert_equivariant(Activation(), fields=3, symmetry="any_gauge")


@pytest.mark.parametrize(
    ("module", "options", "words"),
    [
        (Activation(), {}, "give its number of input fields"),
        (SelfAttention(2, 2, 5).double(), {"fields": 3}, "check fields"),
        (nn.Flatten(0), {"fields": 2}, "must return one tensor"),
        (Activation(), {"fields": 2, "order": 4}, "odd"),
        (Activation(), {"fields": -1}, "at least 1"),
        (Activation(), {"fields": 2, "symmetry": "mirror"}, "symmetry must be"),
    ],
)
def test_misuse(module, options, words):
    with pytest.raises(InputError, match=words):
        assert_equivariant(module, **options)
