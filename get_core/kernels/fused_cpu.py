"""The Numba attention kernel, behind the operators of `fused.py`."""

from collections.abc import Sequence
from functools import cache

import numba
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import pad

from get_core.groups import fourier_matrix
from get_core.kernels.numba_loops import loops
from get_core.kernels.numba_tiles import LANES, ROWS, Sizes


def forward(
    packed: Tensor, table: Sequence[Tensor], heads: int, square: bool, results: Sequence[Tensor]
) -> None:
    """Fills the `results`."""
    sizes, shares, arrays = _inputs(packed, table, heads)
    loops(sizes)[0](shares, arrays, square, _arrays(*results))


def backward(
    packed: Tensor,
    table: Sequence[Tensor],
    heads: int,
    square: bool,
    results: Sequence[Tensor],
    upstream: Tensor,
) -> Tensor:
    sizes, shares, arrays = _inputs(packed, table, heads)
    # Neighbourhoods overlap, so each thread adds into a gradient of its own.
    partial = packed.new_zeros(len(shares) - 1, len(packed), sizes.order, sizes.width)
    loops(sizes)[1](shares, arrays, square, partial.numpy(), _arrays(upstream, *results))
    gradient = partial[0] if len(partial) == 1 else partial.sum(0)
    return gradient[..., : packed.shape[2]].contiguous()


def _arrays(*tensors: Tensor) -> tuple[np.ndarray, ...]:
    return tuple(tensor.detach().contiguous().numpy() for tensor in tensors)


def _inputs(
    packed: Tensor, table: Sequence[Tensor], heads: int
) -> tuple[Sizes, np.ndarray, tuple[np.ndarray, ...]]:
    """The sizes, the threads' shares, and the fields of `numba_tiles.Arrays`."""
    offsets, _, _, monomials, _ = table
    (_, order, width), terms = packed.shape, monomials.shape[1]
    padding = (width + -width % LANES, order + -order % LANES, terms + -terms % ROWS)
    sizes = Sizes(order, width - 2 * heads, heads, terms, *padding)
    padded = pad(packed, (0, sizes.width - width)) if sizes.width > width else packed
    return sizes, _shares(offsets.numpy()), _arrays(padded, *table) + _direction_tables(order)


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
