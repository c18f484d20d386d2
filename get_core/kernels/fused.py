"""The fused paths as the operators `get_core::attend` and `get_core::attend_backward`.

`torch.compile` sees only their shapes. They are made with `define` and `impl`, because `custom_op`
would import the compiler on a first call, which takes seconds.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from get_core._support.errors import InputError
from get_core.kernels import plain
from get_core.kernels.edges import Edges, Score
from get_core.kernels.second_order import traced_gradients

MODULES = {"numba": "fused_cpu", "triton": "fused_gpu"}
"""Each has a `forward` and a `backward`, and is imported when it first runs."""

# `table` is the offsets, neighbour, weight, monomials and turns of `Edges`. The `totals` are the
# sums of each neighbourhood's scores.
_INPUTS = "Tensor packed, Tensor[] table, int heads, bool square, str backend"
_RESULTS = "Tensor moments, Tensor attention, Tensor totals"
torch.library.define("get_core::attend", f"({_INPUTS}) -> ({_RESULTS})")
torch.library.define(
    "get_core::attend_backward", f"({_INPUTS}, Tensor[] results, Tensor upstream) -> Tensor"
)


def attend(
    packed: Tensor, edges: Edges, heads: int, score: Score, backend: str
) -> tuple[Tensor, Tensor]:
    """See `dispatch.attend`."""
    _check(packed, edges, backend)
    table = [edges.offsets, edges.neighbour, edges.weight, edges.monomials, edges.turns]
    square = score == "square"
    moments, attention, _ = torch.ops.get_core.attend(packed, table, heads, square, backend)
    return moments, attention


def _check(packed: Tensor, edges: Edges, backend: str) -> None:
    geometry = edges.monomials, edges.turns, edges.weight
    indices = edges.offsets, edges.neighbour
    if wrong := [x.dtype for x in (packed, *geometry) if x.dtype != torch.float32]:
        need = f"the model and the graph in float32, not {wrong[0]}"
    elif backend == "numba" and not packed.is_cpu:
        need = f"the CPU, not {packed.device}"
    elif any(x.device != packed.device for x in (*geometry, *indices)):
        need = f"the graph on the model's device, {packed.device}"
    elif any(x.dtype != torch.int64 for x in indices):
        need = "the graph's indices in int64"
    elif torch.is_grad_enabled() and any(x.requires_grad for x in geometry):
        need = "a graph that asks for no gradient"
    else:
        return
    raise InputError(f"the {backend} backend needs {need}; use the backend auto or plain")


def _module(backend: str) -> ModuleType:
    return import_module(f"get_core.kernels.{MODULES[backend]}")


def _empty_results(packed: Tensor, table: list[Tensor], heads: int, *_: Any) -> tuple[Tensor, ...]:
    (samples, order, width), (edges, terms) = packed.shape, table[3].shape
    moments = packed.new_empty(heads, samples, terms, order, width - 2 * heads)
    return moments, packed.new_empty(edges, heads), packed.new_empty(samples, heads)


def _empty_gradient(packed: Tensor, *_: Any) -> Tensor:
    return packed.new_empty(packed.shape)


def _forward(
    packed: Tensor, table: list[Tensor], heads: int, square: bool, backend: str
) -> tuple[Tensor, ...]:
    results = _empty_results(packed, table, heads)
    _module(backend).forward(packed, table, heads, square, results)
    return results


def _backward(
    packed: Tensor,
    table: list[Tensor],
    heads: int,
    square: bool,
    backend: str,
    results: list[Tensor],
    upstream: Tensor,
) -> Tensor:
    return _module(backend).backward(packed, table, heads, square, results, upstream)


def _save(ctx: Any, inputs: tuple, output: tuple[Tensor, ...]) -> None:
    packed, table, *ctx.options = inputs
    ctx.save_for_backward(packed, *table, *output)
    ctx.mark_non_differentiable(*output[1:])
    ctx.set_materialize_grads(False)


def _gradients(ctx: Any, upstream: Tensor, *_: None) -> tuple:
    packed, *table, moments, attention, totals = ctx.saved_tensors
    heads, square, backend = ctx.options
    if torch.is_grad_enabled():  # That is `create_graph`, and the kernels' gradient has no graph.
        gradient = _plain_gradient(packed, table, heads, square, upstream)
    else:
        gradient = torch.ops.get_core.attend_backward(
            packed, table, heads, square, backend, [moments, attention, totals], upstream
        )
    return gradient, [None] * len(table), None, None, None


def _plain_gradient(
    packed: Tensor, table: list[Tensor], heads: int, square: bool, upstream: Tensor
) -> Tensor | None:
    offsets, neighbour, weight, monomials, turns = table
    counts = offsets.diff()
    centre = torch.repeat_interleave(counts)
    edges = Edges(offsets, centre, neighbour, weight, monomials, turns, int(counts.max()))
    score: Score = "square" if square else "relu"
    return traced_gradients(lambda x: plain.attend(x, edges, heads, score)[0], (packed,), upstream)[
        0
    ]


torch.library.impl("get_core::attend", "default", _forward)
torch.library.impl("get_core::attend_backward", "default", _backward)
torch.library.register_fake("get_core::attend", _empty_results)
torch.library.register_fake("get_core::attend_backward", _empty_gradient)
torch.library.register_autograd("get_core::attend", _gradients, setup_context=_save)
