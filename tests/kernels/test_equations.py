"""The layer on each CPU path against the paper's equations, written out one edge at a time."""

import copy

import numpy as np
import pytest
import torch

from get_core import GraphSettings, prepare
from get_core.groups import monomial_powers, representation, taylor_basis
from get_core.kernels import SCORE_FLOOR, TRANSPORT_RULES, transport, use_backend
from get_core.nn import SelfAttention
from get_core.nn.hooks import observe
from tests.shapes import blob, relative


def expand(weight, order, degree=0, exact=False):
    """Eq. 19 as matrices on flat feature vectors, one for each monomial."""
    basis = torch.tensor(taylor_basis("regular", "regular", order, degree, exact=exact))
    return torch.einsum("oir,rtab->toaib", weight, basis).flatten(3).flatten(1, 2)


def by_the_paper(layer, features, level):
    order, heads = layer.order, layer.heads
    flat = features.transpose(1, 2).flatten(1)
    w_value = expand(layer.value_weight, order, layer.degree, layer.exact).chunk(heads, dim=1)
    w_key, w_query = (expand(x.weight, order)[0].chunk(heads) for x in (layer.key, layer.query))
    outputs, attention = [], []
    for p in range(len(level)):
        neighbours = []
        for edge in range(level.offsets[p], level.offsets[p + 1]):
            q, u = level.neighbour[edge], level.log_map[edge] * 2 / level.radius
            turn = representation("regular", order, float(level.transport_angle[edge]))
            carried = torch.tensor(np.kron(np.eye(features.shape[2]), turn)) @ flat[q]  # Eq. 7
            terms = torch.stack([u[0] ** i * u[1] ** j for i, j in monomial_powers(layer.degree)])
            neighbours.append((carried, terms, level.area[q] if layer.area_weights else 1))
        joined, weights = [], []
        for h in range(heads):
            scores, values = [], []
            for carried, terms, area in neighbours:
                summed = w_key[h] @ flat[p] + layer.key.bias[h] + w_query[h] @ carried
                score = (summed**2 if layer.exact else summed.relu()).mean()  # Eq. 20
                scores.append((score + SCORE_FLOOR) * area)
                values.append(torch.tensordot(terms, w_value[h], 1) @ carried)  # Eq. 18
            weights.append(torch.stack(scores) / sum(scores))  # Eq. 8
            joined.append(weights[-1] @ torch.stack(values))  # Eq. 6
        mixed = expand(layer.mix.weight, order)[0] @ torch.cat(joined)  # Eq. 5
        outputs.append(mixed.view(-1, order).T + layer.mix.bias)
        attention.append(torch.stack(weights, 1))
    return torch.stack(outputs), torch.cat(attention)


@pytest.mark.parametrize(
    ("fields", "order", "options"),
    [
        (12, 9, {"heads": 2}),
        (12, 9, {"heads": 2, "exact": True, "area_weights": False}),
        # Wider than one vector in fields and in directions, with more than six monomials.
        (15, 17, {"heads": 3, "degree": 3}),
        (64, 1, {"heads": 2, "degree": 0}),
    ],
)
def test_every_path_and_their_gradients(fields, order, options):
    # A wide radius, so that neighbourhoods span several vectors of edges.
    level = prepare(blob(1), GraphSettings(radius=0.5 if order == 9 else 0.2)).graph.fine
    assert order != 9 or level.max_neighbours > 24
    torch.manual_seed(0)
    layer = SelfAttention(fields, fields, order, **options).double()
    torch.nn.init.normal_(layer.mix.bias)
    features = torch.randn(len(level), order, fields, dtype=torch.float64, requires_grad=True)
    pull = torch.randn_like(features)
    output, attention = by_the_paper(layer, features, level)
    expected = [
        output,
        attention,
        *torch.autograd.grad(output, [features, *layer.parameters()], pull),
    ]
    for backend, hooked, dtype, tolerance in (
        ("plain", "values", torch.float64, 1e-11),
        ("plain", "query", torch.float64, 1e-11),
        ("plain", None, torch.float64, 1e-11),
        ("numba", "query", torch.float32, 5e-5),
        ("numba", None, torch.float32, 5e-5),
    ):
        other, given, seen = copy.deepcopy(layer).to(dtype), features.to(dtype), []
        observe(other.weights, lambda _, __, weights, seen=seen: seen.append(weights))
        if hooked:
            other.get_submodule(hooked).register_forward_hook(lambda *_: None)
        assert other.is_fused() == (hooked is None)
        with use_backend(backend):
            output = other(given, level.to(dtype=dtype))
        gradients = torch.autograd.grad(output, [given, *other.parameters()], pull.to(dtype))
        for actual, wanted in zip([output, *seen, *gradients], expected, strict=True):
            assert relative(actual, wanted) < tolerance, (backend, hooked)


def test_the_fused_path_does_not_depend_on_the_thread_count(small_graph):
    layer, level = SelfAttention(12, 12, 9, heads=2), small_graph.fine.to(dtype=torch.float32)
    features, before = torch.randn(len(level), 9, 12, requires_grad=True), torch.get_num_threads()
    gradients = []
    try:
        for threads in (1, 3):
            torch.set_num_threads(threads)
            gradients += torch.autograd.grad(layer(features, level).square().sum(), features)
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert relative(*gradients) < 1e-5


def test_transport_rules_agree_on_whole_steps_and_differ_between_them():
    field, step = torch.randn(1, 5, 2, dtype=torch.float64), torch.tensor([2 * np.pi / 5]).double()
    one, two = field.roll(1, 1), field.roll(2, 1)
    for rule in TRANSPORT_RULES.keys() - {"none"}:
        assert relative(transport(field, 2 * step, rule), two) < 1e-6
    assert relative(transport(field, 1.25 * step, "interpolation"), 0.75 * one + 0.25 * two) < 1e-6
    assert relative(transport(field, 1.25 * step, "truncation"), one) < 1e-6
    assert relative(transport(field, 1.25 * step, "none"), field) < 1e-12
    assert float(transport(field, 1.25 * step).norm()) == pytest.approx(float(field.norm()))
