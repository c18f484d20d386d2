"""Errors: shifted borders, stray islands and wrong parts, on a mesh and over a data set."""

from viewer.shell.context import Context
from viewer.tasks import display
from viewer.widgets import Ui
from viewer.widgets.charts import progress_bar
from viewer.workspaces.debug import kinds, surface
from viewer.workspaces.debug.base import Tool, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import Survey
from viewer.workspaces.debug.tools.find import data_controls
from viewer.workspaces.debug.visit import land

LISTED = 5
_AREA = "Of the labelled area. Accuracy counts vertices or faces, so it differs a little."


def _title(shares: dict[str, float]) -> str:
    wrong = sum(shares.values())
    return f"{kinds.percent(wrong).capitalize()} of the area is wrong"


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    scene, theme = focus.scene, ui.theme
    if (found := kinds.of_mesh(focus)) is None:
        ui.text("Kinds of errors", size=theme.title)
        if not display(focus).has_error_kinds:
            ui.text("Only a segmenter's errors have kinds.")
        elif scene.truth is None:
            ui.text("This mesh has no labels. Open a label file, or a data set on the left.")
        else:
            waiting(ui, focus, "kinds")
        return
    ui.text(_title(found.shares), size=theme.title, tip=_AREA)
    outlined = kinds.chosen(focus, found.shares)
    for kind, share in found.shares.items():
        ui.reserve(1, ui.px(6))
        clicked = kinds.share_row(ui, "kind", kind, found.shares, kind == outlined)
        ui.note(kinds.MEANINGS[kind])
        if not share:
            continue
        ui.text(found.remedies[kind])
        width, tip = ui.columns(2), "Select a vertex in sight on the largest patch"
        clicked |= ui.button(f"largest:{kind}", "Show the largest", f"{tip}.", width)
        ui.same_line()
        tip += ", and see how the training meshes are labelled at places like it."
        search = ui.button(f"similar:{kind}", "Similar places", tip, width)
        if clicked or search:
            land(context, found.largest[kind])
            focus.state.debug.surface, focus.state.debug.kind = "errors", kind
        if search:
            focus.state.debug.tool, focus.state.debug.similar_label = "similar", None
    if focus.state.vertex is not None:
        ui.heading(f"Vertex {focus.vertex}")
        surface.verdict_facts(ui, focus)


def _survey(focus: DebugFocus) -> Survey | None:
    survey = focus.data.survey
    return survey if survey and survey.kinds else None


def over_the_data(ui: Ui, context: Context, focus: DebugFocus) -> None:
    if (survey := _survey(focus)) is None:
        ui.text("Over a data set")
        if "survey" in focus.session.worker.channels and focus.data.survey is None:
            ui.note("Scoring…")
        elif display(focus).has_error_kinds:
            ui.note("Open one on the left, to see which kind of error matters most.")
        return
    meshes = f"{survey.done} {survey.split} mesh{'es' * (survey.done > 1)}"
    ui.text(ui.shorten(f"Over {meshes} of {survey.name}", ui.width), tip="The mean of the meshes.")
    ui.fact("Wrong", f"{kinds.percent(sum(survey.kinds.values()))} of the area", _AREA)
    for kind in survey.kinds:
        if kinds.share_row(
            ui, "data kind", kind, survey.kinds, kind == kinds.chosen(focus, survey.kinds)
        ):
            focus.state.debug.kind = kind
    if survey.done < survey.total:
        progress_bar(ui, survey.done / survey.total)


def worst_meshes(ui: Ui, context: Context, focus: DebugFocus) -> None:
    if (survey := _survey(focus)) is None:
        return
    kind = kinds.chosen(focus, survey.kinds)
    rows = sorted((x for x in survey.rows if x.kinds[kind]), key=lambda x: -x.kinds[kind])
    ui.text(f"Meshes with the most {kind}" if rows else f"No mesh has {kind}")
    for row in rows[:LISTED]:
        name, share = ui.shorten(row.name, ui.width - ui.px(100)), kinds.percent(row.kinds[kind])
        if ui.entry(f"mesh:{row.name}", name, share, "Open it.", focus.data.is_chosen(row)):
            focus.data.open_mesh(row)


TOOL = Tool(
    "Kinds of errors",
    "Shifted borders, stray islands and wrong parts, each with its remedy.",
    kinds.picture,
    data_controls,
    inspect,
    strips=(over_the_data, worst_meshes),
    by_vertex=True,
)
