"""Which files an export of results leaves alone, so that its dialog can say so beforehand."""

import os
from functools import lru_cache
from pathlib import Path

from get_core._support.errors import InputError
from viewer.results import Source


def why_kept(path: str, source: Source, labels: str | None) -> str:
    """The rest of a sentence about the file. Empty if it may be written."""
    if not os.path.isfile(path):
        return ""
    mesh, model = (file for file, _ in source.stamps)
    return _why_kept(Path(path), os.path.getmtime(path), mesh, model, labels)


@lru_cache(1)
def _why_kept(path: Path, written: float, mesh: Path, model: Path, labels: str | None) -> str:
    """`written` renews the answer, which is asked for in every frame."""
    # Imported here, as the readers would add to the start-up time.
    from get_core.mesh.labels import find_labels
    from get_core.mesh.signal_guard import holds_signals
    from get_core.parts.export import GROUPED, check_replaceable

    inputs = {"the mesh": mesh, "the model": model, "the labels": labels or find_labels(mesh)}
    for what, file in inputs.items():
        if file and os.path.exists(file) and path.samefile(file):
            return f"holds {what} that you have open"
    if holds_signals(path):
        return "holds a mesh's signals"
    if path.suffix.lower() in GROUPED:
        try:
            check_replaceable(path, overwrite=False)
        except InputError:
            return "is not an earlier export"
    return ""
