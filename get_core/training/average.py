"""The mean of a model's weights over the last steps of a run (Izmailov et al. 2018)."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn


class Average:
    """Over the last `share` of the steps. `means` is empty until those begin.

    The running statistics of norms are averaged too, so that they suit the averaged weights.
    """

    def __init__(self, model: nn.Module, share: float) -> None:
        self._model, self._share = model, share
        self.means: dict[str, Tensor] = {}

    def update(self, step: int, steps: int) -> None:
        """Count the weights after `step`, of `steps` in the whole run. The first step is 0."""
        count = step + 1 - (steps - math.ceil(self._share * steps))
        if count == 1:
            self.means = self._copy()
        elif count > 1:
            weights = self._model.state_dict()
            now = [weights[name] for name in self.means]
            torch._foreach_lerp_([*self.means.values()], now, 1 / count)

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Give the model the means, and afterwards its own weights again."""
        if not self.means:
            yield
            return
        own = self._copy()
        self._load(self.means)
        try:
            yield
        finally:
            self._load(own)

    def _load(self, weights: dict[str, Tensor]) -> None:
        self._model.load_state_dict(self._model.state_dict() | weights)

    def _copy(self) -> dict[str, Tensor]:
        return {
            name: value.clone()
            for name, value in self._model.state_dict().items()
            if isinstance(value, Tensor) and (value.is_floating_point() or value.is_complex())
        }
