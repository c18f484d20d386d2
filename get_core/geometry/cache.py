"""Geometry kept on disk by content. Any fault of the cache costs time and nothing else.

An entry is a zip of arrays, whose checksums catch damage. Its name hashes the mesh, the settings,
and the code and libraries that compute it, so no entry outlives a change to any of them.
"""

import hashlib
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import torch
from platformdirs import user_cache_path
from scipy.sparse import csr_array

from get_core._support.files import atomic_write
from get_core._support.sources import source_digest
from get_core.geometry.build import Sampled
from get_core.geometry.graph import Graph, Level
from get_core.geometry.pairs import Pairs
from get_core.geometry.values import Signals
from get_core.mesh import Mesh, Repair, Surface

DEFAULT_MB = 2000
_CLASSES = {
    kind.__name__: kind for kind in (Surface, Repair, Sampled, Graph, Level, Pairs, Signals)
}
_SOURCES = source_digest(Path(__file__).with_name("prepared.py"))
_LIBRARIES = ("numba", "numpy", "scikit-image", "scipy")
_ENTRY_NAME = re.compile(r"[0-9a-f]{64}\.npz")


def folder() -> Path:
    """`$GET_CACHE`, or the user's cache folder."""
    return Path(os.environ.get("GET_CACHE") or user_cache_path("get-core")) / "geometry"


def fetch(
    mesh: Mesh, settings: object, compute: Callable[[], tuple[Surface, Sampled]]
) -> tuple[Surface, Sampled]:
    """The stored result of `compute` for this mesh and these settings, or a fresh one."""
    digest = hashlib.sha256(_code_digest() + repr(settings).encode())
    for array in (mesh.vertices, mesh.corners, mesh.face_offsets):
        digest.update(f"{array.dtype}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).data)
    path = folder() / f"{digest.hexdigest()}.npz"
    # A damaged zip can raise nearly anything, and the remedy is always the same.
    with suppress(Exception), path.open("rb") as file, np.load(file) as arrays:
        key, layout = json.loads(str(arrays["layout"]))
        if key == path.stem:
            found = _decode(layout, arrays)
            with suppress(OSError):
                os.utime(path)
            return found
    result, arrays = compute(), {}
    layout = json.dumps([path.stem, _encode(result, arrays)])
    with suppress(ValueError, OSError):
        with atomic_write(path) as entry:
            np.savez(entry, layout=layout, **arrays)
        _evict()
    return result


@cache
def _code_digest() -> bytes:
    return _SOURCES + " ".join(map(version, _LIBRARIES)).encode()


def _evict() -> None:
    """Delete the least recently used entries until the rest fit."""
    named = (path for path in folder().iterdir() if _ENTRY_NAME.fullmatch(path.name))
    used, limit = 0, 1e6 * float(os.environ.get("GET_CACHE_MB") or DEFAULT_MB)
    for status, path in sorted(((path.stat(), path) for path in named), key=_newest_first):
        used += status.st_size
        if used > limit and _is_entry(path):
            path.unlink(missing_ok=True)


def _is_entry(path: Path) -> bool:
    """Other programs name files by a hash too, but an entry holds its own name."""
    with suppress(Exception), path.open("rb") as file, np.load(file) as arrays:
        return json.loads(str(arrays["layout"]))[0] == path.stem
    return False


def _newest_first(entry: tuple[os.stat_result, Path]) -> int:
    return -entry[0].st_mtime_ns


def _encode(value: Any, arrays: dict[str, Any]) -> list:
    if is_dataclass(value):
        parts = {field.name: _encode(getattr(value, field.name), arrays) for field in fields(value)}
        return [type(value).__name__, parts]
    if isinstance(value, csr_array):
        return ["sparse", _encode(((value.data, value.indices, value.indptr), value.shape), arrays)]
    if isinstance(value, tuple):
        return ["tuple", [_encode(part, arrays) for part in value]]
    if isinstance(value, torch.Tensor):
        return ["tensor", _encode(value.numpy(), arrays)]
    if isinstance(value, np.ndarray):
        arrays[name := str(len(arrays))] = value
        return ["array", name]
    return ["plain", value.item() if isinstance(value, np.generic) else value]


def _decode(layout: list, arrays: Any) -> Any:
    kind, content = layout
    if kind in _CLASSES:
        return _CLASSES[kind](**{name: _decode(part, arrays) for name, part in content.items()})
    if kind == "sparse":
        return csr_array(*_decode(content, arrays))
    if kind == "tuple":
        return tuple(_decode(part, arrays) for part in content)
    if kind == "tensor":
        return torch.from_numpy(_decode(content, arrays))
    return arrays[content] if kind == "array" else content
