"""Random attention problems, for the tests on a GPU and those in Triton's interpreter."""

import torch

from get_core.kernels import attend, edge_table
from get_core.kernels.trial import random_level


def random_problem(counts, order, fields, heads, degree, device="cpu", dtype=torch.float32):
    """The first two arguments of `attend`, with the same numbers on any device."""
    level = random_level(counts).to(device, dtype)
    edges = edge_table(level, order=order, degree=degree, rule="extension", area_weights=True)
    generator = torch.Generator().manual_seed(1)
    packed = torch.randn(len(level), order, fields + 2 * heads, generator=generator)
    return packed.to(device, dtype).requires_grad_(), edges


def attend_results(counts, order, fields, heads, degree, score, device="cpu", dtype=torch.float32):
    """Each gradient stands alone, so that the large ones cannot hide an error in the small."""
    packed, edges = random_problem(counts, order, fields, heads, degree, device, dtype)
    moments, attention = attend(packed, edges, heads, score)
    upstream = torch.randn(moments.shape, generator=torch.Generator().manual_seed(2))
    (gradient,) = torch.autograd.grad(moments, packed, upstream.to(moments))
    values, probes = gradient.split([fields, 2 * heads], dim=-1)
    return {"moments": moments, "attention": attention, "values": values, "probes": probes}


def check_operators(backend, counts, order, fields, heads, degree, device="cpu"):
    """Raises if a fused path's schema, shapes, strides or autograd break PyTorch's rules."""
    packed, edges = random_problem(counts, order, fields, heads, degree, device)
    table = [edges.offsets, edges.neighbour, edges.weight, edges.monomials, edges.turns]
    options, operators = (table, heads, False, backend), torch.ops.get_core
    torch.library.opcheck(operators.attend.default, (packed, *options))
    results = list(operators.attend(packed.detach(), *options))
    torch.library.opcheck(
        operators.attend_backward.default,
        (packed.detach(), *options, results, torch.randn_like(results[0])),
    )


def relative_error(found, expected):
    """The largest difference, as a share of the largest entry."""
    assert found.shape == expected.shape
    found, expected = (torch.as_tensor(x).detach().cpu().double() for x in (found, expected))
    return float((found - expected).abs().max() / expected.abs().max())
