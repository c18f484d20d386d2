"""Vertex colours as the arrays `red`, `green` and `blue`, from 0 to 1."""

from collections.abc import Sequence
from itertools import compress
from typing import TypeAlias

import numpy as np
from jaxtyping import Float

from get_core._support.errors import InputError
from get_core.mesh.formats.text import number_table

Colours: TypeAlias = Float[np.ndarray, "vertices 3"]
"""A vertex that has no colour is NaN."""

UNREADABLE_NOTE = "passed over vertex colours that cannot be read"


def no_colours(count: int) -> Colours:
    """It takes no memory, as most files have none."""
    return np.broadcast_to(np.nan, (count, 3))


def line_colours(lines: Sequence[str], first: int, notes: list[str], after: int = 0) -> Colours:
    """From the lines with RGB or RGBA at the column `first`, and `after` more columns."""
    spare = np.array([len(line.split()) for line in lines]) - first - after
    coloured = (spare == 3) | (spare == 4)
    if not coloured.any():
        return no_colours(len(lines))
    colours = no_colours(len(lines)).copy()
    try:
        columns = range(first, first + 3)
        colours[coloured] = number_table(list(compress(lines, coloured)), columns, "colour")
    except InputError:
        notes.append(UNREADABLE_NOTE)
    return colours


def colour_arrays(parts: Sequence[Colours], notes: list[str]) -> dict[str, np.ndarray]:
    """All of a file's colours, which are fractions or else whole numbers to 255."""
    if UNREADABLE_NOTE in notes or all(np.isnan(part).all() for part in parts):
        return {}
    colours = np.concatenate(parts, dtype=np.float64)
    known = colours[~np.isnan(colours)]
    if known.max() > 1 and (known == known.round()).all():
        colours /= 255
    if (colours < -0.001).any() or (colours > 1.001).any():
        notes.append("passed over vertex colours that are not from 0 to 1, or whole numbers to 255")
        return {}
    return dict(zip(("red", "green", "blue"), colours.clip(0, 1).T, strict=True))
