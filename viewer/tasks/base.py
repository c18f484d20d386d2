"""What the window needs to know of a task."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from viewer.results import Measurement, SymmetryTest
from viewer.scene import Focus, Picture
from viewer.scene.picture import Solid
from viewer.state import State
from viewer.state.debug import SurfaceMap
from viewer.widgets import Ui


@dataclass(frozen=True, kw_only=True)
class DebugWords:
    """What the debugging tools call a task's figures. Each tip explains the entry before it."""

    score: str
    score_tip: str
    error_tip: str
    """Of the figure that a data set's meshes are ranked by."""
    explained: str
    """The number that gradients explain."""
    distance: str
    """Between two models."""
    distance_tip: str
    differing_tip: str
    """Of the share of vertices on which two models differ."""
    worst_tip: str
    """Of the button that selects the most wrong vertex."""
    no_truth: str = "This mesh has no labels. Choose one from a data set, or open a label file."


def add_left_out(picture: Picture, focus: Focus) -> None:
    """Separate objects that the model did not see are drawn in grey."""
    if (found := focus.scene.left_out) is not None:
        picture.marks["left out"] = Solid(found.vertices, found.faces, focus.theme.floor)
        picture.key.append(("left out: no result", focus.theme.floor))


class TaskDisplay(ABC):
    title: str
    words: DebugWords
    takes_labels = True
    """Whether labels are its truth."""
    has_error_kinds = False
    divides = False
    """Whether it divides the surface, so that parts can be exported."""
    plots_labels = False
    """Whether symmetry tests are plotted in labels changed, and not in the output's change."""
    whole_mesh = False
    """Whether the answer is one for the mesh, and the samples only vote for it."""
    falls_apart = 0.15
    """From this share of change on."""
    marks_changes = False
    unit = "labels"
    """What a symmetry test counts."""

    def picture(self, focus: Focus) -> Picture:
        """The answer on the surface."""
        result = self._answer(focus)
        for one in filter(None, (result, result.twin)):
            add_left_out(one, focus)
        return result

    @abstractmethod
    def _answer(self, focus: Focus) -> Picture: ...

    @abstractmethod
    def judged(self, focus: Focus, truth: np.ndarray | None, shown: SurfaceMap) -> Picture:
        """The scene's answer, its truth or its errors. `truth` has labels at the drawn vertices."""

    @abstractmethod
    def controls(self, ui: Ui, focus: Focus) -> None: ...

    @abstractmethod
    def summary(self, ui: Ui, focus: Focus, count: int) -> None:
        """The answer at the selection in about `count` rows, for the foot of any view's panel."""

    @abstractmethod
    def inspect(self, ui: Ui, focus: Focus) -> None: ...

    @abstractmethod
    def describe(self, measurement: Measurement) -> str:
        """What a symmetry test did to the answer."""

    def changes(self, focus: Focus, symmetry_test: SymmetryTest) -> tuple[float, str]:
        """The share of the answer that a test has changed, and its count, to follow "changed:"."""
        measurement = symmetry_test.readings[0]
        return (
            measurement.flipped / measurement.total,
            f"{measurement.flipped:,} of {measurement.total:,} {self.unit}",
        )

    def mark_changes(
        self, picture: Picture, focus: Focus, symmetry_test: SymmetryTest, *, painted: bool = True
    ) -> None:
        """With `marks_changes`: show on any view's picture where a test changed the answer."""

    def subject_choice(self, ui: Ui, focus: Focus) -> None:
        """For the debugging tools: which target is drawn, or how many parts."""

    def error_text(self, error: float) -> str:
        """A mesh's figure in a data set's list. A truth that is all zero has no relative error."""
        return "none" if np.isnan(error) else f"{error:.1%}"

    def pinned(self, focus: Focus) -> State:
        """The state, with what this display has chosen by itself written into it."""
        return focus.state
