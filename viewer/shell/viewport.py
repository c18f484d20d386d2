"""What lies round the mesh: captions, notices and the legend; and over it, messages."""

import time

from viewer.scene import Lens
from viewer.shell.legend import legend
from viewer.shell.notices import notices
from viewer.shell.shell import Shell
from viewer.theme import Colour
from viewer.widgets import Rect, Ui
from viewer.widgets.charts import progress_bar
from viewer.widgets.painter import Point

_PREVIEW = "This is the mesh as its file has it. You can turn it while the rest loads."
_COMPILING = (
    "Compiling code for this machine, which can take half a minute. It is done only once: "
    "later launches are much quicker."
)


def surround(ui: Ui, shell: Shell, room: Rect) -> Rect:
    """Draw the captions, the notices and the legend. Returns the room that they leave."""
    if (picture := shell.stage.picture) is None or shell.focus is None:
        return room
    theme, px, top = ui.theme, ui.px, room.top
    pair = [picture] if picture.twin is None else [picture, picture.twin]
    wrap = room.width / len(pair) - px(2 * theme.padding)
    captions = [x.caption for x in pair] if picture.twin or not shell.bare else []
    for caption in filter(None, captions):
        top = max(top, room.top + ui.measure(caption, wrap=wrap)[1] + px(16))
    if not shell.figure:  # It hides a mesh that is zoomed past its room.
        ui.box(room._replace(bottom=top), theme.backdrop, square=True)
    for place, caption in enumerate(captions if any(captions) else ()):
        at = room.at(place / len(pair), 0)[0] + px(theme.padding), room.top + px(10)
        ui.write(at, caption, anchor=(0, 0), wrap=wrap)
    if shell.workspace.shows_notices and not shell.bare:
        top = notices(ui, shell, shell.focus.scene, room._replace(top=top))
    hint = "" if shell.bare or shell.state.present else shell.workspace.hint()
    bottom = room.bottom if shell.figure else legend(ui, picture, room, hint)
    return Rect(room.left, min(top, bottom - 0.2 * room.height), room.right, bottom)


def split(ui: Ui, shell: Shell, area: Rect) -> Rect:
    """With two pictures, each gets half the area. Returns the first one's."""
    if shell.stage.twin is None or shell.focus is None:
        return area
    middle = area.centre[0]
    half = area._replace(right=middle)
    lens = Lens(shell.easing.camera, shell.focus.scene.radius, shell.window, half)
    shell.stage.split(lens, middle, half.width)
    if not shell.figure:
        ui.line((middle, area.top), (middle, area.bottom), ui.theme.panel, 3)
    return half


def overlay(ui: Ui, shell: Shell, room: Rect) -> None:
    theme, told = ui.theme, _message(ui, shell, room)
    if shell.stage.picture is None and shell.session.preview is not None:
        hint = f"Drag to orbit  ·  {shell.state.camera.up.upper()} up (U)  ·  ? for keys"
        _plate(ui, room.inset(0, 0, ui.px(16), ui.px(14)), hint, (1, 1), theme.muted, theme.small)
    elif shell.stage.picture is None and not shell.session.busy:
        hint = "Open a mesh, or drop one here."
        ui.write(room.centre, hint, theme.muted, theme.title, anchor=(0.5, 0.5))
    _progress(ui, shell, room._replace(top=told.bottom if told else room.top))


def _plate(ui: Ui, area: Rect, text: str, corner: Point, colour: Colour, size: float) -> None:
    """Text in a corner, on a patch of backdrop that keeps it readable over the mesh."""
    if text:
        width, height = ui.measure(text, size, area.width)
        x, y = area.inset(0, 0, width, height).at(*corner)
        patch = Rect(x, y, x + width, y + height).inset(*(-ui.px(n) for n in (8, 4, 8, 4)))
        ui.box(patch, ui.theme.backdrop, 0.88)
        ui.write((x, y), text, colour, size, anchor=(0, 0), wrap=area.width)


def _progress(ui: Ui, shell: Shell, rect: Rect) -> None:
    theme, px, session = ui.theme, ui.px, shell.session
    request, exporting = session.worker.channels.get("open"), shell.exporting
    if request is None and (pending := session.worker.pending):
        once = " (compiling, only this once)" if pending[0].compiles else ""
        area, title = rect.inset(0, 0, px(16), px(58)), f"{pending[0].title}{once}…"
        _plate(ui, area, title, (1, 1), theme.caution, theme.small)
    if request is None and exporting is None:
        return
    (x, y), half = rect.at(0.5, 0.38), min(px(200), rect.width / 2 - px(8))
    place = Rect(x - half, y, x + half, rect.bottom)
    if session.scene is None:  # The middle is for the preview.
        place = rect.inset(px(14), px(14), max(rect.width - px(14 + 270), 0), 0)
    with ui.panel("progress", place, floating=True, behind=session.scene is None):
        if request is not None:
            seconds = time.monotonic() - request.began
            _bar(ui, request.title, request.stage or "Waiting", request.share, seconds)
            # It may be waiting for a cancelled job, which cannot stop while it compiles.
            if request.compiles or (session.worker.running or request).compiles:
                ui.text(_COMPILING, theme.caution, theme.small)
            elif session.preview is not None:
                ui.note(_PREVIEW)
        elif exporting is not None:
            title = f"Exporting {exporting.order.path.name}"
            seconds = time.monotonic() - exporting.began
            _bar(ui, title, exporting.news["stage"], exporting.news["share"], seconds)
        tip = "Stop, and keep what is on screen (Esc)." if session.scene else "Stop opening (Esc)."
        if ui.button("cancel", "Cancel", tip, px(90)):
            (session.cancel if request else shell.cancel_export)()


def _bar(ui: Ui, title: str, stage: str, share: float, seconds: float) -> None:
    ui.text(ui.shorten(title, ui.width))
    ui.note(f"{stage}  ·  {seconds:.0f} s")
    # A stage that cannot tell its share gets a runner instead.
    start = 0.8 * abs(seconds / 2 % 2 - 1)
    start, end = (0.0, share) if 0 < share < 1 else (start, start + 0.2)
    progress_bar(ui, end, start)


def _message(ui: Ui, shell: Shell, rect: Rect) -> Rect | None:
    """In the caption's place, which it returns. An error stays until it is dismissed."""
    message, theme, px = shell.session.message, ui.theme, ui.px
    if message is None or message.expired:
        return None
    with ui.panel("message", rect.inset(px(6), px(3), px(6), 0), floating=True, slim=True):
        width = ui.width - px(54 + theme.gap)
        place = ui.reserve(width, max(ui.measure(message.text, wrap=width)[1], px(theme.row)))
        ui.write(place.at(0, 0.5), message.text, theme.bad if message.error else None, wrap=width)
        ui.same_line()
        if ui.button("dismiss", "OK", "Dismiss this message (Esc)."):
            shell.session.message = None
    return ui.places["message"]
