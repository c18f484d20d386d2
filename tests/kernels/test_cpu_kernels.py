"""The CPU's kernels against the plain path, at the vector widths of other machines too."""

import copy
from dataclasses import replace

import numpy as np
import pytest
import torch

from get_core.geometry import Graph
from get_core.groups import taylor_basis
from get_core.groups.couplings import couplings
from get_core.kernels import use_backend
from get_core.kernels.cpu import algebra, blocks, launch, moments, rows, scores, standardise
from get_core.nn import EquivariantLinear, FieldNorm, ResidualBlock
from tests.cuda.cases import random_level
from tests.shapes import relative


@pytest.fixture
def lanes(request, monkeypatch):
    for module in (algebra, blocks, launch, moments, rows, scores, standardise):
        monkeypatch.setattr(module, "LANES", request.param)
    for module in (algebra, launch):
        monkeypatch.setattr(module, "REGISTERS", 32)
    launch._compile.cache_clear()
    yield
    launch._compile.cache_clear()


def assert_paths_agree(module, features, level):
    found = []
    for backend, dtype in (("numba", torch.float32), ("plain", torch.float64)):
        own, given = copy.deepcopy(module).to(dtype), features.to(dtype).requires_grad_()
        with use_backend(backend):
            output = own(given, level.to(dtype=dtype))
        pull = torch.randn(output.shape, generator=torch.Generator().manual_seed(0)).to(dtype)
        gradients = torch.autograd.grad(output, [given, *own.parameters()], pull)
        found.append((output, gradients[0], torch.cat([x.flatten() for x in gradients[1:]])))
    for fused, plain in zip(*found, strict=True):
        assert relative(fused, plain) < 2e-5


@pytest.mark.parametrize(
    ("lanes", "fields", "order", "options"),
    [(16, 12, 9, {"heads": 2}), (4, 6, 3, {"heads": 3, "exact": True, "degree": 1})],
    indirect=["lanes"],
)
def test_a_block_has_the_plain_gradients_with_avx512_and_neon_vectors(
    lanes, fields, order, options
):
    torch.manual_seed(0)
    level = random_level([1, 2 * moments.TILE + 3, 16, 17] + [5] * (blocks.BATCH + 1))
    block = ResidualBlock(fields, order, **options)
    assert_paths_agree(block, torch.randn(len(level), order, fields), level)


def test_each_mesh_is_normalised_alone_in_any_order_of_the_samples(small_graph):
    torch.manual_seed(0)
    level, norm = Graph.batch([small_graph] * 3).fine, FieldNorm(12)
    torch.nn.init.normal_(norm.weight)
    features = torch.randn(len(level), 9, 12) + level.mesh_index[:, None, None]
    assert_paths_agree(norm, features, level)
    assert_paths_agree(norm, features, replace(level, mesh_index=level.mesh_index.roll(7)))


def test_a_norm_has_the_plain_second_derivatives(small_graph):
    torch.manual_seed(0)
    level, norm = Graph.batch([small_graph] * 2).fine.to(dtype=torch.float32), FieldNorm(12)
    features, found = torch.randn(len(level), 9, 12, requires_grad=True), []
    for backend in ("numba", "plain"):
        with use_backend(backend):
            loss = norm(features, level).pow(3).sum()
        (slope,) = torch.autograd.grad(loss, features, create_graph=True)
        found.append(torch.autograd.grad(slope.square().sum(), [features, norm.weight]))
    for fused, plain in zip(*found, strict=True):
        assert relative(fused, plain) < 1e-4


def test_a_linear_map_runs_under_vmap_and_refuses_features_of_another_size():
    linear, features = EquivariantLinear(12, 12, 9), torch.randn(2, 5, 9, 12)
    assert relative(torch.vmap(linear)(features)[1], linear(features[1])) < 1e-5
    with pytest.raises(ValueError, match="9 × 12"):
        linear(torch.zeros(5, 9, 8))


def test_the_papers_kernel_reads_each_moment_in_one_block_only():
    found = couplings(9, 2, False)
    assert found.counts == (6, 12, 12, 12, 12)
    assert (found.reading != 0).sum(2).max() <= 4


@pytest.mark.parametrize("exact", [False, True])
def test_the_blocks_do_not_depend_on_rounding(exact, monkeypatch):
    """One process compiles them into a kernel, and another makes the weights for it."""
    rng, basis = np.random.default_rng(0), taylor_basis("regular", "regular", 9, 2, exact=exact)
    expected = couplings(9, 2, exact).reading
    noisy = basis + 1e-14 * rng.normal(size=basis.shape)
    monkeypatch.setattr("get_core.groups.couplings.taylor_basis", lambda *_, **__: noisy)
    assert np.allclose(couplings.__wrapped__(9, 2, exact).reading, expected)
