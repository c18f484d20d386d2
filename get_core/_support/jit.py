"""Compile with Numba, and keep the result on disk. Any fault of that cache only costs time.

Numba's own cache watches only the file that holds a function, though the code includes what it
calls, and it trusts whatever it finds on disk. An entry here starts with one checksum of its
content and of all the sources, so a stale entry and a damaged one are both compiled again.
"""

import inspect
import logging
import pickle
from collections.abc import Callable
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import llvmlite
import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.serialize import dumps

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.sources import source_digest


def jit(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit` with this cache."""
    if function is None:
        return partial(jit, **options)
    # A wrapper, such as one that checks annotations, cannot be compiled.
    function = inspect.unwrap(function)
    compiled = numba.njit(**options)(function)
    compiled._cache = cache_for(function, source_digest(inspect.getfile(function)))
    return compiled


def cache_for(function: Callable[..., Any], sources: bytes) -> Any:
    """A cache in Numba's usual folder, whose entries last as long as the digest of `sources`."""
    try:
        found = FunctionCache(function)
    except RuntimeError:  # No folder can be written.
        return _NoCache()
    found._cache_file = _Entries(Path(found.cache_path), found._impl.filename_base, sources)
    return found


def folder() -> str | None:
    """Where this package's own compiled code goes, if anywhere."""
    return cache_for(folder, b"").cache_path


class _Entries:
    """Stands in for Numba's index and data files, with one file for each signature and CPU."""

    def __init__(self, folder: Path, name: str, sources: bytes) -> None:
        self._folder, self._name = folder, name
        self._stamp = sources + f"{numba.__version__} {llvmlite.__version__}".encode()

    def load(self, key: tuple) -> Any:
        try:
            content = self._path(key).read_bytes()
        except OSError:
            return None
        checksum, payload = content[:32], content[32:]
        return pickle.loads(payload) if checksum == self._checksum(key, payload) else None

    def save(self, key: tuple, data: Any) -> None:
        payload = dumps(data)
        try:
            with atomic_write(self._path(key)) as file:
                file.write(self._checksum(key, payload) + payload)
        except InputError:
            _say_unsaved()

    def _path(self, key: tuple) -> Path:
        return self._folder / f"{self._name}.{sha256(repr(key).encode()).hexdigest()[:16]}.nbc"

    def _checksum(self, key: tuple, payload: bytes) -> bytes:
        return sha256(self._stamp + self._path(key).name.encode() + payload).digest()


class _NoCache(NullCache):
    def save_overload(self, signature: Any, result: Any) -> None:
        _say_unsaved()


@cache
def _say_unsaved() -> None:
    logging.getLogger("get_core").warning(
        "Compiled code cannot be saved, so every start compiles it again; "
        "set NUMBA_CACHE_DIR to a folder that can be written"
    )
