"""Pictures of the model's answer, which several tools show."""

import numpy as np
from scipy.special import softmax

from viewer import marks
from viewer.colours import Scale, palette
from viewer.debug.state import SurfaceMap
from viewer.focus import Focus
from viewer.picture import Picture
from viewer.theme import Colour
from viewer.widgets import Ui
from viewer.widgets.painter import as_colour

_MAPS: dict[SurfaceMap, tuple[str, str]] = {
    "parts": ("Predicted", "The likeliest class at each vertex."),
    "truth": ("True", "The classes as the labels have them."),
    "errors": ("Errors", "Where the prediction differs from the labels."),
}


def true_classes(focus: Focus) -> np.ndarray | None:
    """At each drawn vertex, with −1 for none. A classifier's label holds everywhere."""
    scene = focus.scene
    if isinstance(answer := focus.session.desk.answer(scene), int):
        return np.full(len(focus.canvas.vertices), answer)
    return scene.truth.classes[focus.canvas.file_vertex] if scene.truth else None


def parts(focus: Focus, logits: np.ndarray, names: tuple[str, ...]) -> Picture:
    """From logits at the drawn vertices. The legend has the classes in sight."""
    colours, seen = palette(len(names)), np.bincount(logits.argmax(1))
    # A steep softmax in place of the maximum keeps borders from following the triangles.
    result = Picture(softmax(4 * logits, axis=1) @ colours, canvas=focus.canvas)
    result.key = [(names[x], as_colour(colours[x])) for x in np.flatnonzero(seen)]
    return result


def answer(focus: Focus, sample_logits: np.ndarray) -> Picture:
    """The predicted classes, the true ones or the errors, as the user has chosen."""
    scene, theme, truth = focus.scene, focus.theme, true_classes(focus)
    names, logits = scene.model.class_names, focus.canvas.lift @ sample_logits
    shown = "parts" if truth is None else focus.state.debug.surface
    if scene.model.classifier:
        return _evidence(focus, sample_logits, None if truth is None else int(truth[0]), shown)
    if truth is None or shown == "parts":
        result = parts(focus, logits, names)
    else:
        if shown == "truth":
            result = parts(focus, 9 * np.eye(len(names))[truth], names)
        else:
            result = marks.blank(focus, focus.canvas)
            result.colours[logits.argmax(1) != truth] = theme.bad
            result.key = [("right", theme.surface), ("wrong", theme.bad)]
        if (truth < 0).any():
            paint(result, truth < 0, "no label that the model knows", theme.far_vector)
    result.caption = _MAPS[shown][1]
    return result


def _evidence(focus: Focus, votes: np.ndarray, true: int | None, shown: SurfaceMap) -> Picture:
    """A classifier is right or wrong only as a whole, so its surface shows the votes."""
    scene, names = focus.scene, focus.scene.model.class_names
    order = np.argsort(-scene.mean_weights @ votes).tolist()
    index = order[0] if true is None or shown == "parts" else true
    against, caption = votes.mean(axis=1), f"Red speaks for {names[index]}, and blue against."
    if shown == "errors" and len(order) > 1:
        index, true = next(other for other in order if other != true), index
        against = votes[:, true]
        caption = f"Red speaks for the rival {names[index]}, and blue for the true {names[true]}."
    values = votes[:, index] - against
    top = float(f"{np.quantile(np.abs(values), 0.95):.2g}") or 1.0
    tip = "A difference of logits at each sample. Its mean over the surface is that of the output."
    scale = Scale(f"Evidence for {names[index]}", "diverging", -top, top, tip=tip)
    colours = scale(focus.canvas.lift @ values)
    return Picture(colours, scale=scale, caption=caption, canvas=focus.canvas)


def paint(picture: Picture, where: np.ndarray, name: str, colour: Colour) -> None:
    """Colour some vertices, and name the colour in the legend."""
    picture.colours[where] = colour
    picture.key.append((name, colour))


def answer_choice(ui: Ui, focus: Focus) -> None:
    debug = focus.state.debug
    if focus.session.desk.answer(focus.scene) is not None:
        ui.heading("On the surface")
        debug.surface = ui.choice("surface", _MAPS, debug.surface)


def true_class_fact(ui: Ui, focus: Focus, predicted: int) -> None:
    scene, theme = focus.scene, ui.theme
    index = focus.session.desk.answer(scene)
    if scene.truth:
        index = int(scene.truth.classes[scene.vertex_of(focus.sample)])
    if isinstance(index, int):
        name = scene.model.class_names[index] if index >= 0 else "none"
        colour = None if index < 0 else theme.good if index == predicted else theme.bad
        ui.fact("True class", name, "What the labels say. Green if the model agrees.", colour)
