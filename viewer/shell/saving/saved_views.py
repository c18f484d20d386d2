"""Saving and reopening views in a running session, where an error is a message."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from get_core._support.errors import InputError
from viewer.session import Message, Session
from viewer.shell.saving.file import load_view, save_view
from viewer.shell.saving.limits import Workspaces, check_against
from viewer.state import State


class SavedViews:
    def __init__(self, session: Session, workspaces: Workspaces) -> None:
        self.session, self._workspaces = session, workspaces
        self._opening: tuple[Path, str, State] | None = None
        """The view on its way, its warning, and the state to go back to if it fails."""
        self._wanted: dict[str, Any] = {}
        self._failure: str | None = None

    @property
    def busy(self) -> bool:
        return self._opening is not None or self._failure is not None

    def open(self, path: Path) -> None:
        session = self.session
        try:
            state, warning = load_view(path, self._workspaces)
        except InputError as error:
            session.fail(str(error))
            return
        before = self._opening[2] if self._opening else replace(session.state, dialog=None)
        self._opening, self._wanted = (path, warning, before), state.inputs
        session.restore(replace(state, smooth_edges=before.smooth_edges))

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        try:
            if self.session.state.model in self.session.supplied:
                raise InputError(f"{path}: the model came from a script, and has no file to name")
            if self.session.state.mesh in self.session.arrays:
                raise InputError(
                    f"{path}: the signals came from a script, and have no file to name"
                )
            save_view(as_shown(self.session), path, overwrite=overwrite)
        except InputError as error:
            self.session.fail(str(error))
        else:
            self.session.message = Message(f"Wrote {path}")

    def update(self) -> None:
        """Call it after the session's own."""
        session = self.session
        if session.opening:
            return
        if self._failure is not None:
            session.fail(self._failure)
            self._failure = None
        if self._opening is None:
            return
        (path, warning, before), self._opening = self._opening, None
        message = session.message
        try:
            if message is not None and message.error:
                raise InputError(message.text)
            if session.scene is not None and session.state.inputs == self._wanted:
                check_against(session.state, session.scene)
                session.message = Message(warning) if warning else message
            elif session.state.inputs == before.inputs:  # It was cancelled.
                session.restore(before)
        except InputError as error:
            session.restore(before)
            # Opening the last files again clears the message, so it waits for them.
            self._failure = f"{path}: {error}"
            session.update()


def as_shown(session: Session) -> State:
    """The state, less any selection that was left over from another mesh or model."""
    state, scene = session.state, session.scene
    if scene is None or session.opening:
        raise InputError("There is nothing to save until a mesh is open")
    layer = head = None
    if scene.layers:
        layer = state.layer and min(state.layer, len(scene.layers) - 1)
        head = state.head and min(state.head, scene.layers[layer or 0].weights.shape[1] - 1)
    pose = state.pose
    if pose.sample >= len(scene.samples):
        pose = replace(pose, sample=0, sample_angle=0.0)
    return replace(state, layer=layer, head=head, pose=pose, dialog=None)
