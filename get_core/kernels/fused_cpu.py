"""The attention kernels of `cpu/`, behind the operators of `fused.py`."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from get_core.kernels.cpu import moments, rows
from get_core.kernels.cpu.launch import Kernel, launch, thread_count, whole_vectors


def forward(
    packed: Tensor, table: Sequence[Tensor], heads: int, square: bool, results: Sequence[Tensor]
) -> None:
    """Fills the `results`."""
    _Pass(packed, table, heads, square).run(moments.forward, *results)


def backward(
    packed: Tensor,
    table: Sequence[Tensor],
    heads: int,
    square: bool,
    results: Sequence[Tensor],
    upstream: Tensor,
) -> Tensor:
    work, gradient = _Pass(packed, table, heads, square), packed.new_empty(packed.shape)
    partial = [x.new_zeros(work.threads, *x.shape) for x in (work.values, work.queries)]
    given = [x.contiguous() for x in (upstream, *results[1:])]
    work.run(moments.backward, *given, *partial, gradient)
    launch(rows.collect, work.shape, work.threads, work.shares, work.threads, *partial, gradient)
    return gradient


class _Pass:
    """The inputs that both passes share, as the kernels want them."""

    def __init__(self, packed: Tensor, table: Sequence[Tensor], heads: int, square: bool) -> None:
        self.packed, self.table = packed.contiguous(), [x.contiguous() for x in table]
        (samples, order, width), terms = packed.shape, table[3].shape[1]
        self.shape = s = rows.Shape(order, width - 2 * heads, heads, terms, square)
        offsets, self.threads = table[0].numpy(), thread_count()
        # One run of centres for each thread, each with as many edges.
        cuts = np.searchsorted(offsets, np.arange(self.threads) * offsets[-1] // self.threads)
        self.shares = torch.from_numpy(np.append(cuts, samples))
        self.capacity = whole_vectors(int(np.diff(offsets).max(initial=0)))
        self.values = packed.new_empty(samples, s.row)
        self.queries = packed.new_empty(samples, heads, s.query)
        launch(rows.arrange, s, self.threads, self.shares, self.packed, self.values, self.queries)

    def run(self, kernel: Kernel, *own: Tensor) -> None:
        size = moments.scratch_size(self.shape, self.capacity)
        room = (
            self.shares,
            len(self.packed),
            self.packed.new_zeros(self.threads, size),
            self.capacity,
        )
        inputs = self.packed, self.values, self.queries, *self.table
        launch(kernel, self.shape, self.threads, *room, *own, *inputs)
