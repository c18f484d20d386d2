"""The workspace for labelling: tools and classes on the left, the folder on the right."""

import os
import tempfile
from pathlib import Path

from get_core._support.errors import InputError
from get_core._support.shipped import ASSETS
from viewer.scene import Focus, Lens, Picture, marks
from viewer.shell.catalogue import kind_of
from viewer.shell.context import Context
from viewer.shell.workspace import Workspace
from viewer.state import State
from viewer.state.label import BRUSH_SIZES
from viewer.widgets import Rect, Ui
from viewer.workspaces.label import drawing, keys, shelf, toolbox
from viewer.workspaces.label.collection import Member
from viewer.workspaces.label.desk import Desk
from viewer.workspaces.label.dialogs import DIALOGS
from viewer.workspaces.label.hand import Hand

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
        self.desk = Desk(context.session)
        self._hand = Hand(context, self.desk)
        self._before: tuple[str, str] | None = None
        """The mesh and the model that were open on entering. None while it is not current."""
        self._listed: Member | None = None

    def update(self) -> None:
        own = self.context.state.labelling
        if self._before is None:
            self._enter()
        self.desk.update()
        classes = self.desk.collection.classes if self.desk.collection else None
        if classes and classes.members and classes.get(own.label) is None:
            own.label = classes.members[0].label

    def _enter(self) -> None:
        """A mesh of the user's own that is on screen is the one to label."""
        state, collection = self.context.state, self.desk.collection
        self._before, mesh = (state.mesh, state.model), Path(os.path.abspath(state.mesh))
        session, state.shuffling = self.context.session, False
        if session.scene is not None and session.scene.model.task == "segmentation":
            self.desk.earlier_model = None if state.model in session.supplied else state.model
        if self.desk.opening:
            return
        if collection is not None and (member := collection.member_at(mesh)):
            self.desk.go(member)
        elif _is_users(mesh) and self.desk.teaching is None:
            self.desk.open(str(mesh))
        elif collection is not None:
            self.desk.go(collection.next_to_do() or collection.members[0])
        else:
            state.dialog = "label folder"

    def leave(self) -> None:
        self._hand.lift()
        state, before, self._before = self.context.state, self._before, None
        if before is not None and (state.mesh, state.model) == (before[0], "parts"):
            state.model = before[1]
        if state.dialog in DIALOGS:
            state.dialog = None

    def drop(self, path: str) -> bool:
        state, desk, scene = self.context.state, self.desk, self.context.session.scene
        here, kind = state.workspace == "label", kind_of(path)
        if os.path.isfile(os.path.join(path, "run.json")):
            return False
        if os.path.isdir(path):
            # Imported here, as the readers would add to the start-up time.
            from viewer.workspaces.label.listing import awaits_labels

            if not here and ((scene and scene.model.targets) or not awaits_labels(path)):
                return False
            desk.open(path)
        elif not here or kind == "data":
            return False
        elif kind == "mesh":
            desk.open(path)
        elif not desk.ready:
            self.context.session.fail(f"Open a mesh before you start from {Path(path).name}.")
        elif kind == "model":
            desk.start_from_model(path)
        else:
            desk.start_from_file(Path(path))
        state.workspace, state.dialog = "label", None
        return True

    def panels(self, ui: Ui, window: Rect) -> Rect:
        theme, px, bottom = ui.theme, ui.px, window.bottom
        context, desk, collection = self.context, self.desk, self.desk.collection
        left, right = round(px(theme.sidebar)), round(window.right - px(theme.inspector))
        if self._hand.wet is None:
            keys.handle_keys(context, desk)
        top, low = round(px(toolbox.TOOLS_HEIGHT)), round(bottom - px(toolbox.EDITOR_HEIGHT))
        with ui.panel("label tools", Rect(0, round(px(theme.switcher)), left, top)):
            toolbox.tools(ui, context, desk)
        with ui.panel("label class", Rect(0, low, left, bottom)):
            if collection is not None:
                toolbox.class_editor(ui, context, desk, collection)
        with ui.panel("label classes", Rect(0, top, left, low)):
            if collection is not None:
                toolbox.class_list(ui, context, collection)
        top, low = round(px(shelf.FOLDER_HEIGHT)), round(bottom - px(shelf.ACTIONS_HEIGHT))
        with ui.panel("label folder", Rect(right, 0, window.right, top)):
            shelf.folder(ui, context, collection)
        with ui.panel("label meshes", Rect(right, top, window.right, low)):
            if collection is not None:
                shelf.mesh_list(ui, desk, collection, scroll=desk.member is not self._listed)
                self._listed = desk.member
        with ui.panel("label actions", Rect(right, low, window.right, bottom)):
            if collection is not None:
                shelf.actions(ui, context, desk, collection)
        return Rect(left, 0, right, bottom)

    def picture(self, focus: Focus) -> Picture | None:
        desk, own, theme = self.desk, focus.state.labelling, focus.theme
        draft, collection, member = desk.draft, desk.collection, desk.member
        if collection is None or member is None:
            return None
        if draft is None:
            return marks.blank(focus, focus.canvas)
        painted = draft.strokes.painted if self._hand.wet is None else self._hand.wet
        picture = drawing.draw(draft.sheet, draft.labels, painted, collection.classes, theme)
        if chosen := collection.classes.get(own.label):
            drawing.add_key(picture, chosen, theme)
        if own.tool == "fill":
            drawing.add_parts(picture, draft.sheet, draft.parts(own.parts), theme)
        origin = f"  ·  started from {draft.strokes.origin}" if draft.strokes.origin else ""
        picture.caption = f"{member.name}  ·  {shelf.status(member, collection, theme)[0]}{origin}"
        picture.wireframe = focus.state.show_wireframe
        return picture

    def pointer(self, ui: Ui, focus: Focus, lens: Lens) -> bool:
        if self.desk.draft is None or not self.desk.ready or focus.state.dialog:
            self._hand.lift()
            return False
        return self._hand.pointer(ui, lens, self.desk.draft)

    def hint(self) -> str:
        up = f"{self.context.state.camera.up.upper()} up (U)"
        return (
            f"{_HINTS[self.context.state.labelling.tool]}\nScroll to zoom  ·  {up}  ·  ? for keys"
        )

    def dialog(self, ui: Ui, name: str) -> None:
        if name in DIALOGS:
            DIALOGS[name](ui, self.context, self.desk)

    @staticmethod
    def check(state: State) -> None:
        own, (low, high) = state.labelling, BRUSH_SIZES
        if not low <= own.size <= high:
            raise InputError(f"labelling.size must be from {low:g} to {high:g}, not {own.size:g}")
        if own.parts is not None and own.parts < 1:
            raise InputError(f"labelling.parts must be 1 or more, not {own.parts}")


def _is_users(mesh: Path) -> bool:
    """Not a shipped one, nor the passing copy of one from a script, whose labels would be lost."""
    passing = str(mesh).startswith(os.path.join(tempfile.gettempdir(), "get-viewer-"))
    return mesh.is_file() and not passing and not mesh.resolve().is_relative_to(ASSETS.resolve())
