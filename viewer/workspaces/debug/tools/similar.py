"""Similar: the places in the training meshes that are most like the selection, and their labels."""

import numpy as np

from viewer.shell.context import Context
from viewer.shell.paths import path_button
from viewer.state import UPRIGHT
from viewer.tasks import display
from viewer.theme import Colour
from viewer.widgets import Rect, Ui, as_colour, imgui, palette
from viewer.widgets.equation import texture
from viewer.worker import Request
from viewer.workspaces.debug import remote, surface
from viewer.workspaces.debug.base import Tool, progress, vertex_head
from viewer.workspaces.debug.data import SEARCH, DebugFocus
from viewer.workspaces.debug.results import Likeness, Similar
from viewer.workspaces.debug.visit import Question, Visit

COLUMNS = 6
MOST_LABELS = 6
_SIMILARITY = (
    "The cosine between the model's invariant features at the two places: 1 if it cannot tell "
    "them apart, and about 0 if they are unrelated."
)
_WRONG_LABEL = (
    "A model answers as it was taught at similar places. If one of those below has a wrong label, "
    "mend it and train again."
)
_NONE_ALIKE = "If no place below looks like this one, the meshes lack such shapes."


def _question(focus: DebugFocus) -> Question:
    """On a visit it stays what it was, so that one place after another can be opened."""
    if (visit := focus.data.visit) is not None:
        return visit.question
    scene = focus.scene
    return Question(scene.source, scene.name, focus.sample, focus.vertex)


def _search(focus: DebugFocus) -> Request[Similar] | None:
    if (data := focus.data.training_data(focus.scene)) is None:
        return None
    worker, asked, state = focus.data.searcher, _question(focus), focus.state
    up = UPRIGHT[state.camera.up][1].tolist()
    arguments = asked.source, data, asked.sample, state.debug.similar_label, up
    if (last := worker.channels.get(SEARCH)) and last.call[1] != arguments:
        focus.data.stop_searching()  # Or the new one would wait for it, and show no progress.
    return worker.request(SEARCH, "Looking for similar places", remote.similar.places, *arguments)


def _colour(found: Similar, label: str) -> Colour:
    return as_colour(palette(len(found.class_names))[found.class_names.index(label)])


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    data = focus.data.training_data(focus.scene)
    ui.heading("Training meshes", "Open them again after you have mended a label file.")
    path_button(ui, context, "training", "Data set", data[0] if data else None)
    tip, offered = "A small labelled set of humans.", data is None and display(focus).takes_labels
    if offered and ui.button("training:bodies", "Use the built-in bodies", tip):
        focus.data.open_training_data("bodies")
    surface.answer_choice(ui, focus)


def _way_back(ui: Ui, focus: DebugFocus, visit: Visit) -> None:
    home, place = visit.question, visit.place
    if place is not None:
        ui.text(ui.shorten(place.name, ui.width, ui.theme.title), size=ui.theme.title)
        labelled = f" is labelled {place.label}, and" if place.label else ""
        ui.text(f"Its vertex {place.vertex}{labelled} is like vertex {home.vertex} of {home.name}.")
    if ui.button("back", f"Back to {home.name}", "With the selection as it was.", primary=True):
        visit.go_back()
    if ui.button("stay", "Stay, and search from here", "Forget the way back."):
        focus.data.visit = None


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    scene, debug = focus.scene, focus.state.debug
    if focus.data.visit is not None:
        _way_back(ui, focus, focus.data.visit)
    else:
        vertex_head(ui, context, focus, focus.vertex)
        if scene.model.class_names:
            surface.verdict_facts(ui, focus)
    if (request := _search(focus)) is None or (found := request.value) is None:
        return
    if found.labels:
        ui.heading("The best similarity for each label", f"{_SIMILARITY} Click for its places.")
        if ui.entry("label:", "Any label", "", "Show the best places of all.", not found.label):
            debug.similar_label = None
    listed = [x for n, x in enumerate(found.labels) if n < MOST_LABELS or x == found.label]
    for label in listed:
        shown, tip = f"{found.labels[label]:.2f}", "Show only the places that have this label."
        name = ui.shorten(label, ui.width - ui.px(70))
        if ui.entry(f"label:{label}", name, shown, tip, label == found.label):
            debug.similar_label = label
    ui.heading("What to look for")
    ui.text(f"{_WRONG_LABEL} {_NONE_ALIKE}" if found.labels else _NONE_ALIKE)


def gallery(ui: Ui, context: Context, focus: DebugFocus) -> None:
    if (request := _search(focus)) is None:
        ui.text("Open the training meshes on the left, to see the places most like this one.")
        return
    if (found := request.value) is None:
        progress(ui, request, request.stage or request.title)
        return
    which = "training" if found.split == "train" else found.split
    among = f"the {found.meshes} {which} mesh{'es' * (found.meshes > 1)} of {found.data}"
    labelled = f" labelled {found.label}" if found.label else ""
    title = f"The most similar places{labelled} in {among}. Click one to open it."
    tip = "Each mesh offers its best place for each label. The pictures show the label files."
    ui.text(ui.shorten(title, ui.width), tip=tip)
    if not found.places:
        ui.note("There is no mesh besides this one.")
    row = ui.reserve(ui.width, ui.height - ui.px(2))
    for number, place in enumerate(found.places):
        rect = Rect(*row.at(number / COLUMNS, 0), *row.at((number + 1) / COLUMNS, 1))
        if _card(ui, focus, number, rect.inset(0, 0, ui.px(6), 0), found, place):
            focus.data.visit = focus.data.visit or Visit(context, _question(focus))
            focus.data.visit.go(place)


def _card(
    ui: Ui, focus: DebugFocus, number: int, rect: Rect, found: Similar, place: Likeness
) -> bool:
    theme, px, visit = ui.theme, ui.px, focus.data.visit
    tip = f"Vertex {place.vertex} of {place.name}. Similarity {place.similarity:.3f}. {_SIMILARITY}"
    clicked = ui.cell(f"place:{number}", rect, tip)
    ui.box(rect, theme.control if imgui.IsItemHovered() else theme.well)
    if (
        visit
        and visit.place
        and (visit.place.name, visit.place.sample) == (place.name, place.sample)
    ):
        ui.outline(rect, theme.accent_hovered)
    side = min(rect.width, rect.height - px(44))
    left = rect.centre[0] - side / 2
    picture = Rect(left, rect.top + px(2), left + side, rect.top + px(2) + side)
    image = texture(f"place {number}", place, lambda: place.pixels / np.float32(255))
    ui.list.AddImage(image, picture[:2], picture[2:])
    ui.dot(picture.at(*place.mark), px(6), theme.outline)
    ui.dot(picture.at(*place.mark), px(4), theme.marker)
    text = rect.inset(px(8), 0, px(8), 0)
    first, second = rect.bottom - px(32), rect.bottom - px(12)
    ui.write((text.right, first), f"{place.similarity:.2f}", anchor=(1, 0.5))
    if place.label is not None:
        ui.dot((text.left + px(6), first), px(6), _colour(found, place.label))
        ui.write((text.left + px(17), first), ui.shorten(place.label, text.width - px(54)))
    name = ui.shorten(place.name.removeprefix(f"{found.split}/"), text.width, theme.small)
    ui.write((text.left, second), name, size=theme.small)
    return clicked


TOOL = Tool(
    "Similar places",
    "The places in the training meshes that the model takes to be most like the selected one.",
    surface.answer,
    controls,
    inspect,
    strips=(gallery,),
    by_vertex=True,
)
