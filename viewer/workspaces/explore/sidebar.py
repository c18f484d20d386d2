"""What is open, the list of views, the view's own controls and the overlays."""

from viewer.results import Scene
from viewer.shell.context import Context
from viewer.shell.views import VIEWS
from viewer.widgets import Ui, imgui

_FILES = {
    "mesh": ("Open mesh…", "Your own mesh, or a shipped one (O). Dropping a file works too."),
    "model": ("Load model…", "A shipped model, or a checkpoint of your own (M)."),
    "labels": ("Open labels…", "True parts, to see where the model is wrong (L)."),
    "export": ("Export…", "A figure, an animation, or the network's results (E)."),
    "view": ("Open view…", "Bring back a saved view (V). Dropping its file works too."),
    "save": ("Save view…", "Keep the mesh, model, selection, gauge and camera in a file (S)."),
}
_OVERLAYS = {
    "show_appearance": ("Own colours", "The colours and textures of the mesh's file (C)."),
    "show_wireframe": ("Wireframe", "The edges of the mesh on screen."),
    "smooth_edges": (
        "Always smooth",
        "Smooth the edges also while the picture moves. It is slow without a GPU.",
    ),
    "light": (
        "Light theme",
        "For print and for bright rooms (T). The keys + and − change the size of the type.",
    ),
}


def _files(ui: Ui, context: Context, names: list[str]) -> None:
    width = ui.columns(2)
    for place, name in enumerate(names):
        if place % 2:
            ui.same_line()
        if ui.button(f"open {name}", *_FILES[name], width):
            context.state.dialog = name


def _describe(ui: Ui, scene: Scene) -> None:
    small, model = ui.theme.small, scene.model
    count = f"  ·  {len(scene.sample_of):,} vertices"
    name = ui.shorten(scene.name, ui.width - ui.measure(count, small)[0], small)
    ui.text(name + count, size=small, tip=str(scene.source.stamps[0][0]))
    trained = f"trained on {model.trained_on}" if model.trained_on else "training data not stated"
    line = f"{ui.shorten(model.name, ui.width / 2, small)}  ·  {trained}"
    ui.note(ui.shorten(line, 1.8 * ui.width, small), f"{line}\n{model.notes}".strip())


def present_button(ui: Ui, context: Context) -> None:
    state = context.state
    tip = "Large type on a light ground; the arrow keys step through the views (P)."
    if ui.button("present", "Present", tip, chosen=state.present, quiet=True):
        state.present = not state.present


def menu(ui: Ui, context: Context) -> None:
    ui.text("Menu", size=ui.theme.title)
    _files(ui, context, list(_FILES))
    ui.heading("Display")
    _overlays(ui, context)


def _overlays(ui: Ui, context: Context) -> None:
    state, width = context.state, ui.columns(2)
    # The box says what is on screen, also when the view or a test has put the frames there.
    shown = state.frames_shown or state.view == "gauges"
    tip = "The frames of some samples. A gauge test turns them on; the gauges view always has them."
    if ui.checkbox("show_frames", "Frames", shown, tip, width) != shown and state.view != "gauges":
        state.show_frames = not shown
        state.frames_in_tests = not (shown and state.pose.regauges)
    offered = [name for name in _OVERLAYS if not (name == "light" and state.present)]
    for place, name in enumerate(offered, 1):
        if place % 2:
            ui.same_line()
        label, tip = _OVERLAYS[name]
        if name == "light":
            light = ui.checkbox(name, label, state.theme == "light", tip, width)
            state.theme = "light" if light else "dark"
        else:
            setattr(state, name, ui.checkbox(name, label, getattr(state, name), tip, width))


def _why(ui: Ui, context: Context) -> None:
    """One paragraph, which is also the way to the view's lesson."""
    theme, text = ui.theme, f"{context.view.why}  Lesson →"
    height = ui.measure(text, theme.small, ui.width)[1]
    rect, clicked = ui.area("lesson", height=height, tip="Open this view's lesson in the course.")
    ink = theme.text if imgui.IsItemHovered() else theme.loaded_model
    ui.write(rect[:2], text, ink, theme.small, anchor=(0, 0), wrap=rect.width)
    if clicked:
        context.wanted_lesson = context.view.lesson


def sidebar(unfolded: set[str], ui: Ui, context: Context) -> None:
    state = context.state
    if (scene := context.session.scene) is not None:
        _describe(ui, scene)
    _files(ui, context, list(_FILES)[:4])
    if ui.fold("more files", "Saved views", unfolded):
        _files(ui, context, list(_FILES)[4:])
    if context.focus is None:
        return
    ui.heading("View")
    for name, view in context.views.items():
        title, key = view.title_for(context.focus), str(list(VIEWS).index(name) + 1)
        if ui.entry(f"view:{name}", title, key, view.tip, name == state.view):
            state.view = name
    if len(context.views) < len(VIEWS):
        ui.note("Other views need get_core's layers. To see inside this model, open Debug.")
    ui.heading(context.view.title_for(context.focus))
    if not unfolded:
        _why(ui, context)
    context.view.controls(ui, context.focus)
    if ui.fold("display", "Display", unfolded):
        _overlays(ui, context)
    present_button(ui, context)


def short_sidebar(ui: Ui, context: Context) -> None:
    """For large type, where the top bar and its menu have the rest."""
    if context.focus is not None:
        ui.text(context.view.title_for(context.focus), size=ui.theme.title)
        _describe(ui, context.focus.scene)
        context.view.controls(ui, context.focus)
