"""What goes on a picture that has no panels: the legend, and the numbers that belong to it."""

from typing import TYPE_CHECKING

from viewer.experiment import ROUNDING
from viewer.focus import Focus
from viewer.layout import Rect
from viewer.panels.symmetry import ROLES, sub
from viewer.state import Pose
from viewer.theme import Colour, Size
from viewer.views.transport import angles_to_neighbour
from viewer.widgets import Ui
from viewer.widgets.legend import legend

if TYPE_CHECKING:
    from viewer.app import App

LEAST: Size = (880, 520)
Card = tuple[str, list[tuple[str, str, str, Colour]]]
"""A title, and for each number its name, its value, a remark and its colour."""


def figure(ui: Ui, app: "App", window: Rect) -> None:
    if app.focus is None or app.stage.picture is None:
        return
    legend(ui, app.stage.picture, window)
    if app.state.workspace == "explore" and (card := _transport(app.focus) or _test(app.focus)):
        _draw(ui, card, window)


def _transport(focus: Focus) -> Card | None:
    if focus.state.view != "transport" or not (found := angles_to_neighbour(focus)):
        return None
    vertex, network, path = found
    return f"Transport to vertex {vertex}", [
        ("Network's angle θ", network, "", focus.theme.vector),
        ("Drawn path's angle", path, "", focus.theme.path),
    ]


def _test(focus: Focus) -> Card | None:
    trial, theme, model = focus.trial, focus.theme, focus.scene.model
    if trial is None or not (trial.pose.regauges or trial.pose.rotates):
        return None
    rows = []
    for reading in trial.readings:
        control = ROLES[reading.role][0] == "control"
        # The others are segmenters, whatever is loaded.
        if model.classifier and reading.role == "loaded":
            remark = "the class changed" if reading.flipped else "the class stayed"
        else:
            remark = f"{reading.flipped:,} of {reading.total:,} labels flipped"
        colour = theme.good if reading.error < ROUNDING else theme.bad if control else theme.caution
        rows.append((reading.name + " (control)" * control, f"{reading.error:.0e}", remark, colour))
    return f"Output change under\n{_describe(trial.pose, model.order)}", rows


def _describe(pose: Pose, order: int) -> str:
    gauges = {"cyclic": f"a random C{sub(order)} gauge", "any": "a random SO(2) gauge"}
    parts = [gauges.get(pose.gauge, "turned frames")] * pose.regauges
    return "\nand ".join(parts + ["a rotation in space"] * pose.rotates)


def _draw(ui: Ui, card: Card, window: Rect) -> None:
    theme, px, (title, rows) = ui.theme, ui.px, card
    steps = [px(52 if remark else 32) for _, _, remark, _ in rows]
    head = ui.measure(title)[1] + px(12)
    right, bottom = window.right - px(26), window.bottom - px(20)
    rect = Rect(right - px(208), bottom - head - sum(steps) + px(4), right, bottom)
    ui.box(rect.inset(-px(13), -px(11), -px(13), -px(8)), theme.panel, 0.9)
    ui.write(rect.at(0, 0), title, anchor=(0, 0))
    y = rect.top + head
    for (name, value, remark, colour), step in zip(rows, steps, strict=True):
        ui.line((rect.left, y - px(5)), (right, y - px(5)), theme.rule)
        room = rect.width - ui.measure(value)[0] - px(6)
        ui.write((rect.left, y + px(11)), ui.shorten(name, room, theme.small), size=theme.small)
        ui.write((right, y + px(11)), value, colour, anchor=(1, 0.5))
        ui.write((rect.left, y + px(31)), remark, theme.muted, theme.small)
        y += step
