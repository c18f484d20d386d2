"""The overview of all heads, which covers the window while it is open."""

from pathlib import Path
from typing import cast

from get_core._support.shipped import ASSETS
from viewer.results.heads import HeadRow, Overview
from viewer.scene import Focus
from viewer.shell.views.heads.gallery import gallery
from viewer.shell.views.heads.pictures import mean_disc, parts_table, ratio_bar
from viewer.shell.views.heads.surveys import Surveys
from viewer.shell.views.heads.table import layer_number, table
from viewer.state.debug import Split
from viewer.state.heads import Scope
from viewer.widgets import Rect, Ui, imgui
from viewer.widgets.charts import progress_bar

CAVEAT = (
    "That is how much these trained weights lean on attention. It does not show that attention "
    "is needed: a model trained without it may do as well."
)
_ACCURACY = (
    "Over many meshes this is the mean of their scores, while Debug counts them all together."
)
_SIDE, _BUTTON, _MOST_NOTES = 370, 92, 3
_SCOPES: dict[Scope, tuple[str, str]] = {
    "point": ("This point", "A picture for each head, of where it looks from the selected vertex."),
    "mesh": ("This mesh", "Every figure is a mean over the open mesh."),
    "data": ("Many meshes", "Every figure is a mean over a data set, or any folder of meshes."),
}


def overview(ui: Ui, focus: Focus, surveys: Surveys) -> None:
    theme, heads = ui.theme, focus.state.heads
    window = Rect(0, 0, *imgui.GetIO().DisplaySize)
    imgui.GetStyle().DisplaySafeAreaPadding = 0, 0  # Or no floating panel may fill the window.
    with ui.panel("overview", window, floating=True):
        _title(ui, focus)
        if heads.over == "data":
            _data_row(ui, focus, surveys)
        _status(ui, focus, surveys)
        found = surveys.mesh
        if heads.over == "data":
            found = surveys.data.overview if surveys.data else None
        height = window.bottom - imgui.GetCursorScreenPos()[1] - ui.px(theme.padding - 3)
        if heads.over == "point":
            with ui.region("gallery", 0, height):
                gallery(ui, focus, found)
        elif found is None:
            ui.reserve(ui.width, height)
        else:
            _body(ui, focus, surveys, found, height)
    if imgui.IsKeyPressed(imgui.ImGuiKey_Escape, False):
        heads.overview = False


def _title(ui: Ui, focus: Focus) -> None:
    theme, px, heads = ui.theme, ui.px, focus.state.heads
    place = ui.reserve(
        ui.width - px(len(_SCOPES) * (140 + theme.gap) + _BUTTON + theme.gap), px(theme.row)
    )
    ui.write(place.at(0, 0.5), "What does each head do?", size=theme.title)
    for scope, (label, tip) in _SCOPES.items():
        ui.same_line()
        if ui.button(f"over:{scope}", label, tip, px(140), chosen=scope == heads.over):
            heads.over, heads.surveying = scope, True
    ui.same_line()
    if ui.button("close overview", "Close", "Back to the surface (Esc).", quiet=True):
        heads.overview = False


def _data_row(ui: Ui, focus: Focus, surveys: Surveys) -> None:
    path = focus.state.heads.data_path or _suggestion(focus)
    label = ui.shorten(f"Survey {path}", ui.px(560))
    if ui.button("survey", label, "Read it afresh.", ui.px(580), chosen=True):
        surveys.open_data(focus.state, path)
    ui.same_line()
    if ui.button("open heads data", "Other meshes…", "Any folder, or a data set.", ui.px(160)):
        focus.state.dialog = "heads data"


def _suggestion(focus: Focus) -> str:
    """The data that is open anywhere, or else the open mesh's folder."""
    state, mesh = focus.state, focus.scene.source.stamps[0][0]
    folder = "bodies" if mesh.is_relative_to(ASSETS) else str(Path(mesh).resolve().parent)
    return state.debug.data_path or folder


def _status(ui: Ui, focus: Focus, surveys: Surveys) -> None:
    """What is surveyed and how far that has come, with the splits and the button that stops it."""
    theme, px, heads = ui.theme, ui.px, focus.state.heads
    data = surveys.data if heads.over == "data" else None
    splits = data.sizes if data and len(data.sizes) > 1 else {}
    room = ui.width - px(_BUTTON + theme.gap + len(splits) * (110 + theme.gap))
    text = _progress_in_words(focus, surveys)
    place = ui.reserve(room, px(theme.row), text)
    colour = theme.bad if heads.over == "data" and surveys.fault else theme.muted
    ui.write(place.at(0, 0.5), ui.shorten(text, room), colour)
    for name, size in splits.items():
        ui.same_line()
        chosen, tip = data is not None and name == data.split, f"Survey the meshes of {name}."
        if ui.button(f"heads split:{name}", f"{name} ({size})", tip, px(110), chosen=chosen):
            heads.split, heads.surveying = heads.split if chosen else cast(Split, name), True
    if heads.over != "point" and (surveys.running is not None or not heads.surveying):
        ui.same_line()
        label = "Stop" if heads.surveying else "Go on"
        if ui.button("stop survey", label, "What has been measured stays on screen."):
            heads.surveying = not heads.surveying
    if surveys.running is None:
        ui.reserve(ui.width, px(6))
    else:
        progress_bar(ui, max(surveys.running.share, data.done / data.total if data else 0))


def _progress_in_words(focus: Focus, surveys: Surveys) -> str:
    heads, scene, data = focus.state.heads, focus.scene, surveys.data
    if heads.over == "point":
        return (
            f"Where each head looks from the dot, vertex {scene.vertex_of(focus.sample)}, "
            "and what it does over the whole mesh. Click opens a head; Shift-click moves the dot."
        )
    if heads.over == "mesh":
        text = f"The model {scene.model.name} on {scene.name}."
    elif data is not None:
        text = f"The model {scene.model.name} on {data.name}: {data.done} of {data.total} meshes."
    elif heads.data_path:
        text = f"The model {scene.model.name} on {Path(heads.data_path).name}."
    else:
        return surveys.fault or "Nothing has been surveyed yet."
    if (request := surveys.running) is not None:
        return f"{text} {request.stage or request.title}…"
    if heads.over == "mesh" and surveys.mesh is None:
        return f"{text} Surveying the heads…"
    return f"{text} Click a head to see it on the surface."


def _body(ui: Ui, focus: Focus, surveys: Surveys, found: Overview, height: float) -> None:
    with ui.region("table", ui.width - ui.px(_SIDE), height):
        if (pointed := table(ui, focus, found)) is not None:
            surveys.pointed = pointed.layer, pointed.head
    imgui.SameLine(0, ui.px(ui.theme.padding))
    rows = {(row.layer, row.head): row for row in found.rows}
    selected = focus.scene.layers[focus.layer].name, focus.head
    with ui.region("side", 0, height):
        alone = "on this mesh" if focus.state.heads.over == "mesh" else "on one mesh"
        where = f"over {found.meshes} meshes" if found.meshes > 1 else alone
        ui.heading(f"What attention is worth {where}")
        ui.text(found.sentence, tip=_ACCURACY if found.judged else "")
        ui.note(CAVEAT)
        for note in found.notes[:_MOST_NOTES]:
            ui.short_note(note, ui.px(52))
        if rest := found.notes[_MOST_NOTES:]:
            ui.note(f"And {len(rest)} more passed over.", "\n".join(rest[:20]))
        if row := rows.get(surveys.pointed or selected) or rows.get(selected):
            _detail(ui, focus, row)


def _detail(ui: Ui, focus: Focus, row: HeadRow) -> None:
    """Of the head that the pointer was last on."""
    theme, px = ui.theme, ui.px
    path = ui.shorten(row.layer, ui.width - px(140), theme.small)
    ui.heading(f"Layer {layer_number(focus, row)} ({path}), head {row.head}", row.layer)
    rect = ui.reserve(ui.width, px(124))
    mean_disc(ui, row, (rect.left + px(61), rect.centre[1]), px(60))
    beside = rect.inset(px(138), 0, px(2), 0)
    text = "The mean of all vertices' discs, each turned so that its preferred side is up."
    ui.write(beside.at(0, 0), text, theme.muted, theme.small, anchor=(0, 0), wrap=beside.width)
    ratio_bar(ui, beside._replace(top=beside.bottom - px(34)))
    if row.parts.size:
        ui.heading("Which part looks at which", "The parts are those that the model predicts.")
        ui.note("Numbers: per cent of the row's weight. Colours: its ratio to uniform, as above.")
        parts_table(ui, row, focus.scene.model.class_names, max(ui.height - px(4), px(120)))
