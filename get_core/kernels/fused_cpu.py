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
from get_core.kernels.edges import Edges, Score
from get_core.kernels.numba_loops import loops
from get_core.kernels.numba_tiles import LANES, ROWS, Sizes


def attend(packed: Tensor, edges: Edges, heads: int, score: Score) -> tuple[Tensor, Tensor]:
    """See `dispatch.attend`."""
    if not all(x.is_cpu and x.dtype == torch.float32 for x in (packed, edges.monomials)):
        raise ValueError("the Numba path needs the model and the graph in float32 on the CPU")
    (_, order, width), terms = packed.shape, edges.monomials.shape[1]
    padding = (width + -width % LANES, order + -order % LANES, terms + -terms % ROWS)
    sizes = Sizes(order, width - 2 * heads, heads, terms, *padding)
    padded = pad(packed, (0, sizes.width - width)) if sizes.width > width else packed
    return _Attend.apply(padded, edges, sizes, score == "square")


class _Attend(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, packed: Tensor, edges: Edges, sizes: Sizes, square: bool
    ) -> tuple[Tensor, Tensor]:
        moments = packed.new_empty(sizes.heads, len(packed), sizes.terms, sizes.order, sizes.fields)
        attention = packed.new_empty(len(edges.neighbour), sizes.heads)
        results = moments, attention, packed.new_empty(len(packed), sizes.heads)
        loops(sizes)[0](*_inputs(packed, edges), square, _arrays(*results))
        ctx.options = edges, sizes, square
        ctx.save_for_backward(packed, *results)
        ctx.mark_non_differentiable(attention)
        ctx.set_materialize_grads(False)
        return moments, attention

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, upstream: Tensor, _: None) -> tuple[Tensor, None, None, None]:
        (edges, sizes, square), (packed, *results) = ctx.options, ctx.saved_tensors
        shares, arrays = _inputs(packed, edges)
        # Neighbourhoods overlap, so each thread adds into a gradient of its own.
        partial = packed.new_zeros(len(shares) - 1, *packed.shape)
        loops(sizes)[1](shares, arrays, square, partial.numpy(), _arrays(upstream, *results))
        return partial[0] if len(partial) == 1 else partial.sum(0), None, None, None


def _arrays(*tensors: Tensor) -> tuple[np.ndarray, ...]:
    return tuple(tensor.detach().contiguous().numpy() for tensor in tensors)


def _inputs(packed: Tensor, edges: Edges) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
    """The threads' shares, and the fields of `numba_tiles.Arrays`."""
    tensors = packed, edges.offsets, edges.neighbour, edges.weight, edges.monomials, edges.turns
    return _shares(edges.offsets.numpy()), _arrays(*tensors) + _direction_tables(packed.shape[1])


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
