"""Compare: two models side by side on one camera, and where they disagree."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from viewer.results import Division, Fields, ModelInfo
from viewer.scene import Picture, marks
from viewer.shell.catalogue import model_descriptions
from viewer.shell.context import Context
from viewer.shell.paths import path_button
from viewer.state.debug import Difference
from viewer.tasks import class_display, display, parts, regions, regression, segmentation
from viewer.widgets import Scale, Ui, as_colour, palette, top_of
from viewer.widgets.charts import class_shares
from viewer.workspaces.debug import remote, surface
from viewer.workspaces.debug.base import Tool, vertex_head, waiting
from viewer.workspaces.debug.data import DebugFocus
from viewer.workspaces.debug.results import SecondModel

_MAPS: dict[Difference, tuple[str, str]] = {
    "parts": ("Answer", "Each model's answer."),
    "marked": ("Marked", "The same, with the vertices where they differ painted on the right."),
    "distance": ("Distance", "How far apart their answers are."),
}


def second_model(focus: DebugFocus) -> SecondModel | None:
    if (name := focus.state.debug.compare_path) is None:
        return None
    answer, on_own = focus.data.answer(focus.scene), focus.canvas is focus.scene.own
    title, job = "Running the second model", remote.verdicts.second_model
    return focus.ask("second_model", title, job, name, answer, on_own)


def _differs(focus: DebugFocus, other: SecondModel) -> np.ndarray:
    return parts.changed(focus, other.hierarchy) if other.hierarchy else other.differs


def _classes(focus: DebugFocus, other: SecondModel | None) -> Picture:
    names = focus.scene.model.class_names
    result = segmentation.parts(focus, Division.of(focus.scene.rows(focus.canvas)))
    if other is None:
        return result
    # Matched classes share a colour, and the others get colours that the first model lacks.
    slots = len(names) + np.arange(len(other.class_names))
    slots[list(other.matched.values())] = list(other.matched)
    colours = np.r_[palette(len(names)), palette(len(names) + len(slots))[len(names) :]][slots]
    division = Division.of(other.logits)
    result.twin = regions.painted(focus.canvas, division, colours)
    known = {colour for _, colour in result.key}
    for index in np.unique(division.labels).tolist():
        colour, slot = as_colour(colours[index]), slots[index]
        if colour not in known and focus.state.debug.difference != "distance":
            name = names[slot] if slot < len(names) else f"{other.class_names[index]} (right only)"
            result.key.append((name, colour))
    return result


def _fields(focus: DebugFocus, other: SecondModel | None) -> Picture:
    """Both are on the first model's scale."""
    if (target := regression.chosen_target(focus)) is None:
        result, twin = (marks.blank(focus, focus.canvas) for _ in range(2))
        return replace(result, twin=twin if other else None)
    own = focus.scene.values.predicted
    result = regression.drawn(focus, target, own, "")
    if other is not None:
        theirs = other.predicted.surface.get(target.name)
        if theirs and theirs.samples.shape == own.surface[target.name].samples.shape:
            result.twin = regression.drawn(focus, target, other.predicted, "")
        else:
            result.twin = marks.blank(focus, focus.canvas)
            result.twin.caption = f"{other.name} has no such {target.name}"
    return result


def _parts(focus: DebugFocus, other: SecondModel | None) -> Picture:
    result = parts.drawn(focus, parts.cut(focus))
    if other is not None:
        result.twin = parts.drawn(focus, parts.cut(focus, other.hierarchy))
    return result


def picture(focus: DebugFocus) -> Picture:
    scene, theme, other = focus.scene, focus.theme, second_model(focus)
    both = _classes if scene.model.class_names else _fields if scene.model.targets else _parts
    result, shown = both(focus.on(scene), other), focus.state.debug.difference
    result.caption = scene.model.name
    if other is None or result.twin is None:
        return result
    result.twin.caption = result.twin.caption or other.name
    if other.left_out.any():  # It may set aside a floor that the first model keeps.
        result.twin.paint(other.left_out, "left out", theme.floor)
        result.key.append(("left out on the right", theme.floor))
    if shown == "distance":
        words, percent = display(focus).words, 100 * other.distance
        # At least 1%, or two models that differ by rounding would look far apart.
        top = top_of(np.nan_to_num(percent).clip(1), 0.99) if scene.model.targets else 100
        scale = Scale(words.distance, "viridis", 0, top, "%", words.distance_tip)
        caption = f"{scene.model.name} against {other.name}"
        twin = Picture(scale(percent), caption=caption, canvas=focus.canvas)
        if scene.model.targets:  # The legend has room for one colour bar.
            return replace(twin, scale=scale)
        result.scale, result.twin = scale, twin
    elif shown == "marked":
        result.twin.paint(_differs(focus, other), "they disagree", theme.flipped)
        result.key.append(("they disagree", theme.flipped))
    return result


def controls(ui: Ui, context: Context, focus: DebugFocus) -> None:
    debug, width = focus.state.debug, ui.columns(2)
    ui.heading("The second model")
    path_button(ui, context, "compare", "Checkpoint", debug.compare_path)
    peers = focus.ask("peers", "Listing the shipped models", remote.verdicts.peers)
    for place, name in enumerate(peers or ()):
        if place % 2:
            ui.same_line()
        chosen = name == debug.compare_path
        if ui.button(f"compare:{name}", name, model_descriptions()[name], width, chosen=chosen):
            focus.data.open_second_model(name)
    ui.heading("On the right")
    debug.difference = ui.choice("difference", _MAPS, debug.difference)
    display(focus).subject_choice(ui, focus)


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
    words = display(focus).words
    differing = _differs(focus, other).mean() if other.hierarchy else other.differing
    ui.fact("They disagree on", f"{differing:.1%} of vertices", words.differing_tip)
    distances = other.sample_distance
    tip = "Select the sample where the two models are furthest apart."
    if ui.button("widest gap", "Jump to the widest gap", tip):
        focus.select(int(distances.argmax()))
        context.fly_to_selection()
    ui.fact("Distance at this vertex", f"{distances[focus.sample]:.1%}", words.distance_tip)
    errors, score = scene.values.errors, scene.truth.accuracy if scene.truth else None
    score = float(np.mean([*errors.values()])) if errors else score
    sides: list[tuple[str, ModelInfo | SecondModel, float | None, Fields]] = [
        ("Left", model, score, scene.values.predicted),
        ("Right", other, other.score, other.predicted),
    ]
    for place, (side, one, right, predicted) in enumerate(sides):
        ui.heading(ui.shorten(f"{side}: {one.name}", ui.width))
        if right is not None:
            name = f"{words.score} on the mesh"
            ui.fact(name, f"{right:.1%}", words.score_tip)
        surface.values_here(ui, focus, predicted)
        if parted := (scene.hierarchy, other.hierarchy)[place]:
            ui.fact("Parts found", str(parted.default), "Both are drawn with the slider's number.")
        if model.class_names:
            whole, here = class_display(focus).whole_mesh, other.sample_logits[place][focus.sample]
            chances = softmax(other.mesh_logits[place] if whole else here)
            tip = f"Its probability for {class_display(focus).subject(focus)}."
            class_shares(ui, side, one.class_names, chances, 3, tip)


TOOL = Tool(
    "Another model",
    "Two models side by side, and where they disagree.",
    picture,
    controls,
    inspect,
)
