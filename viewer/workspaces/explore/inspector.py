"""The selected vertex, and what the view has to say about it."""

from viewer.results import Scene
from viewer.shell.context import Context
from viewer.shell.selection import selection_controls
from viewer.widgets import Ui


def inspector(unfolded: set[str], ui: Ui, context: Context) -> None:
    if (focus := context.focus) is None:
        return
    scene, asked = focus.scene, context.state.vertex
    vertex = scene.vertex_of(focus.sample)
    title = ui.reserve(ui.width, ui.px(ui.theme.title))
    ui.write(title.at(0, 0.5), "The selected point", size=ui.theme.title)
    tip = "Vertices count from 0, in the file's order. "
    tip += f"A selection snaps to one of {len(scene.samples):,} evenly spread samples."
    snapped = (
        f"Snapped from vertex {asked}."
        if asked not in (None, vertex)
        else "Click the mesh for another."
    )
    ui.note(f"Vertex {vertex}. {snapped}", tip)
    selection_controls(ui, context, scene)
    context.view.inspect(ui, focus)
    room = "model facts" in unfolded or ui.height > ui.px(ui.theme.row)
    if (
        context.state.view == "segmentation"
        and room
        and ui.fold("model facts", "About the model", unfolded)
    ):
        _facts(ui, scene)


def _facts(ui: Ui, scene: Scene) -> None:
    model = scene.model
    ui.fact("Parameters", f"{model.parameters:,}", "The numbers that training set.")
    if model.reads_mesh:
        ui.fact("Reads", "vertices and faces", "As the file has them, with nothing mended.")
    else:
        ui.fact("Attention layers", str(len(scene.layers)), "See each in the attention view.")
        tip = "The network runs on these; colours between them are interpolated."
        ui.fact("Samples", f"{len(scene.samples):,}", tip)
    ui.fact("Runs on", model.device, "Choose another with --device.")
    # The limits of a model of flow stand by its exact answer.
    if notes := model.notes.replace(model.limits, "").strip() if model.ideal_flow else model.notes:
        ui.short_note(notes, max(ui.height, ui.px(100)))
