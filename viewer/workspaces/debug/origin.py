"""Find the data that a run's model was trained on, and a mesh of it. Imports nothing heavy."""

import atexit
import json
import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from get_core._support.errors import InputError
from get_core._support.shipped import ASSETS, locate
from viewer.state import State

_LEVELS = 4
"""From DATA/runs/taught-1/checkpoints up to the folder that holds DATA."""


def header(model: str) -> dict[str, Any]:
    """A checkpoint's config and card. Empty for a bad file, which the worker will report."""
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(locate("model", model), "numpy") as file:
            return dict(json.loads(file.metadata()["get_core"]))
    except (OSError, SafetensorError, InputError, KeyError, TypeError, ValueError):
        return {}


def training_data(model: str, opened: str | None = None) -> str | None:
    """Where its run says, or else by the card's name round the model and the working folder.

    `opened` is data that the user has named, and comes first if it has that name.
    """
    if stated := _stated_data(Path(os.path.abspath(model))):
        return stated
    card = header(model).get("card")
    name = card.get("trained_on") if isinstance(card, dict) else None
    if not isinstance(name, str) or name in ("", "..") or name != Path(name).name:
        return None
    if opened and Path(os.path.abspath(opened)).name == name:
        return opened
    own = Path(os.path.abspath(model)).parents
    for folder in (*own[:_LEVELS], Path.cwd()):
        for place in (folder / name, folder / "data" / name):
            # A run may be named after its data.
            if os.path.exists(place) and not os.path.exists(place / "run.json"):
                return str(place)
    return name if name == "bodies" else None


def _stated_data(model: Path) -> str | None:
    run = model.parents[1] if model.parent.name == "checkpoints" else model.parent
    with suppress(OSError, ValueError, LookupError, TypeError, RecursionError):
        path = Path(json.loads((run / "run.json").read_bytes())["data_path"])
        if path.exists():
            return "bodies" if path == ASSETS / "meshes" / "bodies" else str(path)
    return None


def stamps_of(paths: Iterable[Path]) -> dict[Path, int]:
    """When each was last written. Those that are gone are left out."""
    stamps = {}
    for path in paths:
        with suppress(OSError):
            stamps[path] = path.stat().st_mtime_ns
    return stamps


def start_on(data: str, state: State) -> None:
    """Put one of its meshes into the state: one that the model has not learnt from, if any."""
    from get_core.data.archives import unpack
    from get_core.data.layouts import read_layout
    from get_core.data.subjects import with_subjects

    root = Path(data)
    if root.is_file():
        folder = tempfile.TemporaryDirectory(prefix="get-data-")
        atexit.register(folder.cleanup)
        unpack(root, Path(folder.name))
        root = Path(folder.name)
    if not root.is_dir() or not (layout := read_layout(root)).entries:
        return
    if layout.has_one_mesh:
        inputs, targets = (quantities(state.model, x) for x in ("signals", "targets"))
        layout = with_subjects(layout, root, [*inputs, *targets], labelled=not targets)
    first = min(layout.entries, key=lambda x: x.split == "train").path
    state.mesh = str(layout.surface or first)
    if layout.surface:
        state.debug.set_subject(state.mesh, str(first))
        state.labels = str(layout.label_files[first]) if first in layout.label_files else None


def quantities(model: str, role: str) -> dict[str, str]:
    """What each of a checkpoint's "signals" or "targets" lies on, by name."""
    try:
        return {x["name"]: x["on"] for x in header(model)["config"][role]}
    except (KeyError, TypeError):
        return {}
