"""A network's modules, in the order in which they run."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Stage:
    """One call of an attention layer, or a module that has no attention inside."""

    path: str
    kind: str
    """The name of its class."""
    block: str | None
    """The nearest module round it that is run as one."""
    level: str
    """The points that it puts out, in words."""
    layer: int | None
    """Its number among the attention layers."""
    sizes: np.ndarray | None
    """The root mean square of its output at each fine sample, if that lies on the surface."""

    def holds(self, path: str) -> bool:
        return f"{path}.".startswith(f"{self.path}.")
