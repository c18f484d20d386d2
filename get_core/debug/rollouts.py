"""Attention rollout: follow the weights from an output back to the input samples."""

from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from jaxtyping import Float
from scipy.sparse import csr_array
from torch import Tensor, nn

from get_core._support.errors import InputError
from get_core.analysis.recording import Attention, pair_rows
from get_core.debug.subject import array, attention_layers, check_index, needs_attention
from get_core.geometry import Graph, Level, Signals
from get_core.nn import GlobalAttention, GlobalPool, Pool, Unpool, as_model
from get_core.nn.hooks import observe
from get_core.nn.models.detail import Detail
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import needs_layers
from get_core.nn.models.wrapping import config_of, evaluating
from get_core.nn.space import SpaceLayer

_INPUT = -1
Shares = dict[int, float]
"""How much of a tensor comes from each step, by number, and from `_INPUT`."""


@dataclass(frozen=True, eq=False)
class _Step:
    """A call that moves features between samples."""

    mixing: csr_array
    """Outputs × inputs, with rows that sum to one."""
    sources: Shares


class _Wiring:
    """Finds how the steps feed one another from the autograd graph, so any forward() will do.

    Each step's output is cut loose as a new leaf. An operation that joins several tensors, such
    as a skip or a concatenation, takes an equal share from each.
    """

    def __init__(self, graph: Graph) -> None:
        self.steps: list[_Step] = []
        self._known: dict[Any, Shares] = {}
        self._seen: dict[nn.Module, Tensor] = {}
        # The frames are no input: turning a vector into space joins it with nothing new.
        self.graph = replace(
            graph,
            positions=self._leaf(graph.positions, _INPUT),
            profile=self._leaf(graph.profile, _INPUT),
            signals=self._inputs(graph.signals),
            relief=self._inputs(graph.relief),
        )

    def _inputs(self, signals: Signals) -> Signals:
        scalars, vectors = (
            {name: self._leaf(x, _INPUT) for name, x in values.items()}
            for values in (signals.scalars, signals.vectors)
        )
        return Signals(scalars, vectors)

    def _leaf(self, tensor: Tensor, number: int) -> Tensor:
        leaf = tensor.detach().requires_grad_().clone()
        self._known[leaf.grad_fn] = {number: 1.0}
        return leaf

    def shares(self, node: Any) -> Shares:
        if node is not None and node not in self._known:
            parts = [x for before, _ in node.next_functions if (x := self.shares(before))]
            joined: Shares = defaultdict(float)
            for part in parts:
                for number, share in part.items():
                    joined[number] += share / len(parts)
            self._known[node] = joined
        return self._known.get(node, {})

    def keep(self, module: nn.Module, args: tuple, output: Tensor) -> None:
        self._seen[module] = output

    def cut(self, module: nn.Module, args: tuple, kwargs: dict, output: Tensor) -> Tensor | None:
        given = (*args, *kwargs.values())
        features = next(x for x in given if isinstance(x, Tensor))
        if output is features:
            return None
        level = next((x for x in given if isinstance(x, Level)), self.graph.fine)
        if isinstance(module, SpaceLayer):
            rows, columns, weights = _through_space(level, args[2])
        else:
            rows, columns, weights = self._entries(module, level)
        if not weights.any():
            return output.detach()
        weights = weights / np.bincount(rows, weights)[rows]
        mixing = csr_array((weights, (rows, columns)), shape=(len(output), len(features)))
        self.steps.append(_Step(mixing, self.shares(features.grad_fn) or {_INPUT: 1.0}))
        return self._leaf(output, len(self.steps) - 1)

    def decode(self, module: Detail, args: tuple, outputs: tuple) -> tuple:
        """A point reads the samples near it and, as through a skip, its own signals and relief."""
        scalars, *_, points = args
        entries = points.point.cpu().numpy(), points.sample.cpu().numpy()
        mixing = csr_array((array(points.weight), entries), shape=(len(points), len(scalars)))
        sources = self.shares(scalars.grad_fn) or {_INPUT: 1.0}
        if module.config.signals or module.config.relief:
            sources = {number: share / 2 for number, share in sources.items()}
            sources[_INPUT] = sources.get(_INPUT, 0) + 0.5
        self.steps.append(_Step(mixing, sources))
        return tuple(self._leaf(x, len(self.steps) - 1) for x in outputs)

    def _entries(self, module: nn.Module, level: Level) -> tuple[np.ndarray, ...]:
        if isinstance(module, Attention):
            speaks = array(self._seen[module.head_outputs]).any((0, 2, 3))
            weights = self._seen[module.weights]
            if isinstance(module, GlobalAttention):
                level, weights = self.graph.global_level(), pair_rows(weights, self.graph)
            return (
                level.centre.cpu().numpy(),
                level.neighbour.cpu().numpy(),
                array(weights) @ speaks,
            )
        samples, parent = np.arange(len(level)), self.graph.parent.cpu().numpy()
        if isinstance(module, Unpool):
            return samples, parent, np.ones(len(level))
        group = parent if isinstance(module, Pool) else level.mesh_index.cpu().numpy()
        return group, samples, array(level.area) if module.area_weights else np.ones(len(level))


def _through_space(level: Level, kernels: list[Tensor]) -> tuple[np.ndarray, ...]:
    """Half is the layer's skip. The rest goes by area and the inverse square of the distance."""
    pull = array(torch.block_diag(*((x ** (2 / 3)).sum(0) for x in kernels))) * array(level.area)
    weights = pull / pull.sum(1, keepdims=True) + np.eye(len(level))
    return *weights.nonzero(), weights[weights != 0]


@torch.inference_mode(False)
def rollout(
    model: nn.Module, graph: Graph, sample: int | None = None
) -> Float[np.ndarray, " samples"]:
    """Each input sample's share in the output at `sample`, or in the mean over the surface.

    The shares sum to one. Heads count equally, except those that put out only zeros. Rollout
    says where information can flow, and ignores the values and the class or target.

    Args:
        model: A model, or any module built from the library's layers.
        graph: The graph to run it on.
        sample: The fine sample whose output is followed back; None for the mean.
    """
    needs_layers(model, "rollout")
    start, runner = readout(model, graph, sample), as_model(model, on=graph)
    with ExitStack() as hooks, evaluating(model), torch.enable_grad():
        wiring = _Wiring(on_device_of(model, graph))
        for layer in attention_layers(model).values():
            for inner in (layer.weights, layer.head_outputs):
                hooks.enter_context(observe(inner, wiring.keep))
        for module in model.modules():
            if isinstance(module, Attention | Pool | Unpool | GlobalPool | SpaceLayer):
                hooks.enter_context(module.register_forward_hook(wiring.cut, with_kwargs=True))
            elif isinstance(module, Detail):
                hooks.enter_context(module.register_forward_hook(wiring.decode))
        last = wiring.shares(runner.outputs(wiring.graph).grad_fn) or {_INPUT: 1.0}

    if not wiring.steps:
        needs_attention(model, "rollout")
    reached = {n: np.zeros(step.mixing.shape[0]) for n, step in enumerate(wiring.steps)}
    reached[_INPUT] = np.zeros(len(start))

    def hand_back(flow: np.ndarray, sources: Shares) -> None:
        for number, share in sources.items():
            reached[number] += share * _resized(flow, len(reached[number]), graph)

    hand_back(start, last)
    for number, step in reversed(list(enumerate(wiring.steps))):
        hand_back(step.mixing.T @ reached[number], step.sources)
    if not np.isfinite(reached[_INPUT]).all():
        raise InputError("the model's attention is not finite; `diagnose` names the layer")
    return reached[_INPUT]


def readout(model: nn.Module, graph: Graph, sample: int | None) -> Float[np.ndarray, " samples"]:
    """The weights with which the rows at the samples make the output to be explained."""
    weights = np.zeros(len(graph.fine))
    if sample is not None:
        check_index(sample, len(weights), "the sample")
    config = config_of(model)
    whole = config and config.targets and all(x.on == "mesh" for x in config.targets)
    if sample is not None and not whole:
        weights[sample] = 1
    elif all(x.area_weights for x in model.modules() if isinstance(x, GlobalPool)):
        weights += array(graph.fine.area)
    else:
        weights += 1
    return weights / weights.sum()


def _resized(flow: np.ndarray, size: int, graph: Graph) -> np.ndarray:
    """Where a forward() changes level by indexing, and not through a pooling layer."""
    if len(flow) == size:
        return flow
    if size == 1:
        return flow.sum(keepdims=True)
    if (len(flow), size) == (len(graph.fine), len(graph.coarse)):
        return np.bincount(graph.parent.cpu().numpy(), flow, size)
    if (len(flow), size) == (len(graph.coarse), len(graph.fine)):
        return np.bincount(graph.coarse_sample.cpu().numpy(), flow, size)
    raise InputError(f"rollout cannot follow the model from {size} rows to {len(flow)}")
