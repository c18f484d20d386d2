"""The automatic parts of any shape."""

from viewer.results import Reading
from viewer.scene import Focus, Picture, marks
from viewer.tasks.base import TaskDisplay
from viewer.widgets import Ui


class PartsDisplay(TaskDisplay):
    title = "Parts"

    def picture(self, focus: Focus) -> Picture:
        return marks.blank(focus, focus.canvas)

    def controls(self, ui: Ui, focus: Focus) -> None:
        ui.note("This model finds parts, and does not name them.")

    def summary(self, ui: Ui, focus: Focus, count: int) -> None:
        ui.fact("Descriptor", f"{focus.logits.shape[1]} numbers", "The output at each point.")

    def inspect(self, ui: Ui, focus: Focus) -> None:
        ui.note("Neighbours on one part have close descriptors.")

    def describe(self, reading: Reading) -> str:
        return f"{reading.flipped:,} of {reading.total:,} descriptors moved"
