"""Say when signals or fields lie far outside what a model was trained on, as in other units."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from get_core._support.quantities import Quantity, spans
from get_core.data import Dataset
from get_core.data.moments import Moments
from get_core.geometry import Geometry
from get_core.mesh.polygons import element_areas
from get_core.nn import ModelConfig

_MOST_INPUT, _MOST_OUTPUT = 6, 30
"""In standard deviations of the training data: of the root mean square, and of the largest."""
_MANY, _MOST_SHIFT = 4, 3
"""The mean of so many meshes may lie so many standard deviations from the training data's."""
_SMALL, _SMALL_NEAR_ZERO = 1 / 30, 1 / 300
"""Shares of the training data's root mean square. The second is for one mesh, which may be a calm
one, of a quantity that was often near zero."""
_ROUNDING = 1e-12


def input_warnings(config: ModelConfig, geometry: Geometry) -> list[str]:
    """Sentences on the signals of one mesh."""
    moments = {}
    for name, signal in (geometry.inputs.signals if geometry.inputs else {}).items():
        area = np.ones(1) if signal.on == "mesh" else element_areas(geometry.mesh, signal.on)
        if found := Moments.of(signal.values, area):
            moments[name] = found
    return [
        _sentence("input", x, fault, "")
        for x in filter(_measured, config.signals)
        if x.name in moments and (fault := _fault(x, [_as_read(config, x, moments)]))
    ]


def output_warnings(config: ModelConfig, rows: Float[np.ndarray, "samples outputs"]) -> list[str]:
    return [
        f"The predicted {x.name} lies far outside all that the model learned from; do not trust it."
        for x, columns in spans(config.targets)
        if _measured(x) and np.abs(rows[:, columns]).max() > _MOST_OUTPUT
    ]


def dataset_warnings(config: ModelConfig, dataset: Dataset, split: str | None = None) -> list[str]:
    """Sentences on the inputs and targets of one split, or of all, that the model also has."""
    examples = [x for name, own in dataset.splits.items() if split in (None, name) for x in own]
    shared = {(x.name, x.turns, x.columns) for x in dataset.signals + dataset.targets}
    sentences = []
    for role, quantities in (("input", config.signals), ("target", config.targets)):
        for x in quantities:
            if not _measured(x) or (x.name, x.turns, x.columns) not in shared:
                continue
            meshes = {
                e.name: _as_read(config, x, e.moments) for e in examples if x.name in e.moments
            }
            faults = {name: fault for name, own in meshes.items() if (fault := _fault(x, [own]))}
            if faults:
                name, fault = next(iter(faults.items()))
                where = f" on {len(faults)} of {len(meshes)} meshes, such as {name}"
                sentences.append(_sentence(role, x, fault, where))
            elif len(meshes) >= _MANY and (fault := _fault(x, list(meshes.values()))):
                sentences.append(_sentence(role, x, fault, f" over these {len(meshes)} meshes"))
    return sentences


def _fault(quantity: Quantity, meshes: Sequence[Moments]) -> str:
    """How the values of one mesh, or of `_MANY` together, differ from the training data's."""
    means, many = np.array([x.mean for x in meshes]), len(meshes) >= _MANY
    found = Moments(means.mean(0), means.var(0) + np.mean([x.variance for x in meshes], axis=0))
    mean, scale = np.array(quantity.mean), np.array(quantity.scale)
    usual = scale[0] if quantity.turns else np.linalg.norm([mean, scale])
    size = np.sqrt(found.mean_square) / usual
    # Zero is the same in all units, and a dark colour is in no other unit.
    if size > _ROUNDING and quantity.kind != "colour":
        # What was constant in training has its own size as its scale.
        near_zero = np.linalg.norm(mean) < 2 * np.linalg.norm(scale) and (abs(mean) != scale).any()
        constant = found.variance.sum() <= _ROUNDING * found.mean_square
        calm_limit = 0 if constant else _SMALL_NEAR_ZERO
        if size < (calm_limit if near_zero and not many else _SMALL):
            return f"is about {float(f'{1 / size:.1g}'):,.0f} times smaller than"
    shift = np.abs(found.mean - mean) / scale
    far = (shift**2 + found.variance / scale**2).max() > _MOST_INPUT**2
    return "lies far outside" if far or (many and shift.max() > _MOST_SHIFT) else ""


def _as_read(config: ModelConfig, quantity: Quantity, moments: dict[str, Moments]) -> Moments:
    """A model may measure vectors in multiples of one of its inputs."""
    own, unit = moments[quantity.name], moments.get(config.proportional_to)
    if not (quantity.turns and unit and unit.mean_square):
        return own
    return Moments(own.mean / np.sqrt(unit.mean_square), own.variance / unit.mean_square)


def _sentence(role: str, quantity: Quantity, fault: str, where: str) -> str:
    unit = f", which should be {quantity.unit}" if quantity.unit else ""
    return (
        f"The {role} {quantity.name} {fault} what the model learned from{where}, so its result may "
        f"mean nothing. Check its units{unit}."
    )


def _measured(quantity: Quantity) -> bool:
    """A user's own module declares quantities without their mean and spread."""
    return any(quantity.mean) or set(quantity.scale) != {1.0}
