"""What the displays of models with classes share."""

import numpy as np
from scipy.special import softmax

from viewer.scene import Focus
from viewer.tasks.base import DebugWords, TaskDisplay
from viewer.widgets import Ui
from viewer.widgets.charts import class_shares


class ClassDisplay(TaskDisplay):
    words = DebugWords(
        score="Accuracy",
        score_tip="The share of this mesh that is labelled rightly.",
        error_tip="Those whose labels look swapped come before the rest.",
        explained="logit",
        distance="Distance of the probabilities",
        distance_tip="The total variation between the two models' probabilities.",
        differing_tip="Classes are matched by name, and those left over by how many vertices "
        "they share.",
        worst_tip="Of the mistakes that can be seen from outside, select the one that the model "
        "is surest of.",
    )

    def subject(self, focus: Focus, *, numbered: bool = False) -> str:
        """What the answer at the selection is for."""
        if self.whole_mesh:
            return "the whole mesh"
        return f"vertex {focus.scene.vertex_of(focus.sample)}" if numbered else "this vertex"

    def chances(self, focus: Focus, outputs: np.ndarray) -> np.ndarray:
        """The probabilities for the `subject`, from outputs at the samples."""
        scene = focus.scene
        if self.whole_mesh:
            return softmax(scene.mean_weights @ outputs)
        return softmax((scene.to_sample_vertices[[focus.sample]] @ outputs)[0])

    def summary(self, ui: Ui, focus: Focus, count: int) -> None:
        """The likeliest classes. A click chooses the class whose evidence is shown."""
        where, names = self.subject(focus), focus.scene.model.class_names
        ui.heading(f"Prediction for {where}")
        tip = f"The probability of {{}} for {where}: the softmax of the logits."
        colour = focus.theme.accent if self.whole_mesh else None
        chances = self.chances(focus, focus.logits)
        if (clicked := class_shares(ui, "class", names, chances, count, tip, colour)) is not None:
            focus.state.evidence_class = clicked
