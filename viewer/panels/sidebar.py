"""What is open, the list of views, the view's own controls and the overlays."""

from typing import TYPE_CHECKING

from viewer.results import Scene
from viewer.views import VIEWS
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App

_FILES = {
    "mesh": ("Open mesh…", "Your own mesh, or a shipped one (O). Dropping a file works too."),
    "model": ("Load model…", "A shipped model, or a checkpoint of your own (M)."),
    "labels": ("Open labels…", "True parts, to see where the model is wrong (L)."),
    "export": ("Export…", "Labels, a coloured mesh, or features and attention (E)."),
}
_WORKSPACES = {
    "lesson": ("Course", "Learn gauge equivariance in half an hour, on the real model."),
    "debug": ("Debug", "Find out why a model is wrong, layer by layer."),
}
_OVERLAYS = {
    "show_frames": ("Frames", "The frames of some samples. They also show during a gauge test."),
    "show_samples": ("Samples", "The points that the network runs on."),
    "show_grid": ("Polar grid", "Rings and spokes inside the geodesic disc."),
    "show_wireframe": ("Wireframe", "The edges of the working mesh."),
    "smooth_edges": ("Smooth edges", "Draw at twice the resolution. It is slow without a GPU."),
}


def header(ui: Ui, app: "App") -> None:
    theme = ui.theme
    ui.text("Gauge Transformer", size=theme.title)
    if (scene := app.session.scene) is not None:
        _describe(ui, scene)
    width = ui.columns(2)
    for place, (name, (label, tip)) in enumerate(_FILES.items()):
        if place % 2:
            ui.same_line()
        if ui.button(f"open {name}", label, tip, width):
            app.state.dialog = name


def _describe(ui: Ui, scene: Scene) -> None:
    small, model = ui.theme.small, scene.model
    count = f"  ·  {len(scene.sample_of):,} vertices"
    name = ui.shorten(scene.name, ui.width - ui.measure(count, small)[0], small)
    ui.note(name + count, str(scene.source.stamps[0][0]))
    trained = f"trained on {model.trained_on}" if model.trained_on else "training data not stated"
    line = f"{ui.shorten(model.name, ui.width / 2, small)}  ·  {trained}"
    ui.note(ui.shorten(line, 1.8 * ui.width, small), f"{line}\n{model.notes}".strip())


def ways_on(ui: Ui, app: "App", width: float) -> None:
    """A row of buttons for the other workspaces and for presenter mode."""
    state = app.state
    for name, (label, tip) in _WORKSPACES.items():
        if ui.button(f"workspace:{name}", label, tip, width, quiet=True):
            state.workspace, state.dialog = name, None
        ui.same_line()
    tip = "Large type on a light ground; the arrow keys step through the views (P)."
    if ui.button("present", "Present", tip, width, chosen=state.present, quiet=True):
        state.present = not state.present


def sidebar(ui: Ui, app: "App") -> None:
    state = app.state
    header(ui, app)
    ways_on(ui, app, ui.columns(3))
    if app.focus is None:
        return
    ui.heading("View")
    for number, (name, view) in enumerate(VIEWS.items(), 1):
        if ui.entry(f"view:{name}", view.title, str(number), view.tip, name == state.view):
            state.view = name
    ui.heading(app.view.title)
    app.view.controls(ui, app.focus)
    ui.heading("Overlays")
    width = ui.columns(2)
    for place, (name, (label, tip)) in enumerate(_OVERLAYS.items()):
        if place % 2:
            ui.same_line()
        setattr(state, name, ui.checkbox(name, label, getattr(state, name), tip, width))
