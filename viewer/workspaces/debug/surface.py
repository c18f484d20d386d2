"""Pictures of the model's answer, which several tools show."""

import numpy as np
from scipy.special import softmax

from viewer.results import Fields
from viewer.scene import Picture
from viewer.state.debug import SurfaceMap
from viewer.tasks import class_display, display, fields, parts
from viewer.widgets import Ui
from viewer.workspaces.debug.data import DebugFocus

_MAPS: dict[SurfaceMap, tuple[str, str]] = {
    "parts": ("Predicted", "The model's answer at each vertex."),
    "truth": ("True", "What the labels or the mesh's own signals say."),
    "errors": ("Errors", "Where the prediction differs from the truth."),
}
_CAPTIONS: dict[SurfaceMap, str] = {
    "parts": "The likeliest class at each vertex.",
    "truth": "The classes as the labels have them.",
    "errors": "Where the prediction differs from the labels.",
}


def true_classes(focus: DebugFocus) -> np.ndarray | None:
    """At each drawn vertex, with −1 for none. A classifier's label holds everywhere."""
    scene = focus.scene
    if isinstance(answer := focus.data.answer(scene), int):
        return np.full(len(focus.canvas.vertices), answer)
    return scene.truth.classes[focus.canvas.file_vertex] if scene.truth else None


def answer(focus: DebugFocus) -> Picture:
    """The prediction, the truth or the errors, as the user has chosen."""
    focus, known = focus.on(focus.scene), focus.data.answer(focus.scene) is not None
    shown = focus.state.debug.surface if known else "parts"
    result = display(focus).judged(focus, true_classes(focus), shown)
    result.caption = result.caption or _CAPTIONS[shown]
    return result


def answer_choice(ui: Ui, focus: DebugFocus) -> None:
    debug, scene = focus.state.debug, focus.scene
    known = focus.data.answer(scene) is not None
    if known or scene.hierarchy or len(scene.values.predicted.surface) > 1:
        ui.heading("On the surface")
    if known:
        debug.surface = ui.choice("surface", _MAPS, debug.surface)
    display(focus).subject_choice(ui, focus)


def score_name(focus: DebugFocus) -> str:
    """Of the scores in an `Outcome` and a `SecondModel`."""
    return display(focus).words.score


def score_tip(focus: DebugFocus) -> str:
    return display(focus).words.score_tip


def score_fact(ui: Ui, focus: DebugFocus) -> None:
    """How right the scene's model is on its mesh, if that is known."""
    scene = focus.scene
    if errors := scene.values.errors:
        ui.fact("Relative error", f"{np.mean([*errors.values()]):.1%}", score_tip(focus))
    elif scene.truth and scene.truth.rand_error is not None:
        tip = f"{parts.RAND_ERROR} It is for the automatic number of parts."
        ui.fact("Rand error", f"{scene.truth.rand_error:.3f}", tip)
    elif scene.truth:
        ui.fact("Accuracy", f"{scene.truth.accuracy:.1%} of {scene.truth.on}", score_tip(focus))


def values_here(
    ui: Ui, focus: DebugFocus, found: Fields, prefix: str = "", *, by_vertex: bool = False
) -> None:
    """The first few targets at the selection."""
    for target in focus.scene.model.targets[:4]:
        name, tip = target.name, "For the whole mesh."
        if name in found.surface:
            here = found.surface[name].samples[focus.sample]
            if by_vertex and focus.spot is not None:
                here = focus.scene.on(focus.file_canvas, found.surface[name])[focus.spot]
            fields.value_fact(ui, prefix + name, target, here, "At the selected vertex.")
        elif name in found.whole:
            fields.value_fact(ui, prefix + name, target, found.whole[name], tip)


def vertex_chances(focus: DebugFocus) -> np.ndarray:
    """The probabilities at `focus.vertex`, or a classifier's for the whole mesh."""
    if focus.spot is None or display(focus).whole_mesh:
        return class_display(focus).chances(focus, focus.scene.logits)
    scene, canvas = focus.scene, focus.file_canvas
    if scene.decoded is None:
        return softmax((canvas.lift[[focus.spot]] @ scene.logits)[0])
    return softmax(scene.on(canvas, scene.decoded)[focus.spot])


def verdict_facts(ui: Ui, focus: DebugFocus) -> None:
    """The predicted and the true class of `focus.vertex`."""
    chances = vertex_chances(focus)
    predicted = f"{focus.scene.model.class_names[chances.argmax()]}, {chances.max():.0%}"
    ui.fact("Predicted", predicted, "The likeliest class, and its probability.")
    true_class_fact(ui, focus, int(chances.argmax()), focus.vertex)


def true_class_fact(ui: Ui, focus: DebugFocus, predicted: int, vertex: int | None = None) -> None:
    """At the `vertex`, or else at the sample's."""
    scene, theme = focus.scene, ui.theme
    index = focus.data.answer(scene)
    if scene.truth:
        index = int(
            scene.truth.classes[scene.vertex_of(focus.sample) if vertex is None else vertex]
        )
    if isinstance(index, int):
        name = scene.model.class_names[index] if index >= 0 else "none"
        colour = None if index < 0 else theme.good if index == predicted else theme.bad
        ui.fact("True class", name, "What the labels say. Green if the model agrees.", colour)
