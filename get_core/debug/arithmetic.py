"""The arithmetic of one head at one sample, edge by edge (Eq. 5, 18 and 20)."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from jaxtyping import Float, Int
from torch import Tensor, nn

from get_core._support.brief import Brief
from get_core._support.errors import InputError
from get_core.analysis.recording import Attention, LayerTrace, Trace
from get_core.debug.global_arithmetic import GlobalArithmetic, global_arithmetic
from get_core.debug.interventions import assigned
from get_core.debug.subject import array, attention_layer, check_index, named
from get_core.geometry import Graph, Level
from get_core.kernels import SCORE_FLOOR, transport
from get_core.nn import GlobalAttention, SelfAttention
from get_core.nn.hooks import has_method
from get_core.nn.models.wrapping import evaluating


@dataclass(frozen=True, eq=False, repr=False)
class HeadArithmetic(Brief):
    """A row for each edge of the centre, with fields as values at the N directions."""

    neighbour: Int[np.ndarray, " edges"]
    log_map: Float[np.ndarray, "edges 2"]
    transport_angle: Float[np.ndarray, " edges"]
    key: Float[np.ndarray, " order"]
    """The centre's, which all its edges share. Keys and queries are zero in a uniform head."""
    query: Float[np.ndarray, "edges order"]
    """In the neighbour's frame."""
    transported_query: Float[np.ndarray, "edges order"]
    terms: Float[np.ndarray, "edges order"] | None
    """ReLU(key + transported query), or its square. None if the score is made in another way."""
    score: Float[np.ndarray, " edges"]
    """The mean of the terms plus `SCORE_FLOOR`, or what a layer's own `score` or a hook gives."""
    area: Float[np.ndarray, " edges"]
    """All ones in a layer without area weights."""
    weight: Float[np.ndarray, " edges"]
    """Score × area, over the sum of that product."""
    value: Float[np.ndarray, "edges order head_fields"]
    """W_V(u) applied to the neighbour's transported fields, or the layer's own `value`."""
    output: Float[np.ndarray, "order head_fields"]
    """The sum of weight × value."""


def explain_head(
    model: nn.Module, trace: Trace, layer: str, head: int, sample: int
) -> HeadArithmetic | GlobalArithmetic:
    """Run a recorded layer again, step by step, and give one head's numbers at one sample.

    A global layer gives a `GlobalArithmetic`.

    Args:
        model: The module that was recorded.
        trace: What `record` gave. Its intervention is followed.
        layer: The attention layer's path. Of several calls, the last counts.
        head: The head's number.
        sample: The centre, counted within the layer's own level.
    """
    module = attention_layer(model, layer)
    call = named({x.name: x for x in trace.layers}, layer, "recorded layer")
    check_index(head, module.heads, "the head")
    check_index(sample, len(call.level), "the sample")
    with (
        assigned(module, "transport", call.transport),
        assigned(module, "uniform_heads", call.uniform_heads),
    ):
        if isinstance(module, GlobalAttention):
            steps = _steps(module, call, trace.graph, "value")
            return global_arithmetic(module, call, trace.graph, steps, head, sample)
        return _local_arithmetic(module, call, head, sample)


def _local_arithmetic(
    module: SelfAttention, call: LayerTrace, head: int, sample: int
) -> HeadArithmetic:
    level = call.level
    # A user's own code may read other neighbourhoods too, so it gets them all.
    if module.is_fused() and has_method(module, "forward", SelfAttention.forward):
        level = _only_edges_of(level, sample)
    steps, edges = _steps(module, call, level, "values"), level.edges_of(sample)

    neighbour, angle = level.neighbour[edges].cpu().numpy(), array(level.transport_angle[edges])
    if "key" in steps and head not in call.uniform_heads:
        key, query = array(steps["key"][sample, :, head]), array(steps["query"][edges, :, head])
    else:
        key, query = np.zeros(module.order), np.zeros((len(neighbour), module.order))
    score, weight = (array(steps[name][edges, head]) for name in ("scores", "weights"))
    if head in call.uniform_heads:
        score = np.full(len(neighbour), SCORE_FLOOR)
    terms = (key + query) ** 2 if module.exact else (key + query).clip(0)
    summed = terms.mean(1) + SCORE_FLOOR  # In double precision, so that the figures add up.
    by_terms = np.allclose(summed, score, rtol=1e-4)
    value = np.split(array(steps["values"][edges]), module.heads, axis=2)[head]
    return HeadArithmetic(
        neighbour=neighbour,
        log_map=array(level.log_map[edges]),
        transport_angle=angle,
        key=key,
        query=_turned_back(query, angle, call.transport),
        transported_query=query,
        terms=terms if by_terms else None,
        score=summed if by_terms else score,
        area=array(level.area)[neighbour] if module.area_weights else np.ones(len(neighbour)),
        weight=weight,
        value=value,
        output=np.tensordot(weight, value, 1),
    )


def _only_edges_of(level: Level, sample: int) -> Level:
    edges = level.edges_of(sample)
    return replace(
        level,
        offsets=level.offsets.clamp(edges.start, edges.stop) - edges.start,
        centre=level.centre[edges],
        neighbour=level.neighbour[edges],
        log_map=level.log_map[edges],
        transport_angle=level.transport_angle[edges],
    )


def _steps(
    module: Attention, call: LayerTrace, where: Level | Graph, values: str
) -> dict[str, Tensor]:
    """The result of each step of the layer's own code, after any hooks of the user's."""
    steps: dict[str, Tensor] = {}

    def keep(name: str, step: nn.Module, args: tuple, output: Tensor) -> None:
        steps[name] = output

    with ExitStack() as undo, evaluating(module):
        for name, step in module.named_children():
            undo.enter_context(step.register_forward_hook(partial(keep, name)))
        # Not a call, as its own pre-hooks have acted on these inputs.
        module.forward(call.inputs, where)  # type: ignore[arg-type]
    if not steps.keys() >= {"scores", "weights", values}:
        raise InputError(f"{call.name} skips steps of attention, so it cannot be shown")
    return steps


def _turned_back(fields: np.ndarray, angle: np.ndarray, rule: str) -> np.ndarray:
    """By the inverse, as the rule `interpolation` is no rotation."""
    identity = torch.eye(fields.shape[1], dtype=torch.float64).expand(len(fields), -1, -1)
    turns = transport(identity, torch.from_numpy(angle), rule).numpy()
    return np.linalg.solve(turns, fields[..., None])[..., 0]
