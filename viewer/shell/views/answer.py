"""The model's answer, as its task draws it."""

from viewer.scene import Focus, Picture
from viewer.shell.views.base import View
from viewer.tasks import display, inputs
from viewer.widgets import Ui


def picture(focus: Focus) -> Picture:
    result = inputs.picture(focus) or display(focus).picture(focus)
    inputs.add_arrow(result, focus)
    return result


def controls(ui: Ui, focus: Focus) -> None:
    inputs.choose_quantity(ui, focus, display(focus).title)
    if not inputs.controls(ui, focus):
        display(focus).controls(ui, focus)


def inspect(ui: Ui, focus: Focus) -> None:
    inputs.inspect(ui, focus)
    display(focus).summary(ui, focus, 10)
    display(focus).inspect(ui, focus)


VIEW = View(
    "Segmentation",
    "The model's answer: parts, a classifier's evidence or fields; and its errors and inputs.",
    "The same shape should get the same answer, however its frames lie.",
    "network",
    picture,
    controls,
    inspect,
    named_by_task=True,
    needs_frames=False,
)
