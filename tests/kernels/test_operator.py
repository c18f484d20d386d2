"""The fused operator as PyTorch sees it, second derivatives, and what a pass keeps in memory."""

import subprocess
import sys
from dataclasses import replace

import pytest
import torch
from torch.autograd import gradcheck, gradgradcheck
from torch.func import functional_call

from get_core import InputError, geometry_for, load_model
from get_core.kernels import attend, use_backend
from get_core.nn import SelfAttention
from tests.cuda.cases import check_operators, random_level, random_problem
from tests.shapes import relative

COUNTS = (3, 1, 4, 2)


def test_the_operators_keep_pytorchs_rules():
    check_operators("numba", COUNTS, 9, 12, 2, 2)


def test_an_eager_pass_does_not_import_the_compiler():
    script = """
import sys
from get_core.nn import SelfAttention
from tests.cuda.cases import random_level, torch
SelfAttention(12, 12, 9, heads=2)(torch.ones(2, 9, 12), random_level((2, 1))).sum().backward()
assert "torch._dynamo" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize("exact", [False, True])
def test_the_plain_path_has_two_derivatives_in_features_weights_and_geometry(exact):
    torch.manual_seed(0)
    layer = SelfAttention(2, 2, 3, heads=2, exact=exact).double()
    level, weights = random_level(COUNTS).to(dtype=torch.float64), dict(layer.named_parameters())

    def run(features, log_map, transport_angle, area, *values):
        moved = replace(level, log_map=log_map, transport_angle=transport_angle, area=area)
        return functional_call(layer, dict(zip(weights, values, strict=True)), (features, moved))

    features = torch.randn(len(level), 3, 2, dtype=torch.float64)
    inputs = features, level.log_map, level.transport_angle, level.area, *weights.values()
    inputs = [x.detach().requires_grad_() for x in inputs]
    assert gradcheck(run, inputs, fast_mode=True)
    assert gradgradcheck(run, inputs, fast_mode=True)


@pytest.mark.parametrize("exact", [False, True])
def test_the_fused_path_has_the_plain_paths_second_derivatives(exact):
    torch.manual_seed(0)
    layer, level = SelfAttention(12, 12, 9, heads=2, exact=exact), random_level(COUNTS)
    features = torch.randn(len(level), 9, 12, requires_grad=True)

    def penalty_gradients(backend):
        with use_backend(backend):
            loss = layer(features, level).square().sum()
        (slope,) = torch.autograd.grad(loss, features, create_graph=True)
        return torch.autograd.grad(slope.square().sum(), [features, *layer.parameters()])

    for found, expected in zip(*map(penalty_gradients, ("numba", "plain")), strict=True):
        assert relative(found, expected) < 1e-4


def test_gradients_reach_the_geometry_of_a_level_that_has_run_before():
    layer, level = SelfAttention(12, 12, 9, heads=2), random_level(COUNTS)
    features = torch.randn(len(level), 9, 12)
    layer(features, level)
    level.log_map.requires_grad_()
    first, second = (
        torch.autograd.grad(layer(features, level).sum(), level.log_map)[0] for _ in range(2)
    )
    assert first.any() and torch.equal(first, second)
    with pytest.raises(InputError, match=r"no gradient; use .* plain"), use_backend("numba"):
        layer(features, level)


def test_the_plain_path_keeps_little_for_the_backward_pass():
    model, sizes = load_model("human"), {}
    graph = geometry_for(model, "body").graph.to(dtype=torch.float32)

    def count(tensor):
        sizes[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
        return tensor.detach()

    with use_backend("plain"), torch.autograd.graph.saved_tensors_hooks(count, lambda x: x):
        output = model(graph)
    assert len(output) == 1024
    assert 1e7 < sum(sizes.values()) < 0.3e9


def test_an_edge_table_prints_briefly_and_alpha_has_no_gradient():
    packed, edges = random_problem(COUNTS, 9, 12, 2, 2)
    assert repr(edges) == "Edges(4 samples, 10 edges, 6 monomials)"
    for backend in ("plain", "numba"):
        with use_backend(backend):
            assert [x.requires_grad for x in attend(packed, edges, 2, "relu")] == [True, False]
