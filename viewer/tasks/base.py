"""What the window needs to know of a task."""

from abc import ABC, abstractmethod

import numpy as np

from viewer.results import Measurement, SymmetryTest
from viewer.scene import Focus, Picture
from viewer.state import State
from viewer.state.debug import SurfaceMap
from viewer.widgets import Ui


class TaskDisplay(ABC):
    title: str
    whole_mesh = False
    """Whether the answer is one for the mesh, and the samples only vote for it."""
    marks_changes = False
    unit = "labels"
    """What a symmetry test counts."""

    @abstractmethod
    def picture(self, focus: Focus) -> Picture:
        """The answer on the surface."""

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
        measurement = symmetry_test.measurements[0]
        return (
            measurement.flipped / measurement.total,
            f"{measurement.flipped:,} of {measurement.total:,} {self.unit}",
        )

    def mark_changes(
        self, picture: Picture, focus: Focus, symmetry_test: SymmetryTest, *, painted: bool = True
    ) -> None:
        """With `marks_changes`: show on any view's picture where a test changed the answer."""

    def pinned(self, focus: Focus) -> State:
        """The state, with what this display has chosen by itself written into it."""
        return focus.state
