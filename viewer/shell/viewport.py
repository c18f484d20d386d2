"""What lies over the mesh: the caption, the legend, notices, messages and progress."""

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


def viewport(ui: Ui, shell: Shell, rect: Rect) -> None:
    theme, px = ui.theme, ui.px
    inner = rect.inset(px(22), px(14), px(16), px(14))
    # With two pictures side by side, `rect` is only the left one's.
    beside = rect.width if shell.stage.twin else 0
    told = _message(ui, shell, rect.inset(0, 0, -beside, 0))
    if (picture := shell.stage.picture) is not None:
        legend(ui, picture, rect)
        _plate(ui, inner, "" if told else picture.caption, (0, 0), theme.text, theme.body)
        if not shell.state.present:
            both = inner.inset(0, 0, -beside, 0)
            _plate(ui, both, shell.workspace.hint(), (1, 1), theme.muted, theme.small)
    elif shell.session.preview is not None:
        up = f"{shell.state.camera.up.upper()} up (U)"
        hint = f"Drag to orbit\nScroll to zoom  ·  {up}  ·  ? for keys"
        _plate(ui, inner, hint, (1, 1), theme.muted, theme.small)
    elif not shell.session.busy:
        hint = "Open a mesh, or drop one here."
        ui.write(rect.centre, hint, theme.muted, theme.title, anchor=(0.5, 0.5))
    if (scene := shell.session.scene) and picture and shell.workspace.shows_notices:
        top = (told.bottom if told else below_caption(ui, shell, rect).top) + px(8)
        notices(ui, shell, scene, rect.inset(0, 0, -beside, 0), top)
    _progress(ui, shell, rect.inset(0, told.bottom - rect.top if told else 0, -beside, 0))


def below_caption(ui: Ui, shell: Shell, area: Rect) -> Rect:
    picture, px = shell.stage.picture, ui.px
    if picture is None or not picture.caption:
        return area
    return area.inset(0, ui.measure(picture.caption, wrap=area.width - px(38))[1] + px(20), 0, 0)


def split(ui: Ui, shell: Shell, area: Rect) -> Rect:
    """With two pictures, each gets half the area. Returns the first one's."""
    stage, theme, px = shell.stage, ui.theme, ui.px
    if stage.twin is None or stage.twin.picture is None or shell.focus is None:
        return area
    middle = area.centre[0]
    half = area._replace(right=middle)
    lens = Lens(shell.easing.camera, shell.focus.scene.radius, shell.window, half)
    stage.split(lens, middle, half.width)
    ui.line((middle, area.top), (middle, area.bottom), theme.panel, 3)
    captions = [(area._replace(left=middle), stage.twin.picture)]
    if shell.bare and stage.picture is not None:
        captions.append((half, stage.picture))
    for rect, picture in captions:
        inner = rect.inset(px(22), px(14), px(16), px(14))
        _plate(ui, inner, picture.caption, (0, 0), theme.text, theme.body)
    return half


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
