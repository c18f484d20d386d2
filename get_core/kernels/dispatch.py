"""Choose the attention path."""

import operator
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import Literal

import torch
from jaxtyping import Float
from torch import Tensor

from get_core._support.errors import InputError
from get_core.geometry.tracing import is_traced, is_transformed
from get_core.kernels import fused, plain, proof
from get_core.kernels.edges import Edges, Score
from get_core.kernels.proof import LayerShape

Backend = Literal["auto", "plain", "numba", "triton"]

_PATHS = ("plain", *fused.MODULES)
HAS_TRITON = find_spec("triton") is not None


class _Chosen(threading.local):
    """Not a `ContextVar`, which `torch.compile` cannot read."""

    def __init__(self) -> None:
        self.backend: Backend | None = None


_chosen = _Chosen()


@contextmanager
def use_backend(backend: Backend) -> Iterator[None]:
    """Run the enclosed forward passes, and their backward passes, on one path.

    Outside it, the environment variable GET_BACKEND names the path; the default is `auto`.

    Args:
        backend: "auto", "plain", "numba" or "triton".
    """
    _check(backend)
    before, _chosen.backend = _chosen.backend, backend
    try:
        yield
    finally:
        _chosen.backend = before


def attend(
    packed: Float[Tensor, "samples order fields_and_two_per_head"],
    edges: Edges,
    heads: int,
    score: Score,
) -> tuple[Float[Tensor, "heads samples terms order fields"], Float[Tensor, "edges heads"]]:
    """Attention weights α, and the moments Σ_q α_pq m_t(u_pq) ρ(θ_pq) f_q.

    The value kernel is Σ_t m_t(u) W_t, so its matrices apply to the moments once per sample
    rather than once per edge. α carries no gradient.

    Args:
        packed: In the Fourier basis: the value fields, a query per head, then a key per head.
        edges: The level's `edge_table`.
        heads: The number of heads.
        score: "relu" or "square": the function of key + query whose mean is the score.
    """
    (_, order, width), terms = packed.shape, edges.monomials.shape[1]
    shape = LayerShape(order, width - 2 * heads, heads, terms, score == "square")
    # The fused paths have no gradient with respect to the geometry.
    fixed = not any(x.requires_grad for x in (edges.monomials, edges.turns, edges.weight))
    if packed.dtype in (torch.float16, torch.bfloat16):  # From `torch.autocast`.
        packed = packed.to(edges.weight.dtype)
    fusable = fixed and packed.dtype == torch.float32 and not is_transformed()
    backend = path_for(packed.device, shape, fusable=fusable)
    if len(packed) != len(edges.weight):
        raise ValueError(f"features for {len(packed)} samples on a level of {len(edges.weight)}")
    if backend == "plain":
        return plain.attend(packed, edges, heads, score)
    return fused.attend(packed, edges, heads, score, backend)


def fuses_on_cpu(*tensors: Tensor) -> bool:
    """Whether the CPU's linear maps and norms may take the place of PyTorch's own."""
    if is_traced():
        return False
    suited = all(x.is_cpu and x.dtype == torch.float32 for x in tensors)
    return suited and _backend() in ("auto", "numba")


def can_read_values(tensor: Tensor) -> bool:
    """Whether Python may branch on what it holds, which a trace or a CUDA capture forbids."""
    return not (is_traced() or (tensor.is_cuda and torch.cuda.is_current_stream_capturing()))


def _backend() -> str:
    return _chosen.backend or _check(os.environ.get("GET_BACKEND") or "auto", "GET_BACKEND: ")


def _check(backend: str, origin: str = "") -> str:
    if backend != "auto" and backend not in _PATHS:
        raise InputError(f"{origin}unknown backend {backend!r}: use auto, {', '.join(_PATHS)}")
    if backend == "triton" and not HAS_TRITON:
        raise InputError(
            f"{origin}the triton backend needs the package triton, which comes with PyTorch's "
            "CUDA builds for Linux; use the backend auto or plain"
        )
    return backend


def path_for(device: torch.device, shape: LayerShape, *, fusable: bool = True) -> str:
    """The path that such a layer takes. `fusable` is whether a fused one could run it."""
    if (backend := _backend()) != "auto":
        return backend
    if fusable and device.type == "cpu":
        return "numba"
    if fusable and device.type == "cuda" and HAS_TRITON and _is_proved(device, shape):
        return "triton"
    return "plain"


def _is_proved(device: torch.device, shape: LayerShape) -> bool:
    if not torch.compiler.is_compiling():
        return proof.is_proved(device, *shape)
    from get_core.kernels.traced import traced_proof

    return traced_proof(device, *[operator.index(x) for x in shape[:4]], shape.square)
