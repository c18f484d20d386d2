"""What the dialogs and keys work on: the context, the workspaces and the files being written."""

import os
from pathlib import Path

import numpy as np

from get_core._support.errors import InputError
from viewer.scene.easing import Easing
from viewer.session import Message, Session
from viewer.shell.catalogue import kind_of
from viewer.shell.context import Context
from viewer.shell.export_process import ExportProcess
from viewer.shell.memory import Memory
from viewer.shell.order import Order, PageOrder
from viewer.shell.preview import PreviewStage
from viewer.shell.saving.file import is_view, may_be_labels
from viewer.shell.saving.saved_views import SavedViews
from viewer.shell.views.heads.surveys import surveys_of
from viewer.shell.workspace import Workspace
from viewer.state import SCALES
from viewer.theme import Size, suited_scale
from viewer.widgets import Rect
from viewer.widgets.gui import ps

PRESENTING = 1.4
"""How much larger the type is in presenter mode, and on a picture without panels."""
BARE_LEAST: Size = (880, 520)


class Shell(Context):
    def __init__(
        self, session: Session, easing: Easing, kinds: dict[str, type[Workspace]], memory: Memory
    ) -> None:
        super().__init__(session, easing, memory)
        self.last_dialog: str | None = None
        self.figure_preview: np.ndarray | None = None
        self.wants_preview = False
        """Set it to have the `figure_preview` made before the next frame."""
        self.saved_views = SavedViews(session, kinds)
        self.preview = PreviewStage(easing.duration)
        self.exporting: ExportProcess | None = None
        self._kinds, self._restored = kinds, session.restored
        self.workspaces = {name: kind(self) for name, kind in kinds.items()}
        self._current = self.workspace

    @property
    def workspace(self) -> Workspace:
        return self.workspaces[self.state.workspace]

    @property
    def window(self) -> Rect:
        return Rect(0, 0, *ps.get_window_size())

    def update(self) -> None:
        """Take in results, and let the workspace keep up with them."""
        session = self.session
        session.update(needs_record=self.view.needs_record, run_tests=self.workspace.runs_tests)
        if session.restored != self._restored:
            self.workspaces = {name: kind(self) for name, kind in self._kinds.items()}
            self._restored, self._current, self.stale = session.restored, self.workspace, True
        if self.wanted_lesson is not None:
            self.switch("lesson")
        if self.workspace is not self._current:
            self._current.leave()
            self._current = self.workspace
        self._current.update()
        surveys_of(session).go_on(session)
        for channel, request in list(session.worker.channels.items()):
            if "/" in channel and not (request.done or channel.startswith(self._current.channel)):
                session.worker.cancel(channel)

    def switch(self, name: str) -> None:
        """Go to another workspace at the person's wish."""
        if name != self.state.workspace:
            self.workspace.put_away()
            self.state.workspace, self.state.dialog, self.stale = name, None, True
            self.workspace.take_out()

    def drop(self, paths: list[str]) -> None:
        """A saved view names its own files, so it stands for all that was dropped with it."""
        if views := [path for path in paths if is_view(path) and not may_be_labels(path)]:
            self.saved_views.open(Path(views[-1]))
            return
        files, asked = {}, dict.fromkeys([self.workspace, *self.workspaces.values()])
        # Runs come before data, as the tool for the data should end up on screen.
        for path in sorted(paths, key=lambda x: not os.path.isfile(Path(x, "run.json"))):
            if not any(workspace.drop(path) for workspace in asked):
                files[kind_of(path)] = path
        # A mesh clears the labels, so it goes first.
        for kind in ("mesh", "model", "labels"):
            if kind in files:
                self.session.open(kind, files[kind])

    def export(self, order: Order | PageOrder) -> None:
        try:
            if self.exporting is not None:
                raise InputError(f"{self.exporting.order.path} is still being exported")
            self.exporting = ExportProcess(self.session, order)
        except InputError as error:
            self.session.fail(str(error))

    def cancel_export(self) -> None:
        if self.exporting is not None:
            self.exporting.cancel()
            self.exporting = None

    def scales(self) -> tuple[float, float]:
        """The theme's scale when the state's is 1, and the largest at which everything fits."""
        _, _, width, height = self.window
        least = BARE_LEAST if self.bare else self.workspace.least
        largest = min(width / least[0], height / least[1])
        unit = suited_scale(width, height) * (PRESENTING if self.state.present or self.bare else 1)
        return min(unit, largest), largest

    def rescale(self, factor: float) -> None:
        """Make the interface larger or smaller than it is on screen."""
        unit, largest = self.scales()
        scale = min(self.state.scale, largest / unit)
        wanted = float(np.clip(min(scale * factor, largest / unit), *SCALES))
        if np.isclose(wanted, scale, atol=1e-3):
            limit = "large as this window has room for" if factor > 1 else "small as it gets"
            self.session.message = Message(f"The interface is as {limit}.")
        else:
            self.state.scale = round(wanted, 4)
