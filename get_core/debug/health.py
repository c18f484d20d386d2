"""Checks on a model's weights and on one pass through it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

import torch
from torch import Tensor, nn

from get_core.analysis.recording import Trace, record_outputs
from get_core.debug.findings import Finding
from get_core.debug.subject import attention_layers, has_scores
from get_core.geometry import Graph
from get_core.nn import Activation, Model
from get_core.nn.models.device import on_device_of
from get_core.nn.models.mesh_network import vertex_channels
from get_core.tasks import Prediction, judge

DEAD_HEAD = 1e-4
"""How much a head varies the layer's output, relative to the layer's strongest head."""
DEAD_FIELD = 1e-6
"""A field's range of values, relative to the widest range in its layer."""
MOST_FIELDS = 0.75
"""With this share dead, so little passes that it is likely to cost accuracy."""
UNIFORM = 1e-3
"""Mean total variation from uniform weights."""
FEWEST_NEIGHBOURS = 4
STARVED_AREA = 0.02
_ACTIVATIONS = (Activation, nn.ReLU, nn.LeakyReLU, nn.ELU, nn.GELU, nn.SiLU, nn.Tanh)


def non_finite_weights(model: nn.Module) -> Iterator[Finding]:
    for name, tensor in (*model.named_parameters(), *model.named_buffers()):
        if count := int((~tensor.isfinite()).sum()):
            message = f"{name} holds NaN or infinity in {count} of its {tensor.numel()} entries"
            yield Finding("error", name.rpartition(".")[0] or None, message)


def non_finite_activations(model: nn.Module, trace: Trace) -> Iterator[Finding]:
    """Only the first is reported, as the rest follow from it."""
    layers = attention_layers(model)
    for name, tensor in (*trace.features.items(), ("", trace.output)):
        if not tensor.isfinite().all():
            parent = name.rpartition(".")[0]
            message = (
                "its output is the first to hold NaN or infinity, though all weights are finite"
            )
            yield Finding("error", parent if parent in layers else name or None, message)
            return


def record_with_fields(model: Model, graph: Graph) -> tuple[Trace, list[Finding] | None]:
    """A trace and the dead fields, which it cannot show: it keeps only a module's last call.

    They are None if no activation gave values on the surface.
    """
    graph = on_device_of(model, graph)
    calls: dict[str, list[Tensor]] = defaultdict(list)

    def inspect(name: str, module: nn.Module, args: tuple, output: Tensor) -> None:
        rows = output if graph.mesh is None else vertex_channels(output, graph.mesh)
        if rows is None:
            return
        own_channels = rows.ndim == 2 and len(rows) > 1 and model.network is not model
        if rows.ndim == 3 or own_channels:
            rows = rows.flatten(0, -2)
            calls[name].append(rows.amax(0) - rows.amin(0))

    with ExitStack() as hooks:
        for name, module in model.network.named_modules():
            if isinstance(module, _ACTIVATIONS):
                hooks.enter_context(module.register_forward_hook(partial(inspect, name)))
        trace = record_outputs(model, graph)
    dead = [x for name, spreads in calls.items() for x in _dead_fields(name, spreads)]
    return trace, dead if calls else None


def _dead_fields(name: str, spreads: list[Tensor]) -> Iterator[Finding]:
    """`spreads` has the range of each field, for each call of the module."""
    for call, spread in enumerate(spreads, 1):
        if not (dead := (spread <= DEAD_FIELD * spread.max()).nonzero()[:, 0].tolist()):
            continue
        most = len(dead) >= MOST_FIELDS * len(spread)
        listed = ", ".join(map(str, dead[:12])) + " and more" * (len(dead) > 12)
        when = f" in call {call} of {len(spreads)}" if len(spreads) > 1 else ""
        meaning = "That is only unused room, common after a ReLU, and needs no action."
        if most:
            meaning = "Little gets through here; if accuracy is poor, train again with a lower "
            meaning += "learning rate."
        message = (
            f"{len(dead)} of its {len(spread)} fields {'are' if len(dead) > 1 else 'is'} "
            f"dead{when}, with one value everywhere: {listed}. {meaning}"
        )
        field = dead[0] if call == len(spreads) else None
        yield Finding("warning" if most else "note", name, message, field=field)


@torch.no_grad()
def idle_heads(model: nn.Module, trace: Trace) -> Iterator[Finding]:
    layers = attention_layers(model)
    for name, call in {call.name: call for call in trace.layers}.items():
        layer, outputs = layers[name], trace.features[f"{name}.head_outputs"]
        # Through the mixing weights, since a head that nothing reads is as dead as a silent one.
        mix = layer.mix.matrix().unflatten(1, (layer.heads, -1))
        effect = torch.einsum("shif,ihfjo->hsjo", outputs, mix).flatten(1).norm(dim=1)
        distance = call.distance_from_uniform().mean(0)
        for head in range(layer.heads):
            if effect[head] <= DEAD_HEAD * effect.max():
                yield Finding(
                    "warning", name, f"head {head} is dead: it adds nothing to the output", head
                )
            elif has_scores(layer) and distance[head] < UNIFORM:
                acts = (
                    "only takes the mean of the shape"
                    if call.is_global
                    else "acts as a convolution"
                )
                message = (
                    f"head {head} is uniform (total variation {distance[head]:.1e} from equal "
                    f"scores), so it {acts}"
                )
                yield Finding("note", name, message, head)


def collapsed(prediction: Prediction) -> Iterator[Finding]:
    if how := judge(prediction).collapse():
        yield Finding("warning", None, f"the prediction has collapsed: {how}")


def starved(graph: Graph) -> Iterator[Finding]:
    level = graph.fine
    few = level.offsets.diff() - 1 < FEWEST_NEIGHBOURS
    if few.any():
        share = float(level.area[few].sum() / level.area.sum())
        message = (
            f"{int(few.sum())} of {len(level)} neighbourhoods ({share:.1%} of the area) are "
            f"starved, with fewer than {FEWEST_NEIGHBOURS} other samples within the radius "
            f"{level.radius:g}; subdivide the mesh, or remove its small pieces"
        )
        yield Finding("warning" if share >= STARVED_AREA else "note", None, message)
