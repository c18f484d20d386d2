"""The Numba attention kernel as an autograd function."""

from functools import cache
from typing import Any

import numba
import numpy as np
import torch
from torch import Tensor
from torch.autograd.function import once_differentiable
from torch.nn.functional import pad

from get_core.groups import fourier_matrix
from get_core.kernels import numba_loops
from get_core.kernels.edges import SCORE_FLOOR, Edges, Score
from get_core.kernels.numba_loops import LANES


def attend(packed: Tensor, edges: Edges, heads: int, score: Score) -> tuple[Tensor, Tensor]:
    """See `dispatch.attend`."""
    if not all(x.is_cpu and x.dtype == torch.float32 for x in (packed, edges.monomials)):
        raise ValueError("the Numba path needs the model and the graph in float32 on the CPU")
    fields, spare = packed.shape[2] - 2 * heads, -packed.shape[2] % LANES
    padded = pad(packed, (0, spare)) if spare else packed.contiguous()
    return _Attend.apply(padded, edges, fields, heads, score == "square")


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, packed: Tensor, edges: Edges, fields: int, heads: int, square: bool
    ) -> tuple[Tensor, Tensor]:
        samples, order, _ = packed.shape
        arrays = (edges.offsets, edges.neighbour, edges.weight, edges.monomials, edges.turns)
        ctx.problem = numba_loops.Problem(
            *(x.detach().contiguous().numpy() for x in (packed, *arrays)),
            *_direction_tables(order),
            fields,
            heads,
            square,
            np.float32(SCORE_FLOOR),
        )
        moments = packed.new_empty(heads, samples, edges.monomials.shape[1], order, fields)
        attention = packed.new_empty(len(edges.neighbour), heads)
        totals = packed.new_empty(samples, heads)
        outputs = (x.numpy() for x in (moments, attention, totals))
        numba_loops.forward(_shares(ctx.problem.offsets), *outputs, tuple(ctx.problem))
        ctx.save_for_backward(moments, attention, totals)
        ctx.mark_non_differentiable(attention)
        ctx.set_materialize_grads(False)
        return moments, attention

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor, _: None) -> tuple[Tensor, None, None, None, None]:
        shares = _shares(ctx.problem.offsets)
        # Neighbourhoods overlap, so each thread adds into a gradient of its own.
        partial = torch.zeros(len(shares) - 1, *ctx.problem.packed.shape, dtype=torch.float32)
        arrays = (x.detach().numpy() for x in (partial, upstream.contiguous(), *ctx.saved_tensors))
        numba_loops.backward(shares, *arrays, tuple(ctx.problem))
        return partial[0] if len(partial) == 1 else partial.sum(0), None, None, None, None


def _shares(offsets: np.ndarray) -> np.ndarray:
    """Split the centres into one run per thread, each with as many edges."""
    wanted = torch.get_num_threads()
    threads = min(wanted, numba.config.NUMBA_NUM_THREADS)
    numba.set_num_threads(threads)
    # Starting Numba's threads resets the count of the OpenMP runtime that torch shares.
    if torch.get_num_threads() != wanted:
        torch.set_num_threads(wanted)
    return np.searchsorted(offsets, np.arange(threads + 1) * offsets[-1] // threads)


@cache
def _direction_tables(order: int) -> tuple[np.ndarray, np.ndarray]:
    """The Fourier matrix and its transpose, with rows padded to whole vectors."""
    fourier = fourier_matrix(order).astype(np.float32)
    spare = ((0, 0), (0, -order % LANES))
    return np.pad(fourier, spare), np.pad(np.ascontiguousarray(fourier.T), spare)
