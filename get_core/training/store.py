"""A run's graphs on disk, so that it builds each once and need not hold them all in memory.

    KEY.list     one mesh's items, as the names of their parts. KEY hashes the run and the code.
    HASH.part    an item's edges, or all the rest of it. Examples of one shape share their edges.

A part is named by its content, which shows any damage. A mesh whose files are damaged or missing
is built again.
"""

import json
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load, save
from torch import Tensor

from get_core._support.errors import InputError
from get_core._support.files import atomic_write
from get_core._support.sources import source_digest
from get_core.geometry import Graph, Level, Pairs, Points, Signals
from get_core.geometry.file_mesh import FileMesh
from get_core.geometry.values import Tensors
from get_core.tasks.base import Truth
from get_core.training.items import Item

_MOST_HELD = 3e9
"""The bytes that stay in the device's memory, and on a GPU at most a quarter of what is free.

Any other item stays on the host, and is read from its file each time that it is drawn."""
_EDGES = "fine", "coarse", "pairs"
_KINDS = {x.__name__: x for x in (Item, Truth, Graph, Level, Pairs, Points, Signals, FileMesh)}
_SOURCES = source_digest(Path(__file__).with_name("graphs.py")).hex()
_FILE_NAME = re.compile(r"[0-9a-f]{64}\.(list|part)")


@dataclass(frozen=True)
class OnDisk:
    names: tuple[str, ...]
    read: Callable[[], Item]


Stored = Item | OnDisk


def unpacked(*stored: Stored) -> Item:
    """These as one batch, ready to run."""
    return Item.batch([x.read() if isinstance(x, OnDisk) else x for x in stored])


class Store:
    """For the run with this `description`. Several processes may fill one folder at once."""

    def __init__(self, folder: Path, description: dict[str, Any], device: torch.device) -> None:
        self._folder, self._device = folder, device
        self._key = _SOURCES + json.dumps(description)
        self._held: dict[str, Any] = {}
        self._room = _MOST_HELD
        if device.type == "cuda":
            self._room = min(_MOST_HELD, torch.cuda.mem_get_info(device)[0] / 4)
        self._written: set[str] = set()

    def fetch(self, mesh: int, build: Callable[[], Iterable[Item]]) -> list[Stored]:
        """The items of the run's mesh with this index. They are built only if they must be."""
        path = self._folder / f"{sha256(f'{self._key}{mesh}'.encode()).hexdigest()}.list"
        with suppress(OSError, ValueError, TypeError):
            return [self._open(*parts) for parts in json.loads(path.read_bytes())]
        listed = []
        for item in build():
            edges = {name: getattr(item.graph, name) for name in _EDGES}
            rest = replace(item, graph=replace(item.graph, **dict.fromkeys(_EDGES)))  # type: ignore[arg-type]
            listed.append((self._write(edges), self._write(rest)))
        with atomic_write(path) as file:
            file.write(json.dumps(listed).encode())
        return [self._open(*parts) for parts in listed]

    def _open(self, edges: str, rest: str) -> Stored:
        def read(hold: bool = False) -> Item:
            item = self._read(rest, hold)
            return replace(item, graph=replace(item.graph, **self._read(edges, hold)))

        item = read(hold := self._room > 0)
        return item if hold else OnDisk(item.names, read)

    def _write(self, value: Any) -> str:
        tensors: dict[str, Tensor] = {}
        layout = bytearray(json.dumps(_encode(value, tensors)).encode())
        content = save(tensors | {"layout": torch.frombuffer(layout, dtype=torch.uint8)})
        if (name := sha256(content).hexdigest()) not in self._written:
            with atomic_write(self._folder / f"{name}.part") as file:
                file.write(content)
            self._written.add(name)
        return name

    def _read(self, name: str, hold: bool) -> Any:
        if name in self._held:
            return self._held[name]
        path, content = self._folder / f"{name}.part", b""
        with suppress(OSError):
            content = path.read_bytes()
        if sha256(content).hexdigest() != name:
            raise InputError(f"{path}: is missing or damaged; resume the run to build it again")
        tensors = load(content)
        layout = json.loads(tensors.pop("layout").numpy().tobytes())
        quick = self._device.type == "cuda"  # The copies then wait for no kernel.
        moved = {key: x.to(self._device, non_blocking=quick) for key, x in tensors.items()}
        value = _decode(layout, moved)
        if hold:
            self._held[name] = value
            self._room -= len(content)
        return value


def clear(folder: Path) -> None:
    """Delete a store's files, and its folder if they were all that it held."""
    with suppress(OSError):
        for path in list(folder.iterdir()):
            if _FILE_NAME.fullmatch(path.name) or path.suffix == ".partial":
                path.unlink(missing_ok=True)
        folder.rmdir()


def _encode(value: Any, tensors: dict[str, Tensor]) -> list:
    if isinstance(value, Tensor):
        # A copy, as safetensors refuses tensors that share their memory.
        tensors[name := str(len(tensors))] = value.cpu().clone().contiguous()
        return ["tensor", name]
    if isinstance(value, Tensors | Truth):
        parts = value._asdict() if isinstance(value, Truth) else vars(value)
        return [type(value).__name__, _encode(parts, tensors)]
    if isinstance(value, dict):
        return ["dict", {name: _encode(x, tensors) for name, x in value.items()}]
    return ["plain", value]


def _decode(layout: list, tensors: dict[str, Tensor]) -> Any:
    kind, content = layout
    if kind == "tensor":
        return tensors[content]
    if kind in _KINDS:
        return _KINDS[kind](**_decode(content, tensors))
    if kind == "dict":
        return {name: _decode(x, tensors) for name, x in content.items()}
    return tuple(content) if isinstance(content, list) else content
