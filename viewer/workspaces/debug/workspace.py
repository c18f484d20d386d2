"""The workspace for debugging a trained model: tools on the left, their results round the mesh."""

import os
from dataclasses import replace

from viewer.experiment import reset
from viewer.results import Scene
from viewer.results.scene import lack_of
from viewer.scene import Dots, Focus, Picture, marks
from viewer.shell.catalogue import kind_of
from viewer.shell.context import Context
from viewer.shell.workspace import Workspace
from viewer.state.debug import ToolName
from viewer.tasks.base import add_left_out
from viewer.widgets import Rect, Ui
from viewer.workspaces.debug import opening
from viewer.workspaces.debug.base import Panel, Tool, edits
from viewer.workspaces.debug.data import DebugData, DebugFocus
from viewer.workspaces.debug.tools import (
    attribute,
    compare,
    diagnose,
    drill,
    errors,
    features,
    find,
    intervene,
    similar,
    symmetry,
    training,
)

QUESTIONS: dict[str, dict[ToolName, Tool]] = {
    "Where is it wrong?": {"find": find.TOOL, "errors": errors.TOOL},
    "Why here?": {"attribute": attribute.TOOL, "similar": similar.TOOL},
    "What is inside?": {
        "drill": drill.TOOL,
        "features": features.TOOL,
        "intervene": intervene.TOOL,
    },
    "Is it symmetric and sound?": {"symmetry": symmetry.TOOL, "diagnose": diagnose.TOOL},
    "What changed?": {"compare": compare.TOOL, "training": training.TOOL},
}
TOOLS = {name: tool for group in QUESTIONS.values() for name, tool in group.items()}
LISTING_TOP = 410
_FILES = {
    "mesh": ("Mesh…", "Open a mesh (O)."),
    "model": ("Model…", "Load a model (M)."),
    "labels": ("Labels…", "Open a label file for this mesh (L)."),
}


def _obstacle(tool: Tool, scene: Scene) -> str | None:
    if tool.needs_output and not scene.finite:
        return f"{tool.title} needs a model whose output is finite. Diagnose says what is wrong."
    return lack_of(scene, tool.title, frames=tool.needs_frames, attention=tool.needs_attention)


class Debug(Workspace):
    title = "Debug"
    tip = "Find out why a model is wrong, layer by layer."
    least = (1400, 900)
    runs_tests = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.data = DebugData(context.session)
        self._focus: DebugFocus | None = None
        self._scene, self._tool = context.session.scene, context.state.debug.tool

    @property
    def channel(self) -> str:
        return self.context.state.debug.channel

    def update(self) -> None:
        scene, debug = self.context.session.scene, self.context.state.debug
        if scene and scene is not self._scene and not scene.finite and debug.tool != "training":
            debug.tool = "diagnose"
        if scene and self._scene and scene.truth is not self._scene.truth:
            # The label file may have been mended, and requests know it only by its path.
            for name in ("mistakes", "kinds", "findings", "outcome", "harms"):
                self.context.session.worker.cancel(self.channel + name)
        if debug.tool != self._tool:
            self.leave()
        self._scene, self._tool = scene, debug.tool
        self.data.update()

    def leave(self) -> None:
        self.data.stop_searching()
        if self.context.state.dialog in opening.DIALOGS:
            self.context.state.dialog = None
        if self._tool == "features":
            reset(self.context.state)  # Nothing else would show that the frames are turned.

    def drop(self, path: str) -> bool:
        if os.path.isfile(os.path.join(path, "run.json")):
            self.data.open_run(path)
        elif os.path.isdir(path) or kind_of(path) == "data":
            self.data.open_data(path)
        else:
            return False
        self.context.state.workspace = "debug"
        return True

    def picture(self, focus: Focus) -> Picture | None:
        focus = self._focus = DebugFocus(focus, self.data)
        if self.data.awaits_mesh(focus.scene):
            return None
        tool = TOOLS[focus.state.debug.tool]
        result = marks.blank(focus) if _obstacle(tool, focus.scene) else tool.picture(focus)
        if self.context.bare and (twin := result.twin):
            # In a figure, the second picture says the most.
            result = replace(twin, key=result.key, scale=result.scale, arrow_key=result.arrow_key)
        for one in filter(None, (result, result.twin)):
            marks.add_overlays(one, focus)
            add_left_out(one, focus)
        if tool.by_vertex and focus.spot is not None and focus.canvas is focus.file_canvas:
            place = focus.canvas.vertices[[focus.spot]]
            result.marks["selected"] = Dots(place, focus.theme.marker, 0.01)
        return result

    def panels(self, ui: Ui, window: Rect) -> Rect:
        theme, px, bottom = ui.theme, ui.px, window.bottom
        context, focus = self.context, self._focus
        awaiting = focus is not None and self.data.awaits_mesh(focus.scene)
        left, right = round(px(theme.sidebar)), round(window.right - px(theme.inspector))
        # This frame keeps its tool, though a click in the sidebar may choose another.
        name = context.state.debug.tool
        tool = TOOLS[name]
        obstacle = _obstacle(tool, focus.scene) if focus else None

        def draw(title: str, panel: Panel, rect: Rect) -> None:
            with ui.panel(f"{name} {title}", rect):
                if focus is not None and not obstacle and name == context.state.debug.tool:
                    panel(ui, context, focus)
                elif obstacle and title == "inspector":
                    ui.text(obstacle, theme.caution)

        with ui.panel("debug sidebar", Rect(0, round(px(theme.switcher)), left, bottom)):
            _header(ui, context, awaiting)
            if focus is not None and not obstacle and name == context.state.debug.tool:
                tool.controls(ui, context, focus)
                _edits_note(ui, focus, tool)
        split = round(px(LISTING_TOP)) if tool.listing else bottom
        draw("inspector", tool.inspect, Rect(right, 0, window.right, split))
        if tool.listing:
            draw("listing", tool.listing, Rect(right, split, window.right, bottom))
        strips = () if obstacle or awaiting else tool.strips
        area = Rect(left, 0, right, round(bottom - px(theme.readout)) if strips else bottom)
        for place, strip in enumerate(strips):
            start, end = (round(area.at(x / len(strips), 0)[0]) for x in (place, place + 1))
            draw(f"strip {place}", strip, Rect(start, area.bottom, end, bottom))
        if tool.map is not None and not (obstacle or awaiting):
            top = area.bottom - round(px(theme.map))
            draw("map", tool.map, area._replace(top=top))
            area = area._replace(bottom=top)
        return area

    def dialog(self, ui: Ui, name: str) -> None:
        opening.dialog(ui, self.context, self.data, name)


def _header(ui: Ui, context: Context, awaiting: bool) -> None:
    theme, state, scene = ui.theme, context.state, context.session.scene
    if scene is not None:
        names = (
            ui.shorten(x, ui.width / 2 - ui.px(10), theme.small)
            for x in (scene.model.name, "…" if awaiting else scene.name)
        )
        ui.note(" on ".join(names), f"{scene.source.model}\n{scene.source.mesh}")
    width = ui.columns(3)
    for place, (kind, (label, tip)) in enumerate(_FILES.items()):
        if place:
            ui.same_line()
        if ui.button(f"open {kind}", label, tip, width):
            state.dialog = kind
    ui.heading("Your question")
    chosen = state.debug.tool
    shown: dict[ToolName, tuple[str, str]] = {}
    for number, (question, group) in enumerate(QUESTIONS.items(), 1):
        tip, is_open = "\n".join(x.tip for x in group.values()), state.debug.tool in group
        shown |= {name: (x.title, x.tip) for name, x in group.items() if is_open}
        if ui.entry(f"question:{number}", question, "", tip, is_open) and not is_open:
            chosen = next(iter(group))
    ui.reserve(1, ui.px(2))
    if (chosen := ui.choice("tool", shown, chosen)) != state.debug.tool:
        state.debug.tool, state.debug.open_worst = chosen, False


def _edits_note(ui: Ui, focus: DebugFocus, tool: Tool) -> None:
    if count := edits(focus).count:
        ui.heading("Edits")
        text = "This tool shows the edited model." if tool.edited else "This tool ignores them."
        ui.text(text, ui.theme.caution, ui.theme.small)
        label = "Undo the edit" if count == 1 else f"Undo all {count} edits"
        if ui.button("undo edits", label, "Back to the model as loaded."):
            intervene.clear(focus.state.debug)
