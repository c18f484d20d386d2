"""Turns clicks and drags on the mesh into paint."""

import numpy as np

from viewer.scene import Lens
from viewer.shell.context import Context
from viewer.widgets import Ui, imgui
from viewer.workspaces.label.brush import dab, hit
from viewer.workspaces.label.draft import Draft
from viewer.workspaces.label.editor import Editor

CLICK_SIZE = 6.0
"""The radius that a click paints, in the theme's units."""


class Painter:
    def __init__(self, context: Context, editor: Editor) -> None:
        self.context, self.editor = context, editor
        self.pending: np.ndarray | None = None
        """The paint, with the stroke that is under way."""
        self._draft: Draft | None = None
        self._label = -1
        self._last = np.zeros(2)

    def pointer(self, ui: Ui, lens: Lens, draft: Draft) -> bool:
        """Whether it has the left button. A drag that paints nothing is left to the camera."""
        io, own, at = imgui.GetIO(), self.context.state.labelling, np.array(imgui.GetMousePos())
        strokes = own.tool in ("brush", "erase")
        radius = ui.px(own.size if strokes else CLICK_SIZE)
        if self.pending is None and (io.KeyShift or io.KeyCtrl or io.KeyAlt or io.KeySuper):
            return False
        if own.tool != "fill" and np.abs(at).max() < 1e6:
            for colour, width in ((ui.theme.outline, 3), (ui.theme.marker, 1.2)):
                ui.ring(imgui.GetMousePos(), radius, colour, width)
        clicked = imgui.IsMouseReleased(0) and imgui.GetMouseDragDelta(0) == (0, 0)
        if self.pending is None and (imgui.IsMouseClicked(0) if strokes else clicked):
            self._begin(draft, lens, at, radius)
        elif self.pending is not None and not np.array_equal(at, self._last):
            # A quick hand moves far between two frames.
            steps = min(int(np.linalg.norm(at - self._last) / (radius / 2)) + 1, 200)
            for place in np.linspace(self._last, at, steps + 1)[1:]:
                self._dab(draft, lens, place, radius)
        held = self.pending is not None
        if not imgui.IsMouseDown(0):
            self.end_stroke()
        return held

    def end_stroke(self) -> None:
        """End the stroke, which saves it and lets the rest follow."""
        pending, self.pending = self.pending, None
        if pending is not None and self._draft is self.editor.draft:
            with self.editor.acting():
                self.editor.paint(pending)

    def _begin(self, draft: Draft, lens: Lens, at: np.ndarray, radius: float) -> None:
        own, collection = self.context.state.labelling, self.editor.collection
        if collection is None or (found := hit(draft.surface, *self._ray(lens, at))) is None:
            return
        if own.tool != "erase" and collection.classes.get(own.label) is None:
            self.context.session.fail("Name a class first: type it under Classes, and press Enter.")
            return
        self.pending, self._draft = draft.strokes.painted.copy(), draft
        self._label = -1 if own.tool == "erase" else own.label
        if own.tool == "fill":
            parts = draft.parts(own.parts)
            self.pending[parts == parts[draft.surface.element[found[0]]]] = self._label
        else:
            self._dab(draft, lens, at, radius)

    def _dab(self, draft: Draft, lens: Lens, at: np.ndarray, radius: float) -> None:
        assert self.pending is not None
        triangles = dab(draft.surface, *self._ray(lens, at), radius / lens.focal)
        self.pending[draft.surface.element[triangles]] = self._label
        self._last, self.context.stale = at, True

    def _ray(self, lens: Lens, at: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The eye and a direction, in the mesh's own coordinates."""
        turn, shift = np.hsplit(self.context.stage.transform[:3], [3])
        across, down = at - lens.window.centre
        direction = np.array([across, -down, -lens.focal]) @ lens.basis @ turn
        return (lens.eye - shift.ravel()) @ turn, direction / np.linalg.norm(direction)
