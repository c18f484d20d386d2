"""A model of fields: its prediction, the truth, the error, and its control without transport."""

from dataclasses import replace

import numpy as np

from get_core._support.quantities import Quantity
from viewer.results import Fields, Measurement, SymmetryTest
from viewer.scene import Focus, Picture, marks
from viewer.state import FieldMap
from viewer.state.debug import SurfaceMap
from viewer.tasks import fields, inputs
from viewer.tasks.base import DebugWords, TaskDisplay
from viewer.widgets import Scale, Ui, top_of

MAPS: dict[FieldMap, tuple[str, str]] = {
    "prediction": ("Model", "What the model predicts."),
    "truth": ("Truth", "The mesh's own signal of this name, or the exact flow."),
    "error": ("Error", "How far the prediction is from the truth at each vertex."),
    "both": ("Both", "The prediction and the truth side by side, on one scale."),
}
_MOVED = Scale("", "inferno", 0, 50, "%", "Over its root mean square on the surface.")
RELATIVE_ERROR = "The L2 norm of the error over that of the truth, by area, for the mesh as loaded."
_MEAN_ERROR = "The L2 norm of the error over that of the truth, as a mean over the targets."


def _on_surface(focus: Focus) -> list[Quantity]:
    return [x for x in focus.scene.model.targets if x.on != "mesh"]


def chosen_target(focus: Focus) -> Quantity | None:
    targets = _on_surface(focus)
    return next((x for x in targets if x.name == focus.state.quantity), next(iter(targets), None))


def _vectors(focus: Focus, target: Quantity) -> Quantity | None:
    """Over a scalar lie the model's first vectors, as the flow does over its pressure."""
    return next((x for x in (target, *_on_surface(focus)) if x.turns), None)


def _map(focus: Focus, target: Quantity) -> FieldMap:
    known = target.name in focus.scene.values.truth.surface
    return focus.state.field_map if known else "prediction"


def scale(focus: Focus, target: Quantity) -> Scale:
    """From the mesh as loaded, so that no symmetry test moves it."""
    both = focus.scene.values.predicted.surface, focus.scene.values.truth.surface
    return fields.scale_of(focus, target, *(x[target.name] for x in both if target.name in x))


def drawn(focus: Focus, target: Quantity, source: Fields, caption: str) -> Picture:
    result = fields.painted(focus, target, source.surface[target.name], scale(focus, target))
    if (vectors := _vectors(focus, target)) and vectors.name in source.surface:
        fields.add_vectors(result, focus, vectors, source, scale(focus, vectors).high)
    result.caption = caption
    return result


def beside_truth(picture: Picture, focus: Focus, target: Quantity) -> None:
    picture.twin = _truth(focus, target)
    picture.key += [entry for entry in picture.twin.key if entry not in picture.key]
    if (error := focus.scene.values.errors.get(target.name)) is not None:
        picture.caption += f" Its relative error is {error:.1%}."


def beside_control(picture: Picture, focus: Focus, target: Quantity) -> None:
    """Both are coloured by how far their output moved, which streamlines alone would hide."""
    if focus.symmetry_test is None or focus.symmetry_test.control is None:
        return
    scene, (before, after) = focus.scene, focus.symmetry_test.control
    twin = picture.twin = drawn(focus, target, after, "The control, with no transport.")
    for one, old, new in (
        (picture, scene.values.predicted, focus.predicted),
        (twin, before, after),
    ):
        first, second = (scene.on(focus.canvas, x.surface[target.name]) for x in (old, new))
        usual = np.sqrt(np.nanmean(np.square(first).sum(1))) or 1
        one.scale = replace(_MOVED, title=f"Change of {target.name}")
        one.colours = one.scale(100 * np.linalg.norm(second - first, axis=1) / usual)


def exact_button(ui: Ui, focus: Focus) -> None:
    state = focus.state
    label = "Hide the exact flow" if state.exact_flow else "Compute the exact flow"
    tip = "Solve for the ideal flow by boundary elements, and draw it beside the prediction."
    if ui.button("exact", label, tip, primary=not state.exact_flow):
        state.exact_flow = not state.exact_flow
        state.field_map = "both" if state.exact_flow else "prediction"


def _truth(focus: Focus, target: Quantity) -> Picture:
    values = focus.scene.values
    whose = "The exact" if values.exact else "The mesh's own"
    return drawn(focus, target, values.truth, f"{whose} {target.name}.")


def _error(focus: Focus, target: Quantity) -> Picture:
    scene, name = focus.scene, target.name

    def gaps(source: Fields) -> np.ndarray:
        found, true = (
            scene.on(focus.canvas, x.surface[name]) for x in (source, scene.values.truth)
        )
        return np.abs(fields.numbers(focus, target, found - true))

    true = fields.numbers(focus, target, scene.on(focus.canvas, scene.values.truth.surface[name]))
    calm = 0.01 * np.sqrt(np.mean(np.nan_to_num(true) ** 2))  # Rounding must not fill the scale.
    top = top_of(np.fmax(gaps(scene.values.predicted), calm), 0.99)
    bar = Scale(fields.title(focus, target, "Error of "), "inferno", 0, top, tip=MAPS["error"][1])
    return replace(fields.coloured(focus, gaps(focus.predicted), bar), caption=MAPS["error"][1])


class RegressionDisplay(TaskDisplay):
    title = "Fields"
    falls_apart = 0.5
    takes_labels = False
    words = DebugWords(
        score="Relative error",
        score_tip=_MEAN_ERROR,
        error_tip=_MEAN_ERROR,
        explained="value",
        distance="Gap between the fields",
        distance_tip="The gap between targets of one name, over the first model's "
        "root mean square.",
        differing_tip="Where the gap is over a tenth of the first model's root mean square.",
        worst_tip="Select the vertex with the largest error, over all targets.",
        no_truth="This mesh has no true values. Choose one from a data set.",
    )

    def _answer(self, focus: Focus) -> Picture:
        state, whole = focus.state, focus.predicted.whole
        if (target := chosen_target(focus)) is None:
            targets = focus.scene.model.targets
            answers = [
                f"{x.name} = {fields.written(whole[x.name], x.unit, fields.spread_of(x))}"
                for x in targets
            ]
            return replace(marks.blank(focus, focus.canvas), caption="; ".join(answers))
        if (shown := _map(focus, target)) in ("truth", "error"):
            return (_truth if shown == "truth" else _error)(focus, target)
        result = drawn(focus, target, focus.predicted, f"The predicted {target.name}.")
        if state.show_control:
            beside_control(result, focus, target)
        if shown == "both" and result.twin is None:
            beside_truth(result, focus, target)
        if (vectors := _vectors(focus, target)) and state.frames_shown:
            here = focus.predicted.surface[vectors.name].samples[focus.sample]
            marks.add_axes(result, focus, focus.sample)
            fields.add_selected(result, focus, vectors.name, here, scale(focus, vectors).high)
        return result

    def judged(self, focus: Focus, truth: np.ndarray | None, shown: SurfaceMap) -> Picture:
        if (target := chosen_target(focus)) is None:
            return self._answer(focus)
        if shown == "parts" or target.name not in focus.scene.values.truth.surface:
            return drawn(focus, target, focus.predicted, f"The predicted {target.name}.")
        return (_truth if shown == "truth" else _error)(focus, target)

    def controls(self, ui: Ui, focus: Focus) -> None:
        if (target := chosen_target(focus)) is None:
            ui.note("This model gives numbers for the whole mesh. They are on the right.")
            return
        shown, known = _map(focus, target), target.name in focus.scene.values.truth.surface
        if known and (chosen := ui.choice("field", MAPS, shown)) != shown:
            focus.state.field_map = chosen
        fields.controls(ui, focus, target, shown != "error" and bool(_vectors(focus, target)))
        if not (known or focus.scene.model.ideal_flow):
            ui.note("With a signal of this name, a mesh also shows the truth and the error.")

    def summary(self, ui: Ui, focus: Focus, count: int) -> None:
        """With room, each vector also gets its two coordinates."""
        predicted, place = focus.predicted, None
        for target in sorted(focus.scene.model.targets, key=lambda x: x.on == "mesh")[:count]:
            name, where = target.name, "the whole mesh" if target.on == "mesh" else "this vertex"
            if where != place and (place is None or count > 3):
                ui.heading(f"Prediction for {where}")
            place = where
            if target.on == "mesh":
                fields.value_fact(ui, name, target, predicted.whole[name], "For the whole mesh.")
                continue
            here = predicted.surface[name].samples[focus.sample]
            tip = (
                "Along the file's own axes, whatever the frames." if target.turns else "Invariant."
            )
            fields.value_fact(ui, name, target, here, tip)
            if target.turns and count > 3:
                flat = focus.in_frame(focus.sample, here)
                tip = "Its two coordinates in this vertex's frame. They change when that turns."
                text = fields.written(np.array([flat.real, flat.imag]), target.unit)
                ui.fact("   along e₁, e₂", text, tip, focus.theme.vector)

    def inspect(self, ui: Ui, focus: Focus) -> None:
        model, values = focus.scene.model, focus.scene.values
        if values.errors or values.truth.whole:
            ui.heading(f"Against the {'exact flow' if values.exact else 'truth'}")
        for target in model.targets:
            if (true := values.truth.whole.get(name := target.name)) is not None:
                fields.value_fact(ui, f"True {name}", target, true, "The mesh's own signal.")
            if name in values.errors:
                label = f"Relative error of {ui.shorten(name, 0.35 * ui.width)}"
                ui.fact(label, f"{values.errors[name]:.1%}", RELATIVE_ERROR)
        if values.remark:
            ui.short_note(values.remark, ui.px(60))
        if model.ideal_flow:
            exact_button(ui, focus)
            ui.text(model.limits, ui.theme.caution, ui.theme.small)

    def subject_choice(self, ui: Ui, focus: Focus) -> None:
        inputs.choose_quantity(ui, focus, "", with_inputs=False)

    def describe(self, measurement: Measurement) -> str:
        return f"{measurement.flipped:,} of {measurement.total:,} values moved"

    def changes(self, focus: Focus, symmetry_test: SymmetryTest) -> tuple[float, str]:
        error = symmetry_test.readings[0].error
        return error, f"the output moved by {error:.{0 if error < 5e-5 or error > 0.1 else 2}%}"
