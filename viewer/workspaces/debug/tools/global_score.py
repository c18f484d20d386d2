"""Drill down's sums for one pair of a global head: three terms, a softmax, and the value."""

from typing import Any

import numpy as np

from viewer.shell.views.base import pair
from viewer.widgets import Ui

_TERMS = {
    "content": ("Query · key ÷ √{size}", "What the centre seeks, against what the neighbour has."),
    "direction": ("+ look · direction", "How well the way there agrees with the head's look."),
    "distance": ("+ bias at this distance", "A learned function of the distance alone."),
}


def global_score(ui: Ui, sums: dict[str, Any], place: int, field: int) -> None:
    """`sums` has the fields of a `get_core.debug.GlobalArithmetic`."""
    tip = "Along the surface, which has unit area."
    ui.fact("Distance", f"{sums['distance'][place]:.3f}", tip)
    tip = "The way there, in the centre's frame. It is shorter than 1 where several ways are alike."
    ui.fact("Direction", pair(complex(*sums["direction"][place]), 3), tip)
    tip = "The direction that this head prefers here, in the same frame."
    ui.fact("Look", pair(complex(*sums["look"]), 3), tip)

    ui.heading("Its score", "No term changes when a frame turns.")
    for name, values in (sums["terms"] or {}).items():
        title, tip = _TERMS[name]
        ui.fact(title.format(size=len(sums["query"])), _number(values[place]), tip)
    score = sums["score"].astype(float)
    if sums["terms"] is None:
        tip = "What this layer's own score method, or a hook on it, gives for the pair."
        ui.fact("Score", _number(score[place]), tip)
    else:
        ui.fact("= score", _number(score[place]), "The sum of the three terms.")

    ui.heading("Its weight", "A softmax over the whole object, by area.")
    powers = np.exp(score - score.max())
    tip = f"The highest score is {_number(score.max())}. Taking it from all changes no weight."
    ui.fact("exp(score − highest)", f"{powers[place]:.4g}", tip)
    tip = "The surface that the neighbour stands for; 1 in a layer without area weights."
    ui.fact("× area", f"{sums['area'][place]:.4g}", tip)
    tip = f"The sum of that product over all {len(score)} pooled samples of the object."
    ui.fact("÷ sum over the shape", f"{powers @ sums['area']:.4g}", tip)
    tip = "The head's output is the sum of weight × value over the shape."
    ui.fact("= weight α", f"{sums['weight'][place]:.5f}", tip, ui.theme.accent_hovered)

    field = min(max(field, 0), sums["value"].shape[2] - 1)
    x, y, scalar = sums["value"][place, :, field]
    tip = "A vector, carried into the centre's frame, and a scalar. "
    tip += "The last three fields tell the head where the neighbour lies."
    ui.fact(f"Value, field {field}", f"{pair(complex(x, y))} and {_number(scalar, 2)}", tip)


def _number(value: float, digits: int = 3) -> str:
    return f"{round(float(value), digits) + 0.0:.{digits}f}"
