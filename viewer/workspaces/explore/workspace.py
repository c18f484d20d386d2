"""Lay out the panels, and draw the chosen view."""

from collections.abc import Callable
from functools import partial

import numpy as np

from viewer.experiment import is_test
from viewer.jobs import remote
from viewer.scene import Focus, Lens, Picture, marks
from viewer.session import Message
from viewer.shell.context import Context
from viewer.shell.views import VIEWS
from viewer.shell.workspace import Workspace
from viewer.tasks import comparison, display, inputs
from viewer.theme import ROOMY
from viewer.widgets import Rect, Ui
from viewer.workspaces.explore import banner, symmetry
from viewer.workspaces.explore.figure import figure
from viewer.workspaces.explore.handle import Handle
from viewer.workspaces.explore.inspector import inspector
from viewer.workspaces.explore.plots import plots
from viewer.workspaces.explore.sidebar import menu, short_sidebar, sidebar
from viewer.workspaces.explore.topbar import topbar
from viewer.workspaces.explore.wording import invitation

LOW_READOUT = 184
READOUT_WIDTH = 330
FLAT_SIZE = 280


def _coat(picture: Picture, focus: Focus) -> None:
    coats = focus.ask("coats", "Reading the textures", remote.appearance.coats)
    if coats:
        picture.marks |= {f"coat {number}": x for number, x in enumerate(coats)}
        picture.key, picture.scale = [], None
        picture.caption = "The mesh in its file's own colours. C brings the network's back."
    elif coats is not None:
        focus.state.show_appearance = False
        focus.session.message = Message(f"No colours or textures were found in {focus.scene.name}.")


class Explore(Workspace):
    title = "Explore"
    tip = "See what a model makes of a mesh, and test its symmetry."

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._handle = Handle()
        self._unfolded: set[str] = set()
        self._unfolded_facts: set[str] = set()

    def update(self) -> None:
        session, state = self.context.session, self.context.state
        if not session.opening and (obstacle := VIEWS[state.view].obstacle(session.scene)):
            state.view, session.message = "segmentation", Message(obstacle)

    def panels(self, ui: Ui, window: Rect) -> Rect:
        """With large type, the views move to a bar along the top. Results appear with a test."""
        context = self.context
        theme, px, bottom = ui.theme, ui.px, window.bottom
        left, right = round(px(theme.sidebar)), round(window.right - px(theme.inspector))
        parts: list[tuple[str, Callable[[Ui, Context], None], Rect]]
        testing = context.session.scene is not None and symmetry.under_way(context.state)
        tabs = round(px(theme.switcher))
        # Rounding must not tip the default size into the other layout.
        roomy = window.width + 1 >= px(ROOMY[0]) and window.height + 1 >= px(ROOMY[1])
        if roomy and not context.state.present:
            top, tests = 0, round(bottom - px(symmetry.CONTROLS_HEIGHT))
            low, split = round(bottom - px(theme.readout)), round(left + px(READOUT_WIDTH))
            parts = [
                ("sidebar", partial(sidebar, self._unfolded), Rect(0, tabs, left, tests)),
                ("symmetry", symmetry.symmetry_controls, Rect(0, tests, left, bottom)),
            ]
            readout = Rect(left, low, split, bottom)
        else:
            top, low = tabs, round(bottom - px(LOW_READOUT))
            tests, split = round(low - px(symmetry.CONTROLS_HEIGHT)), left
            controls = Rect(0, tests, left, low if testing else bottom)
            parts = [
                ("sidebar", short_sidebar, Rect(0, top, left, tests)),
                ("symmetry", symmetry.symmetry_controls, controls),
            ]
            readout = Rect(0, low, left, bottom)
            with ui.panel("topbar", Rect(left, 0, window.right, top), slim=True):
                topbar(ui, context)
        facts = partial(inspector, self._unfolded_facts)
        parts.append(("inspector", facts, Rect(right, top, window.right, bottom)))
        area = Rect(left, top, right, low if testing else bottom)
        if context.view.strip is not None and (focus := context.focus) is not None:
            area = area._replace(bottom=area.bottom - round(px(theme.map)))
            with ui.panel("map", Rect(left, area.bottom, right, area.bottom + px(theme.map))):
                context.view.strip(ui, focus)
        if testing:
            parts.append(("readout", symmetry.readout, readout))
            parts.append(("plots", plots, Rect(split, low, right, bottom)))
        if (picture := context.stage.picture) and picture.title:
            area = area._replace(top=top + round(px(banner.HEIGHT)))
            parts.append(("banner", banner.banner, Rect(left, top, right, area.top)))
        for name, draw, rect in parts:
            with ui.panel(name, rect):
                draw(ui, context)
        return area

    def picture(self, focus: Focus) -> Picture:
        picture = self._compared(focus) or self._alone(focus)
        if focus.state.show_appearance and picture.twin is None:
            _coat(picture, focus)
        for one in filter(None, (picture, picture.twin)):
            marks.add_overlays(one, focus)
            if self.context.figure and self.context.view.flat is None:
                del one.marks["selected"]
            if one.title:
                one.caption = ""
        state = focus.state
        first_look = not (
            focus.session.experiment.count or is_test(state.pose) or state.show_appearance
        )
        if (
            first_look
            and focus.state.view == "segmentation"
            and not (picture.twin or inputs.shown(focus))
        ):
            picture.caption = f"{picture.caption} {invitation(focus.scene.model)}".strip()
        return picture

    def _compared(self, focus: Focus) -> Picture | None:
        """The answer beside its control, during a test."""
        state, symmetry_test = focus.state, focus.symmetry_test
        wanted = state.show_control and state.view == "segmentation" and not inputs.shown(focus)
        if not (wanted and symmetry_test and is_test(symmetry_test.pose) and is_test(state.pose)):
            return None
        if (picture := comparison.side_by_side(focus)) is not None:
            inputs.add_arrow(picture, focus)
        return picture

    def _alone(self, focus: Focus) -> Picture:
        """The view's own picture. That of a model of fields may bring its control along."""
        state, theme = focus.state, focus.theme
        picture = self.context.view.picture(focus)
        framed = state.show_frames if picture.has_own_frames else state.frames_shown
        if framed and "e1" not in picture.marks:
            # A blue axis would vanish on a blue part.
            if np.any(picture.colours != theme.surface, axis=1).mean() > 0.5:
                marks.add_first_axes(picture, focus, focus.scene.positions, focus.scene.frames)
            else:
                marks.add_frames(picture, focus, marks.OVERLAY_FRAMES)
        if (symmetry_test := focus.symmetry_test) is not None:
            if state.show_flips:
                display(focus).mark_changes(picture, focus, symmetry_test)
            if (
                picture.twin
                and symmetry_test.control
                and state.show_control
                and state.view == "segmentation"
            ):
                comparison.add_titles(picture, focus)
        return picture

    def pointer(self, ui: Ui, focus: Focus, lens: Lens) -> bool:
        return self._handle.pointer(ui, self.context, focus, lens)

    def dialog(self, ui: Ui, name: str) -> None:
        menu(ui, self.context)

    def annotate(self, ui: Ui, focus: Focus, room: Rect) -> Rect:
        if (picture := self.context.stage.picture) and picture.title:
            top = banner.large_titles(ui, picture, room, ground=not self.context.figure)
            return room._replace(top=top)
        return room if self.context.figure else figure(ui, focus, room)

    def flat(self, ui: Ui, focus: Focus) -> None:
        if (draw := self.context.view.flat) is not None:
            draw(ui, focus, FLAT_SIZE)
