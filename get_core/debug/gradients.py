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
from get_core._support.quantities import spans
from get_core.debug.rollouts import readout
from get_core.debug.subject import array, check_index, named
from get_core.geometry import Graph
from get_core.nn import FieldNorm, Model, ModelConfig, as_model
from get_core.nn.models.device import on_device_of
from get_core.nn.models.wrapping import evaluating


@dataclass(frozen=True, eq=False, repr=False)
class Attribution(Brief):
    values: Float[np.ndarray, " samples"]
    """Each sample's contribution to `change`. Positive values raise the explained number."""
    target: int
    """The index of the class, or of the target. It is 0 for a descriptor."""
    change: float
    """How far the explained number rises from the baseline to the mesh."""
    explains: str = ""
    """That number, in words."""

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

    `target` is a name or an index. For a class, by default the predicted one, the number is its
    logit less the mean logit. For a target, by default the first, it is the value in the user's
    units; for a vector, its part along `direction`, by default its own. For a descriptor, it is
    the distance from the baseline's descriptor.

    The baseline has zero positions, shape profile, relief and standardised signals, and the same
    neighbourhoods. Normalising each mesh would undo that scaling and put all the change into a
    jump at zero, so every `FieldNorm` keeps the statistics of the real mesh.
    """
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
        index, mix, explains = _explained(model.config, end, rise, target, direction)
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


def _explained(
    config: ModelConfig,
    end: np.ndarray,
    rise: np.ndarray,
    target: int | str | None,
    direction: ArrayLike | None,
) -> tuple[int, np.ndarray, str]:
    """The target's index, the weights of the output's columns in the number, and its name."""
    names = config.class_names or tuple(x.name for x in config.targets)
    if not names:
        if target is not None:
            raise InputError("a descriptor has no classes or targets to choose from")
        if direction is None:
            return 0, _unit(rise), "the descriptor's distance from that of the baseline"
        return 0, _chosen(direction, len(end)), "the descriptor along the given direction"
    what = "class" if config.class_names else "target"
    if target is None:
        target = int(end.argmax()) if config.class_names else 0
    indices = {name: i for i, name in enumerate(names)}
    index = named(indices, target, what) if isinstance(target, str) else target
    check_index(index, len(names), f"the {what}")
    name, mix = names[index], np.zeros(len(end))
    if direction is not None and (config.class_names or config.targets[index].columns == 1):
        raise InputError(f"{name!r} is one number, and has no direction")
    if config.class_names:
        mix[index] = 1
        return index, mix - mix.mean(), f"the logit of {name}, less the mean logit"
    quantity, columns = list(spans(config.targets))[index]
    if quantity.columns == 1:
        along = np.ones(1)
    elif direction is None:
        along = _unit(end[columns] * quantity.scale + quantity.mean)
        name += " along its own direction"
    else:
        along, name = _chosen(direction, quantity.columns), f"{name} along the given direction"
    mix[columns] = along * quantity.scale
    if quantity.turns and config.proportional_to:
        name += f", per unit of {config.proportional_to}"
    return index, mix, name


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


def _chosen(direction: ArrayLike, columns: int) -> np.ndarray:
    vector = np.asarray(direction, dtype=float)
    if vector.shape != (columns,) or not 0 < np.linalg.norm(vector) < np.inf:
        raise InputError(f"the direction must be {columns} finite numbers that are not all zero")
    return _unit(vector)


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
