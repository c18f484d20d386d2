"""Measure each layer's own equivariance error.

The model runs twice, the second time on a transformed graph. There every tensor that enters or
leaves a module is compared with the first run's, transformed, and then replaced by it. So a fault
is charged to the module whose own code made it, and reaches neither its parents nor later layers.

The library's layers declare their types, and the model those of its output. A tensor between a
user's own modules has none, and passes if it moves as any one type does.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.brief import Brief
from get_core._support.errors import InputError
from get_core._support.symmetries import Symmetry
from get_core.debug.subject import array, attention_layers, input_spec_of
from get_core.debug.transformation import Layout, Transformation, declared_type
from get_core.geometry import Graph
from get_core.nn.models.declared import Output, as_rows, split_outputs
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import needs_layers
from get_core.nn.models.probing import probe_graph
from get_core.nn.models.wrapping import evaluating, group_order, network_of, outputs_of

Visit = Callable[[str, Tensor, list[Layout]], Tensor]
"""Takes a tensor's maker, the tensor and the types it may have; gives the tensor to go on with."""
Declared = Layout | None
"""The type of a model's output. None leaves it to `Transformation.usual_type`."""


@dataclass(frozen=True, eq=False, repr=False)
class LayerError(Brief):
    """One module's own error under a symmetry.

    Args:
        layer: The module's path; empty for the code in the model's own `forward`.
        error: The L2 norm of the deviation over that of the features. Infinite if any is not
            finite.
        samples: The error at each fine sample, on a scale where `error` is the root mean square.
    """

    layer: str
    error: float
    samples: Float[np.ndarray, " samples"]


def typed_outputs(
    given: Any, declared: Declared, change: Transformation
) -> list[tuple[Tensor, Layout]]:
    """The tensors that a model gives, each with its type. Those of no known type are left out."""
    found: list[tuple[Any, Declared]]
    if declared is None or isinstance(declared, str):
        tensors = given if isinstance(given, tuple | list) else [given]
        found = [(x, declared or change.usual_type(x)) for x in tensors if change.has_rows(x)]
    else:
        split_outputs(given, declared)  # It refuses what does not fit.
        if isinstance(given, Mapping):
            given = [given[x.quantity.name] for x in declared]
        found = [(given, declared)]
        if not isinstance(given, Tensor):
            found = [(tensor, (x,)) for tensor, x in zip(given, declared, strict=True)]
    return [
        (x, kind) for x, kind in found if kind and change.has_rows(x) and change.allows(x, kind)
    ]


@contextmanager
def _visiting(
    model: nn.Module, change: Transformation, outputs: Sequence[Output], visit: Visit
) -> Iterator[None]:
    """Pass the tensors that cross the boundary of a module within the model through `visit`."""
    running: list[str] = []

    def typed(maker: str, value: Any, module: nn.Module, output: bool) -> Any:
        if type(value) in (tuple, list):
            return type(value)(typed(maker, x, module, output) for x in value)
        if type(value) is dict:
            return {key: typed(maker, x, module, output) for key, x in value.items()}
        if not change.has_rows(value) or module is model:
            return value
        if kind := declared_type(module, value, output=output):
            return visit(maker, value, [kind]) if change.allows(value, kind) else value
        if value.ndim < 3 and not output:  # It may be geometry.
            return value
        kinds = change.possible_types(value, outputs_of(module) or outputs)
        return visit(maker, value, kinds) if kinds else value

    def enter(name: str, module: nn.Module, args: tuple, kwargs: dict) -> tuple[tuple, dict]:
        if running:
            args, kwargs = typed(running[-1], (args, kwargs), module, False)
        running.append(name)
        return args, kwargs

    def leave(module: nn.Module, args: tuple, output: Any) -> Any:
        return typed(running.pop(), output, module, True)

    # Inside attention, and around PyTorch's own layers, tensors have other layouts.
    inner = {x for layer in attention_layers(model).values() for x in layer.children()}
    with ExitStack() as hooks, evaluating(model):
        for name, module in model.named_modules():
            if not name or not (module in inner or type(module).__module__.startswith("torch.")):
                before = partial(enter, name)
                hooks.enter_context(
                    module.register_forward_pre_hook(before, with_kwargs=True, prepend=True)
                )
                hooks.enter_context(module.register_forward_hook(leave))
        yield


def locate(
    model: nn.Module, change: Transformation, before: tuple, after: tuple, declared: Declared
) -> list[LayerError]:
    """Each module's worst error, between a call with the arguments `before` and one `after`."""
    seen: dict[str, deque[tuple[Tensor, Tensor, list[Layout]]]] = defaultdict(deque)
    worst: dict[str, LayerError] = {}

    def remember(maker: str, value: Tensor, kinds: list[Layout]) -> Tensor:
        seen[maker].append((value, value.clone(), kinds))
        return value

    def correct(maker: str, value: Tensor, _: list[Layout]) -> Tensor:
        if not seen[maker] or seen[maker][0][1].shape != value.shape:
            raise InputError(f"{maker or 'the model'} runs other layers once the frames turn")
        original, first, kinds = seen[maker].popleft()
        if len(kinds) > 1:  # What the model returns untouched has the type of its output.
            kinds = [kind for x, kind in finals if x is original] or kinds
        fits = [(deviation(maker, value, first, kind, change), kind) for kind in kinds]
        (found, kind), known = min(fits, key=lambda fit: fit[0].error), worst.pop(maker, None)
        worst[maker] = known if known and known.error >= found.error else found
        return change(first, kind)

    outputs = declared if isinstance(declared, tuple) else ()
    with _visiting(model, change, outputs, remember):
        finals = typed_outputs(model(*before), declared, change)
    for tensor, kind in finals:
        remember("", tensor, [kind])
    with _visiting(model, change, outputs, correct):
        for tensor, kind in typed_outputs(model(*after), declared, change):
            correct("", tensor, [kind])
    return list(worst.values())


def deviation(
    layer: str, actual: Tensor, first: Tensor, kind: Layout, change: Transformation
) -> LayerError:
    """How far `actual` is from `first` transformed. Of several targets, the worst counts."""
    graph, actual, wanted = change.before, as_rows(actual), as_rows(change(first, kind))
    widths = [wanted.shape[1]] if isinstance(kind, str) else [x.columns for x in kind]
    parts = []
    for found, part in zip(actual.split(widths, 1), wanted.split(widths, 1), strict=True):
        size = part.norm(dim=1).square().mean().sqrt().clamp_min(1e-12)
        parts.append(
            np.nan_to_num(array((found - part).norm(dim=1) / size), nan=np.inf, posinf=np.inf)
        )
    errors = max(parts, key=lambda x: np.mean(x**2))
    error = float(np.sqrt(np.mean(errors**2)))
    if len(errors) != len(graph.fine):
        rows = graph.parent if len(errors) == len(graph.coarse) else graph.fine.mesh_index
        errors = errors[rows.cpu().numpy()]
    return LayerError(layer, error, errors)


def equivariance_errors(
    model: nn.Module,
    graph: Graph | None = None,
    symmetry: Symmetry = "cyclic_gauge",
    *,
    seed: int = 0,
) -> list[LayerError]:
    """Every module's own error under one random symmetry, in the order in which they finish.

    Args:
        model: Any module that takes a graph.
        graph: By default, a small test surface with made-up signals.
        symmetry: "cyclic_gauge" turns each frame by a multiple of 2π/N, or by any angle if N is 1.
            The others are "any_gauge" and "rotation".
        seed: Of the random symmetry.
    """
    needs_layers(model, "locating a broken symmetry")
    graph = graph or probe_graph(input_spec_of(model))
    change = Transformation(graph, symmetry, group_order(model), seed)
    before, after = ((on_device_of(model, x),) for x in (change.before, change.after))
    if errors := locate(network_of(model), change, before, after, outputs_of(model) or None):
        return errors
    raise InputError("no module gives a row for each sample or mesh, so nothing can be tested")
