"""Small pictures of a folder's meshes, made one at a time as their rows come into sight."""

from pathlib import Path

import numpy as np

from viewer.session import Session
from viewer.workspaces.label import remote

_LARGEST_FILE = 20_000_000
"""Bytes. Reading more would keep the person's own requests waiting."""


class Thumbnails:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._made: dict[tuple, np.ndarray | None] = {}

    def of(self, path: Path) -> np.ndarray | None:
        """RGBA bytes, or None for now. They are made only while the worker has nothing to do."""
        worker, up = self._session.worker, self._session.state.camera.up
        if (last := worker.channels.get("label/thumbnail")) is not None and last.done:
            self._made[last.call[1]] = last.value
        if (path, up) not in self._made and not self._session.busy:
            if path.is_file() and path.stat().st_size <= _LARGEST_FILE:
                worker.request(
                    "label/thumbnail", "Drawing the list", remote.mesh.picture_of, path, up
                )
            else:
                self._made[path, up] = None
        return self._made.get((path, up))
