"""Say when signals or predicted fields lie far outside what a model was trained on."""

import numpy as np
from jaxtyping import Float

from get_core._support.quantities import Quantity, spans
from get_core.geometry import Graph
from get_core.nn import ModelConfig

_MOST_INPUT, _MOST_OUTPUT = 6, 30
"""In standard deviations of the training data: of the root mean square, and of the largest."""


def range_warnings(
    config: ModelConfig, graph: Graph, rows: Float[np.ndarray, "samples outputs"]
) -> list[str]:
    sentences = [
        f"The input {x.name} lies far outside what the model learned from, so its result may mean "
        f"nothing. Check its units{f', which should be {x.unit}' if x.unit else ''}."
        for x in filter(_measured, config.signals)
        if graph.signals[x.name].square().mean(0).max() > _MOST_INPUT**2
    ]
    return sentences or [
        f"The predicted {x.name} lies far outside all that the model learned from; do not trust it."
        for x, columns in spans(config.targets)
        if _measured(x) and np.abs(rows[:, columns]).max() > _MOST_OUTPUT
    ]


def _measured(quantity: Quantity) -> bool:
    """A user's own module declares quantities without their mean and spread."""
    return any(quantity.mean) or set(quantity.scale) != {1.0}
