"""Keeps the mesh that is drawn while there is no scene."""

from pathlib import Path

from viewer.results import Preview
from viewer.worker.previewer import Previewer


class KeptPreview:
    def __init__(self, reader: Previewer) -> None:
        self.reader = reader
        self.mesh: Preview | None = None
        self.file: tuple[Path, int] | None = None
        """The mesh's file, and when that was written."""

    def read(self, file: tuple[Path, int], *, keep: bool) -> None:
        """With `keep`, the present mesh stays until the new one has been read."""
        if file == self.file:
            self.reader.close()
        elif file != self.reader.file:
            if not keep:
                self.mesh = self.file = None
            self.reader.read(file)

    def take(self) -> Preview | str | None:
        """A new mesh, or why its file cannot be read; once."""
        if isinstance(answer := self.reader.take(), Preview):
            self.mesh, self.file = answer, self.reader.file
        return answer

    def clear(self) -> None:
        self.mesh = self.file = None
        self.reader.close()
