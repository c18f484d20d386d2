"""The model's answer, as its task draws it, and facts about the model."""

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
    scene, model = focus.scene, focus.scene.model
    inputs.inspect(ui, focus)
    display(focus).summary(ui, focus, 10)
    display(focus).inspect(ui, focus)
    if model.signals and ui.height < ui.px(160):
        return
    ui.heading("Model")
    ui.fact("Parameters", f"{model.parameters:,}", "The numbers that training set.")
    ui.fact("Attention layers", str(len(scene.layers)), "See each in the attention view.")
    tip = "The network runs on these; colours between them are interpolated."
    ui.fact("Samples", f"{len(scene.samples):,}", tip)
    ui.fact("Runs on", model.device, "Choose another with --device.")
    # The limits of a model of flow stand by its exact answer.
    if notes := model.notes.replace(model.limits, "").strip() if model.ideal_flow else model.notes:
        ui.short_note(notes, ui.height)


VIEW = View(
    "Segmentation",
    "The model's answer: parts, a classifier's evidence or fields; and its errors and inputs.",
    picture,
    controls,
    inspect,
    named_by_task=True,
)
