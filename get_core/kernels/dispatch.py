"""Choose the attention path."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Literal

import torch
from jaxtyping import Float
from torch import Tensor

from get_core.errors import InputError
from get_core.kernels.edges import Edges, Score

Backend = Literal["auto", "plain", "numba"]

_MODULES = {"plain": "plain", "numba": "fused_cpu"}
_backend: ContextVar[Backend] = ContextVar("backend", default="auto")


@contextmanager
def use_backend(backend: Backend) -> Iterator[None]:
    """Run the enclosed forward passes, and their backward passes, on one path."""
    if backend != "auto" and backend not in _MODULES:
        raise InputError(f"unknown backend {backend!r}: use auto, {', '.join(_MODULES)}")
    token = _backend.set(backend)
    try:
        yield
    finally:
        _backend.reset(token)


def attend(
    packed: Float[Tensor, "samples order fields+2*heads"], edges: Edges, heads: int, score: Score
) -> tuple[Float[Tensor, "heads samples terms order fields"], Float[Tensor, "edges heads"]]:
    """Attention weights α, and the moments Σ_q α_pq m_t(u_pq) ρ(θ_pq) f_q.

    `packed` is in the Fourier basis: the value fields, a query per head, then a key per head.
    The value kernel is Σ_t m_t(u) W_t, so its matrices apply to the moments once per sample
    rather than once per edge. α carries no gradient.
    """
    backend = _backend.get()
    if backend == "auto":
        fused = packed.is_cpu and packed.dtype == torch.float32
        # The fused path has no gradient with respect to the geometry.
        fixed = not any(x.requires_grad for x in (edges.monomials, edges.turns, edges.weight))
        backend = "numba" if fused and fixed else "plain"
    if len(packed) != len(edges.weight):
        raise ValueError(f"features for {len(packed)} samples on a level of {len(edges.weight)}")
    module = import_module(f"get_core.kernels.{_MODULES[backend]}")
    return module.attend(packed, edges, heads, score)
