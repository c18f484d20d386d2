"""`attend` on the device against the plain path in float64 on the CPU."""

import pytest
import torch

from get_core.kernels import attend, use_backend
from tests.cuda.cases import attend_results, check_operators, random_problem, relative_error

RAGGED = (1, 15, 16, 17, 31, 32, 33, 130)
CROWDED = (100, 60, 140) * 100
"""Many programs add to one gradient at once. A ReLU's kink would be hit by chance at this size."""


@pytest.mark.parametrize(
    ("counts", "order", "fields", "heads", "degree", "score"),
    [
        (RAGGED, 9, 12, 2, 2, "relu"),
        (CROWDED, 9, 12, 2, 2, "square"),
        (RAGGED, 9, 9, 3, 2, "relu"),
        (RAGGED, 1, 64, 2, 0, "relu"),
        (RAGGED, 3, 1, 1, 1, "square"),
        (RAGGED, 17, 7, 1, 3, "relu"),
        (RAGGED, 31, 256, 32, 4, "square"),
    ],
)
def test_outputs_and_gradients(device, backend, counts, order, fields, heads, degree, score):
    if device.type == "cpu" and (order, fields, heads) != (9, 12, 2):
        pytest.skip("a rehearsal takes one shape of layer; tests/kernels checks others on the CPU")
    counts = counts if device.type == "cuda" else counts[:30]
    case = counts, order, fields, heads, degree, score
    found = attend_results(*case, device)
    with use_backend("plain"):
        expected = attend_results(*case, dtype=torch.float64)
    errors = {name: relative_error(found[name], expected[name]) for name in expected}
    # This one is a difference of two sums over all moments, 119,040 of them in the largest case.
    assert errors.pop("probes") < 1e-4
    assert all(error < 1e-5 for error in errors.values()), errors


def test_the_operators_keep_pytorchs_rules(device):
    if device.type != "cuda":
        pytest.skip("tests/kernels checks the operators on the CPU")
    check_operators("triton", RAGGED, 9, 12, 2, 2, device)


def test_the_forward_pass_repeats_itself(device, backend):
    problem = random_problem(CROWDED, 9, 12, 2, 2, device)
    first, second = (attend(*problem, 2, "relu") for _ in range(2))
    assert all(map(torch.equal, first, second))


def test_moments_beyond_32_bit_indices(device, backend):
    """Each sample is its only neighbour, so α = 1 and the first moment is the turned input."""
    samples, order, fields, heads = 50, 9, 12, 2
    if device.type == "cuda":
        if backend == "plain" or torch.cuda.mem_get_info(device)[0] < 30e9:
            pytest.skip("a test of the Triton kernels that needs 30 GB")
        fields, heads = 64, 16
        samples = 2**31 // (heads * 6 * order * fields) + 1000
    packed, edges = random_problem((1,) * samples, order, fields, heads, 2, device)
    edges = edges._replace(neighbour=edges.centre)
    moments, _ = attend(packed, edges, heads, "square")
    assert relative_error(moments[-1, :, 0, 0], packed[:, 0, :fields]) < 1e-6
    upstream = torch.zeros_like(moments)
    upstream[-1, :, 0, 0] = packed.detach()[:, 0, :fields]
    (gradient,) = torch.autograd.grad(moments, packed, upstream)
    assert relative_error(gradient[:, 0, :fields], packed[:, 0, :fields]) < 1e-6
