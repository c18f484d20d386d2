"""Integrated gradients of one number of the output, with respect to the input at each sample."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from itertools import cycle

import numpy as np
import torch
from jaxtyping import Float
from numpy.typing import ArrayLike
from torch import Tensor, nn

from get_core._support.brief import Brief
from get_core._support.errors import InputError
from get_core._support.progress import Progress, silent
from get_core.debug.rollouts import readout
from get_core.debug.subject import array, check_index, named
from get_core.geometry import Graph
from get_core.nn import FieldNorm, Model, ModelConfig, as_model
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import needs_layers
from get_core.nn.models.wrapping import evaluating
from get_core.tasks import TASKS


@dataclass(frozen=True, eq=False, repr=False)
class Attribution(Brief):
    """The result of `integrated_gradients`.

    Args:
        values: Each sample's contribution to `change`. Positive values raise the explained number.
        target: The index of the class, or of the target. It is 0 for a descriptor.
        change: How far the explained number rises from the baseline to the mesh.
        explains: That number, in words.
    """

    values: Float[np.ndarray, " samples"]
    target: int
    change: float
    explains: str = ""

    @property
    def completeness_error(self) -> float:
        """The gap between the sum of the values and `change`, as a share of `change`."""
        return float(abs(self.values.sum() - self.change) / max(abs(self.change), 1e-12))


@torch.inference_mode(False)
def integrated_gradients(
    model: nn.Module,
    graph: Graph,
    sample: int | None = None,
    target: int | str | None = None,
    *,
    direction: ArrayLike | None = None,
    steps: int = 8,
    progress: Progress = silent,
) -> Attribution:
    """Explain one number of the output at `sample`, or of its mean over the surface.

    For a class, the number is its logit less the mean logit. For a target, it is the value in the
    user's units. For a descriptor, it is the distance from the baseline's descriptor.

    The baseline has zero positions, shape profile, relief and standardised signals, and the same
    neighbourhoods. Normalising each mesh would undo that scaling and put all the change into a
    jump at zero, so every `FieldNorm` keeps the statistics of the real mesh.

    Args:
        model: As for `predict`.
        graph: With all that the model reads, as from `geometry_for`.
        sample: Whose output is explained. None is for the mean over the surface.
        target: A class, by default the predicted one, or a target, by default the first; by name
            or by index.
        direction: Along which a vector is measured; by default, its own.
        steps: The number of gradients on the way from the baseline.
        progress: Called with each stage's name and the share of it that is done.
    """
    needs_layers(model, "attribution by integrated gradients")
    if steps < 1:
        raise InputError(f"steps must be at least 1, not {steps}")
    model, graph = as_model(model, on=graph), on_device_of(model, graph)
    weights = torch.from_numpy(readout(model, graph, sample)).to(graph.positions)

    def row(scale: Tensor) -> Tensor:
        return weights @ model.outputs(_faded(graph, scale))

    ones, total = torch.ones_like(weights)[:, None], np.zeros(len(weights))
    with evaluating(model), _fixed_statistics(model, graph):
        end = array(row(ones))
        if not np.isfinite(end).all():
            raise InputError("the model's output is not finite; `diagnose` names the layer")
        rise = end - array(row(0 * ones))
        task, chosen = TASKS[model.config.task], _index(model.config, target)
        index, mix, explains = task.explained(model.config, end, rise, chosen, direction)
        for done in range(steps):
            progress("Integrating gradients", done / steps)
            with torch.enable_grad():
                scale = (ones * (done + 0.5) / steps).requires_grad_()
                # The zero term gives a model that ignores its input a gradient too.
                number = row(scale) @ weights.new_tensor(mix) + 0 * scale.sum()
                (slope,) = torch.autograd.grad(number, scale)
            total += array(slope[:, 0]) / steps
    return Attribution(total, index, float(rise @ mix), explains)


def _faded(graph: Graph, scale: Float[Tensor, "samples 1"]) -> Graph:
    points, placing = graph.points, graph.placing
    if points is not None:
        own = scale[points.nearest]
        points = replace(points, signals=points.signals.scale(own), relief=points.relief.scale(own))
    if placing.vectors:  # The gaps that a `SpaceLayer` reaches across stay, as neighbourhoods do.
        origin = placing["origin"] + graph.positions * (1 - scale)
        placing = replace(placing, vectors=placing.vectors | {"origin": origin})
    return replace(
        graph,
        positions=graph.positions * scale,
        profile=graph.profile * scale,
        signals=graph.signals.scale(scale),
        relief=graph.relief.scale(scale),
        placing=placing,
        points=points,
    )


def _index(config: ModelConfig, target: int | str | None) -> int | None:
    """Of a class or a target."""
    if target is None:
        return None
    names = config.class_names + tuple(x.name for x in config.targets)
    if not names:
        raise InputError("a descriptor has no classes or targets to choose from")
    what = "class" if config.class_names else "target"
    indices = {name: index for index, name in enumerate(names)}
    index = named(indices, target, what) if isinstance(target, str) else target
    check_index(index, len(names), f"the {what}")
    return index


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
