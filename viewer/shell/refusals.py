"""Which files an export of results never replaces, so that its dialog can say so beforehand."""

import os

from viewer.results import Scene


def why_kept(path: str, scene: Scene) -> str:
    """The rest of a sentence about the file. Empty unless it is one that is open."""
    mesh, model = (file for file, _ in scene.source.stamps)
    labels = scene.truth.path if scene.truth else None
    for what, file in {"the mesh": mesh, "the model": model, "the labels": labels}.items():
        if file and os.path.exists(file) and os.path.exists(path) and os.path.samefile(path, file):
            return f"holds {what} that you have open"
    return ""
