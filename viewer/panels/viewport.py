"""What lies over the mesh: the caption, the legend, notices, messages and progress."""

import time
from typing import TYPE_CHECKING

from viewer.layout import Rect
from viewer.lessons.navigation import current
from viewer.panels.notices import notices
from viewer.state import State
from viewer.theme import Colour
from viewer.widgets import Ui
from viewer.widgets.legend import legend
from viewer.widgets.painter import Point

if TYPE_CHECKING:
    from viewer.app import App

NOTICE_SECONDS = 12.0
_FIRST_RUN = "The first run on a machine compiles its kernels, which takes about half a minute."


def viewport(ui: Ui, app: "App", rect: Rect) -> None:
    theme, px = ui.theme, ui.px
    inner = rect.inset(px(22), px(14), px(16), px(14))
    if (picture := app.stage.picture) is not None:
        legend(ui, picture, rect)
        _plate(ui, inner, picture.caption, (0, 0), theme.text, theme.body)
        hint = f"{_mouse_hint(app.state)}\nScroll to zoom  ·  {_key_hint(app.state)}"
        if not app.state.present:
            _plate(ui, inner, hint, (1, 1), theme.muted, theme.small)
    elif not app.session.busy:
        hint = "Open a mesh, or drop one here."
        ui.write(rect.centre, hint, theme.muted, theme.title, anchor=(0.5, 0.5))
    if (scene := app.session.scene) is not None and app.state.workspace != "lesson":
        caption = ui.measure(picture.caption if picture else "", theme.body, inner.width)[1]
        # With two pictures side by side, `rect` is only the left one's.
        beside = rect.width if app.stage.twin else 0
        notices(ui, app, scene, inner.inset(-px(8), caption + px(14), -beside, 0))
    _progress(ui, app, rect)
    _message(ui, app, rect)


def _mouse_hint(state: State) -> str:
    if state.workspace == "lesson":
        step = current(state)
        if step is not None and step.clicks:
            return "Click to add a point  ·  drag to orbit"
        if step is None or step.at is None:
            return "Drag to orbit"
    return "Click to select  ·  drag to orbit"


def _key_hint(state: State) -> str:
    """Lessons bring their own meshes, which already stand upright."""
    if state.workspace == "lesson":
        return "? for keys"
    return f"{state.camera.up.upper()} up (U)  ·  ? for keys"


def _plate(ui: Ui, area: Rect, text: str, corner: Point, colour: Colour, size: float) -> None:
    """Text in a corner, on a patch of backdrop that keeps it readable over the mesh."""
    if text:
        width, height = ui.measure(text, size, area.width)
        x, y = area.inset(0, 0, width, height).at(*corner)
        patch = Rect(x, y, x + width, y + height).inset(*(-ui.px(n) for n in (8, 4, 8, 4)))
        ui.box(patch, ui.theme.backdrop, 0.88)
        ui.write((x, y), text, colour, size, anchor=(0, 0), wrap=area.width)


def _progress(ui: Ui, app: "App", rect: Rect) -> None:
    theme, px, session = ui.theme, ui.px, app.session
    request, errand = session.worker.channels.get("open"), app.errand
    if request is None and (pending := session.worker.pending):
        area, title = rect.inset(0, 0, px(16), px(58)), f"{pending[0].title}…"
        _plate(ui, area, title, (1, 1), theme.caution, theme.small)
    if request is None and errand is None:
        return
    (x, y), half = rect.at(0.5, 0.38), min(px(200), rect.width / 2 - px(8))
    with ui.panel("progress", Rect(x - half, y, x + half, rect.bottom), floating=True):
        if request is not None:
            seconds = time.monotonic() - request.began
            _bar(ui, request.title, request.stage or "Waiting", request.share, seconds)
            if seconds > 6 and (session.scene is None or request.stage == "Running the network"):
                ui.note(_FIRST_RUN)
        elif errand is not None:
            title, seconds = f"Exporting {errand.order.path.name}", time.monotonic() - errand.began
            _bar(ui, title, errand.news["stage"], errand.news["share"], seconds)
        if ui.button("cancel", "Cancel", "Stop, and keep what is on screen (Esc).", px(90)):
            (session.cancel if request else app.cancel_export)()


def _bar(ui: Ui, title: str, stage: str, share: float, seconds: float) -> None:
    ui.text(ui.shorten(title, ui.width))
    ui.note(f"{stage}  ·  {seconds:.0f} s")
    bar = ui.reserve(ui.width, ui.px(6))
    ui.box(bar, ui.theme.control)
    # A stage that cannot tell its share gets a runner instead.
    start = 0.8 * abs(seconds / 2 % 2 - 1)
    start, end = (0.0, share) if 0 < share < 1 else (start, start + 0.2)
    ui.box(Rect(*bar.at(start, 0), *bar.at(end, 1)), ui.theme.accent_hovered)


def _message(ui: Ui, app: "App", rect: Rect) -> None:
    """An error stays until it is dismissed."""
    message, px = app.session.message, ui.px
    if message is None or (not message.error and time.monotonic() > message.time + NOTICE_SECONDS):
        return
    x, half = rect.centre[0], min(px(290), rect.width / 2 - px(16))
    with ui.panel("message", Rect(x - half, rect.top + px(48), x + half, 0), floating=True):
        colour = ui.theme.bad if message.error else None
        ui.text(message.text, colour, wrap=ui.width - px(60))
        ui.same_line()
        ui.reserve(max(ui.width - px(54), 0), 1)
        ui.same_line()
        if ui.button("dismiss", "OK", "Dismiss this message (Esc)."):
            app.session.message = None
