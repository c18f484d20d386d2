"""A segmenter's parts, its confidence and its errors."""

import numpy as np
from scipy.special import softmax

from viewer.results import Division, Measurement, SymmetryTest
from viewer.scene import Focus, Picture, marks
from viewer.state.debug import SurfaceMap
from viewer.tasks import regions
from viewer.tasks.classes import ClassDisplay
from viewer.widgets import Scale, Ui, as_colour, palette

MAPS = {
    "parts": ("Parts", "The likeliest part at each vertex."),
    "confidence": ("Confidence", "The probability of the likeliest part."),
}
LABELLED_MAPS = {
    "truth": ("True parts", "The parts as the label file has them."),
    "errors": ("Errors", "Where the prediction differs from the label file."),
}
_UNKNOWN = "no label that the model knows"
CONFIDENCE = Scale("Confidence", "viridis", 0, 100, "%", MAPS["confidence"][1])


def parts(focus: Focus, division: Division, *, whole_key: bool = False) -> Picture:
    """The legend has the classes in sight, or all."""
    names = focus.scene.model.class_names
    colours = palette(len(names))
    result = regions.painted(focus.canvas, division, colours)
    listed = range(len(names)) if whole_key else np.unique(division.labels).tolist()
    result.key = [(names[index], as_colour(colours[index])) for index in listed if index >= 0]
    return result


def _against(
    focus: Focus, division: Division, truth: np.ndarray | None, shown: str, whole_key: bool
) -> Picture:
    """`truth` has the classes at the drawn vertices."""
    if truth is None or shown == "parts":
        return parts(focus, division, whole_key=whole_key)
    if shown == "errors":
        return regions.against(focus, division.labels != truth, truth < 0, _UNKNOWN)
    result = parts(focus, regions.of_labels(focus.canvas, truth), whole_key=whole_key)
    if (truth < 0).any():
        result.paint(truth < 0, _UNKNOWN, focus.theme.far_vector)
    return result


def _shown(focus: Focus) -> str:
    wanted = focus.state.segmentation_map
    return wanted if wanted in MAPS or focus.scene.truth else "parts"


class SegmentationDisplay(ClassDisplay):
    title = "Segmentation"
    marks_changes = divides = plots_labels = True
    has_error_kinds = True

    def _answer(self, focus: Focus) -> Picture:
        scene, canvas, shown = focus.scene, focus.canvas, _shown(focus)
        logits = scene.rows(canvas, focus.symmetry_test)
        if shown == "confidence":
            surest = 100 * softmax(logits, axis=1).max(axis=1)
            result = Picture(CONFIDENCE(surest), scale=CONFIDENCE, canvas=canvas)
        else:
            truth = scene.truth.classes[canvas.file_vertex] if scene.truth else None
            refined = regions.refined(focus)
            division = refined.on(scene, canvas) if refined else Division.of(logits)
            result = _against(focus, division, truth, shown, whole_key=True)
        result.caption = (MAPS | LABELLED_MAPS)[shown][1]
        if shown == "parts":
            result.caption = "A neural network has named the parts of this mesh."
        return result

    def controls(self, ui: Ui, focus: Focus) -> None:
        shown = _shown(focus)
        for options in (MAPS, LABELLED_MAPS) if focus.scene.truth else (MAPS,):
            if (chosen := ui.choice("segmentation", options, shown)) != shown:
                focus.state.segmentation_map = chosen
        regions.refine_switch(ui, focus)
        if not focus.scene.truth:
            ui.note("Open a label file to see where the model is wrong.")

    def inspect(self, ui: Ui, focus: Focus) -> None:
        scene, theme, model = focus.scene, focus.theme, focus.scene.model
        likeliest = int(self.chances(focus, focus.logits).argmax())
        label = f"{model.class_labels[likeliest]} ({model.class_names[likeliest]})"
        ui.fact("Label number", label, "What stands for the likeliest part in label files.")
        if truth := scene.truth:
            ui.heading(ui.shorten(f"Against {truth.name}", ui.width))
            index = truth.classes[scene.vertex_of(focus.sample)]
            colour = theme.good if index == likeliest else theme.bad
            name = model.class_names[index] if index >= 0 else "none"
            tip = "What the label file says at this vertex."
            ui.fact("True part here", name, tip, colour if index >= 0 else None)
            tip = "The share labelled rightly, for the mesh as loaded, before any symmetry test."
            ui.fact("Accuracy", f"{truth.accuracy:.1%} of {truth.on}", tip)
            if (refined := regions.refined(focus)) and refined.truth:
                tip = "The same for the labels on screen, whose borders are refined."
                ui.fact("Refined", f"{refined.truth.accuracy:.1%} of {truth.on}", tip)

    def judged(self, focus: Focus, truth: np.ndarray | None, shown: SurfaceMap) -> Picture:
        division = Division.of(focus.scene.rows(focus.canvas))
        return _against(focus, division, truth, shown, whole_key=False)

    def mark_changes(
        self, picture: Picture, focus: Focus, symmetry_test: SymmetryTest, *, painted: bool = True
    ) -> None:
        flipped = focus.scene.flipped(picture.canvas or focus.scene.working, symmetry_test)
        marks.add_changes(picture, focus, flipped, "label flipped", painted=painted)

    def describe(self, measurement: Measurement) -> str:
        return f"{measurement.flipped:,} of {measurement.total:,} labels flipped"
