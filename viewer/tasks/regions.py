"""A surface that is divided into classes or parts: its picture, and its refined borders."""

import numpy as np

from viewer.experiment import ROUNDING
from viewer.jobs import remote
from viewer.results import Canvas, Division, Refined
from viewer.scene import Focus, Picture
from viewer.state import Pose
from viewer.widgets import Ui


def of_labels(canvas: Canvas, labels: np.ndarray) -> Division:
    """From labels at the vertices. One with few of its own kind round it gives way to the rest."""
    corners = labels[canvas.faces]
    alike = (corners[:, :, None] == corners[:, None]).mean(axis=2)
    total, count = (
        np.bincount(canvas.faces.ravel(), x, len(labels)) for x in (alike.ravel(), None)
    )
    return Division(labels, (2 * total / count.clip(1) - 1).clip(0.1))


def painted(canvas: Canvas, division: Division, colours: np.ndarray) -> Picture:
    """`colours` has a row for each label."""
    faces = None if division.triangles is None else colours[division.triangles]
    margins = division.margins.copy()
    return Picture(colours[division.labels], canvas=canvas, margins=margins, face_colours=faces)


def against(focus: Focus, wrong: np.ndarray, unknown: np.ndarray, why_unknown: str) -> Picture:
    """The errors, from two masks of the drawn vertices."""
    theme, labels = focus.theme, np.where(unknown, 2, wrong)
    colours = np.array([theme.surface, theme.bad, theme.far_vector])
    # With equal margins a vertex is drawn as large as it is counted.
    result = painted(focus.canvas, Division(labels, np.ones(len(labels))), colours)
    result.key = [("right", theme.surface), ("wrong", theme.bad)]
    result.key += [(why_unknown, theme.far_vector)] * bool(unknown.any())
    return result


def refined(focus: Focus, count: int | None = None) -> Refined | None:
    """None unless they are asked for, and have arrived. `count` is the number of parts."""
    if not focus.state.refine_borders:
        return None
    symmetry_test, truth = focus.symmetry_test, focus.scene.truth
    # After a test that moved nothing, the borders need not be found again.
    pose = (
        symmetry_test.pose
        if symmetry_test and symmetry_test.readings[0].error >= ROUNDING
        else Pose()
    )
    labels = truth.path if truth else None
    return focus.ask("refined", "Refining the borders", remote.parts.refined, pose, count, labels)


def refine_switch(ui: Ui, focus: Focus) -> None:
    state = focus.state
    tip = "Move the borders onto the creases of the full mesh, and remove stray islands. "
    tip += "Exports follow this."
    state.refine_borders = ui.checkbox("refine", "Refine the borders", state.refine_borders, tip)
