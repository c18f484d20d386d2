"""What the window remembers between launches. Each change is written at once."""

from contextlib import suppress
from pathlib import Path

import msgspec
from platformdirs import user_state_path

from get_core._support.errors import InputError
from get_core._support.files import atomic_write

VERSION, MOST_RECENT = 1, 6


class _Record(msgspec.Struct):
    version: int = VERSION
    lists: dict[str, list[str]] = {}


def usual_path() -> Path:
    return user_state_path("get-viewer") / "memory.json"


class Memory:
    """Lists of text, by name. Without a `path` they last only as long as the window."""

    def __init__(self, path: Path | None = None) -> None:
        self._path, self._record = path, _Record()
        self._read()

    def get(self, name: str) -> list[str]:
        return self._record.lists.get(name, [])

    def set(self, name: str, values: list[str]) -> None:
        if values == self.get(name):
            return
        self._read()  # Another window may have changed the other lists.
        self._record.lists[name] = list(values)
        if self._path is not None and self._record.version <= VERSION:
            with suppress(InputError, UnicodeError), atomic_write(self._path) as file:
                file.write(msgspec.json.encode(self._record))

    def add_recent(self, name: str, path: str) -> None:
        self.set(name, list(dict.fromkeys([path, *self.get(name)]))[:MOST_RECENT])

    def _read(self) -> None:
        if self._path is not None:
            with suppress(OSError, msgspec.DecodeError):
                self._record = msgspec.json.decode(self._path.read_bytes(), type=_Record)
