"""A picture for a paper: cropped, on a transparent ground, with a shadow, its legend and plot."""

import numpy as np
from PIL import Image, ImageFilter

from viewer.shell.legend import legend
from viewer.shell.shell import Shell
from viewer.widgets import Rect, Ui
from viewer.window import capture_clear

_COLUMN = 300
_SHADOW = 0.3
"""Its opacity, where it is darkest."""


def figure_column(ui: Ui, shell: Shell, window: Rect) -> Rect:
    """Draw the flat plot above the legend. Returns the room that is left for the mesh."""
    assert shell.focus is not None and shell.stage.picture is not None
    column = ui.places["column"] = window._replace(left=window.right - ui.px(_COLUMN))
    top = legend(ui, shell.stage.picture, column, ground=False)
    with ui.panel("flat", column._replace(bottom=top), clear=True):
        shell.workspace.flat(ui, shell.focus)
    return window._replace(right=column.left)


def take_figure(ui: Ui) -> Image.Image:
    """Of a window that `figure_column` has laid out. Call it between frames only."""
    whole, mesh = (Image.fromarray(capture_clear(panels=x)) for x in (True, False))
    density = whole.width / ui.places["column"].right
    left, foot = (round(density * x) for x in (ui.places["column"].left, ui.places["flat"].bottom))
    gap = round(density * ui.px(14))
    subject = whole.crop((0, 0, left, whole.height))
    subject = _cropped(_with_shadow(subject, mesh.crop((0, 0, *subject.size)), gap))
    side = [
        _cropped(whole.crop((left, top, whole.width, bottom)))
        for top, bottom in ((0, foot), (foot, whole.height))
    ]
    side = [x for x in side if x.width]
    height = sum(x.height + gap for x in side) - gap
    width = subject.width + max((x.width + 2 * gap for x in side), default=0)
    figure = Image.new("RGBA", (max(width, 1), max(subject.height, height, 1)))
    figure.paste(subject, (0, (figure.height - subject.height) // 2))
    top = (figure.height - height) // 2
    for part in side:
        figure.paste(part, (subject.width + 2 * gap, top))
        top += part.height + gap
    return figure


def _cropped(image: Image.Image) -> Image.Image:
    return image.crop(image.getchannel("A").getbbox() or (0, 0, 0, 0))


def _with_shadow(image: Image.Image, mesh: Image.Image, size: int) -> Image.Image:
    """The mesh's outline, blurred and moved away from the light."""
    room = image.width + 6 * size, image.height + 6 * size
    outline = Image.new("L", room)
    outline.paste(mesh.getchannel("A"), (3 * size + size // 3, 3 * size + size // 2))
    shadow = Image.new("RGBA", room)
    opacity = _SHADOW * np.asarray(outline.filter(ImageFilter.GaussianBlur(0.6 * size)))
    shadow.putalpha(Image.fromarray(opacity.astype(np.uint8)))
    shadow.alpha_composite(image, (3 * size, 3 * size))
    return shadow
