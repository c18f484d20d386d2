"""The workspace for labelling: tools and classes on the left, the folder on the right."""

import os
import tempfile
from pathlib import Path

from get_core._support.shipped import ASSETS
from viewer.scene import Focus, Lens, Picture, marks
from viewer.shell.catalogue import kind_of
from viewer.shell.context import Context
from viewer.shell.workspace import Workspace
from viewer.widgets import Rect, Ui
from viewer.workspaces.label import drawing, folder_panels, keys, tool_panels
from viewer.workspaces.label.collection import Collection, MeshEntry
from viewer.workspaces.label.dialogs import DIALOGS
from viewer.workspaces.label.editor import Editor
from viewer.workspaces.label.painter import Painter
from viewer.workspaces.label.thumbnails import Thumbnails

_HINTS = {
    "click": "Click to paint a dot  ·  drag to orbit",
    "fill": "Click to fill a part  ·  drag to orbit",
    "brush": "Drag to paint  ·  beside the mesh or with Ctrl, to orbit",
    "erase": "Drag to erase  ·  beside the mesh or with Ctrl, to orbit",
}


class Label(Workspace):
    title = "Label"
    tip = "Paint labels on your own meshes, and teach a model to do the rest."
    runs_tests = False
    shows_notices = False
    selects = False
    shared_keys = keys.SHARED

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self.editor = Editor(context.session)
        self._painter = Painter(context, self.editor)
        self._before: tuple[str, str] | None = None
        """The mesh and the model that were open on entering. None while it is not current."""
        self._listed: MeshEntry | None = None
        self._remembered: Collection | None = None
        self._thumbnails = Thumbnails(context.session)

    def update(self) -> None:
        own = self.context.state.labelling
        if self._before is None:
            self._enter()
        self.editor.update()
        if self.editor.collection is not None and self.editor.collection is not self._remembered:
            self._remembered = self.editor.collection
            self.context.memory.add_recent("label folder", str(self._remembered.root))
        classes = self.editor.collection.classes if self.editor.collection else None
        if classes and classes.members and classes.get(own.label) is None:
            own.label = classes.members[0].label

    def _enter(self) -> None:
        """A mesh of the user's own that is on screen is the one to label."""
        state, collection = self.context.state, self.editor.collection
        self._before, mesh = (state.mesh, state.model), Path(os.path.abspath(state.mesh))
        session, state.shuffling = self.context.session, False
        if session.scene is not None and session.scene.model.task == "segmentation":
            self.editor.earlier_model = None if state.model in session.supplied else state.model
        if self.editor.opening:
            return
        if collection is not None and (entry := collection.mesh_at(mesh)):
            self.editor.go(entry)
        elif _is_users(mesh) and self.editor.teaching is None:
            self.editor.open(str(mesh))
        elif collection is not None:
            self.editor.go(collection.next_to_do() or collection.meshes[0])
        elif (last := self.context.memory.get("label folder")) and os.path.exists(last[0]):
            self.editor.open(last[0])
        else:
            state.dialog = "label folder"

    def leave(self) -> None:
        self._painter.end_stroke()
        state, before, self._before = self.context.state, self._before, None
        if before is not None and (state.mesh, state.model) == (before[0], "parts"):
            state.model = before[1]
        if state.dialog in DIALOGS:
            state.dialog = None

    def drop(self, path: str) -> bool:
        state, editor, scene = self.context.state, self.editor, self.context.session.scene
        here, kind = state.workspace == "label", kind_of(path)
        if os.path.isfile(os.path.join(path, "run.json")):
            return False
        if os.path.isdir(path):
            # Imported here, as the readers would add to the start-up time.
            from viewer.workspaces.label.listing import awaits_labels

            if not here and ((scene and scene.model.targets) or not awaits_labels(path)):
                return False
            editor.open(path)
        elif not here or kind == "data":
            return False
        elif kind == "mesh":
            editor.open(path)
        elif not editor.ready:
            self.context.session.fail(f"Open a mesh before you start from {Path(path).name}.")
        elif kind == "model":
            editor.start_from_model(path)
        else:
            editor.start_from_file(Path(path))
        state.workspace, state.dialog = "label", None
        return True

    def panels(self, ui: Ui, window: Rect) -> Rect:
        theme, px, bottom = ui.theme, ui.px, window.bottom
        context, editor, collection = self.context, self.editor, self.editor.collection
        left, right = round(px(theme.sidebar)), round(window.right - px(theme.inspector))
        if self._painter.pending is None:
            keys.handle_keys(context, editor)
        top = round(px(tool_panels.TOOLS_HEIGHT))
        low = round(bottom - px(tool_panels.EDITOR_HEIGHT))
        with ui.panel("label tools", Rect(0, round(px(theme.switcher)), left, top)):
            tool_panels.tools(ui, context, editor)
        with ui.panel("label class", Rect(0, low, left, bottom)):
            if collection is not None:
                tool_panels.class_editor(ui, context, editor, collection)
        with ui.panel("label classes", Rect(0, top, left, low)):
            if collection is not None:
                tool_panels.class_list(ui, context, collection)
        top = round(px(folder_panels.FOLDER_HEIGHT))
        low = round(bottom - px(folder_panels.ACTIONS_HEIGHT))
        with ui.panel("label folder", Rect(right, 0, window.right, top)):
            folder_panels.folder(ui, context, collection)
        with ui.panel("label meshes", Rect(right, top, window.right, low)):
            if collection is not None:
                moved = editor.entry is not self._listed
                folder_panels.mesh_list(ui, editor, collection, self._thumbnails, scroll=moved)
                self._listed = editor.entry
        with ui.panel("label actions", Rect(right, low, window.right, bottom)):
            if collection is not None:
                folder_panels.actions(ui, context, editor, collection)
        return Rect(left, 0, right, bottom)

    def picture(self, focus: Focus) -> Picture | None:
        editor, own, theme = self.editor, focus.state.labelling, focus.theme
        draft, collection, entry = editor.draft, editor.collection, editor.entry
        if collection is None or entry is None:
            return None
        if draft is None:
            return marks.blank(focus, focus.canvas)
        painted = draft.strokes.painted if self._painter.pending is None else self._painter.pending
        classes, exact = collection.classes, focus.state.show_wireframe
        picture = drawing.draw(draft.surface, draft.labels, painted, classes, theme, exact=exact)
        if editor.doubt is not None and draft.strokes.replaceable and not entry.done:
            drawing.add_doubt(picture, draft.surface, editor.doubt, painted, theme)
        if chosen := collection.classes.get(own.label):
            drawing.add_key(picture, chosen, theme)
        if own.tool == "fill":
            drawing.add_parts(picture, draft.surface, draft.parts(own.parts), theme)
        origin = f"  ·  started from {draft.strokes.origin}" if draft.strokes.origin else ""
        status = folder_panels.status(entry, collection, theme)[0]
        picture.caption = f"{entry.name}  ·  {status}{origin}"
        picture.wireframe = focus.state.show_wireframe
        return picture

    def pointer(self, ui: Ui, focus: Focus, lens: Lens) -> bool:
        if self.editor.draft is None or not self.editor.ready or focus.state.dialog:
            self._painter.end_stroke()
            return False
        return self._painter.pointer(ui, lens, self.editor.draft)

    def hint(self) -> str:
        up = f"{self.context.state.camera.up.upper()} up (U)"
        return f"{_HINTS[self.context.state.labelling.tool]}  ·  {up}  ·  ? for keys"

    def dialog(self, ui: Ui, name: str) -> None:
        if name in DIALOGS:
            DIALOGS[name](ui, self.context, self.editor)


def _is_users(mesh: Path) -> bool:
    """Not a shipped one, nor the passing copy of one from a script, whose labels would be lost."""
    passing = str(mesh).startswith(os.path.join(tempfile.gettempdir(), "get-viewer-"))
    return mesh.is_file() and not passing and not mesh.resolve().is_relative_to(ASSETS.resolve())
