"""The picture of a draft: paint is strong and outlined, and what follows from it is pale."""

import numpy as np

from viewer.results import Division
from viewer.scene import Dots, Lines, Picture
from viewer.scene.contours import zero_set
from viewer.tasks import regions
from viewer.theme import Theme
from viewer.widgets import as_colour
from viewer.workspaces.label.classes import Class, Classes
from viewer.workspaces.label.results import PaintSurface

INFERRED = 0.6
"""How much of its class's colour an element has that was not painted."""
UNSURE = 0.3
"""From this chance of another class on, a place is marked."""
_SMOOTHED = range(1000, 100_001)
"""Fewer triangles are themselves the shape, and more are too small to show their teeth."""
_MOST_SMOOTHED_CLASSES, _DOT_GAP = 64, 0.012


def draw(
    surface: PaintSurface,
    labels: np.ndarray,
    painted: np.ndarray,
    classes: Classes,
    theme: Theme,
    *,
    exact: bool,
) -> Picture:
    """Borders are smooth, unless they are to be `exact`ly those of the faces."""
    labels, painted = labels[surface.element], painted[surface.element]
    # Odd codes are for paint.
    codes = np.where(painted >= 0, 2 * painted.astype(int) + 1, 2 * labels.astype(int))
    codes, kind = np.unique(codes, return_inverse=True)
    strong, colours = codes % 2 == 1, classes.colours_of(codes // 2, theme.surface)
    colours = np.where(strong[:, None], colours, pale(colours, theme))
    if exact or len(kind) not in _SMOOTHED or len(codes) > _MOST_SMOOTHED_CLASSES:
        picture = Picture(colours[kind], canvas=surface.canvas, on_faces=True)
        rim = borders(surface, painted)
    else:
        shares = _at_vertices(surface, kind, len(codes))
        # Paint takes every vertex that it touches, so that a dot stays in sight.
        winner = (shares + strong * (shares > 0)).argmax(1)
        division = Division(winner, shares[np.arange(len(winner)), winner] ** 2)
        picture = regions.painted(surface.canvas, division, colours)
        signed = np.where(strong[division.labels], 1, -1) * division.margins.clip(1e-3)
        rim = zero_set(signed[surface.triangles], surface.corners)
    picture.marks["paint"] = Lines.of_segments(rim, theme.outline, 0.001)
    return picture


def _at_vertices(surface: PaintSurface, kind: np.ndarray, count: int) -> np.ndarray:
    """Vertices × kinds: the share of the triangles round each that are of each kind."""
    places = surface.triangles * count + kind[:, None]
    votes = np.bincount(places.ravel(), minlength=len(surface.points) * count).reshape(-1, count)
    return votes / votes.sum(1, keepdims=True).clip(1)


def add_doubt(
    picture: Picture, surface: PaintSurface, doubt: np.ndarray, painted: np.ndarray, theme: Theme
) -> None:
    """Evenly strewn dots, where a proposal is unsure and nothing has been painted."""
    unsure = np.flatnonzero(((doubt > UNSURE) & (painted < 0))[surface.element])
    spread = np.unique(np.floor(surface.centres[unsure] / _DOT_GAP), axis=0, return_index=True)[1]
    picture.marks["doubt"] = Dots(surface.centres[unsure[spread]], theme.flipped, 0.0028)
    picture.key.append(("the model is unsure here", theme.flipped))


def add_parts(picture: Picture, surface: PaintSurface, parts: np.ndarray, theme: Theme) -> None:
    segments = borders(surface, parts[surface.element])
    picture.marks["parts"] = Lines.of_segments(segments, theme.marker, 0.0011)
    picture.key.append(("border of an automatic part", theme.marker))


def add_key(picture: Picture, chosen: Class, theme: Theme) -> None:
    picture.key += [
        (f"{chosen.name}, painted", chosen.colour),
        (f"{chosen.name}, inferred", as_colour(pale(np.array(chosen.colour), theme))),
    ]


def pale(colours: np.ndarray, theme: Theme) -> np.ndarray:
    return INFERRED * colours + (1 - INFERRED) * np.array(theme.surface, np.float32)


def borders(surface: PaintSurface, labels: np.ndarray) -> np.ndarray:
    """Segments × 2 × 3: the edges between drawn triangles with different labels."""
    triangle, corner = np.nonzero(labels[:, None] > labels[surface.neighbours])
    return surface.corners[triangle[:, None], np.c_[corner, (corner + 1) % 3]]
