"""The automatic parts of any shape. The hierarchy is cut here, so the slider waits for no job."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import scipy

from viewer.results import Canvas, Division, Measurement, SymmetryTest
from viewer.scene import Focus, Picture, marks
from viewer.state import State
from viewer.state.debug import SurfaceMap
from viewer.tasks import regions
from viewer.tasks.base import DebugWords, TaskDisplay
from viewer.widgets import Ui, as_colour, palette

if TYPE_CHECKING:
    from get_core.parts import Hierarchy

MAPS: dict[SurfaceMap, tuple[str, str]] = {
    "parts": ("Parts", "The parts that the model finds. It does not name them."),
    "truth": ("True parts", "The connected regions of each label in the label file."),
    "errors": ("Errors", "Where the parts differ from the true ones that they overlap most."),
}
RAND_ERROR = (
    "The chance that two random points are on one part for the model and on two for the labels, "
    "or the reverse."
)


def hierarchy(focus: Focus) -> "Hierarchy":
    assert focus.scene.hierarchy is not None
    return focus.scene.hierarchy


def count(focus: Focus) -> int:
    """The number of parts on screen."""
    wanted, own = focus.state.part_count, hierarchy(focus)
    return own.default if wanted is None else int(np.clip(wanted, 1, own.most))


@lru_cache(maxsize=4)
def _cut(parts: "Hierarchy", canvas: Canvas, number: int) -> Division:
    if canvas.file_face is None:
        return Division.of(parts.mapping.vertex_scores(parts.cut(number), number))
    # An artist's faces are large and end at the parts' borders, so each is drawn whole.
    labels = parts.cut(number, "vertices")[canvas.file_vertex]
    return Division(labels, np.ones(len(labels)), parts.cut(number, "faces")[canvas.file_face])


def cut(focus: Focus, other: "Hierarchy | None" = None, canvas: Canvas | None = None) -> Division:
    """The scene's parts, or as many of an `other` result, numbered like the scene's."""
    canvas, number = canvas or focus.canvas, count(focus)
    own = _cut(hierarchy(focus), canvas, number)
    return own if other is None else like(own, _cut(other, canvas, min(number, other.most)))


def like(model: Division, division: Division) -> Division:
    """Each part takes the number of the one that it overlaps most. The rest get new numbers."""
    known = (model.labels >= 0) & (division.labels >= 0)
    overlap = np.zeros((division.count, model.count))
    np.add.at(overlap, (division.labels[known], model.labels[known]), 1)
    own, theirs = scipy.optimize.linear_sum_assignment(overlap, maximize=True)
    numbers = np.full(division.count + 1, -1)
    numbers[own] = theirs
    rest = np.flatnonzero(numbers[:-1] < 0)
    numbers[rest] = model.count + np.arange(len(rest))
    triangles = None if division.triangles is None else numbers[division.triangles]
    return Division(numbers[division.labels], division.margins, triangles)


def changed(focus: Focus, other: "Hierarchy | None", canvas: Canvas | None = None) -> np.ndarray:
    """Whether each drawn vertex is on another part in the `other` result."""
    return cut(focus, None, canvas).labels != cut(focus, other, canvas).labels


def drawn(focus: Focus, division: Division) -> Picture:
    colours = palette(division.count)
    result = regions.painted(focus.canvas, division, np.r_[colours, [focus.theme.far_vector]])
    present = np.unique(division.labels).tolist()
    result.key = [(f"part {x}", as_colour(colours[x])) for x in present if x >= 0]
    result.key += [("no label", focus.theme.far_vector)] * (present[0] < 0)
    return result


def count_slider(ui: Ui, focus: Focus) -> None:
    """It is logarithmic, so that small numbers are easy to hit."""
    state, own, number = focus.state, hierarchy(focus), count(focus)
    tip = "From few parts to many. One more splits a part in two, and the others keep their colour."
    span = 0, float(np.log(max(own.most, 2)))
    moved = ui.slider("parts", "Parts", str(number), float(np.log(number)), span, 0.002, tip)
    if moved is not None:
        state.part_count = round(float(np.exp(moved)))
    width = ui.columns(3)
    if ui.button("fewer parts", "Fewer", "Join the two parts that differ least.", width):
        state.part_count = max(number - 1, 1)
    ui.same_line()
    if ui.button("more parts", "More", "Split one part in two.", width):
        state.part_count = min(number + 1, own.most)
    ui.same_line()
    tip = f"The number that the model finds by itself: {own.default}."
    if ui.button("automatic parts", "Auto", tip, width, chosen=state.part_count is None):
        state.part_count = None


def _shown(focus: Focus) -> SurfaceMap:
    wanted = focus.state.segmentation_map
    return next((name for name in MAPS if name == wanted and focus.scene.truth), "parts")


def _on_screen(focus: Focus) -> Division:
    division = cut(focus, focus.symmetry_test.hierarchy if focus.symmetry_test else None)
    if (found := regions.refined(focus, count(focus))) is None:
        return division
    better = found.on(focus.scene, focus.canvas)
    return like(division, better) if focus.symmetry_test else better


def _against(focus: Focus, division: Division, truth: np.ndarray | None, shown: str) -> Picture:
    if truth is None or shown == "parts":
        return drawn(focus, division)
    true = like(division, regions.of_labels(focus.canvas, truth))
    if shown == "truth":
        return drawn(focus, true)
    return regions.against(focus, true.labels != division.labels, truth < 0, "no label")


class PartsDisplay(TaskDisplay):
    title = "Parts"
    marks_changes = divides = True
    words = DebugWords(
        score="Pairs right",
        score_tip="The share of pairs of nearby samples that are rightly joined or parted.",
        error_tip=RAND_ERROR,
        explained="distance",
        distance="Gap between the chances of one part",
        distance_tip="The mean gap between the two models' chances that a nearby sample is on the "
        "same part.",
        differing_tip="Of the drawn vertices. Parts are matched by how many vertices they share.",
        worst_tip="Select the sample that is most surely joined to other parts, or cut from "
        "its own.",
    )

    def _answer(self, focus: Focus) -> Picture:
        truth, shown = focus.scene.truth, _shown(focus)
        classes = truth.classes[focus.canvas.file_vertex] if truth else None
        return replace(_against(focus, _on_screen(focus), classes, shown), caption=MAPS[shown][1])

    def judged(self, focus: Focus, truth: np.ndarray | None, shown: SurfaceMap) -> Picture:
        return replace(_against(focus, cut(focus), truth, shown), caption=MAPS[shown][1])

    def controls(self, ui: Ui, focus: Focus) -> None:
        count_slider(ui, focus)
        regions.refine_switch(ui, focus)
        shown = _shown(focus)
        if focus.scene.truth and (chosen := ui.choice("segmentation", MAPS, shown)) != shown:
            focus.state.segmentation_map = chosen

    def summary(self, ui: Ui, focus: Focus, count: int) -> None:
        scene = focus.scene
        labels = cut(focus, canvas=scene.working).labels[scene.samples]
        part = int(labels[focus.sample])
        ui.heading("The part at this vertex")
        tip = "Its number in exported files, for the mesh as loaded and before refining."
        ui.fact("Number", f"part {part}", tip)
        share = scene.mean_weights @ (labels == part)
        ui.fact("Size", f"{share:.1%} of the surface", "Measured on the network's samples.")

    def inspect(self, ui: Ui, focus: Focus) -> None:
        if truth := focus.scene.truth:
            ui.heading(ui.shorten(f"Against {truth.name}", ui.width))
            ui.fact("True parts", str(truth.classes.max() + 1), MAPS["truth"][1])
            label = f"Rand error of {hierarchy(focus).default} parts"
            tip = f"{RAND_ERROR} It is for the automatic number, as get-core eval has it."
            ui.fact(label, f"{truth.rand_error:.3f}", tip)

    def mark_changes(
        self, picture: Picture, focus: Focus, symmetry_test: SymmetryTest, *, painted: bool = True
    ) -> None:
        where = changed(focus, symmetry_test.hierarchy, picture.canvas or focus.scene.working)
        marks.add_changes(
            picture, focus, np.flatnonzero(where), "changed its part", painted=painted
        )

    def describe(self, measurement: Measurement) -> str:
        return f"{measurement.flipped:,} of {measurement.total:,} descriptors moved"

    def changes(self, focus: Focus, symmetry_test: SymmetryTest) -> tuple[float, str]:
        where = changed(focus, symmetry_test.hierarchy)
        return float(where.mean()), f"{where.sum():,} of {len(where):,} {self.unit}"

    def subject_choice(self, ui: Ui, focus: Focus) -> None:
        count_slider(ui, focus)

    def error_text(self, error: float) -> str:
        return f"{error:.3f}"

    def pinned(self, focus: Focus) -> State:
        return replace(focus.state, part_count=count(focus))
