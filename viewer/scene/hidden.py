"""Paths that go on behind the mesh, dotted over it."""

import numpy as np

from viewer.scene.camera import Lens
from viewer.scene.picture import Lines
from viewer.scene.stage import Stage
from viewer.widgets import Ui

_STEP, _MOST_DOTS = 7, 400


def dot_hidden_paths(ui: Ui, stage: Stage, lens: Lens) -> None:
    """Each is dotted from end to end. Where it is in sight, its own line takes the dots in."""
    for mark in stage.picture.marks.values() if stage.picture else ():
        if isinstance(mark, Lines) and mark.shows_through:
            points = lens.project(stage.to_world(mark.points))
            run = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
            stops = np.linspace(0, run[-1], min(int(run[-1] / ui.px(_STEP)) + 2, _MOST_DOTS))
            for x, y in np.transpose([np.interp(stops, run, x) for x in points.T]).tolist():
                ui.dot((x, y), ui.px(1.4), mark.colour)
            ui.ring((x, y), ui.px(6), mark.colour, 1.6)
