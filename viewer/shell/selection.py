"""Select a vertex by its number, and move the camera."""

from viewer.results import Scene
from viewer.shell.context import Context
from viewer.widgets import Ui


def selection_controls(ui: Ui, context: Context, scene: Scene) -> None:
    last = len(scene.sample_of) - 1
    width = ui.columns(3)
    entered, text = ui.field("vertex", "Vertex no.", context.drafts.get("vertex", ""), width)
    context.drafts["vertex"] = "" if entered else text
    if entered and (text := text.strip()):
        if text.isdecimal() and int(text) <= last:
            context.select(int(text))
            context.fly_to_selection()
        else:
            context.session.fail(
                f"There is no vertex {text}: {scene.name} has vertices 0 to {last}"
            )
    ui.same_line()
    if ui.button("fly", "Fly to it", "Bring the camera to the selected vertex (F).", width):
        context.fly_to_selection()
    ui.same_line()
    if ui.button("home", "Show all", "Bring the whole mesh into view (Home).", width):
        context.fly_home()
