"""Find: the worst mesh of a data set, its wrong regions and its most wrong vertex."""

from viewer.scene import Picture
from viewer.shell.context import Context
from viewer.shell.paths import path_button
from viewer.tasks import display
from viewer.widgets import Rect, Ui
from viewer.widgets.charts import class_shares, progress_bar
from viewer.workspaces.debug import remote, surface
from viewer.workspaces.debug.base import Tool
from viewer.workspaces.debug.confusion import Cell, confusion_matrix
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.plots import visible
from viewer.workspaces.debug.results import Mistakes, Row, Survey
from viewer.workspaces.debug.visit import land

_POOLED = "Of all scored meshes together. The kinds of errors go by area, so they differ a little."


def _cell(focus: DebugFocus) -> Cell | None:
    cell, count = focus.state.debug.cell, len(focus.scene.model.class_names)
    return (cell[0], cell[1]) if cell and min(cell) >= 0 and max(cell) < count else None


def _mistakes(focus: DebugFocus) -> Mistakes | None:
    if (answer := focus.data.answer(focus.scene)) is None:
        return None
    return focus.ask("mistakes", "Finding mistakes", remote.verdicts.mistakes, answer, _cell(focus))


def _cell_name(focus: DebugFocus, cell: Cell) -> str:
    true, predicted = (focus.scene.model.class_names[index] for index in cell)
    return f"{true} taken for {predicted}"


def picture(focus: DebugFocus) -> Picture:
    result = surface.answer(focus)
    if not display(focus).whole_mesh and (cell := _cell(focus)) and (found := _mistakes(focus)):
        # Magenta would be too like the red of the errors.
        colour = (
            focus.theme.accent if focus.state.debug.surface == "errors" else focus.theme.flipped
        )
        in_cell = found.in_cell[focus.canvas.file_vertex]
        result.paint(in_cell, _cell_name(focus, cell), colour)
    return result


def data_controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug, data = focus.state.debug, focus.data
    ui.heading("Data")
    path_button(ui, context, "data", "Data set", debug.data_path)
    if debug.data_path is None:
        tip, fits = "A small labelled set of humans.", display(focus).takes_labels
        if fits and ui.button("data:bodies", "Use the built-in bodies", tip):
            data.open_data("bodies")
    elif survey := data.survey:
        splits = {
            name: (f"{name}  {size}", f"Score the {size} meshes of this split.")
            for name, size in survey.sizes.items()
        }
        if (split := ui.choice("split", splits, survey.split)) != survey.split:
            debug.split, debug.scoring = split, True
        if data.stale:
            text = "Its files have changed, so the scores may be out of date."
            ui.text(text, ui.theme.caution, ui.theme.small)
            if ui.button("score again", "Score again", "Read the data afresh.", chosen=True):
                data.open_data(debug.data_path)
    surface.answer_choice(ui, focus)


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug, survey, theme = focus.state.debug, focus.data.survey, ui.theme
    title = f"{survey.name}, {survey.split}" if survey else "Data" if debug.data_path else "No data"
    ui.text(ui.shorten(title, ui.width, theme.title), size=theme.title)
    if debug.data_path is None:
        ui.note("Open a data set on the left, to list its meshes with the worst first.")
        return
    if survey is None or survey.done < survey.total:
        request = focus.session.worker.channels.get("survey")
        if survey:
            ui.note(f"Scored {survey.done} of {survey.total} meshes")
        else:
            ui.note(f"{request.stage or 'Waiting'}…" if request else "Not scored")
        progress_bar(ui, survey.done / survey.total if survey else request.share if request else 0)
        label = "Stop" if debug.scoring else "Go on scoring"
        if ui.button("scoring", label, "What has been scored stays in the list."):
            debug.scoring, debug.open_worst = not debug.scoring, False
    if survey is None:
        return
    if survey.split == "train":
        tip = "If the model learned from them, it scores better here than on new meshes."
        ui.text(
            "These are training meshes, so scores may flatter.", theme.caution, theme.small, tip=tip
        )
    for name, error in survey.errors.items():
        tip = f"{display(focus).words.error_tip} Over the meshes scored, as get-core eval has it."
        ui.fact(ui.shorten(name, 0.7 * ui.width), display(focus).error_text(error), tip)
    if survey.left_out:
        ui.text(f"{survey.left_out}.", theme.caution, theme.small)
    if survey.accuracy is not None:
        ui.fact("Accuracy", f"{survey.accuracy:.1%} of {survey.elements}", _POOLED)
        debug.cell = confusion_matrix(ui, survey, focus.scene.model, _cell(focus))


def listing(ui: Ui, context: Context, focus: DebugFocus) -> None:
    if (survey := focus.data.survey) is None:
        return
    rows, cell = survey.rows, _cell(focus)
    if cell is None:
        ui.heading("Meshes, worst first", display(focus).words.error_tip)
    else:
        rows = sorted((x for x in rows if cell in x.cells), key=lambda x: -x.cells[cell])
        label = ui.shorten(_cell_name(focus, cell), ui.width - ui.px(110))
        if ui.button("all meshes", f"{label}: show all", "Let go of this cell.", chosen=True):
            focus.state.debug.cell = None
        ui.note(f"The meshes with the most such {survey.elements}" if rows else "No mesh has any.")
    for row in rows:
        if visible(ui, ui.px(23)) and _row(ui, focus, survey, row, cell):
            focus.data.open_mesh(row)


def _row(ui: Ui, focus: DebugFocus, survey: Survey, row: Row, cell: Cell | None) -> bool:
    theme, px, names = ui.theme, ui.px, focus.scene.model.class_names
    value = f"{1 - row.error:.1%}"
    tip = f"{row.name}: {value} of {survey.elements} right."
    if not names:
        value = display(focus).error_text(row.error)
        tip = f"{row.name}: an error of {value}."
    elif display(focus).whole_mesh:
        true, predicted = next(iter(row.cells))
        value = "right" if true == predicted else f"as {names[predicted]}"
        tip = f"{row.name}: {names[true]} taken for {names[predicted]}."
    elif cell is not None:
        value = f"{row.cells[cell]:,}"
    if row.swapped:
        tip += f" Its labels {' and '.join(names[x] for x in row.swapped)} look swapped."
    rect, clicked = ui.area(f"mesh:{row.name}", height=px(23), tip=tip)
    ui.box(rect, theme.chosen if focus.data.is_chosen(row) else theme.well)
    if row.error > 0:
        wrong = Rect(*rect.at(0, 0.9), *rect.at(min(row.error, 1), 1))
        ui.box(wrong, theme.bad, square=True)
    inner, value = rect.inset(px(8), 0, px(8), px(1)), ui.shorten(value, rect.width / 2)
    value = f"swapped?  {value}" if row.swapped else value
    ui.write(inner.at(1, 0.5), value, theme.caution if row.swapped else None, anchor=(1, 0.5))
    ui.write(inner.at(0, 0.5), ui.shorten(row.name, inner.width - ui.measure(value)[0] - px(10)))
    return clicked


def this_mesh(ui: Ui, context: Context, focus: DebugFocus) -> None:
    scene, theme, data = focus.scene, ui.theme, focus.data
    ui.text(ui.shorten(scene.name, ui.width))
    if data.answer(scene) is None:
        ui.note(scene.values.remark or display(focus).words.no_truth)
        return
    surface.score_fact(ui, focus)
    if scene.values.remark:
        ui.text(scene.values.remark, theme.caution, theme.small)
    if scene.model.targets and not scene.values.truth.surface:
        return
    if (row := data.row(scene)) and row.swapped:
        first, second = (scene.model.class_names[index] for index in row.swapped)
        tip = "Each is nearly always predicted as the other on this mesh, and not on the others."
        text = f"The labels {first} and {second} look swapped in this mesh's file."
        ui.text(text, theme.caution, theme.small, tip=tip)
    if (found := _mistakes(focus)) is None:
        return
    tip = display(focus).words.worst_tip
    if found.worst is None:
        ui.text("No vertex is wrong.", theme.good)
    elif ui.button("worst vertex", "Jump to the most wrong vertex", tip, primary=True):
        land(context, found.worst)
    if found.worst is not None and display(focus).has_error_kinds:
        tip = "Split the errors into kinds, each with its remedy."
        if ui.button("why", "Why is it wrong?", tip):
            focus.state.debug.tool = "errors"


def this_vertex(ui: Ui, context: Context, focus: DebugFocus) -> None:
    scene = focus.scene
    vertex, asked = focus.vertex, focus.state.vertex
    snapped = "" if asked in (None, vertex) else f", the sample nearest to {asked}"
    title = "The whole mesh" if display(focus).whole_mesh else f"Vertex {vertex}{snapped}"
    ui.text(ui.shorten(title, ui.width))
    if scene.model.targets:
        surface.values_here(ui, focus, scene.values.predicted, by_vertex=True)
        surface.values_here(ui, focus, scene.values.truth, "true ", by_vertex=True)
        return
    if scene.hierarchy:
        display(focus).summary(ui, focus, 2)
        return
    chances = surface.vertex_chances(focus)
    surface.true_class_fact(ui, focus, int(chances.argmax()), vertex)
    class_shares(ui, "class", scene.model.class_names, chances, 4, "The model's probability.")


TOOL = Tool(
    "Worst meshes",
    "The worst mesh of a data set, and where it is wrong.",
    picture,
    data_controls,
    inspect,
    strips=(this_mesh, this_vertex),
    listing=listing,
    by_vertex=True,
)
