"""The panels on the right: the folder's meshes, accepting one, and teaching."""

import time
from functools import partial

import numpy as np

from viewer.shell.context import Context
from viewer.theme import Colour, Theme
from viewer.widgets import Ui, imgui
from viewer.widgets.charts import progress_bar
from viewer.widgets.equation import texture
from viewer.workspaces.label.collection import Collection, MeshEntry
from viewer.workspaces.label.dialogs import accept
from viewer.workspaces.label.editor import Editor
from viewer.workspaces.label.thumbnails import Thumbnails

FOLDER_HEIGHT, ACTIONS_HEIGHT, _ROW = 76, 270, 44


def folder(ui: Ui, context: Context, collection: Collection | None) -> None:
    name = collection.root.name if collection else "No folder"
    title = ui.reserve(
        ui.width - ui.px(96), ui.px(ui.theme.row), str(collection.root) if collection else ""
    )
    ui.write(title.at(0, 0.5), ui.shorten(name, title.width, ui.theme.title), size=ui.theme.title)
    ui.same_line()
    if ui.button("open folder", "Open…", "A folder of meshes (O). Dropping it works too."):
        context.state.dialog = "label folder"
    if collection is not None:
        done = sum(x.done for x in collection.meshes)
        order = "  ·  least certain first" if collection.taught.doubts else ""
        ui.note(f"{done} of {len(collection.meshes)} labelled{order}")


def status(entry: MeshEntry, collection: Collection, theme: Theme) -> tuple[str, str, Colour]:
    """A word, its meaning and its colour."""
    if entry.fault:
        return "cannot be opened", entry.fault, theme.bad
    if entry.edited:
        meaning = "Its strokes are saved, but have not been accepted."
        earlier = " Teaching uses its earlier labels." if entry.labelled else ""
        return "in progress", meaning + earlier, theme.caution
    if entry.outdated:
        meaning = f"It has changed since {entry.target.name} was written, so that is not used."
        return "changed, label again", meaning, theme.caution
    if entry.label_file is not None:
        return "labelled", f"Its labels are in {entry.label_file.name}.", theme.good
    if (doubt := collection.taught.doubts.get(entry.name)) is not None:
        meaning = "The doubt is the chance that the model gives to the classes it did not choose."
        return f"proposed, {doubt:.0%} doubt", meaning, theme.accent_hovered
    if collection.model is not None:
        return "proposed", "The taught model gives it labels to correct.", theme.accent_hovered
    return "unlabelled", "It has no labels yet.", theme.muted


def mesh_list(
    ui: Ui, editor: Editor, collection: Collection, thumbnails: Thumbnails, *, scroll: bool
) -> None:
    theme, px, drawn = ui.theme, ui.px, 0
    for entry in collection.ordered:
        word, meaning, colour = status(entry, collection, theme)
        name, chosen = f"mesh:{entry.name}", entry is editor.entry
        rect, clicked = ui.area(name, height=px(_ROW), tip=f"{entry.name}\n{meaning}")
        if clicked:
            editor.go(entry)
        if not imgui.IsItemVisible():
            del ui.places[name]
        else:
            if chosen or imgui.IsItemHovered():
                ui.box(rect, theme.chosen if chosen else theme.control)
            if (pixels := thumbnails.of(entry.path)) is not None:
                image = texture(
                    f"mesh {drawn}",
                    (entry.path, pixels.tobytes()),
                    partial(np.divide, pixels, np.float32(255)),
                )
                ui.list.AddImage(image, rect[:2], (rect.left + rect.height, rect.bottom))
            inner, drawn = rect.inset(px(_ROW + 8), 0, px(9), 0), drawn + 1
            ui.write(inner.at(0, 0.3), ui.shorten(entry.name, inner.width))
            ui.dot((inner.left + px(5), inner.at(0, 0.73)[1]), px(5), colour)
            ui.write((inner.left + px(16), inner.at(0, 0.73)[1]), word, size=theme.small)
        if chosen and scroll and not imgui.IsItemVisible():
            imgui.SetScrollHereY(0.5)


def actions(ui: Ui, context: Context, editor: Editor, collection: Collection) -> None:
    ui.heading("Start this mesh from")
    width, ready = ui.columns(3), editor.ready
    if ui.button("start:nothing", "Nothing", "Clear it. This can be undone.", width) and ready:
        with editor.acting():
            editor.clear()
    for name, label, what in (("model", "A model…", "a prediction"), ("file", "A file…", "labels")):
        ui.same_line()
        if ui.button(f"start:{name}", label, f"Correct {what}. Your paint stays.", width) and ready:
            context.state.dialog = f"label {name}"
    tip = "Write this mesh's label file, and go on to the next (Enter)."
    if ui.button("accept", "Accept", tip, primary=True) and ready:
        accept(context, editor)
    ui.heading("The other meshes")
    _teaching(ui, context, editor, collection)


def _teaching(ui: Ui, context: Context, editor: Editor, collection: Collection) -> None:
    if (request := editor.teaching) is not None:
        if ui.button("cancel teaching", "Cancel", "Stop teaching. Your labels stay."):
            editor.cancel_teaching()
        share = f"  ·  {request.share:.0%}" if request.share else ""
        ui.text(f"{request.stage or 'Waiting'}{share}  ·  {time.monotonic() - request.began:.0f} s")
        progress_bar(ui, request.share)
        ready = "Early proposals are ready. " * collection.taught.early
        ui.note(f"{ready}You can go on labelling meanwhile.")
        return
    count, taught = sum(x.labelled for x in collection.meshes), collection.taught
    label = "Teach again" if taught.model else "Teach"
    label += f" from {_meshes(count)}" if count else ""
    tip = "Fine-tune the model parts on the labelled meshes. The others then get proposals."
    if ui.button("teach", label, tip, primary=count > 0):
        with editor.acting():
            editor.teach()
    if collection.model is None:
        ui.note("Accept about three meshes, then teach. A model proposes labels for the rest.")
        return
    how = "was stopped before the end" if taught.early else f"learned from {_meshes(taught.meshes)}"
    ui.note(f"{taught.model}\n{how}.", str(collection.model))
    if ui.button("explore model", "Explore this model", "Open it on this mesh.", quiet=True):
        context.state.workspace, context.state.model = "explore", str(collection.model)
        context.state.choose_model = False


def _meshes(count: int) -> str:
    return "1 mesh" if count == 1 else f"{count} meshes"
