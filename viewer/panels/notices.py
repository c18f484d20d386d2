"""Two cards over the mesh: why not to trust the result, and what was done to the mesh."""

from typing import TYPE_CHECKING

from viewer.layout import Rect
from viewer.panels.overrides import describe_overrides, overrides_button
from viewer.results import Scene
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App

_WARNINGS_WIDTH, _NOTES_WIDTH = 290, 236
_NOTE_LINES = 5
"""A longer list is cut short, and has the rest in its tip."""


def notices(ui: Ui, app: "App", scene: Scene, area: Rect) -> None:
    """In the two upper corners of `area`."""
    notes = area._replace(left=area.right - ui.px(_NOTES_WIDTH))
    right = min(area.left + ui.px(_WARNINGS_WIDTH), notes.left - ui.px(ui.theme.gap))
    if scene.warnings:
        with ui.panel("warnings", area._replace(right=right), floating=True, behind=True):
            _warnings(ui, app, scene)
    state, overrides = app.state, describe_overrides(scene.source.overrides)
    changed = scene.skin or scene.floor_aside or scene.repairs or scene.coarsened
    sided = scene.outside_guessed or state.flip
    if not (changed or sided or scene.notes or scene.fragmented or overrides):
        return
    with ui.panel("mesh notes", notes, floating=True, behind=True):
        _skin(ui, app, scene)
        _floor(ui, app, scene)
        _repairs(ui, app, scene)
        if sided:
            ui.note("The surface is open, so its outside is a guess.")
            tip = "Take the other side as the outside, and run the network again."
            state.flip = ui.checkbox("flip", "Flip the outside", state.flip, tip)
        if overrides:
            ui.note(f"Your choice: {overrides}.")
        overrides_button(ui, app)


def _warnings(ui: Ui, app: "App", scene: Scene) -> None:
    theme, state = ui.theme, app.state
    title = ui.reserve(ui.width - ui.px(66), ui.px(theme.row))
    count = len(scene.warnings)
    ui.write(title.at(0, 0.5), "Warning" if count == 1 else f"{count} warnings", theme.caution)
    ui.same_line()
    label, tip = ("Hide" if state.show_warnings else "Show"), "Reasons not to trust this result."
    if ui.button("show_warnings", label, tip, quiet=True):
        state.show_warnings = not state.show_warnings
    if state.show_warnings:
        for sentence in scene.warnings:
            ui.text(sentence, size=theme.small)


def _skin(ui: Ui, app: "App", scene: Scene) -> None:
    state, picture = app.state, app.stage.picture
    if scene.coarsened and not scene.skin:
        tip = "Vertex numbers and exports are still those of the file."
        ui.note(f"Drawn as a working mesh of {len(scene.vertices):,} vertices.", tip)
    if not scene.skin:
        return
    tip = "The network runs on the skin. Vertex numbers and exports are still those of the file."
    ui.text(f"{scene.skin.capitalize()}.", size=ui.theme.small, tip=tip)
    if scene.own is None:
        ui.note("The skin is drawn, as the file has too many triangles.", tip)
    elif picture is None or picture.canvas is None:
        ui.note("This view draws on the skin.", tip)
    else:
        tip = "Draw the surface that the network runs on, in place of your own mesh."
        state.show_skin = ui.checkbox("show_skin", "Show the skin", state.show_skin, tip)


def _floor(ui: Ui, app: "App", scene: Scene) -> None:
    if scene.floor_aside:
        tip = "The network does not see it. In an export it takes the labels of what is nearest."
        ui.text("Set aside a floor or plinth.", size=ui.theme.small, tip=tip)
    if scene.floor is not None:
        tip, state = "Draw what was set aside, in grey.", app.state
        state.show_floor = ui.checkbox("show_floor", "Show the floor", state.show_floor, tip)


def _repairs(ui: Ui, app: "App", scene: Scene) -> None:
    state, height = app.state, _NOTE_LINES * ui.measure("A", ui.theme.small)[1]
    if scene.notes:
        ui.short_note(f"On reading: {'; '.join(scene.notes)}.", height)
    if scene.repairs:
        ui.short_note(f"Repaired: {scene.repairs}.", height)
    if len(scene.repaired):
        tip = "Mark the places that were repaired. The file itself is never changed."
        state.show_repairs = ui.checkbox("show_repairs", "Show where", state.show_repairs, tip)
