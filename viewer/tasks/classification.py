"""A classifier is right or wrong only as a whole, so its surface shows the evidence."""

from dataclasses import replace

import numpy as np

from viewer.results import Measurement, SymmetryTest
from viewer.scene import Focus, Picture
from viewer.state import State
from viewer.state.debug import SurfaceMap
from viewer.tasks.classes import ClassDisplay
from viewer.widgets import Scale, Ui, top_of

_DIFFERENCE = (
    "A difference of logits at each sample. Its mean over the surface is that of the output."
)


class ClassificationDisplay(ClassDisplay):
    title = "Classification"
    whole_mesh = True

    def _answer(self, focus: Focus) -> Picture:
        index, votes = self._evidence(focus)
        logits = focus.scene.logits
        top = top_of(np.abs(logits - logits.mean(axis=1, keepdims=True)).max(axis=1), 0.9)
        tip = "Each sample's logit for this class, less its mean over classes. Red speaks for it."
        caption = "The class probabilities are the softmax of the mean evidence."
        return _painted(focus, index, votes, top, tip, caption)

    def controls(self, ui: Ui, focus: Focus) -> None:
        ui.note("This model names whole shapes. Click a class on the right to see its evidence.")

    def inspect(self, ui: Ui, focus: Focus) -> None:
        scene, (index, votes) = focus.scene, self._evidence(focus)
        ui.heading(ui.shorten(f"Evidence for {scene.model.class_names[index]}", ui.width))
        tip = "The logit for this class, less the mean over classes."
        ui.fact("At this vertex", f"{votes[focus.sample]:+.2f}", tip)
        ui.fact("Mean over the surface", f"{scene.mean_weights @ votes:+.2f}", tip)

    def judged(self, focus: Focus, truth: np.ndarray | None, shown: SurfaceMap) -> Picture:
        names, outputs = focus.scene.model.class_names, focus.scene.logits
        order = np.argsort(-focus.scene.mean_weights @ outputs).tolist()
        index = order[0] if truth is None or shown == "parts" else int(truth[0])
        against, caption = outputs.mean(axis=1), f"Red speaks for {names[index]}, and blue against."
        if shown == "errors" and len(order) > 1:
            true, index = index, next(other for other in order if other != index)
            against = outputs[:, true]
            caption = (
                f"Red speaks for the rival {names[index]}, and blue for the true {names[true]}."
            )
        values = outputs[:, index] - against
        return _painted(focus, index, values, top_of(np.abs(values), 0.95), _DIFFERENCE, caption)

    def describe(self, measurement: Measurement) -> str:
        return "the class changed" if measurement.flipped else "the class stayed"

    def changes(self, focus: Focus, symmetry_test: SymmetryTest) -> tuple[float, str]:
        """While the class stays, the share is that by which its scores moved, up to a tenth."""
        measurement = symmetry_test.readings[0]
        return max(measurement.flipped, min(measurement.error, 0.1)), self.describe(measurement)

    def pinned(self, focus: Focus) -> State:
        return replace(focus.state, evidence_class=self._evidence(focus)[0])

    def _evidence(self, focus: Focus) -> tuple[int, np.ndarray]:
        """The class in question, and each sample's vote for it over its mean vote."""
        index, chances = focus.state.evidence_class, self.chances(focus, focus.logits)
        if index is None or not 0 <= index < len(chances):
            index = int(chances.argmax())
        return index, focus.logits[:, index] - focus.logits.mean(axis=1)


def _painted(
    focus: Focus, index: int, values: np.ndarray, top: float, tip: str, caption: str
) -> Picture:
    title = f"Evidence for {focus.scene.model.class_names[index]}"
    scale, canvas = Scale(title, "diverging", -top, top, tip=tip), focus.canvas
    return Picture(scale(canvas.lift @ values), scale=scale, caption=caption, canvas=canvas)
