"""Compile a kernel for one shape, and run it on all of torch's threads."""

from collections.abc import Callable, Hashable
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

import numba
import numpy as np
import torch
from numba import prange
from torch import Tensor

from get_core._support.jit import jit
from get_core._support.simd_kernels import compile_kernel
from get_core._support.sources import source_digest

LANES = {"AVX512": 16, "AVX2": 8}.get(torch.backends.cpu.get_cpu_capability(), 4)
"""The floats in one of this machine's vector registers."""
REGISTERS = 16 if LANES == 8 else 32

Kernel = Callable[..., None]
"""Takes the shape, the number of its thread, and an `Array` or a `Value` for each argument.

It must be defined in this folder, or a change to it would not be compiled.
"""
_SOURCES = source_digest(*Path(__file__).parent.glob("*.py"))
_threads_in_use = Lock()
"""Numba's `workqueue` layer, which macOS gets, aborts the process if two threads enter it."""


def thread_count() -> int:
    return min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS)


def launch(kernel: Kernel, shape: Hashable, threads: int, *arguments: Tensor | int) -> None:
    """Tensors must be contiguous."""
    dtypes = tuple(x.dtype if isinstance(x, Tensor) else None for x in arguments)
    compiled = _compile(kernel, shape, dtypes)
    words = np.array([x.data_ptr() if isinstance(x, Tensor) else x for x in arguments], np.int64)
    if threads == 1:
        compiled.ctypes(words.ctypes.data, 0)
        return
    wanted = torch.get_num_threads()
    with _threads_in_use:
        numba.set_num_threads(threads)
        _on_all_threads(compiled.ctypes, words.ctypes.data, threads)
    # Starting Numba's threads resets the count of the OpenMP runtime that torch shares.
    if torch.get_num_threads() != wanted:
        torch.set_num_threads(wanted)


@jit(nogil=True, parallel=True)
def _on_all_threads(function: Any, words: int, threads: int) -> None:
    """Threads of Python's own would compete with torch's, which spin while they wait."""
    for thread in prange(threads):
        function(words, thread)


@cache
def _compile(kernel: Kernel, shape: Hashable, dtypes: tuple[torch.dtype | None, ...]) -> Any:
    kinds = tuple(None if x is None else str(x).removeprefix("torch.") for x in dtypes)
    description = kernel.__module__, kernel.__name__, shape, LANES, REGISTERS
    return compile_kernel(partial(kernel, shape), kinds, description, _SOURCES)


def whole_vectors(length: int) -> int:
    return length + -length % LANES
