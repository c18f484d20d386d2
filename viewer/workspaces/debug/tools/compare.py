"""Compare: two models side by side on one camera, and where they disagree."""

import numpy as np
from scipy.special import softmax

from viewer.scene import Picture
from viewer.shell.catalogue import model_descriptions
from viewer.shell.context import Context
from viewer.state.debug import Difference
from viewer.tasks import class_display
from viewer.tasks.segmentation import parts
from viewer.widgets import Scale, Ui, as_colour, palette
from viewer.widgets.charts import class_shares
from viewer.workspaces.debug import remote
from viewer.workspaces.debug.base import Tool, path_row, vertex_head, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import SecondModel

_MAPS: dict[Difference, tuple[str, str]] = {
    "parts": ("Parts", "Each model's likeliest class."),
    "marked": ("Marked", "The same, with the vertices where they differ painted on the right."),
    "distance": ("Distance", "How far apart their probabilities are, as the total variation."),
}
DISTANCE = Scale("Distance of the probabilities", "viridis", 0, 100, "%", _MAPS["distance"][1])


def second_model(focus: DebugFocus) -> SecondModel | None:
    name, truth = focus.state.debug.compare_path, focus.scene.truth
    if name is None:
        return None
    labels = truth.path if truth else None
    on_own = focus.canvas is focus.scene.own
    return focus.ask(
        "second_model",
        "Running the second model",
        remote.verdicts.second_model,
        name,
        labels,
        on_own,
    )


def picture(focus: DebugFocus) -> Picture:
    scene, theme, names = focus.scene, focus.theme, focus.scene.model.class_names
    result = parts(focus, focus.canvas.lift @ scene.logits)
    result.caption = scene.model.name
    if (other := second_model(focus)) is None:
        return result
    # Matched classes share a colour, and the others get colours that the first model lacks.
    slots = len(names) + np.arange(len(other.class_names))
    slots[list(other.matched.values())] = list(other.matched)
    colours = np.r_[palette(len(names)), palette(len(names) + len(slots))[len(names) :]][slots]
    twin = result.twin = Picture(softmax(4 * other.logits, axis=1) @ colours, caption=other.name)
    twin.canvas = focus.canvas
    shown = focus.state.debug.difference
    if shown == "distance":
        twin.caption = f"{scene.model.name} against {other.name}"
        result.scale, twin.colours = DISTANCE, DISTANCE(100 * other.distance)
        return result
    known = {colour for _, colour in result.key}
    for index in np.unique(other.logits.argmax(1)).tolist():
        if (colour := as_colour(colours[index])) not in known:
            slot = slots[index]
            name = names[slot] if slot < len(names) else f"{other.class_names[index]} (right only)"
            result.key.append((name, colour))
    if shown == "marked":
        twin.colours[other.differs] = theme.flipped
        result.key.append(("they disagree", theme.flipped))
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug, width = focus.state.debug, ui.columns(2)
    ui.heading("The second model")
    path = path_row(ui, context, "compare", "A checkpoint", folder=False)
    peers = focus.ask("peers", "Listing the shipped models", remote.verdicts.peers)
    for place, name in enumerate(peers or ()):
        if place % 2:
            ui.same_line()
        chosen = name == debug.compare_path
        if ui.button(f"compare:{name}", name, model_descriptions()[name], width, chosen=chosen):
            path = name
    if path:
        debug.compare_path = path
        focus.session.worker.cancel("debug/compare/second_model")
    ui.heading("On the right")
    debug.difference = ui.choice("difference", _MAPS, debug.difference)


def inspect(ui: Ui, context: Context, focus: DebugFocus) -> None:
    vertex_head(ui, context, focus)
    scene, model = focus.scene, focus.scene.model
    if focus.state.debug.compare_path is None:
        ui.note("Choose a second model on the left.")
        return
    if (other := second_model(focus)) is None:
        waiting(ui, focus, "second_model")
        return
    ui.heading("Over the mesh")
    tip = "Classes are matched by name, and those left over by how many vertices they share."
    ui.fact("They disagree on", f"{other.differing:.1%} of vertices", tip)
    distances = other.sample_distance
    tip = "Select the sample where the two models' probabilities are furthest apart."
    if ui.button("widest gap", "Jump to the widest gap", tip):
        focus.select(int(distances.argmax()))
        context.fly_to_selection()
    ui.fact("Distance at this vertex", f"{distances[focus.sample]:.1%}", _MAPS["distance"][1])
    here = [logits[focus.sample] for logits in other.sample_logits]
    first, second = other.mesh_logits if class_display(focus).whole_mesh else here
    accuracy = scene.truth.accuracy if scene.truth else None
    for side, one, logits, right in (
        ("Left", model, first, accuracy),
        ("Right", other, second, other.accuracy),
    ):
        ui.heading(ui.shorten(f"{side}: {one.name}", ui.width))
        if right is not None:
            ui.fact("Accuracy on the mesh", f"{right:.1%}", "Against the mesh's label file.")
        tip = f"Its probability for {class_display(focus).subject(focus)}."
        class_shares(ui, side, one.class_names, softmax(logits), 3, tip)


TOOL = Tool(
    "Compare",
    "Two models side by side, and where they disagree.",
    picture,
    controls,
    inspect,
    needs_classes=True,
)
