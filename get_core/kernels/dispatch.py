"""Choose the attention path."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Literal

import torch
from jaxtyping import Float
from torch import Tensor

from get_core.errors import InputError
from get_core.kernels.edges import Edges, Score

Backend = Literal["auto", "plain", "numba", "triton"]

AUTO_USES_TRITON = False
"""Set this once `benchmarks/gpu.py` has passed on a real GPU. Until then Triton is by request."""

_MODULES = {"plain": "plain", "numba": "fused_cpu", "triton": "fused_gpu"}
_backend: ContextVar[Backend | None] = ContextVar("backend", default=None)


@contextmanager
def use_backend(backend: Backend) -> Iterator[None]:
    """Run the enclosed forward passes, and their backward passes, on one path.

    Outside it, the environment variable GET_BACKEND names the path; the default is `auto`.
    """
    _check(backend)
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
    backend = _backend.get() or _check(os.environ.get("GET_BACKEND") or "auto", "GET_BACKEND: ")
    if backend == "auto":
        backend = _automatic(packed, edges)
    if len(packed) != len(edges.weight):
        raise ValueError(f"features for {len(packed)} samples on a level of {len(edges.weight)}")
    module = import_module(f"get_core.kernels.{_MODULES[backend]}")
    return module.attend(packed, edges, heads, score)


def _check(backend: str, origin: str = "") -> str:
    if backend != "auto" and backend not in _MODULES:
        raise InputError(f"{origin}unknown backend {backend!r}: use auto, {', '.join(_MODULES)}")
    if backend == "triton" and not _has_triton():
        raise InputError(
            f"{origin}the triton backend needs the package triton, which comes with PyTorch's "
            "CUDA builds for Linux; use the backend auto or plain"
        )
    return backend


def _automatic(packed: Tensor, edges: Edges) -> str:
    # The fused paths have no gradient with respect to the geometry.
    fixed = not any(x.requires_grad for x in (edges.monomials, edges.turns, edges.weight))
    if packed.dtype != torch.float32 or not fixed:
        return "plain"
    if packed.is_cuda and AUTO_USES_TRITON and _has_triton():
        return "triton"
    return "numba" if packed.is_cpu else "plain"


@cache
def _has_triton() -> bool:
    return find_spec("triton") is not None
