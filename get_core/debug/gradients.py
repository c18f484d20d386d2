"""Integrated gradients of a logit with respect to the input at each sample."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core.debug.rollouts import readout
from get_core.debug.subject import array, check_index
from get_core.errors import InputError
from get_core.geometry import Graph
from get_core.nn import FieldNorm, Model, as_model
from get_core.nn.device import beside
from get_core.nn.wrapping import evaluating
from get_core.progress import Progress, silent


@dataclass(frozen=True, eq=False)
class Attribution:
    values: Float[np.ndarray, " samples"]
    """Each sample's contribution to `change`. Positive values speak for the class."""
    target: int
    change: float
    """How far the class's logit, less the mean logit, rises from the baseline to the mesh."""

    @property
    def completeness_error(self) -> float:
        """The gap between the sum of the values and `change`, as a share of `change`."""
        return float(abs(self.values.sum() - self.change) / max(abs(self.change), 1e-12))


@torch.inference_mode(False)
def integrated_gradients(
    model: nn.Module,
    graph: Graph,
    sample: int | None = None,
    target: int | None = None,
    *,
    steps: int = 8,
    progress: Progress = silent,
) -> Attribution:
    """Explain the output at `sample`, or its mean over the surface, for the class index `target`.

    The default is the predicted class. The baseline has zero positions and shape profile, and
    the same neighbourhoods. Normalising each mesh would undo that scaling and put all the change
    into a jump at zero, so every `FieldNorm` keeps the statistics of the real mesh.
    """
    if steps < 1:
        raise InputError(f"steps must be at least 1, not {steps}")
    model, graph = as_model(model), beside(model, graph)
    weights = torch.from_numpy(readout(model, graph, sample)).to(graph.positions)

    def margins(scale: Tensor) -> Tensor:
        faded = replace(graph, positions=graph.positions * scale, profile=graph.profile * scale)
        logits = weights @ model.outputs(faded)
        return logits - logits.mean()

    ones, total = torch.ones_like(weights)[:, None], np.zeros(len(weights))
    with evaluating(model), _fixed_statistics(model, graph):
        end = margins(ones)
        if not end.isfinite().all():
            raise InputError("the model's output is not finite; `diagnose` names the layer")
        target = int(end.argmax()) if target is None else target
        check_index(target, len(end), "the class")
        change = float((end - margins(0 * ones))[target])
        for done in range(steps):
            progress("Integrating gradients", done / steps)
            with torch.enable_grad():
                scale = (ones * (done + 0.5) / steps).requires_grad_()
                # The zero term gives a model that ignores its input a gradient too.
                (slope,) = torch.autograd.grad(margins(scale)[target] + 0 * scale.sum(), scale)
            total += array(slope[:, 0]) / steps
    return Attribution(total, target, change)


@contextmanager
def _fixed_statistics(model: Model, graph: Graph) -> Iterator[None]:
    """Each call of a `FieldNorm` applies the affine map that it applies on this graph."""
    maps: list[tuple[Tensor, Tensor]] = []

    def given(args: tuple, kwargs: dict) -> Tensor:
        return args[0] if args else kwargs["features"]

    def fit(module: nn.Module, args: tuple, kwargs: dict, output: Tensor) -> None:
        # A line through inputs and outputs finds the map, whichever statistics the layer uses.
        spread, mean = torch.var_mean(given(args, kwargs), (0, 1), correction=0)
        level = output.mean((0, 1))
        slope = ((given(args, kwargs) - mean) * (output - level)).mean((0, 1)) / (spread + 1e-20)
        maps.append((level - slope * mean, slope))

    def apply(module: nn.Module, args: tuple, kwargs: dict, output: Tensor) -> Tensor:
        offset, slope = next(upcoming)
        return torch.addcmul(offset, given(args, kwargs), slope)

    norms = [x for x in model.modules() if isinstance(x, FieldNorm)]
    with ExitStack() as hooks:
        for norm in norms:
            hooks.enter_context(norm.register_forward_hook(fit, with_kwargs=True, prepend=True))
        model.outputs(graph)
    upcoming = cycle(maps)
    with ExitStack() as hooks:
        for norm in norms:
            hooks.enter_context(norm.register_forward_hook(apply, with_kwargs=True, prepend=True))
        yield
