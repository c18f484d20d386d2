"""Writing and reading the file of a saved view."""

import json
from collections.abc import Collection
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Any

from get_core._support.errors import InputError
from get_core._support.migrations import view_state
from get_core._support.nesting import parse_shallow
from get_core._support.outputs import check_output, write_output
from get_core._support.settings import brief, decode, read_json
from viewer.shell.saving.limits import Workspaces, check_limits
from viewer.shell.saving.paths import Stamp, find, named_files, portable, resolve
from viewer.state import State

FORMAT, VERSION, SUFFIX = "get-viewer view", 4, ".json"
MOST_BYTES = 2**20
_UNSAVED = ("dialog", "smooth_edges", "choose_model", "choose_camera")
"""They belong to the moment and to the machine."""


def is_view(path: str) -> bool:
    return Path(path).suffix.lower() == SUFFIX


def may_be_labels(path: str) -> bool:
    """Labels come as JSON too. Only a view, even a damaged one, has the format's name in it."""
    try:
        with open(path, "rb") as file:
            return FORMAT.encode() not in file.read(MOST_BYTES)
    except OSError:
        return False


def check_target(path: Path, suffix: str, state: State, *, overwrite: bool) -> None:
    """Refuse a name with another ending, any file that the state reads, and the user's own."""
    if path.suffix.lower() != suffix:
        raise InputError(f"{path}: the name must end in {suffix}")
    inputs = [Path(resolve(getattr(owner, field))) for _, owner, field in named_files(state)]
    check_output(path, "export", overwrite=overwrite, inputs=inputs)


def save_view(state: State, path: Path, *, overwrite: bool = False) -> None:
    check_target(path, SUFFIX, state, overwrite=overwrite)
    state, stamps = deepcopy(state), {}
    state.heads.chosen_head = None  # Saving makes it the user's.
    for name, owner, field in named_files(state):
        written, stamp = portable(getattr(owner, field), path.parent)
        setattr(owner, field, written)
        stamps[name] = asdict(stamp)
    values = {name: value for name, value in asdict(state).items() if name not in _UNSAVED}
    content = {"format": FORMAT, "version": VERSION, "state": values, "files": stamps}
    # A script may have put NumPy's numbers into the state.
    text = json.dumps(content, indent=1, default=lambda number: number.item())
    with write_output(path, "export", overwrite=overwrite) as file:
        file.write(f"{text}\n".encode())


def load_view(
    path: Path, workspaces: Workspaces, replaced: Collection[str] = ()
) -> tuple[State, str]:
    """The state, and a warning if files have changed. `replaced` files are not looked for."""
    try:
        content = _read(path)
        state: State = decode(State, view_state(content.get("state"), content["version"]))
        stamps = decode(dict[str, Stamp], content.get("files", {}), "files")
        check_limits(state, workspaces)
        state.dialog, state.choose_model, changed = None, False, []
        for name, owner, field in named_files(state):
            if name not in replaced:
                found, differs = find(getattr(owner, field), stamps.get(name, Stamp()), path.parent)
                setattr(owner, field, found)
                changed += [Path(found).name] * differs
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    warning = f"{path}: {' and '.join(changed)} changed after this view was saved, so it may differ"
    return state, warning if changed else ""


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(str(error.strerror).lower()) from error
    if not data.strip():
        raise InputError("is empty")
    if len(data) > MOST_BYTES:
        raise InputError("is too large to be a saved view")
    try:
        content = parse_shallow(read_json, data.decode("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"is damaged, or is not JSON ({error})") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("is not a view saved by get-viewer")
    if type(version := content.get("version")) is not int or version < 1:
        raise InputError(f"is damaged: its version is {brief(version)}")
    if version > VERSION:
        raise InputError(
            f"needs a newer get-viewer (it is version {version}; this reads {VERSION})"
        )
    return content
