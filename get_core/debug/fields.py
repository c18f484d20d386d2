"""How far predicted fields are from the truth, on the whole and at each vertex."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from jaxtyping import Float

from get_core._support.errors import InputError
from get_core.analysis.symmetry import balanced
from get_core.mesh.polygons import element_areas
from get_core.mesh.signals import Signal, placed, read_quantity, signal_names
from get_core.tasks import Prediction
from get_core.tasks.field_scores import against

Values = Mapping[str, Any]
"""The truth of some targets by name, given as signals are. NaN means unknown."""


def known_values(truth: Any) -> Values:
    if not isinstance(truth, Mapping):
        raise InputError("the truth of fields must be a dict from the targets' names to arrays")
    return truth


def true_values(prediction: Prediction) -> Values:
    """Those of the model's targets that the mesh's own file, or `STEM.npz` beside it, holds."""
    _check_targets(prediction)
    mesh, targets = prediction.geometry.mesh, prediction.config.targets
    names = signal_names(mesh)
    held = [x for x in targets if x.name in names] or targets  # With none, the first is refused.
    signals = {x.name: read_quantity(mesh, x) for x in held}
    return {f"{name}@{x.on}": x.values for name, x in signals.items()}


def relative_error(prediction: Prediction, truth: Values) -> float:
    """The error's L2 norm by area over the truth's, as a mean over the targets that are given."""
    return float(np.mean([np.sqrt(mean) for _, mean in _squared_errors(prediction, truth)]))


def vertex_errors(prediction: Prediction, truth: Values) -> Float[np.ndarray, " vertices"]:
    """The error's length over the truth's root mean square; NaN where the truth is unknown.

    Of several targets it is the root mean square.
    """
    mesh = prediction.geometry.mesh
    squares = np.hstack([x.at_vertices(mesh) for x, _ in _squared_errors(prediction, truth)])
    with np.errstate(invalid="ignore"):
        return np.sqrt(np.nansum(squares, axis=1) / np.isfinite(squares).sum(1))


def relative_change(before: Prediction, after: Prediction) -> float:
    """Of the rows at the vertices, as an L2 norm by area."""
    area = element_areas(before.geometry.mesh, "vertices")
    old, new = balanced(before.config, before.vertex_logits, after.vertex_logits)
    change, size = (area @ np.square(x).sum(1) for x in (new - old, old))
    return float(np.sqrt(change / (size or 1)))


def _check_targets(prediction: Prediction) -> None:
    if not prediction.config.targets:
        raise InputError(f"a model for {prediction.config.task} has no targets; it takes labels")


def _squared_errors(prediction: Prediction, truth: Values) -> Iterator[tuple[Signal, float]]:
    """For each target, over the truth's mean square unless that is zero; and their mean by area."""
    _check_targets(prediction)
    mesh, targets = prediction.geometry.mesh, {x.name: x for x in prediction.config.targets}
    names = [placed(key)[0] for key in known_values(truth) if placed(key)[0] in targets]
    judged = False
    for target in (targets[name] for name in names):
        signal = read_quantity(mesh, target, truth)
        if signal.on == "mesh" and target.on != "mesh":
            signal = Signal(signal.at_vertices(mesh), "vertices", signal.kind)
        if scored := against(prediction, target.name, signal):
            size, judged = scored[1].mean_square or 1, True
            found = prediction.values(signal.on)[target.name].reshape(signal.values.shape)
            errors = np.square(found - signal.values).sum(1, keepdims=True)
            yield Signal(errors / size, signal.on, "scalar"), scored[0] / size
    if not judged:
        raise InputError(f"{mesh.name}: the truth has no known value of {' or '.join(targets)}")
