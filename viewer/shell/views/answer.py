"""The model's answer, as its task draws it, and facts about the model."""

from viewer.scene import Focus
from viewer.shell.views.base import View
from viewer.tasks import display
from viewer.widgets import Ui


def inspect(ui: Ui, focus: Focus) -> None:
    scene, model = focus.scene, focus.scene.model
    display(focus).summary(ui, focus, 10)
    display(focus).inspect(ui, focus)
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
    lambda focus: display(focus).picture(focus),
    lambda ui, focus: display(focus).controls(ui, focus),
    inspect,
    named_by_task=True,
)
