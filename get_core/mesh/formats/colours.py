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
SCALES = "from 0 to 1, to 255, or in whole numbers to 65535"
_ROUNDING = 0.001
_DARKEST = 1 / 16
"""Colours that stay below this share of a scale may as well be an overshoot of the next smaller."""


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
    """All of a file's colours, which share one scale."""
    if UNREADABLE_NOTE in notes or all(np.isnan(part).all() for part in parts):
        return {}
    colours = colour_fractions(np.concatenate(parts, dtype=np.float64))
    if colours is None:
        notes.append(f"passed over vertex colours that are not {SCALES}")
        return {}
    return dict(zip(("red", "green", "blue"), colours.clip(0, 1).T, strict=True))


def colour_fractions(rows: np.ndarray) -> Float[np.ndarray, "rows 3"] | None:
    """RGB or RGBA as RGB from 0 to 1, or None if the values fit none of the `SCALES`."""
    # Among integers, an opaque alpha shows the scale of even the darkest colours.
    telling = rows if rows.dtype.kind in "iu" else rows[:, :3]
    known = telling[~np.isnan(telling)].astype(np.float64)
    brightest, whole = known.max(initial=0), (known == known.round()).all()
    if brightest <= 1 + _ROUNDING:
        scale = 1
    elif brightest <= 255 * (1 + _ROUNDING) and (whole or brightest >= _DARKEST * 255):
        scale = 255
    elif whole and brightest <= 65535 and (rows.dtype == "u2" or brightest >= _DARKEST * 65535):
        scale = 65535
    else:
        return None
    fractions = rows[:, :3].astype(np.float64) / scale
    return None if (fractions < -_ROUNDING).any() else fractions
