"""The numbers that go on a picture that has no panels."""

from viewer.experiment import ROUNDING, is_test
from viewer.scene import Focus
from viewer.shell.views.transport import angles_to_neighbour
from viewer.tasks import DISPLAYS
from viewer.theme import Colour
from viewer.widgets import Rect, Ui
from viewer.workspaces.explore.wording import what_was_done

_WIDTH = 224

Card = tuple[str, list[tuple[str, str, str, Colour]]]
"""A title, and for each number its name, its value, a remark and its colour."""


def figure(ui: Ui, focus: Focus, room: Rect) -> Rect:
    """Returns the room that is left beside them."""
    if card := _transport(focus) or _test(focus):
        _draw(ui, card, room)
        return room.inset(0, 0, ui.px(_WIDTH + 45), 0)
    return room


def _transport(focus: Focus) -> Card | None:
    if focus.state.view != "transport" or not (found := angles_to_neighbour(focus)):
        return None
    vertex, network, path = found
    return f"Transport to vertex {vertex}", [
        ("Network's angle θ", network, "", focus.theme.vector),
        ("Drawn path's angle", path, "", focus.theme.path),
    ]


def _test(focus: Focus) -> Card | None:
    symmetry_test, theme = focus.symmetry_test, focus.theme
    if symmetry_test is None or not is_test(symmetry_test.pose):
        return None
    rows = []
    for measurement in symmetry_test.readings:
        control = measurement.role in ("gauge", "rotation")
        remark = DISPLAYS[measurement.task].describe(measurement)
        colour = (
            theme.good if measurement.error < ROUNDING else theme.bad if control else theme.caution
        )
        rows.append(
            (measurement.name + " (control)" * control, f"{measurement.error:.0e}", remark, colour)
        )
    done = what_was_done(symmetry_test.pose, focus.scene.model.order)
    return f"{done} The output moved by:", rows


def _draw(ui: Ui, card: Card, window: Rect) -> None:
    theme, px, (title, rows) = ui.theme, ui.px, card
    steps = [px(52 if remark else 32) for _, _, remark, _ in rows]
    head = ui.measure(title, wrap=px(_WIDTH))[1] + px(12)
    right, bottom = window.right - px(26), window.bottom - px(20)
    rect = Rect(right - px(_WIDTH), bottom - head - sum(steps) + px(4), right, bottom)
    ui.box(rect.inset(-px(13), -px(11), -px(13), -px(8)), theme.panel, 0.9)
    ui.write(rect.at(0, 0), title, anchor=(0, 0), wrap=rect.width)
    y = rect.top + head
    for (name, value, remark, colour), step in zip(rows, steps, strict=True):
        ui.line((rect.left, y - px(5)), (right, y - px(5)), theme.rule)
        room = rect.width - ui.measure(value)[0] - px(6)
        ui.write((rect.left, y + px(11)), ui.shorten(name, room, theme.small), size=theme.small)
        ui.write((right, y + px(11)), value, colour, anchor=(1, 0.5))
        ui.write((rect.left, y + px(31)), remark, theme.muted, theme.small)
        y += step
