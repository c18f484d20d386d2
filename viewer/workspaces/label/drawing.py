"""The picture of a draft: paint is strong and outlined, and what follows from it is pale."""

import numpy as np

from viewer.scene import Lines, Picture
from viewer.theme import Theme
from viewer.widgets import as_colour
from viewer.workspaces.label.classes import Class, Classes
from viewer.workspaces.label.results import PaintSurface

INFERRED = 0.6
"""How much of its class's colour an element has that was not painted."""


def draw(
    surface: PaintSurface, labels: np.ndarray, painted: np.ndarray, classes: Classes, theme: Theme
) -> Picture:
    labels, painted = labels[surface.element], painted[surface.element]
    colours = classes.colours_of(np.where(painted >= 0, painted, labels), theme.surface)
    colours = np.where(painted[:, None] >= 0, colours, pale(colours, theme))
    picture = Picture(colours, canvas=surface.canvas, on_faces=True)
    picture.marks["paint"] = Lines.of_segments(borders(surface, painted), theme.outline, 0.001)
    return picture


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
