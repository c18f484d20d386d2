"""Compile a kernel for one shape, and run it on all of torch's threads."""

from collections.abc import Callable, Hashable
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
import numpy as np
import torch
from llvmlite import ir
from numba import cfunc, njit, prange, types
from numba.extending import intrinsic
from torch import Tensor

from get_core.kernels.cpu.language import FLOAT, INDEX, Array, Value, writing

LANES = {"AVX512": 16, "AVX2": 8}.get(torch.backends.cpu.get_cpu_capability(), 4)
"""The floats in one of this machine's vector registers."""
REGISTERS = 16 if LANES == 8 else 32

Kernel = Callable[..., None]
"""Takes the shape, the number of its thread, and an `Array` or a `Value` for each argument."""
Kinds = tuple[torch.dtype | None, ...]
_ELEMENTS = {torch.float32: FLOAT, torch.int64: INDEX}
_requests: dict[str, tuple[Kernel, Hashable, Kinds]] = {}


def thread_count() -> int:
    return min(torch.get_num_threads(), numba.config.NUMBA_NUM_THREADS)


def launch(kernel: Kernel, shape: Hashable, threads: int, *arguments: Tensor | int) -> None:
    """Tensors must be contiguous."""
    kinds = tuple(x.dtype if isinstance(x, Tensor) else None for x in arguments)
    compiled = _compile(kernel, shape, kinds)
    words = np.array([x.data_ptr() if isinstance(x, Tensor) else x for x in arguments], np.int64)
    if threads == 1:
        compiled.ctypes(words.ctypes.data, 0)
        return
    wanted = torch.get_num_threads()
    numba.set_num_threads(threads)
    _on_all_threads(compiled.ctypes, words.ctypes.data, threads)
    # Starting Numba's threads resets the count of the OpenMP runtime that torch shares.
    if torch.get_num_threads() != wanted:
        torch.set_num_threads(wanted)


@njit(cache=True, nogil=True, parallel=True)
def _on_all_threads(function: Any, words: int, threads: int) -> None:
    """Threads of Python's own would compete with torch's, which spin while they wait."""
    for thread in prange(threads):
        function(words, thread)


@cache
def _compile(kernel: Kernel, shape: Hashable, kinds: Kinds) -> Any:
    """Numba keeps the result on disk under its name, which covers all that the code depends on."""
    description = kernel.__module__, kernel.__name__, shape, kinds, LANES, REGISTERS
    name = "kernel_" + sha256(_sources() + repr(description).encode()).hexdigest()[:20]
    _requests[name] = kernel, shape, kinds

    def entry(words: int, thread: int) -> None:
        _write(name, words, thread)

    entry.__qualname__ = name
    return cfunc(types.void(types.int64, types.int64), cache=True)(entry)


@cache
def _sources() -> bytes:
    here = Path(__file__).parent
    files = *here.glob("*.py"), here.parent / "edges.py", *here.parents[1].glob("groups/*.py")
    return b"".join(path.read_bytes() for path in sorted(files))


@intrinsic(prefer_literal=True)
def _write(typing: Any, name: Any, words: Any, thread: Any) -> Any:
    kernel, shape, kinds = _requests[name.literal_value]

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, given: tuple) -> None:
        def array(address: ir.Value, element: ir.Type) -> Array:
            return Array(builder.inttoptr(address, element.as_pointer()), element)

        with writing(builder):
            numbers = array(given[1], INDEX)
            arguments = [
                numbers[i] if kind is None else array(numbers[i].raw, _ELEMENTS[kind])
                for i, kind in enumerate(kinds)
            ]
            kernel(shape, Value(given[2]), *arguments)

    return types.void(name, words, thread), emit


def whole_vectors(length: int) -> int:
    return length + -length % LANES
