"""The selected vertex, and what the view has to say about it."""

from viewer.shell.context import Context
from viewer.shell.selection import selection_controls
from viewer.widgets import Ui


def inspector(ui: Ui, context: Context) -> None:
    if (focus := context.focus) is None:
        return
    scene, asked = focus.scene, context.state.vertex
    vertex = scene.vertex_of(focus.sample)
    ui.text(f"Vertex {vertex}", size=ui.theme.title, tip="Its place in the file, counted from 0.")
    tip = f"The network runs on {len(scene.samples):,} samples, so a selection snaps to one."
    if asked in (None, vertex) and scene.skin:
        ui.note("The nearest to the selected sample of the skin", tip)
    elif asked in (None, vertex):
        ui.note(f"One of the network's {len(scene.samples):,} samples", tip)
    else:
        ui.note(f"Snapped from vertex {asked} to the nearest sample", tip)
    selection_controls(ui, context, scene)
    context.view.inspect(ui, focus)
