"""Find: the worst mesh of a data set, its wrong regions and its most wrong vertex."""

from typing import TYPE_CHECKING

from scipy.special import softmax

from viewer.debug import surface
from viewer.debug.base import Tool, ask, at_selection, class_shares, path_row, progress_bar
from viewer.debug.confusion import Cell, confusion_matrix
from viewer.debug.plots import visible
from viewer.debug.results import Mistakes, Row, Survey
from viewer.focus import Focus
from viewer.layout import Rect
from viewer.picture import Picture
from viewer.widgets import Ui

if TYPE_CHECKING:
    from viewer.app import App


def _cell(focus: Focus) -> Cell | None:
    cell, count = focus.state.debug.cell, len(focus.scene.model.class_names)
    return (cell[0], cell[1]) if cell and min(cell) >= 0 and max(cell) < count else None


def _mistakes(focus: Focus) -> Mistakes | None:
    if (answer := focus.session.desk.answer(focus.scene)) is None:
        return None
    return ask(focus, "mistakes", "Finding mistakes", "verdicts:mistakes", answer, _cell(focus))


def _cell_name(focus: Focus, cell: Cell) -> str:
    true, predicted = (focus.scene.model.class_names[index] for index in cell)
    return f"{true} taken for {predicted}"


def picture(focus: Focus) -> Picture:
    result = surface.answer(focus, focus.scene.logits)
    if not focus.scene.model.classifier and (cell := _cell(focus)) and (found := _mistakes(focus)):
        # Magenta would be too like the red of the errors.
        colour = (
            focus.theme.accent if focus.state.debug.surface == "errors" else focus.theme.flipped
        )
        in_cell = found.in_cell[focus.canvas.file_vertex]
        surface.paint(result, in_cell, _cell_name(focus, cell), colour)
    return result


def controls(ui: Ui, app: "App", focus: Focus) -> None:
    debug, desk = focus.state.debug, focus.session.desk
    ui.heading(
        "Data", "A folder or an archive, as get-core evaluate takes. Dropping one works too."
    )
    if path := path_row(ui, app, "data", "A folder or an archive", folder=True):
        desk.open_data(path)
    if debug.data_path is None:
        if ui.button("data:bodies", "Use the built-in bodies", "A small labelled set of humans."):
            desk.open_data("bodies")
    elif survey := desk.survey:
        splits = {
            name: (f"{name}  {size}", f"Score the {size} meshes of this split.")
            for name, size in survey.sizes.items()
        }
        if (split := ui.choice("split", splits, survey.split)) != survey.split:
            debug.split, debug.scoring = split, True
    surface.answer_choice(ui, focus)


def inspect(ui: Ui, app: "App", focus: Focus) -> None:
    debug, survey, theme = focus.state.debug, focus.session.desk.survey, ui.theme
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
    if survey:
        right, tip = survey.confusion.trace() / survey.confusion.sum(), "Over the meshes scored."
        ui.fact("Accuracy", f"{right:.1%} of {survey.elements}", tip)
        debug.cell = confusion_matrix(ui, survey, focus.scene.model.class_names, _cell(focus))


def listing(ui: Ui, app: "App", focus: Focus) -> None:
    if (survey := focus.session.desk.survey) is None:
        return
    rows, cell = survey.rows, _cell(focus)
    if cell is None:
        ui.heading("Meshes, worst first", "Those whose labels look swapped come before the rest.")
    else:
        rows = sorted((x for x in rows if cell in x.cells), key=lambda x: -x.cells[cell])
        label = ui.shorten(_cell_name(focus, cell), ui.width - ui.px(110))
        if ui.button("all meshes", f"{label}: show all", "Let go of this cell.", chosen=True):
            focus.state.debug.cell = None
        ui.note(f"The meshes with the most such {survey.elements}" if rows else "No mesh has any.")
    for row in rows:
        if visible(ui, ui.px(23)) and _row(ui, focus, survey, row, cell):
            focus.session.open("mesh", row.path)


def _row(ui: Ui, focus: Focus, survey: Survey, row: Row, cell: Cell | None) -> bool:
    theme, px, names = ui.theme, ui.px, focus.scene.model.class_names
    value, tip = (
        f"{row.accuracy:.1%}",
        f"{row.name}: {row.accuracy:.1%} of {survey.elements} right.",
    )
    if focus.scene.model.classifier:
        true, predicted = next(iter(row.cells))
        value = "right" if true == predicted else f"as {names[predicted]}"
        tip = f"{row.name}: {names[true]} taken for {names[predicted]}."
    elif cell is not None:
        value = f"{row.cells[cell]:,}"
    if row.swapped:
        tip += f" Its labels {' and '.join(names[x] for x in row.swapped)} look swapped."
    rect, clicked = ui.area(f"mesh:{row.name}", height=px(23), tip=tip)
    ui.box(rect, theme.chosen if row.path == focus.state.mesh else theme.well)
    if row.accuracy < 1:
        wrong = Rect(*rect.at(0, 0.9), *rect.at(1 - row.accuracy, 1))
        ui.box(wrong, theme.bad, square=True)
    inner, value = rect.inset(px(8), 0, px(8), px(1)), ui.shorten(value, rect.width / 2)
    value = f"swapped?  {value}" if row.swapped else value
    ui.write(inner.at(1, 0.5), value, theme.caution if row.swapped else None, anchor=(1, 0.5))
    ui.write(inner.at(0, 0.5), ui.shorten(row.name, inner.width - ui.measure(value)[0] - px(10)))
    return clicked


def this_mesh(ui: Ui, app: "App", focus: Focus) -> None:
    scene, theme, desk = focus.scene, ui.theme, focus.session.desk
    ui.text(ui.shorten(scene.name, ui.width))
    if desk.answer(scene) is None:
        ui.note("This mesh has no labels. Choose one from a data set, or open a label file.")
        return
    if scene.truth:
        tip = (
            "The share that the model labels rightly. The red line under a listed mesh is the rest."
        )
        ui.fact("Accuracy", f"{scene.truth.accuracy:.1%} of {scene.truth.on}", tip)
    if (row := desk.row(scene)) and row.swapped:
        first, second = (scene.model.class_names[index] for index in row.swapped)
        tip = "Each is most often predicted as the other on this mesh, and not on the others."
        text = f"The labels {first} and {second} look swapped in this mesh's file."
        ui.text(text, theme.caution, theme.small, tip=tip)
    if (found := _mistakes(focus)) is None:
        return
    tip = "Select the wrong vertex with the highest probability for its predicted class."
    if found.worst is None:
        ui.text("No vertex is wrong.", theme.good)
    elif ui.button("worst vertex", "Jump to the most wrong vertex", tip, primary=True):
        app.select(found.worst)
        app.fly_to_selection()


def this_vertex(ui: Ui, app: "App", focus: Focus) -> None:
    scene, chances = focus.scene, softmax(at_selection(focus, focus.scene.logits))
    vertex, asked = scene.vertex_of(focus.sample), focus.state.vertex
    snapped = "" if asked in (None, vertex) else f", the sample nearest to {asked}"
    title = "The whole mesh" if scene.model.classifier else f"Vertex {vertex}{snapped}"
    ui.text(ui.shorten(title, ui.width))
    surface.true_class_fact(ui, focus, int(chances.argmax()))
    class_shares(ui, "class", scene.model.class_names, chances, 4, "The model's probability.")


TOOL = Tool(
    "Find",
    "The worst mesh of a data set, and where it is wrong.",
    picture,
    controls,
    inspect,
    strips=(this_mesh, this_vertex),
    listing=listing,
)
