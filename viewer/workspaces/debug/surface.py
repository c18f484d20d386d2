"""Pictures of the model's answer, which several tools show."""

from dataclasses import replace

import numpy as np

from viewer.scene import Picture
from viewer.state.debug import SurfaceMap
from viewer.tasks import class_display, display
from viewer.widgets import Ui
from viewer.workspaces.debug.data import DebugFocus

_MAPS: dict[SurfaceMap, tuple[str, str]] = {
    "parts": ("Predicted", "The likeliest class at each vertex."),
    "truth": ("True", "The classes as the labels have them."),
    "errors": ("Errors", "Where the prediction differs from the labels."),
}


def true_classes(focus: DebugFocus) -> np.ndarray | None:
    """At each drawn vertex, with −1 for none. A classifier's label holds everywhere."""
    scene = focus.scene
    if isinstance(answer := focus.data.answer(scene), int):
        return np.full(len(focus.canvas.vertices), answer)
    return scene.truth.classes[focus.canvas.file_vertex] if scene.truth else None


def answer(focus: DebugFocus, outputs: np.ndarray) -> Picture:
    """The predicted classes, the true ones or the errors, as the user has chosen."""
    if not focus.scene.model.class_names:
        return replace(display(focus).picture(focus), twin=None)
    truth = true_classes(focus)
    shown = "parts" if truth is None else focus.state.debug.surface
    result = class_display(focus).judged(focus, outputs, truth, shown)
    result.caption = result.caption or _MAPS[shown][1]
    return result


def answer_choice(ui: Ui, focus: DebugFocus) -> None:
    debug = focus.state.debug
    if focus.data.answer(focus.scene) is not None:
        ui.heading("On the surface")
        debug.surface = ui.choice("surface", _MAPS, debug.surface)


def true_class_fact(ui: Ui, focus: DebugFocus, predicted: int) -> None:
    scene, theme = focus.scene, ui.theme
    index = focus.data.answer(scene)
    if scene.truth:
        index = int(scene.truth.classes[scene.vertex_of(focus.sample)])
    if isinstance(index, int):
        name = scene.model.class_names[index] if index >= 0 else "none"
        colour = None if index < 0 else theme.good if index == predicted else theme.bad
        ui.fact("True class", name, "What the labels say. Green if the model agrees.", colour)
