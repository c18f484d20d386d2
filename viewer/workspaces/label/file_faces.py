"""From labels on the working mesh to the faces of a file that is too large to draw.

The working mesh cannot hold a start's fine borders and small spots. So the start is also kept on
the file's faces, and only what was corrected passes from the working mesh to them.
"""

import numpy as np
from scipy.spatial import KDTree

from viewer.workspaces.label.results import PaintSurface
from viewer.workspaces.label.strokes import Strokes

_NEAR = 3.0
"""In sizes of a working triangle."""


def face_labels(surface: PaintSurface, strokes: Strokes, labels: np.ndarray) -> np.ndarray:
    """`labels` are those that follow from the strokes, on the surface's elements."""
    if surface.on == "faces":
        return labels
    mapping, start = surface.walker.mapping, strokes.face_start
    shown = mapping.to_file(labels, "faces")
    if start is None:
        return shown
    assert surface.face_centres is not None and surface.hidden is not None
    held = mapping.to_file(strokes.start, "faces") == start
    corrected = np.where(held, shown, start)
    # A face just over the working mesh's border goes with its own class, or specks would be left.
    for label in np.unique(strokes.start[(labels != strokes.start) & (strokes.start >= 0)]):
        own, fringe = (
            np.flatnonzero(strokes.start == label),
            np.flatnonzero(~held & (start == label)),
        )
        distance, nearest = KDTree(surface.centres[own]).query(surface.face_centres[fringe])
        near = distance <= _NEAR * surface.sizes[own[nearest]]
        corrected[fringe[near]] = labels[own[nearest[near]]]
    painted = mapping.to_file(strokes.painted + 1, "faces") - 1
    corrected = np.where(surface.hidden, start, np.where(painted >= 0, painted, corrected))
    return np.where(start < 0, shown, corrected)
