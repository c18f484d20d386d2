"""A summary of the shapes that a model learned from, which tells a new kind of shape from them."""

from dataclasses import dataclass

import numpy as np

from get_core.geometry import Graph


@dataclass(frozen=True, eq=False)
class Familiar:
    def warnings(self, graph: Graph, logits: np.ndarray) -> list[str]:
        return []
