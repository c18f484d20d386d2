"""A ball with an arrow in it, for pointing a vector in space."""

from functools import singledispatch

import numpy as np

from viewer.widgets.controls import Ui


@singledispatch
def dial(
    ui: Ui, name: str, vector: np.ndarray, size: float, label: str, tip: str
) -> np.ndarray | None:
    """Vectors are along right, up and towards the eye. Returns a unit one while it is dragged.

    The rim is the plane of the screen, and the inside is the half of the ball that faces the eye.
    """
    theme, (rect, _) = ui.theme, ui.area(name, height=ui.px(size), tip=tip)
    (x, y), radius, dragged = rect.centre, rect.height / 2 - ui.px(8), None
    if ui.held:
        flat = np.subtract(ui.pointer, (x, y)) * [1, -1] / radius
        flat /= max(np.linalg.norm(flat), 1)
        vector = dragged = np.r_[flat, np.sqrt(max(1 - flat @ flat, 0))]
    right, up, towards = (vector / (np.linalg.norm(vector) or 1)).tolist()
    ui.dot((x, y), radius, theme.control if ui.hovered else theme.well)
    ui.line((x - radius, y), (x + radius, y), theme.rule)
    ui.line((x, y - radius), (x, y + radius), theme.rule)
    ui.ring((x, y), radius, theme.muted)
    head = x + radius * right, y - radius * up
    ui.arrow((x - radius * right, y + radius * up), head, theme.wind, 3.2)
    ui.ring(head, ui.px(7), theme.text if towards > -1e-6 else theme.muted, 2)
    room = rect.width / 2 - radius - ui.px(10)
    ui.write(rect.at(0, 0.5), label, theme.muted, theme.small, wrap=room)
    return dragged
