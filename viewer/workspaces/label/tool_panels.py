"""The panels on the left: the tools and the classes."""

from viewer.shell.context import Context
from viewer.state.label import BRUSH_SIZES, LabelTool
from viewer.theme import rgb
from viewer.widgets import Ui, imgui
from viewer.workspaces.label.classes import COLOURS, Class
from viewer.workspaces.label.collection import Collection
from viewer.workspaces.label.editor import Editor
from viewer.workspaces.label.rows import row

TOOLS: dict[LabelTool, tuple[str, str]] = {
    "click": ("Click", "Paint a dot. One in the middle of each part is often enough (C)."),
    "brush": ("Brush", "Paint by dragging, on the side that you see (B)."),
    "fill": ("Fill", "Paint a whole automatic part (F)."),
    "erase": ("Erase", "Take paint away by dragging, so that the place follows again (E)."),
}
TOOLS_HEIGHT, EDITOR_HEIGHT = 257, 156
_SWATCHES = 11


def tools(ui: Ui, context: Context, editor: Editor) -> None:
    own = context.state.labelling
    if editor.collection is None:
        ui.text("Label a few meshes, and teach a model to do the rest.")
        if ui.button("choose folder", "Open a folder…", "Or drop one here (O).", primary=True):
            context.state.dialog = "label folder"
        return
    ui.heading("Tool")
    own.tool = ui.choice("tool", TOOLS, own.tool)
    _setting(ui, context, editor)
    draft, width = editor.draft if editor.ready else None, ui.columns(2)
    undos, redos = (len(draft.undos), len(draft.redos)) if draft else (0, 0)
    undo = ui.button("undo", "Undo", "Take back the last step (Ctrl+Z).", width, quiet=not undos)
    ui.same_line()
    redo = ui.button("redo", "Redo", "Do it again (Ctrl+Y).", width, quiet=not redos)
    if draft is not None and (undo or redo):
        with editor.acting():
            (editor.undo if undo else editor.redo)()
    ui.heading("Classes")
    _new_class(ui, context, editor, editor.collection)


def _setting(ui: Ui, context: Context, editor: Editor) -> None:
    own = context.state.labelling
    if own.tool in ("brush", "erase"):
        tip = "The radius on screen ([ and ]). Zoom in for finer work."
        size = ui.slider("size", "Size", f"{own.size:.0f}", own.size, BRUSH_SIZES, 1, tip)
        own.size = size or own.size
    elif own.tool == "fill" and editor.draft is not None:
        count = editor.draft.part_count(own.parts)
        most = min(editor.draft.surface.hierarchy.most, 64)
        tip = "Fewer and larger automatic parts, or more and smaller ones ([ and ])."
        if moved := ui.slider("parts", "Parts", str(count), count, (1, max(most, count)), 1, tip):
            own.parts = round(moved)
    else:
        place = ui.reserve(ui.width, ui.px(ui.theme.row + 3))
        ui.write(place.at(0, 0.5), "Click once inside each part.", ui.theme.muted, ui.theme.small)


def _new_class(ui: Ui, context: Context, editor: Editor, collection: Collection) -> None:
    """The field keeps the keyboard, so that several names can be typed in a row."""
    drafts, width = context.drafts, ui.width - ui.px(60 + ui.theme.gap)
    again = drafts.pop("another class", None) is not None
    text = drafts.get("new class", "")
    entered, drafts["new class"] = ui.field("new class", "New class", text, width, focus=again)
    ui.same_line()
    if ui.button("add class", "Add", "Or press Enter.") or (entered and text.strip()):
        with editor.acting():
            context.state.labelling.label = collection.add(drafts["new class"]).label
            drafts["new class"] = drafts["another class"] = ""


def class_list(ui: Ui, context: Context, collection: Collection) -> None:
    own = context.state.labelling
    if not collection.classes.members:
        ui.note("Type the name of each class, such as head or leg, and press Enter after each.")
    for place, member in enumerate(collection.classes.members, 1):
        key, chosen = f"key {place}" if place < 10 else "", member.label == own.label
        tip = f"{member.name}\nIt is number {member.label} in label files."
        if row(ui, f"class:{member.label}", member.name, key, tip, member.colour, chosen=chosen):
            own.label = member.label


def class_editor(ui: Ui, context: Context, editor: Editor, collection: Collection) -> None:
    if (member := collection.classes.get(context.state.labelling.label)) is None:
        return
    ui.heading("Name and colour")
    name, code = f"name of {member.label}", f"colour of {member.label}"
    if (text := _edited(ui, context, name, member.name)) is not None:
        with editor.acting():
            collection.rename(member, text)
    picked = _swatches(ui, member)
    picked = _edited(ui, context, code, f"#{member.code}", ui.columns(2)) or picked
    if picked is not None:
        with editor.acting():
            collection.recolour(member, picked)
    ui.same_line()
    if ui.button("remove class", "Remove", "Only a class that no mesh uses can be removed."):
        with editor.acting():
            collection.remove(member)


def _swatches(ui: Ui, member: Class) -> str | None:
    width, picked = ui.columns(_SWATCHES), None
    for place, code in enumerate(COLOURS[:_SWATCHES]):
        if place:
            ui.same_line()
        rect, clicked = ui.area(f"swatch:{code}", width, ui.px(21), f"#{code}")
        if code == member.code:
            ui.box(rect.inset(*[-ui.px(2)] * 4), ui.theme.text)
        ui.box(rect, rgb(code))
        picked = code if clicked else picked
    return picked


def _edited(
    ui: Ui, context: Context, name: str, value: str, width: float | None = None
) -> str | None:
    """A field that shows a value. Returns the new one, once the field is left."""
    _, text = ui.field(name, "", context.drafts.pop(name, value), width)
    if imgui.IsItemActive():
        context.drafts[name] = text
        return None
    return None if text == value else text
