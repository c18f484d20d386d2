"""The model's answer: a segmenter's parts and errors, or where a classifier's evidence lies."""

import numpy as np
from scipy.special import softmax

from viewer import marks
from viewer.colours import Scale, palette
from viewer.focus import Focus
from viewer.picture import Picture
from viewer.views.base import View, class_bars
from viewer.widgets import Ui
from viewer.widgets.painter import as_colour

MAPS = {
    "parts": ("Parts", "The likeliest part at each vertex."),
    "confidence": ("Confidence", "The probability of the likeliest part."),
}
LABELLED_MAPS = {
    "truth": ("True parts", "The parts as the label file has them."),
    "errors": ("Errors", "Where the prediction differs from the label file."),
}
CONFIDENCE = Scale("Confidence", "viridis", 0, 100, "%", MAPS["confidence"][1])


def _shown(focus: Focus) -> str:
    wanted = focus.state.segmentation_map
    return wanted if wanted in MAPS or focus.scene.truth else "parts"


def _evidence(focus: Focus) -> tuple[int, np.ndarray]:
    """The class in question, and each sample's vote for it over its mean vote."""
    index = focus.state.evidence_class
    if index is None or not 0 <= index < len(focus.probabilities):
        index = int(focus.probabilities.argmax())
    return index, focus.logits[:, index] - focus.logits.mean(axis=1)


def picture(focus: Focus) -> Picture:
    scene, theme, canvas = focus.scene, focus.theme, focus.canvas
    names, shown, result = scene.model.class_names, _shown(focus), marks.blank(focus, canvas)
    if scene.model.classifier:
        index, votes = _evidence(focus)
        spread = np.abs(scene.logits - scene.logits.mean(axis=1, keepdims=True))
        top = float(f"{np.quantile(spread.max(axis=1), 0.9):.2g}")
        tip = "Each sample's logit for this class, less its mean over classes. Red speaks for it."
        result.scale = Scale(f"Evidence for {names[index]}", "diverging", -top, top, tip=tip)
        result.colours = result.scale(canvas.lift @ votes)
        result.caption = "The class probabilities are the softmax of the mean evidence."
        return result
    colours, logits = palette(len(names)), canvas.lift @ focus.logits
    truth = scene.truth.classes[canvas.file_vertex] if scene.truth else None
    result.caption = (MAPS | LABELLED_MAPS)[shown][1]
    if shown == "confidence":
        result.scale = CONFIDENCE
        result.colours = CONFIDENCE(100 * softmax(logits, axis=1).max(axis=1))
    elif shown == "errors" and truth is not None:
        result.colours[(truth >= 0) & (logits.argmax(1) != truth)] = theme.bad
        result.key = [("right", theme.surface), ("wrong", theme.bad)]
    else:
        # A steep softmax in place of the maximum keeps borders from following the triangles.
        result.colours = softmax(4 * logits, axis=1) @ colours
        if shown == "truth" and truth is not None:
            result.colours = colours[truth]
        result.key = [(name, as_colour(x)) for name, x in zip(names, colours, strict=True)]
    if shown in LABELLED_MAPS and truth is not None and (truth < 0).any():
        result.colours[truth < 0] = theme.far_vector
        result.key.append(("no label that the model knows", theme.far_vector))
    return result


def controls(ui: Ui, focus: Focus) -> None:
    if focus.scene.model.classifier:
        ui.note("This model names whole shapes. Click a class on the right to see its evidence.")
        return
    shown = _shown(focus)
    for options in (MAPS, LABELLED_MAPS) if focus.scene.truth else (MAPS,):
        if (chosen := ui.choice("segmentation", options, shown)) != shown:
            focus.state.segmentation_map = chosen
    if not focus.scene.truth:
        ui.note("Open a label file to see where the model is wrong.")


def inspect(ui: Ui, focus: Focus) -> None:
    scene, theme, model = focus.scene, focus.theme, focus.scene.model
    class_bars(ui, focus, 10)
    if model.classifier:
        index, votes = _evidence(focus)
        ui.heading(ui.shorten(f"Evidence for {model.class_names[index]}", ui.width))
        tip = "The logit for this class, less the mean over classes."
        ui.fact("At this vertex", f"{votes[focus.sample]:+.2f}", tip)
        ui.fact("Mean over the surface", f"{scene.mean_weights @ votes:+.2f}", tip)
    else:
        index = int(focus.probabilities.argmax())
        label = f"{model.class_labels[index]} ({model.class_names[index]})"
        ui.fact("Label number", label, "What stands for the likeliest part in label files.")
    if truth := scene.truth:
        ui.heading(ui.shorten(f"Against {truth.name}", ui.width))
        index = truth.classes[scene.vertex_of(focus.sample)]
        colour = theme.good if index == focus.probabilities.argmax() else theme.bad
        name = model.class_names[index] if index >= 0 else "none"
        tip = "What the label file says at this vertex."
        ui.fact("True part here", name, tip, colour if index >= 0 else None)
        tip = "The share labelled rightly, for the mesh as loaded, before any symmetry test."
        ui.fact("Accuracy", f"{truth.accuracy:.1%} of {truth.on}", tip)
    ui.heading("Model")
    ui.fact("Parameters", f"{model.parameters:,}", "The numbers that training set.")
    ui.fact("Attention layers", str(len(scene.layers)), "See each in the attention view.")
    tip = "The network runs on these; colours between them are interpolated."
    ui.fact("Samples", f"{len(scene.samples):,}", tip)
    ui.fact("Runs on", model.device, "Choose another with --device.")
    if model.notes:
        ui.short_note(model.notes, ui.height)


VIEW = View(
    "Segmentation",
    "The predicted parts, the model's confidence and its errors; or a classifier's evidence.",
    picture,
    controls,
    inspect,
    classifier_title="Classification",
)
