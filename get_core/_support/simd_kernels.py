"""Turn a function in the language of `simd.py` into machine code."""

import inspect
from collections.abc import Callable
from functools import cache, wraps
from hashlib import sha256
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core.ccallback import CFunc
from numba.extending import intrinsic

from get_core._support.jit import cache_for
from get_core._support.simd import DOUBLE, FLOAT, INDEX, Array, Value, writing
from get_core._support.sources import source_digest

Kinds = tuple[str | None, ...]
"""For each argument, the name of an array's dtype, or None for an integer."""
_ELEMENTS = {
    "float32": FLOAT,
    "float64": DOUBLE,
    "complex128": DOUBLE,
    "int32": ir.IntType(32),
    "int64": INDEX,
}
_requests: dict[str, tuple[Callable[..., None], Kinds]] = {}


def kernel(write: Callable[..., None]) -> Callable[..., None]:
    """Make it callable with integers and contiguous NumPy arrays. It runs without the GIL.

    It sees a complex array as real and imaginary parts in turn.
    """
    sources = source_digest(inspect.getfile(inspect.unwrap(write)))

    @cache
    def compiled(dtypes: tuple[np.dtype | None, ...]) -> Any:
        kinds = tuple(None if dtype is None else dtype.name for dtype in dtypes)
        name = write.__module__, write.__name__
        return compile_kernel(lambda thread, *given: write(*given), kinds, name, sources)

    @wraps(write, assigned=("__module__", "__name__", "__doc__"))
    def run(*arguments: np.ndarray | int) -> None:
        if not all(x.flags.c_contiguous for x in arguments if isinstance(x, np.ndarray)):
            raise ValueError(f"{write.__name__} needs contiguous arrays")
        dtypes = tuple(x.dtype if isinstance(x, np.ndarray) else None for x in arguments)
        words = [x.ctypes.data if isinstance(x, np.ndarray) else x for x in arguments]
        packed = np.array(words, np.int64)
        compiled(dtypes).ctypes(packed.ctypes.data, 0)

    return run


def compile_kernel(
    write: Callable[..., None], kinds: Kinds, description: tuple, sources: bytes
) -> CFunc:
    """A C function of the address of its arguments, each an int64, and the number of its thread.

    `write` gets that number and the arguments. `description` and the digest of the `sources`
    must cover all else that it depends on.
    """
    name = "kernel_" + sha256(repr((description, kinds)).encode()).hexdigest()[:20]
    _requests[name] = write, kinds

    def entry(words: int, thread: int) -> None:
        _write(name, words, thread)

    function = inspect.unwrap(entry)
    function.__qualname__ = name
    compiled = CFunc(function, ((types.int64, types.int64), types.void), locals={}, options={})
    compiled._cache = cache_for(function, sources)
    compiled.compile()
    return compiled


@intrinsic(prefer_literal=True)
def _write(typing: Any, name: Any, words: Any, thread: Any) -> Any:
    write, kinds = _requests[name.literal_value]

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, given: tuple) -> None:
        def array(address: ir.Value, element: ir.Type) -> Array:
            return Array(builder.inttoptr(address, element.as_pointer()), element)

        with writing(builder):
            numbers = array(given[1], INDEX)
            arguments = [
                numbers[i] if kind is None else array(numbers[i].raw, _ELEMENTS[kind])
                for i, kind in enumerate(kinds)
            ]
            write(Value(given[2]), *arguments)

    return types.void(name, words, thread), emit
