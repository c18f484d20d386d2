"""The selected vertex, and what the view has to say about it."""

from typing import TYPE_CHECKING

from viewer.results import Scene
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App


def inspector(ui: Ui, app: "App") -> None:
    if (focus := app.focus) is None:
        return
    scene, asked = focus.scene, app.state.vertex
    vertex = scene.vertex_of(focus.sample)
    ui.text(f"Vertex {vertex}", size=ui.theme.title, tip="Its place in the file, counted from 0.")
    tip = f"The network runs on {len(scene.samples):,} samples, so a selection snaps to one."
    if asked in (None, vertex) and scene.skin:
        ui.note("The nearest to the selected sample of the skin", tip)
    elif asked in (None, vertex):
        ui.note(f"One of the network's {len(scene.samples):,} samples", tip)
    else:
        ui.note(f"Snapped from vertex {asked} to the nearest sample", tip)
    selection_controls(ui, app, scene)
    app.view.inspect(ui, focus)


def selection_controls(ui: Ui, app: "App", scene: Scene) -> None:
    """Select by number, and move the camera."""
    last = len(scene.sample_of) - 1
    width = ui.columns(3)
    entered, text = ui.field("vertex", "Vertex no.", app.drafts.get("vertex", ""), width)
    app.drafts["vertex"] = "" if entered else text
    if entered and (text := text.strip()):
        if text.isdecimal() and int(text) <= last:
            app.select(int(text))
            app.fly_to_selection()
        else:
            app.session.fail(f"There is no vertex {text}: {scene.name} has vertices 0 to {last}")
    ui.same_line()
    if ui.button("fly", "Fly to it", "Bring the camera to the selected vertex (F).", width):
        app.fly_to_selection()
    ui.same_line()
    if ui.button("home", "Show all", "Bring the whole mesh into view (Home).", width):
        app.fly_home()
