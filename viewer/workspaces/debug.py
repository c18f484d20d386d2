"""The workspace for debugging a trained model: tools on the left, their results round the mesh."""

from dataclasses import replace
from typing import TYPE_CHECKING

from viewer import marks
from viewer.camera import Lens
from viewer.debug import (
    attribute,
    compare,
    diagnose,
    drill,
    features,
    find,
    intervene,
    symmetry,
    training,
)
from viewer.debug.base import Panel, Tool, edits
from viewer.debug.state import ToolName
from viewer.focus import Focus
from viewer.layout import Rect
from viewer.picture import Dots, Picture
from viewer.results import Scene
from viewer.widgets import Ui
from viewer.workspaces.base import Workspace

if TYPE_CHECKING:
    from viewer.app import App

TOOLS: dict[ToolName, Tool] = {
    "find": find.TOOL,
    "drill": drill.TOOL,
    "features": features.TOOL,
    "attribute": attribute.TOOL,
    "intervene": intervene.TOOL,
    "symmetry": symmetry.TOOL,
    "compare": compare.TOOL,
    "training": training.TOOL,
    "diagnose": diagnose.TOOL,
}
LISTING_TOP = 410
_FILES = {
    "mesh": ("Mesh…", "Open a mesh (O)."),
    "model": ("Model…", "Load a model (M)."),
    "labels": ("Labels…", "Open a label file for this mesh (L)."),
}


def _obstacle(tool: Tool, scene: Scene) -> str | None:
    if tool.needs_output and not scene.finite:
        return f"{tool.title} needs a model whose output is finite. Diagnose says what is wrong."
    if tool.needs_attention and not scene.layers:
        return f"{tool.title} needs a model with attention layers."
    return None


def panels(ui: Ui, app: "App", window: Rect) -> Rect:
    theme, px, focus, bottom = ui.theme, ui.px, app.focus, window.bottom
    left, right = round(px(theme.sidebar)), round(window.right - px(theme.inspector))
    # The tool of this frame stays, though a click in the sidebar may choose another for the next.
    name = app.state.debug.tool
    tool = TOOLS[name]
    obstacle = _obstacle(tool, focus.scene) if focus else None

    def draw(title: str, panel: Panel, rect: Rect) -> None:
        with ui.panel(f"{name} {title}", rect):
            if focus is not None and not obstacle and name == app.state.debug.tool:
                panel(ui, app, focus)
            elif obstacle and title == "inspector":
                ui.text(obstacle, theme.caution)

    with ui.panel("debug sidebar", Rect(0, 0, left, bottom)):
        _header(ui, app)
        if focus is not None and not obstacle and name == app.state.debug.tool:
            tool.controls(ui, app, focus)
            _edits_note(ui, focus, tool)
    split = round(px(LISTING_TOP)) if tool.listing else bottom
    draw("inspector", tool.inspect, Rect(right, 0, window.right, split))
    if tool.listing:
        draw("listing", tool.listing, Rect(right, split, window.right, bottom))
    strips = () if obstacle else tool.strips
    area = Rect(left, 0, right, round(bottom - px(theme.readout)) if strips else bottom)
    for place, strip in enumerate(strips):
        start, end = (round(area.at(x / len(strips), 0)[0]) for x in (place, place + 1))
        draw(f"strip {place}", strip, Rect(start, area.bottom, end, bottom))
    return _split(ui, app, window, area)


def _header(ui: Ui, app: "App") -> None:
    theme, state, scene = ui.theme, app.state, app.session.scene
    title = ui.reserve(ui.width - ui.px(96), ui.px(theme.row))
    ui.write(title.at(0, 0.5), "Debug", size=theme.title)
    ui.same_line()
    if ui.button("workspace:explore", "Back", "Back to the first screen.", quiet=True):
        state.workspace = "explore"
    if scene is not None:
        names = (
            ui.shorten(x, ui.width / 2 - ui.px(10), theme.small)
            for x in (scene.model.name, scene.name)
        )
        ui.note(" on ".join(names), f"{scene.source.model}\n{scene.source.mesh}")
    width = ui.columns(3)
    for place, (kind, (label, tip)) in enumerate(_FILES.items()):
        if place:
            ui.same_line()
        if ui.button(f"open {kind}", label, tip, width):
            state.dialog = kind
    ui.heading("Tool")
    for name, tool in TOOLS.items():
        if ui.entry(f"tool:{name}", tool.title, "", tool.tip, name == state.debug.tool):
            state.debug.tool, state.debug.open_worst = name, False


def _edits_note(ui: Ui, focus: Focus, tool: Tool) -> None:
    if count := edits(focus).count:
        ui.heading("Edits")
        text = "This tool shows the edited model." if tool.edited else "This tool ignores them."
        ui.text(text, ui.theme.caution, ui.theme.small)
        label = "Undo the edit" if count == 1 else f"Undo all {count} edits"
        if ui.button("undo edits", label, "Back to the model as loaded."):
            intervene.clear(focus.state.debug)


def _split(ui: Ui, app: "App", window: Rect, area: Rect) -> Rect:
    """With two pictures, each gets half the area. Returns the first one's."""
    twin = app.stage.twin
    if twin is None or twin.picture is None or app.focus is None:
        return area
    middle, px = area.centre[0], ui.px
    half = area._replace(right=middle)
    lens = Lens(app.motion.camera, app.focus.scene.radius, window, half)
    app.stage.split(lens, middle, half.width)
    ui.line((middle, area.top), (middle, area.bottom), ui.theme.panel, 3)
    text, corner = ui.shorten(twin.picture.caption, half.width - px(44)), (middle + px(22), px(14))
    width, height = ui.measure(text)
    plate = Rect(*corner, corner[0] + width, corner[1] + height)
    ui.box(plate.inset(-px(8), -px(4), -px(8), -px(4)), ui.theme.backdrop, 0.88)
    ui.write(corner, text, anchor=(0, 0))
    return half


def picture(app: "App", focus: Focus) -> Picture:
    state, theme, tool = focus.state, focus.theme, TOOLS[focus.state.debug.tool]
    result = marks.blank(focus) if _obstacle(tool, focus.scene) else tool.picture(focus)
    if app.bare and result.twin is not None:
        # It is the panels that split the viewport. Alone, the second picture says the most.
        result = replace(
            result, colours=result.twin.colours, caption=result.twin.caption, twin=None
        )
    for one in filter(None, (result, result.twin)):
        one.marks["selected"] = Dots(focus.above(focus.sample, 0.009)[None], theme.marker, 0.008)
        marks.add_mending(one, focus)
        one.wireframe = state.show_wireframe
        if state.show_samples:
            one.marks["samples"] = Dots(focus.scene.positions, theme.ink, 0.0014)
    return result


WORKSPACE = Workspace("Debug", panels, picture, least=(1400, 860))
