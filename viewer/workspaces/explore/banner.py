"""The titles above a model and its control."""

from viewer.experiment import is_undone, undone
from viewer.scene import Picture
from viewer.scene.picture import Title
from viewer.shell.context import Context
from viewer.widgets import Rect, Ui
from viewer.workspaces.explore.wording import what_was_done

HEIGHT = 96
LARGE_HEIGHT = 112


def _titles(picture: Picture | None) -> list[Title]:
    pair = (picture, picture.twin) if picture and picture.twin else ()
    return [x.title for x in pair if x.title]


def banner(ui: Ui, context: Context) -> None:
    """In a panel as wide as the two pictures. It is greyed while the next test is on its way."""
    theme, px, state, focus = ui.theme, ui.px, context.state, context.focus
    if focus is None or focus.symmetry_test is None:
        return
    experiment, rect = context.session.experiment, ui.places["banner"]
    row = ui.reserve(ui.width - px(92), px(theme.row))
    done = what_was_done(focus.symmetry_test.pose, focus.scene.model.order)
    fits = ui.measure(done)[0] <= row.width
    ui.write(row.at(0, 0.5), done, size=None if fits else theme.small)
    ui.same_line()
    before, tip = is_undone(state.pose), "Take the test back, to see both models before it."
    if ui.button("before", "Before", tip, chosen=before):
        last = experiment.history[-1][0] if experiment.history else state.pose
        state.pose, state.shuffling = last if before else undone(state.pose), False
    for place, title in enumerate(_titles(context.stage.picture)):
        x, room = rect.at(0.25 + place / 2, 0)[0], rect.width / 2 - px(12)
        name = f"Control: {title.whose[0].lower()}{title.whose[1:]}" if place else title.whose
        if ui.measure(name, theme.small)[0] > room:
            name = ui.shorten(title.whose, room, theme.small)
        ui.write((x, rect.bottom - px(44)), name, theme.muted, theme.small, anchor=(0.5, 0.5))
        size = theme.title * min(room / ui.measure(title.outcome, theme.title)[0] - 0.04, 1)
        colour = title.colour if experiment.is_current(state) else theme.muted
        ui.write((x, rect.bottom - px(19)), title.outcome, colour, size, anchor=(0.5, 0.5))


def large_titles(ui: Ui, picture: Picture, window: Rect, *, ground: bool) -> float:
    """For a picture without panels, which may be shown small. Returns their foot."""
    theme, px = ui.theme, ui.px
    if ground:
        ui.box(window._replace(bottom=px(LARGE_HEIGHT)), theme.panel, square=True)
    for place, title in enumerate(_titles(picture)):
        x, room = window.at(0.25 + place / 2, 0)[0], window.width / 2 - px(12)
        name = ui.shorten(title.whose, room, theme.title)
        ui.write((x, px(20)), name, size=theme.title, anchor=(0.5, 0.5))
        ui.write((x, px(56)), title.words, title.colour, theme.figure, anchor=(0.5, 0.5))
        ui.write((x, px(92)), title.count, size=theme.title, anchor=(0.5, 0.5))
    return px(LARGE_HEIGHT)
