"""The files that fit a path as it is typed. Knows nothing of the GUI."""

import os
from contextlib import suppress


def typed_path(text: str) -> str:
    return os.path.expanduser(text.strip().strip("\"'"))


class Picker:
    def __init__(self) -> None:
        self.browsing: bool | None = None
        """Whether the open dialog lists files. None leaves that to the dialog."""
        self._listed: tuple[str, int] | None = None
        self._names: list[str] = []

    def names(self, folder: str, start: str, endings: tuple[str, ...]) -> list[str]:
        """Folders, each with a slash at its end, and then files. A dot at the start hides one."""
        try:
            listed = folder, os.stat(folder).st_mtime_ns
        except (OSError, ValueError):
            return []
        if listed != self._listed:
            self._listed, self._names = listed, []
            with suppress(OSError), os.scandir(folder) as entries:
                found = [x.name + os.sep * x.is_dir() for x in entries]
                self._names = sorted(found, key=lambda x: (not x.endswith(os.sep), x.casefold()))
        return [
            name
            for name in self._names
            if name.casefold().startswith(start.casefold())
            and name.lower().endswith((os.sep, *endings))
            and (start or not name.startswith("."))
        ]


def completion(start: str, names: list[str]) -> str:
    """What all the names that begin with `start` go on with."""
    shared = os.path.commonprefix([x for x in names if x.startswith(start)])  # noqa: RUF071
    return shared[len(start) :]
