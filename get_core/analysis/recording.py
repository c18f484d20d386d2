"""Record the features and attention of any module built from the library's layers."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import torch
from jaxtyping import Float
from torch import Tensor, nn

from get_core._support.brief import Brief
from get_core.geometry import Graph, Level
from get_core.nn import EquivariantLinear, GlobalAttention, Model, SelfAttention
from get_core.nn.global_attention import Scores
from get_core.nn.hooks import observe
from get_core.nn.models.detail import Detail
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import call
from get_core.nn.models.wrapping import evaluating

Attention = SelfAttention | GlobalAttention
_INNER_STEPS = ("key", "query", "look", "scores", "value", "values")


@dataclass(frozen=True, eq=False, repr=False)
class LayerTrace(Brief):
    """One call of an attention layer. `weights` has a row for each edge of `level`.

    A global layer's level is `graph.global_level()`: the coarse samples, with all their pairs.
    """

    name: str
    level: Level
    coarse: bool
    inputs: Float[Tensor, "samples order in_fields"]
    outputs: Float[Tensor, "samples order out_fields"]
    weights: Float[Tensor, "edges heads"]
    uniform: Float[Tensor, " edges"]
    """The weights that equal scores would give: each neighbour's share of the disc."""
    transport: str
    uniform_heads: tuple[int, ...]
    """This and the transport rule are the layer's during the call, under any intervention."""
    is_global: bool = False

    def received(self) -> Float[Tensor, "samples heads"]:
        """The attention that each sample receives, as a multiple of what uniform would give it."""
        level = self.level
        columns = torch.cat([self.weights, self.uniform[:, None]], dim=1)
        sums = self._sum(level.neighbour, columns * level.area[level.centre, None])
        return sums[:, :-1] / sums[:, -1:]

    def entropy(self) -> Float[Tensor, "samples heads"]:
        """The entropy of each sample's weights, in nats."""
        return self._sum(self.level.centre, torch.special.entr(self.weights))

    def distance_from_uniform(self) -> Float[Tensor, "samples heads"]:
        """Total variation between each sample's weights and uniform ones, from 0 to 1."""
        return self._sum(self.level.centre, (self.weights - self.uniform[:, None]).abs() / 2)

    def _sum(self, sample: Tensor, values: Tensor) -> Tensor:
        return values.new_zeros(len(self.level), values.shape[1]).index_add_(0, sample, values)


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """One forward pass. Both collections are in the order in which the modules finished."""

    graph: Graph
    output: Tensor
    layers: list[LayerTrace]
    features: dict[str, Tensor]
    """Each submodule's output by its path; of its last call, if it ran more than once.

    Inside attention it has `weights` and `head_outputs`, but not the steps that lead to them.
    """
    vectors: frozenset[str] = frozenset()
    """The paths of the library's layers whose outputs are vectors, and not regular fields."""

    def __repr__(self) -> str:
        counts = f"{len(self.layers)} attention layers, {len(self.features)} features"
        return f"Trace({self.graph!r}, {counts})"


def record(model: nn.Module, graph: Graph) -> Trace:
    """Run the model on the graph in evaluation mode, on the model's device, and keep what passes.

    Args:
        model: Any module that takes a graph, or a mesh network.
        graph: The graph to run it on. That of `geometry_for` has all that the model reads.
    """
    return _record(model, graph, partial(call, model))


def record_outputs(model: Model, graph: Graph) -> Trace:
    """As `record` of the model's network, but the trace's output has a row for each sample."""
    return _record(model.network, graph, model.outputs)


def _record(model: nn.Module, graph: Graph, run: Callable[[Graph], Tensor]) -> Trace:
    graph = on_device_of(model, graph)
    layers: list[LayerTrace] = []
    features: dict[str, Tensor] = {}
    global_level = cache(Graph.global_level)

    def keep(name: str, module: nn.Module, args: tuple, kwargs: dict, output: Any) -> None:
        if isinstance(output, Tensor):
            features.pop(name, None)
            # A user's network may go on in place, as with ReLU(inplace=True).
            ours = type(module).__module__.startswith("get_core.")
            features[name] = output if ours else output.clone()
        if isinstance(module, Attention) and f"{name}.weights" in features:
            is_global, weights = isinstance(module, GlobalAttention), features[f"{name}.weights"]
            where = "graph" if is_global else "level"
            given = dict(zip(("features", where), args, strict=False)) | kwargs
            level = given[where]
            if is_global:
                level, weights = global_level(given[where]), pair_rows(weights, given[where])
            layer = LayerTrace(
                name=name,
                level=level,
                coarse=is_global or level is graph.coarse,
                inputs=given["features"].clone(),  # A skip may add to them in place.
                outputs=output,
                weights=weights,
                uniform=_uniform(level, module.area_weights),
                transport=module.transport,
                uniform_heads=module.uniform_heads,
                is_global=is_global,
            )
            layers.append(layer)

    # These have large results, and the kernels run them only in a layer that is changed or hooked.
    attention = [x for x in model.modules() if isinstance(x, Attention)]
    skipped = {step for x in attention for name, step in x.named_children() if name in _INNER_STEPS}
    with ExitStack() as hooks, evaluating(model):
        for name, module in model.named_modules():
            if name and module not in skipped:
                hooks.enter_context(observe(module, partial(keep, name), with_kwargs=True))
        output = run(graph)
    return Trace(graph, output, layers, features, _vector_layers(model))


def pair_rows(weights: Scores, graph: Graph) -> Float[Tensor, "edges heads"]:
    """A global layer's weights, on the edges of `graph.global_level()`."""
    assert graph.pairs is not None
    return weights.mT[graph.pairs.joined]


def _vector_layers(model: nn.Module) -> frozenset[str]:
    decoding = {x for y in model.modules() if isinstance(y, Detail) for x in (y.mix, y.combine)}
    return frozenset(
        name
        for name, x in model.named_modules()
        if x in decoding or (isinstance(x, EquivariantLinear) and x.target == "local")
    )


def _uniform(level: Level, area_weights: bool) -> Tensor:
    weight = (level.area if area_weights else torch.ones_like(level.area))[level.neighbour]
    return weight / torch.zeros_like(level.area).index_add_(0, level.centre, weight)[level.centre]
